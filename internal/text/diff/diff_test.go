package diff

import (
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/text/secrets"
)

type result struct {
	Text, Note             string
	Added, Removed, Masked int
}

func compared(before, after string, reveal bool) result {
	file := func(text string) File { return File{Exists: true, Size: int64(len(text)), Content: []byte(text)} }
	d, masked := Compare("f", file(before), file(after), reveal)
	return result{d.Text, d.Note, d.Added, d.Removed, masked}
}

func unified(before, after string) result { return compared(before, after, false) }

func TestUnified(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          result
	}{
		"same":    {"a\n", "a\n", result{Note: "the content stays the same"}},
		"created": {"", "a\nb\n", result{Text: "@@ -0,0 +1,2 @@\n+a\n+b\n", Added: 2}},
		"emptied": {"a\n", "", result{Text: "@@ -1 +0,0 @@\n-a\n", Removed: 1}},
		"two hunks": {"a\n1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\n5\n6\n7\nz\n",
			result{Text: "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,3 +5,4 @@\n 5\n 6\n 7\n+z\n", Added: 1, Removed: 1}},
		"final newline": {"a\n", "a", result{Text: "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", Added: 1, Removed: 1}},
		"invisible":     {"\ufeffcaf\xe9\r\n", "\x1b[2K\n", result{Text: "@@ -1 +1 @@\n-\\ufeffcaf\\xe9\\r\n+\\x1b[2K\n", Added: 1, Removed: 1}},
		"binary":        {"a\n", "a\x00", result{Note: "binary: 2 B becomes 2 B"}},
		"too large":     {strings.Repeat("a", MaxSize+1), "a", result{Note: "too large to compare: 1.0 MiB becomes 1 B"}},
		"secrets": {"token: abc123def\npassword = 'hunter22'\n", "token: abc123def\npassword = 'hunter23'\n",
			result{Text: "@@ -1,2 +1,2 @@\n token: [masked 1]\n-password = '[masked 2]'\n+password = '[masked 3]'\n", Added: 1, Removed: 1, Masked: 3}},
	} {
		if got := unified(c.before, c.after); got != c.want {
			t.Errorf("%s: got %#v, want %#v", name, got, c.want)
		}
	}
}

func TestReveal(t *testing.T) {
	got := compared("", "TOKEN=abc123def\r\n", true)
	if want := (result{Text: "@@ -0,0 +1 @@\n+TOKEN=abc123def\\r\n", Added: 1}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestKeyIsMaskedWhenItsMarkerIsOutsideTheHunk(t *testing.T) {
	key := testKey(1, 1000)
	got := unified(key, key+"more\n")
	want := " [masked 1]\n [masked 1]\n -----END PRIVATE KEY-----\n+more\n"
	if !strings.HasSuffix(got.Text, want) || got.Masked != 1 {
		t.Errorf("got %#v", got)
	}
}

func TestScatteredEditsStaySmall(t *testing.T) {
	var before, after strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&before, "line", i)
		if i%10 == 0 {
			after.WriteString("new ")
		}
		fmt.Fprintln(&after, "line", i)
	}
	if got := unified(before.String(), after.String()); got.Added != 500 || got.Removed != 500 {
		t.Errorf("500 changed lines show as +%d -%d", got.Added, got.Removed)
	}
}

// patch applies hunks to before, checking every line and position that they state.
func patch(t *testing.T, before, hunks string) string {
	t.Helper()
	old := slices.Collect(strings.Lines(before))
	var out []string
	at := 0
	start := func(field string) int {
		number, count, _ := strings.Cut(field[1:], ",")
		n, _ := strconv.Atoi(number)
		if count == "0" {
			return n
		}
		return n - 1
	}
	for line := range strings.Lines(hunks) {
		if fields := strings.Fields(line); line[0] == '@' {
			out = append(out, old[at:start(fields[1])]...)
			at = start(fields[1])
			if len(out) != start(fields[2]) {
				t.Fatalf("%q comes after %d new lines", line, len(out))
			}
			continue
		}
		if line[0] != '+' {
			if old[at] != line[1:] {
				t.Fatalf("line %d is %q, but the diff has %q", at+1, old[at], line)
			}
			at++
		}
		if line[0] != '-' {
			out = append(out, line[1:])
		}
	}
	return strings.Join(append(out, old[at:]...), "")
}

func TestHunksTurnBeforeIntoAfter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 600 {
		alphabet, rarity := 2+random.IntN(1<<random.IntN(8)), 2+random.IntN(20)
		var before, after strings.Builder
		for range random.IntN(1 << random.IntN(12)) {
			line := strconv.Itoa(random.IntN(alphabet)) + "\n"
			if random.IntN(rarity) > 0 {
				before.WriteString(line)
			}
			if random.IntN(rarity) > 0 {
				after.WriteString(line)
			}
		}
		if patch(t, before.String(), unified(before.String(), after.String()).Text) != after.String() {
			t.Fatalf("round %d: the hunks give another file", round)
		}
	}
}

func BenchmarkUnified(b *testing.B) {
	fill := func(s string) string { return strings.Repeat(s, MaxSize/len(s)) }
	for name, pair := range map[string][2]string{
		"prose":       {fill("some ordinary line = 1\n"), fill("some ordinary line = 1\n")[23:]},
		"unrelated":   {fill("a\n"), fill("b\n")},
		"repetitive":  {fill(strings.Repeat("\n", 5000) + "a\n"), fill(strings.Repeat("\n", 4999) + "b\n")},
		"alternating": {fill("a\nb\n"), fill("a\na\nb\n")},
		"assignments": {"", fill("token=")},
		"secrets":     {"", fill("token=abc123 ")},
		"markers":     {"", fill("-----BEGIN PRIVATE KEY----- Comment:")},
		"web tokens":  {"", fill("eyJ.")},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				unified(pair[0], pair[1])
			}
		})
	}
}
func testKey(seed byte, size int) string {
	body := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(body)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: body}))
}

func FuzzADiffMasksEverySecret(f *testing.F) {
	f.Add("password = 'hunter22'; x://a:b@c Bearer eyJ.eyJ.aB\n" + testKey(1, 70))
	f.Fuzz(func(t *testing.T, s string) {
		_, want := secrets.Mask(s)
		if got := unified("", s); got.Note == "" && got.Masked != want {
			t.Fatalf("the diff masks %d secrets of %d", got.Masked, want)
		}
	})
}
