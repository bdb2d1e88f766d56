package diff

import (
	"strings"
	"testing"
)

func TestWarnings(t *testing.T) {
	whole := func(s string) Sample { return Sample{[]byte(s), int64(len(s))} }
	cut := func(s string) Sample { return Sample{[]byte(s), 5 << 20} }
	long := whole(strings.Repeat("private\n", 900))
	for name, c := range map[string]struct {
		before, after Sample
		want          string
	}{
		"new file":        {Sample{}, whole("\ufeffa\r\n"), ""},
		"small edit":      {whole("one\ntwo\nthree\n"), whole("é\n"), ""},
		"no line ending":  {whole("a\r\n"), whole("a"), ""},
		"emptied":         {whole("\ufeffa\r\n"), Sample{}, "shrink"},
		"two lines left":  {long, whole("a\nb\n"), "shrink"},
		"beyond the head": {cut("a\n"), long, "shrink"},
		"from Windows":    {whole("\ufeffprivate\r\n"), whole("private\n"), "line_endings bom"},
		"now mixed":       {whole("a\r\nb\r\n"), whole("a\r\nb\n"), "line_endings"},
		"gains a BOM":     {whole("a"), whole("\ufeffa"), "bom"},
		"from Latin-1":    {whole("caf\xe9"), whole("café"), "encoding"},
		"from UTF-16":     {whole("\xff\xfea\x00\n\x00"), whole("a\n"), "bom encoding"},
		"to binary":       {whole("a\n"), whole("a\x00\r\n"), "encoding"},
		"both binary":     {whole("\x00\n"), whole("\x00\xe9\r\n"), ""},
		"cut in a letter": {cut("a\n\xe2\x82"), cut("a\n€"), ""},
		"cut in a CRLF":   {cut("a\r"), cut("a\r\n"), ""},
	} {
		var codes []string
		for _, w := range Warnings(c.before, c.after) {
			codes = append(codes, w.Code)
			if w.Message == "" || strings.Contains(w.Message, "private") {
				t.Errorf("%s: message %q", name, w.Message)
			}
		}
		if got := strings.Join(codes, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
