//go:build unix

package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sys/unix"
)

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("the file is %q (%v), want %q", got, err, want)
	}
}

// checkEdit runs change twice on each before, also as Windows saves it.
func checkEdit(t *testing.T, cases map[string]string, change func(path string) (bool, error)) {
	t.Helper()
	for before, after := range cases {
		forms := [][2]string{{before, after}, {bom + before, bom + after}}
		if strings.Contains(before, "\n") {
			forms = append(forms, [2]string{strings.ReplaceAll(before, "\n", "\r\n"), strings.ReplaceAll(after, "\n", "\r\n")})
		}
		for _, form := range forms {
			path := write(t, "config.toml", form[0])
			for _, want := range []bool{before != after, false} {
				if changed, err := change(path); changed != want || err != nil {
					t.Errorf("%q: changed = %v, error %v", form[0], changed, err)
				}
				wantText(t, path, form[1])
			}
		}
	}
}

func TestAddRootsKeepsTheLayout(t *testing.T) {
	checkEdit(t, map[string]string{
		"roots = [] # mine\n":                    "roots = [\"/n\"] # mine\n",
		"roots = [ '/a', ]":                      "roots = [ '/a', \"/n\", ]",
		"roots = ['/n/']\n":                      "roots = ['/n/']\n",
		"roots = [\n\t'/a', # a\n]\n":            "roots = [\n\t'/a', # a\n\t\"/n\",\n]\n",
		"roots = [\n '/a' # a, ]\n]\n":           "roots = [\n '/a', # a, ]\n \"/n\"\n]\n",
		"roots = [\n# none\n]\n":                 "roots = [\n# none\n  \"/n\",\n]\n",
		"# mine":                                 "# mine\nroots = [\"/n\"]\n",
		"keep = '1d' # k\n\nrules = []":          "keep = '1d' # k\n\nrules = []\nroots = [\"/n\"]\n",
		"# why\n[[rules]]\ndecision = 'ask'\n":   "roots = [\"/n\"]\n# why\n[[rules]]\ndecision = 'ask'\n",
		"keep = '1d'\n[[rules]]\ndecision='ask'": "keep = '1d'\nroots = [\"/n\"]\n[[rules]]\ndecision='ask'",
	}, func(path string) (bool, error) {
		added, err := AddRoots(path, "/n", "/n/")
		return slices.Equal(added, []string{"/n"}), err
	})
}

func TestRemoveRootKeepsTheLayout(t *testing.T) {
	t.Setenv("HOME", "/n")
	checkEdit(t, map[string]string{
		"keep = '1d'\n":                     "keep = '1d'\n",
		"roots = ['~/'] # mine\n":           "roots = [] # mine\n",
		"roots = ['/n', '/a', '/n/']":       "roots = ['/a']",
		"roots = [\n '/n',\n '/a',\n]\n":    "roots = [\n '/a',\n]\n",
		"roots = [\n '/a', # a\n '/n'\n]\n": "roots = [\n '/a', # a\n]\n",
		"roots = [\n '/n', # why\n]\n":      "roots = [\n # why\n]\n",
		"roots = ['/n' # a, b\n, '/a']\n":   "roots = [ # a, b\n '/a']\n",
	}, func(path string) (bool, error) { return RemoveRoot(path, "/n") })
}

func TestRulesAndScratchComeAndGo(t *testing.T) {
	rule := Rule{Decision: Allow, Ops: []string{"overwrite", "move"}, Paths: []string{"/p/**/"}, MaxSize: 1 << 20}
	const before = "scratch = ['out']\n\n[[rules]]\ndecision = 'allow' # mine\n# the end\n"
	const after = `scratch = ['out', "a", "b"]

[[rules]]
decision = 'allow' # mine
# the end

[[rules]] # edits flow keep = "1s"
decision = "allow"
ops = ["overwrite", "move"]
paths = ["/p/**/"]
max_size = "1.0 MiB"
`
	checkEdit(t, map[string]string{before: after}, func(path string) (bool, error) {
		if _, err := AddScratch(path, "a", "out", "b/"); err != nil {
			return false, err
		}
		return AddRule(path, rule, "edits flow\nkeep = \"1s\"")
	})
	slices.Reverse(rule.Ops)
	checkEdit(t, map[string]string{after: before}, func(path string) (bool, error) {
		if _, err := RemoveScratch(path, "a", "b", "c"); err != nil {
			return false, err
		}
		return RemoveRule(path, rule)
	})
}

func TestFirstEditWritesAPrivateCommentedConfig(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "config.toml")
	if removed, err := RemoveRoot(path, "/a"); removed || err != nil {
		t.Fatal(removed, err)
	}
	if _, err := os.Stat(filepath.Dir(path)); err == nil {
		t.Error("an edit with nothing to do created the directory")
	}
	odd := "/it's \"odd\"\\\n\x7f\u0085é"
	if _, err := AddRoots(path, odd); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(path); err != nil || !reflect.DeepEqual(got, File{Roots: []string{odd}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for name, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if _, err := RemoveRoot(path, odd); err != nil {
		t.Fatal(err)
	}
	wantText(t, path, starter)
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	const text = "rules = []\n"
	path := write(t, "config.toml", text)
	_, err := AddRoots(path, "/good", "relative")
	wantFault(t, err, 0, "not an absolute path")
	_, err = AddRoots(path, "/caf\xe9")
	wantFault(t, err, 0, "UTF-8")
	_, err = AddRule(path, Rule{Decision: Allow, Paths: []string{}}, "")
	wantFault(t, err, 0, "empty list")
	_, err = AddRule(path, Rule{Decision: Ask}, "")
	wantFault(t, err, 1, "written as a list")
	wantText(t, path, text)

	path = write(t, "config.toml", "rots = []")
	_, err = AddRoots(path, "/a")
	wantFault(t, err, 1, "unknown key")
	wantText(t, path, "rots = []")
}

func TestConcurrentEditsThroughALinkAllLand(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "config.toml"), filepath.Join(dir, "dotfiles", "filegov.toml")
	if err := os.Symlink("dotfiles/filegov.toml", link); err != nil {
		t.Fatal(err)
	}
	var editors sync.WaitGroup
	for i := range 16 {
		editors.Go(func() {
			if _, err := AddRoots([]string{link, target}[i%2], fmt.Sprint("/r", i)); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	if got, err := Load(target); err != nil || len(got.Roots) != 16 {
		t.Errorf("got %q, %v", got.Roots, err)
	}
	if _, err := os.Readlink(link); err != nil {
		t.Error(err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(target)); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestProjectFileMustBeAPlainFile(t *testing.T) {
	for want, create := range map[string]func(string) error{
		"not a regular file": func(path string) error { return unix.Mkfifo(path, 0o600) },
		"symbolic link":      func(path string) error { return os.Symlink("other.toml", path) },
	} {
		root := t.TempDir()
		if err := create(filepath.Join(root, ProjectFile)); err != nil {
			t.Fatal(err)
		}
		_, err := LoadProject(root)
		wantFault(t, err, 0, want)
	}
}

// FuzzEdit checks that what loads is TOML, and that edits change only their own setting.
func FuzzEdit(f *testing.F) {
	f.Add(sample)
	f.Add("# a\r\nroots = [ # b\n'/a' # c\n,'''/b'''\n]")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := source{text: text}.parse()
		if err != nil {
			return
		}
		var decoded map[string]any
		if err := toml.Unmarshal([]byte(strings.TrimPrefix(text, bom)), &decoded); err != nil {
			t.Fatalf("loaded what is not TOML: %v", err)
		}
		roots, protect := slices.Concat(doc.Roots, []string{"/new"}), doc.Protect
		if err := doc.apply(doc.appendItem("roots", `"/new"`)...); err != nil || !slices.Equal(doc.Roots, roots) {
			t.Fatalf("after adding: %q, %v", doc.text, err)
		}
		i := len(text) % len(roots)
		err = doc.apply(doc.cutItem(doc.top.child("roots"), i)...)
		if err != nil || !slices.Equal(doc.Roots, slices.Delete(roots, i, i+1)) || !slices.Equal(doc.Protect, protect) {
			t.Fatalf("after removing: %q, %v", doc.text, err)
		}
	})
}
