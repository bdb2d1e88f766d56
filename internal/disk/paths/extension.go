package paths

import (
	"path"
	"strings"
)

// CutExtension splits "a.jpg" into "a" and ".jpg", and "a.tar.gz" into "a" and
// ".tar.gz". A name like ".profile" or "notes." has no extension.
func CutExtension(name string) (stem, ext string) {
	ext = path.Ext(strings.TrimLeft(name, "."))
	if ext == "." {
		return name, ""
	}
	stem = strings.TrimSuffix(name, ext)
	if inner := path.Ext(strings.TrimLeft(stem, ".")); strings.EqualFold(inner, ".tar") {
		return strings.TrimSuffix(stem, inner), inner + ext
	}
	return stem, ext
}
