package connect

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/filegov/filegov/internal/hook/host"
)

// SwitchedOff returns the setting that keeps h from running any hook in project,
// if there is one. Installing again does not mend it: it is the user's own.
func SwitchedOff(h host.Host, project, home string) (Problem, bool) {
	off := h.Settings.OffSwitch
	for _, file := range off.Files {
		path := filepath.Join(project, file)
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		// A file that cannot be read sets nothing.
		value, _ := inspect(path, func(content []byte) (string, error) {
			doc, err := hujson.Parse([]byte(strings.TrimPrefix(string(content), byteOrderMark)))
			if err != nil {
				return "", err
			}
			if found := doc.Find(off.Pointer); found != nil {
				literal, _ := found.Value.(hujson.Literal)
				return string(literal), nil
			}
			return "", nil
		})
		if value != "" {
			key := strings.ReplaceAll(off.Pointer[1:], "/", ".")
			return Problem{path, fmt.Sprintf("%s is %s, so no hook runs", key, value)}, value == off.Value
		}
	}
	return Problem{}, false
}
