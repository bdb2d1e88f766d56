package patch_test

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/patch"
)

// A tree maps the names of files to their content.
type tree map[string]string

const (
	update = "*** Update File: f\n"
	abc    = "a\nb\nc\n"
)

func wrap(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

// cases start from one file, f. The hosts suite runs them through Codex too.
var cases = []struct {
	name, before, patch string
	want                tree
	err                 error
}{
	{"replace", abc, wrap(update + "@@\n a\n-b\n+B\n"), tree{"f": "a\nB\nc\n"}, nil},
	{"first @@ is optional", abc, wrap(update + "-c\n"), tree{"f": "a\nb\n"}, nil},
	{"anchor", "x\nb\nx\n", wrap(update + "@@ b\n-x\n+X\n"), tree{"f": "x\nb\nX\n"}, nil},
	{"end of file", "a\na\n", wrap(update + "@@\n-a\n+A\n*** End of File\n\n"), tree{"f": "a\nA\n"}, nil},
	{"bare addition goes last", abc, wrap(update + "@@ a\n+z\n"), tree{"f": abc + "z\n"}, nil},
	{"bare addition follows a later hunk", abc, wrap(update + "+z\n@@\n-c\n+C\n"), tree{"f": "a\nb\nC\nz\n"}, nil},
	{"context keeps its bytes", "  a \nb\n", wrap(update + "@@\n a\n-b\n+B\n"), tree{"f": "  a \nB\n"}, nil},
	{"exact match wins", " a\na\n", wrap(update + "@@\n-a\n+A\n"), tree{"f": " a\nA\n"}, nil},
	{"typography", "\u2014\u2019\u201c\u00a0x\n", wrap(update + "@@\n--'\" x\n+y\n"), tree{"f": "y\n"}, nil},
	{"line endings", "a\r\nb\nc\nd", wrap(update + "@@\n-b\n+B\n"), tree{"f": "a\r\nB\r\nc\nd\r\n"}, nil},
	{"blank for the final newline", abc, wrap(update + "@@\n-c\n+C\n\n"), tree{"f": "a\nb\nC\n"}, nil},
	{"move", abc, wrap(update + "*** Move to: g\n@@\n-a\n"), tree{"g": "b\nc\n"}, nil},
	{"add over a file", abc, wrap("*** Add File: f\n+x\r\n+\n"), tree{"f": "x\n\n"}, nil},
	{"add empty, delete", abc, wrap("*** Add File: g\n  *** Delete File: f \n"), tree{"g": ""}, nil},
	{"sections see earlier ones", abc, wrap(update + "-a\n+A\n" + update + "-A\n"), tree{"f": "b\nc\n"}, nil},
	{"heredoc", abc, "<<'EOF'\n" + wrap("*** Delete File: f\n") + "EOF\n", tree{}, nil},
	{"environment", abc, wrap("*** Environment ID: x\n*** Delete File: f\n"), tree{}, nil},

	{"lines not found", abc, wrap(update + "-z\n"), nil, patch.ErrDoesNotApply},
	{"anchor not found", abc, wrap(update + "@@ z\n-a\n"), nil, patch.ErrDoesNotApply},
	{"hunks out of order", abc, wrap(update + "-c\n@@\n-a\n"), nil, patch.ErrDoesNotApply},
	{"not at the end", abc, wrap(update + "-a\n*** End of File\n"), nil, patch.ErrDoesNotApply},
	{"indented header is context", abc, wrap(update + "-a\n *** Delete File: f\n"), nil, patch.ErrDoesNotApply},
	{"not text", "\xff\na\n", wrap(update + "-a\n"), nil, patch.ErrDoesNotApply},
	{"update after delete", abc, wrap("*** Delete File: f\n" + update + "-a\n"), nil, patch.ErrDoesNotApply},

	{"empty", abc, "", nil, patch.ErrSyntax},
	{"cut short", abc, "*** Begin Patch\n*** Delete File: f\n", nil, patch.ErrSyntax},
	{"no sections", abc, wrap(""), nil, patch.ErrSyntax},
	{"move without hunks", abc, wrap(update + "*** Move to: g\n"), nil, patch.ErrSyntax},
	{"two anchors", abc, wrap(update + "@@ a\n@@ b\n-c\n"), nil, patch.ErrSyntax},
	{"unmarked line", abc, wrap(update + "@@\n-a\nb\n"), nil, patch.ErrSyntax},
	{"lines after the end", abc, wrap(update + "-c\n*** End of File\n+x\n"), nil, patch.ErrSyntax},
}

// run returns what text makes of a directory that holds the file f.
func run(text, f string) (tree, error) {
	p, err := patch.Parse(text)
	if err != nil {
		return nil, err
	}
	changes, err := p.Changes(".", func(path string) ([]byte, error) {
		if path != "f" {
			return nil, fs.ErrNotExist
		}
		return []byte(f), nil
	})
	if err != nil {
		return nil, err
	}
	files := tree{"f": f}
	for _, c := range changes {
		delete(files, c.Path)
		if c.MoveTo != "" {
			files[c.MoveTo] = string(c.Content)
		} else if c.Op != patch.Delete {
			files[c.Path] = string(c.Content)
		}
	}
	return files, nil
}

func TestCases(t *testing.T) {
	for _, tt := range cases {
		if got, err := run(tt.patch, tt.before); !errors.Is(err, tt.err) || !maps.Equal(got, tt.want) {
			t.Errorf("%s: got %q, %v; want %q, %v", tt.name, got, err, tt.want, tt.err)
		}
	}
}

func TestMoveOntoItselfIsRefused(t *testing.T) {
	if got, err := run(wrap(update+"*** Move to: ./f\n-a\n"), abc); !errors.Is(err, patch.ErrDoesNotApply) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestChangesResolvesPathsAndKeepsReadErrors(t *testing.T) {
	dir := t.TempDir()
	p, err := patch.Parse(wrap("*** Update File: ~/x\n-a\n"))
	if err != nil {
		t.Fatal(err)
	}
	var asked string
	_, err = p.Changes(dir, func(path string) ([]byte, error) {
		asked = path
		return nil, fs.ErrPermission
	})
	if asked != filepath.Join(dir, "~", "x") || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("read %q and returned %v", asked, err)
	}
}

func FuzzPatch(f *testing.F) {
	for _, tt := range cases {
		f.Add(tt.patch, tt.before)
	}
	f.Fuzz(func(t *testing.T, text, before string) {
		files, err := run(text, before)
		if err != nil {
			if !errors.Is(err, patch.ErrSyntax) && !errors.Is(err, patch.ErrDoesNotApply) {
				t.Fatalf("error of no known kind: %v", err)
			}
			return
		}
		for _, content := range files {
			for _, line := range strings.FieldsFunc(content, func(r rune) bool { return r == '\r' || r == '\n' }) {
				if !strings.Contains(before, line) && !strings.Contains(text, line) {
					t.Fatalf("the line %q is in neither the file nor the patch", line)
				}
			}
		}
	})
}
