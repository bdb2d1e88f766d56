//go:build browser

package web

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strconv"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/filegov/filegov/internal/dev/filetest"
)

var screensDir = flag.String("screens", "", "save a picture of each screen in this `directory`")

const phoneWidth, desktopWidth = 360, 1000

// overflowing names the elements that reach past the edge of the window, or that cut off their own text.
const overflowing = `[...document.querySelectorAll("header *, main *")].filter(e => e.checkVisibility() && (
	e.getBoundingClientRect().right > innerWidth + 1 ||
	e.scrollWidth > e.clientWidth + 1 && e.matches("button, .button, nav, h1, h2, .summary, .card")
)).map(e => e.outerHTML.slice(0, 80)).join("\n")`

// screen checks that the page which is shown fits a phone. With -screens it also
// saves one picture of it at a desktop's width and a phone's, light and dark.
func (b *tab) screen(name string) {
	b.t.Helper()
	if cut := b.eval(overflowing); cut != "" {
		b.t.Errorf("%s does not fit a phone:\n%s", name, cut)
	}
	if *screensDir == "" {
		return
	}
	wideLight, wideDark := b.photograph(desktopWidth)
	light, dark := b.photograph(phoneWidth)
	const gap = 12
	wideHeight := wideLight.Bounds().Dy()
	sheet := image.NewRGBA(image.Rect(0, 0, desktopWidth+2*(gap+phoneWidth), max(2*wideHeight+gap, light.Bounds().Dy())))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.Gray{Y: 128}), image.Point{}, draw.Src)
	for at, part := range map[image.Point]image.Image{
		{}: wideLight, {Y: wideHeight + gap}: wideDark, {X: desktopWidth + gap}: light, {X: desktopWidth + phoneWidth + 2*gap}: dark,
	} {
		draw.Draw(sheet, part.Bounds().Add(at), part, image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	filetest.Check(b.t, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, sheet))
	filetest.Check(b.t, os.WriteFile(filepath.Join(*screensDir, name+".png"), file.Bytes(), 0o600))
}

// photograph makes the window as tall as the page, so that the bar at its foot hides nothing.
func (b *tab) photograph(width int64) (light, dark image.Image) {
	const shortest, tallest = 300, 2000
	b.do(chromedp.EmulateViewport(width, shortest))
	height, err := strconv.ParseInt(b.eval("document.documentElement.scrollHeight"), 10, 64)
	filetest.Check(b.t, err)
	b.do(chromedp.EmulateViewport(width, min(height, tallest)))
	in := func(scheme string) image.Image {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		filetest.Check(b.t, err)
		file, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		filetest.Check(b.t, err)
		picture, err := png.Decode(bytes.NewReader(file))
		filetest.Check(b.t, err)
		return picture
	}
	return in("light"), in("dark")
}
