package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func sampleIndex() *Index {
	file := &Entry{Name: "tab\t\"line\n\xff", attributes: attributes{
		Mode: 0o640, UID: 1, GID: 2, Size: 3, Mtime: -4, Ctime: 5, Born: 6, Inode: 1<<64 - 1, Hash: Hash{7}, flags: racy | moved, xattrs: "user.a=%09", maker: "run",
	}}
	link := &Entry{Name: "z", attributes: attributes{Mode: 1<<27 | 0o777, Link: "a\tb"}}
	dir := attributes{Mode: 1<<31 | 0o755}
	return &Index{Root: "/root", taken: 8, Top: &Entry{attributes: dir, Children: []*Entry{{Name: "dir", attributes: dir, Children: []*Entry{file}}, link}}}
}

func encoded(t filetest.TB, x *Index) []byte {
	var text bytes.Buffer
	filetest.Check(t, x.encode(&text))
	return text.Bytes()
}

func TestAnIndexReadsBackAsItWasWritten(t *testing.T) {
	x, err := decodeIndex("/root", bytes.NewReader(encoded(t, sampleIndex())))
	if err != nil || !reflect.DeepEqual(x, sampleIndex()) {
		t.Fatalf("got %+v, %v", x, err)
	}
}

func TestAnIndexThatIsCutOrAlteredIsRefused(t *testing.T) {
	text := encoded(t, sampleIndex())
	for i := range len(text) - 1 {
		if _, err := decodeIndex("/root", bytes.NewReader(text[:i])); !errors.Is(err, ErrDamaged) {
			t.Fatalf("cut at byte %d: %v", i, err)
		}
		altered := bytes.Clone(text)
		altered[i] ^= 1
		if _, err := decodeIndex("/root", bytes.NewReader(altered)); err == nil {
			t.Fatalf("a flipped bit in byte %d went unnoticed", i)
		}
	}
}

// FuzzIndex adds the checksum itself, so that its input gets past that.
func FuzzIndex(f *testing.F) {
	text := encoded(f, sampleIndex())
	f.Add(text[:bytes.LastIndex(text, []byte("crc32"))])
	f.Fuzz(func(t *testing.T, body []byte) {
		x, err := decodeIndex("/root", bytes.NewReader(fmt.Appendf(bytes.Clone(body), checksumFormat, crc32.ChecksumIEEE(body))))
		if err != nil {
			return
		}
		for path, e := range x.Top.Paths(x.Root) {
			if x.At(path) != e {
				t.Fatalf("%q is listed, but cannot be found", path)
			}
		}
		again, err := decodeIndex("/root", bytes.NewReader(encoded(t, x)))
		if err != nil || !reflect.DeepEqual(again, x) {
			t.Fatalf("it does not survive being written: %v", err)
		}
	})
}
