package media

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/ledongthuc/pdf"

	"github.com/filegov/filegov/internal/text/words"
)

// workerName is the name under which a PDFReader starts this program again.
const workerName = "filegov-pdf-reader"

// A program that embeds filegov has its own main, which knows nothing of this.
// So the child takes over here, before that main can run.
func init() {
	if len(os.Args) == 1 && os.Args[0] == workerName {
		go exitWhenPastLimits(os.Getppid())
		answerPDFs(os.NewFile(3, "replies"))
		os.Exit(0)
	}
}

// answerPDFs replies to each file on stdin with its text and with why there is none.
func answerPDFs(replies *os.File) {
	for {
		content, err := readFrame(os.Stdin)
		if err != nil {
			return
		}
		var refusal string
		text, err := extractText(content)
		if err != nil {
			refusal = err.Error()
		}
		if errors.Join(writeFrame(replies, []byte(text)), writeFrame(replies, []byte(refusal))) != nil {
			return
		}
	}
}

// exitWhenPastLimits also ends a child whose parent died before it could stop it.
func exitWhenPastLimits(parent int) {
	debug.SetMemoryLimit(maxPDFMemory / 2) // garbage must not count against a file
	inUse := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(inUse)
		if inUse[0].Value.Uint64()+inUse[1].Value.Uint64() > maxPDFMemory || os.Getppid() != parent {
			os.Exit(1)
		}
	}
}

func extractText(content []byte) (_ string, err error) {
	defer catch(&err)
	// The parser refuses version 2.0, which stores text just as 1.7 does.
	if bytes.HasPrefix(content, []byte("%PDF-2.0")) {
		copy(content, "%PDF-1.7")
	}
	document, err := pdf.NewReader(bytes.NewReader(content), int64(len(content)))
	if errors.Is(err, pdf.ErrInvalidPassword) {
		return "", errors.New("it needs a password")
	} else if err != nil {
		return "", malformed(err)
	}
	var text strings.Builder
	for i := range document.NumPage() {
		// Each page has its own fonts: two may use one name for different ones.
		page, err := document.Page(i + 1).GetPlainText(nil)
		if err != nil {
			return "", malformed(err)
		}
		text.WriteString(strings.TrimSpace(page) + "\n\f")
		if text.Len() > maxPDFText {
			return "", fmt.Errorf("it has over %s of text", words.Size(maxPDFText))
		}
	}
	if strings.TrimSpace(text.String()) == "" {
		return "", errors.New("it has no text that can be extracted; it may be a scan")
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text.String(), "\x00", ""), "\uFFFD"), nil
}
