package escape

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"a\nb\tc\r":            `a\nb\tc\r`,
		"\x1b[2J\x00\x7f":      `\x1b[2J\x00\x7f`,
		"\u009b31m":            `\u009b31m`,
		"photo\u202egpj.exe":   `photo\u202egpj.exe`,
		"\ufeffa\u200bb\u2028": `\ufeffa\u200bb\u2028`,
		"a\u3164\u2800":        `a\u3164\u2800`,
		"tag\U000e0041":        `tag\U000e0041`,
		"a\ufe0f❤\ufe0f\ufe0f": `a\ufe0f` + "❤\ufe0f" + `\ufe0f`,
		"caf\xe9 \xe2\x80":     `caf\xe9 \xe2\x80`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%+q) = %s, want %s", in, got, want)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	const clean = "Résumé e\u0301 日本語 שלום C:\\dir 🎉 \ufffd"
	allocations := testing.AllocsPerRun(10, func() {
		if got := Line(clean); got != clean {
			t.Errorf("Line changed clean text to %q", got)
		}
	})
	if allocations != 0 {
		t.Errorf("Line allocated %v times", allocations)
	}
}

func TestTextKeepsLayout(t *testing.T) {
	if got, want := Text("a\tb\r\n\x1b\n"), "a\tb\\r\n\\x1b\n"; got != want {
		t.Errorf("Text = %q, want %q", got, want)
	}
}

func TestShell(t *testing.T) {
	for in, want := range map[string]string{
		"src/é-1.go": "src/é-1.go",
		"":           "''",
		"a b":        "'a b'",
		"~/x":        "'~/x'",
		"=ls":        "'=ls'",
		"it's":       `'it'\''s'`,
		"it's\n\\":   `$'it\'s\n\\'`,
		"\xe9\u202e": `$'\xe9\xe2\x80\xae'`,
	} {
		if got := Shell(in); got != want {
			t.Errorf("Shell(%+q) = %s, want %s", in, got, want)
		}
	}
}

func TestBashReadsShellWordsBack(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	words := []string{"", "$HOME", "{a,b}", "\u202eé", "\\n\n"}
	for c := 1; c < 256; c++ {
		odd := string([]byte{byte(c)})
		words = append(words, odd, "a"+odd+"f", "\n"+odd)
	}
	script := `printf '%s\0'`
	for _, word := range words {
		script += " " + Shell(word)
	}
	cmd := exec.Command(bash, "-c", script)
	cmd.Dir = t.TempDir()
	out, err := cmd.Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("bash read %q, error %v", got, err)
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b\xff\u202e\ufe0f\n")
	f.Fuzz(func(t *testing.T, s string) {
		for _, got := range []string{Line(s), Shell(s)} {
			acts := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
			if !utf8.ValidString(got) || strings.ContainsFunc(got, acts) || Line(got) != got {
				t.Errorf("%+q became %+q, which is not safe to show", s, got)
			}
		}
	})
}
