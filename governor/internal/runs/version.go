package runs

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/trash"
)

// A version is a file or link at one time. The nil version is no file.
type version struct {
	mode   fs.FileMode
	size   int64
	link   string
	digest trash.Digest // zero if it is not known
	// places are the files that may hold its content now, likeliest first.
	places []string
	// traced says that filegov made no copy of it, and only knows where it left the file.
	traced bool
	// modified is set for one that was found on the disk. doubtful says that it
	// was written after the request that it is listed for.
	modified time.Time
	doubtful bool
}

func (v *version) gitMode() string {
	switch {
	case v == nil:
		return ""
	case fsys.IsLink(v.mode):
		return "120000"
	}
	return fmt.Sprintf("100%03o", v.mode.Perm())
}

// isKnownToEqual reports whether two versions have the same content, as far as that shows without reading them.
func (v *version) isKnownToEqual(other *version) bool {
	if v == nil || other == nil {
		return false
	}
	return v == other || v.digest == other.digest && v.link == other.link && (v.link != "" || v.digest != trash.Digest{})
}

// read reports whether the content was found. That of a link is its target, as in git.
func (v *version) read() (file diff.File, found bool) {
	if v == nil {
		return file, true
	}
	file = diff.File{Exists: true, Size: v.size}
	if v.link != "" {
		file.Content = []byte(v.link)
		file.Size = int64(len(v.link))
		return file, true
	}
	if v.size > diff.MaxSize {
		return file, true
	}
	for _, place := range v.places {
		content, err := readSmall(place)
		if err == nil && int64(len(content)) == v.size && (v.digest == trash.Digest{} || v.digest == sha256.Sum256(content)) {
			file.Content = content
			return file, true
		}
	}
	return file, false
}

// whyUnread is for a version that read does not find. which is "old" or "new".
func (v *version) whyUnread(which string) string {
	if v.traced {
		return "the " + which + " version has since been changed, moved or removed, and no copy of it is kept"
	}
	return "the " + which + " version is not kept"
}

// readSmall follows no final link, so that what is read is what the gate was asked about.
func readSmall(path string) ([]byte, error) {
	var dirs fsys.Dirs
	defer dirs.Close()
	dir, name := paths.Split(path)
	d, err := dirs.Open(paths.Real(dir))
	if err != nil {
		return nil, err
	}
	f, _, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, diff.MaxSize+1))
}
