// Package media reads what photos and PDFs hold, within limits of time and
// memory. The files come from anywhere, so a broken or hostile one is an error
// and never ends the process.
package media

import (
	"path"
	"strings"
	"sync"
)

// A Kind is a sort of file, as a person would name it.
type Kind string

// The kinds.
const (
	Image    Kind = "image"
	Video    Kind = "video"
	Audio    Kind = "audio"
	Document Kind = "document"
	Archive  Kind = "archive"
	Code     Kind = "code"
	Other    Kind = "other"
)

var kinds = sync.OnceValue(func() map[string]Kind {
	byExtension := map[string]Kind{}
	for kind, extensions := range map[Kind]string{
		Image:    "jpg jpeg png gif webp heic heif avif jxl bmp tif tiff svg ico psd dng cr2 cr3 nef arw pef orf raf rw2",
		Video:    "mp4 m4v mov mkv webm avi wmv flv mpg mpeg mts m2ts 3gp",
		Audio:    "mp3 m4a m4b aac flac wav ogg oga opus wma aif aiff mid",
		Document: "pdf txt md markdown rst rtf tex epub mobi doc docx odt pages xls xlsx ods numbers csv tsv ppt pptx odp key eml",
		Archive:  "zip tar gz tgz bz2 xz zst 7z rar iso dmg deb rpm",
		Code: "c h cc cpp hpp cs go rs java kt swift py rb php pl lua r js mjs cjs jsx ts tsx vue sh bash zsh ps1 sql " +
			"html htm css scss json yaml yml toml xml ipynb",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			byExtension[extension] = kind
		}
	}
	return byExtension
})

// KindOf goes by the extension alone, so that sorting a folder reads no file.
func KindOf(name string) Kind {
	if kind, known := kinds()[Extension(name)]; known {
		return kind
	}
	return Other
}

// Extension returns what follows the last dot of a file's name, in lower case.
// The dot that starts a name such as ".profile" does not count.
func Extension(name string) string {
	dotted := path.Ext(strings.TrimLeft(path.Base(name), "."))
	return strings.ToLower(strings.TrimPrefix(dotted, "."))
}
