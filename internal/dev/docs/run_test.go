//go:build wall && linux

package docs

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// TestTheCommandsOfEachPageRun follows each page from top to bottom in one shell.
//
//   - An sh block must succeed.
//   - Each command of a console block must print exactly what the page shows, but for ids and times.
//   - A go block that is a whole program is saved as main.go, for later blocks to run.
func TestTheCommandsOfEachPageRun(t *testing.T) {
	checkout, err := filepath.Abs("../../..")
	filetest.Check(t, err)
	eachPage(t, func(t *testing.T, path, text string) {
		if blocks("sh|console", text) == nil {
			return
		}
		t.Parallel()
		r := &reader{shell: newShell(t), ids: map[string]string{}}
		if filepath.Base(filepath.Dir(path)) == "guides" {
			// A guide starts with a fresh clone, and makes all that it needs.
			r.must("cd " + checkout)
		} else {
			r.makeProject()
		}
		for _, block := range blocks("sh|console|go", text) {
			switch language, code := block[0], block[1]; {
			case language == "console":
				r.follow(code)
			case language == "sh" && strings.Contains(code, "./cmd/"):
				r.must("cd " + checkout + "\n" + code)
			case language == "sh":
				r.must(strings.ReplaceAll(code, " &\n", " &\nawait_server\n"))
			case strings.HasPrefix(code, "package main\n"):
				r.must("cat >main.go <<'END'\n" + code + "END")
			}
		}
	})
}

// A reader types a page's commands, with the ids that they got in place of the page's.
type reader struct {
	*shell
	ids map[string]string
}

var (
	wholeID = regexp.MustCompile(`\b[PU]-[0-9a-f]{32}\b`)
	anyID   = regexp.MustCompile(`\b[PUT]-[0-9a-f]{4,}\b`)
	// varying matches what else differs from one run or reader to the next.
	varying = regexp.MustCompile(`\b[0-9a-f]{64}\b|\d{4}-\d\d-\d\dT[\d:]+Z|by (root|user)\b|/src\b|checkpoint holds .*`)
)

func (r *reader) follow(transcript string) {
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		got, _ := r.run(anyID.ReplaceAllStringFunc(command, r.realID))
		if general(got) != general(want) {
			r.t.Errorf("$ %s\nthe page shows:\n%s\nbut it prints:\n%s", command, want, got)
		}
		shown, printed := wholeID.FindAllString(want, -1), wholeID.FindAllString(got, -1)
		for i := range min(len(shown), len(printed)) {
			r.ids[shown[i]] = printed[i]
		}
	}
}

// realID returns what was printed where the page shows an id that starts with prefix.
func (r *reader) realID(prefix string) string {
	for shown, printed := range r.ids {
		if strings.HasPrefix(shown, prefix) {
			return printed
		}
	}
	r.t.Errorf("the page uses %s before it shows it", prefix)
	return prefix
}

func general(output string) string {
	output = anyID.ReplaceAllString(output, "ID")
	return strings.TrimRight(varying.ReplaceAllString(output, ""), "\n")
}

// makeProject gives the reader of a reference page what it takes for granted:
// a project with one file in the trash, downloads, and a cloud drive that is a local folder.
func (r *reader) makeProject() {
	tree := filetest.Tree{
		"Downloads/a.pdf": "a", "Downloads/a (1).pdf": "a", "src/shop": "-> ../shop",
		"shop/Camera/IMG_1.JPG": mediatest.Photo{}.JPEG(), "shop/README.md": "shop", "shop/notes.txt": "notes", "shop/go.mod": "module shop\n",
		"cloud/": "", ".config/rclone/rclone.conf": "[drive]\ntype = alias\nremote = " + r.home + "/cloud\n",
	}
	for i := range 30 {
		tree[fmt.Sprintf("shop/build/%d.o", i)] = strings.Repeat("o", 40_000)
	}
	filetest.Write(r.t, r.home, tree)
	r.must("cd ~/shop; files request delete --root . --yes notes.txt")
}
