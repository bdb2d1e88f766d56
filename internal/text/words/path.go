package words

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// FitPath shortens a path to at most so many columns. It drops leading
// directories, and only then the middle of the name: "…/2024/beach.jpg", "bea….jpg".
func FitPath(path string, columns int) string {
	if displaywidth.String(path) <= columns {
		return path
	}
	for {
		_, rest, ok := strings.Cut(path, "/")
		if !ok || rest == "" {
			break
		}
		path = rest
		if displaywidth.String("…/"+path) <= columns {
			return "…/" + path
		}
	}
	if displaywidth.String(path) <= columns {
		return path
	}
	tail := []rune(path)
	tail = tail[max(0, len(tail)-columns/2):]
	for displaywidth.String(string(tail)) > columns/2 {
		tail = tail[1:]
	}
	return displaywidth.TruncateString(path, columns-displaywidth.String(string(tail)), "…") + string(tail)
}
