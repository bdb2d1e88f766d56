package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const sample = `roots = ["/home/user/Downloads", "/srv/shop"]
protect = ["taxes/**", "build"]
unprotect = ["testdata/**/*.pem"]
contains_protected = "ask"
scratch = ["node_modules"] # rebuilt at will
approval = "auto"
expire = "168h"
grant = "5m"
keep = "forever"
notify = ["notify-send", "filegov"]

[[rules]]
decision = "allow"
ops = ["overwrite"]
paths = ["src/**"]
agents = ["claude"]
max_size = "1 MiB"

[[commands]]
match = "git push"
decision = "ask"
`

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantFault(t *testing.T, err error, line int, text string) {
	t.Helper()
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		t.Errorf("got %v, want an *Error with %q", err, text)
	} else if fault.Line != line || fault.Hint == "" || !strings.Contains(fault.Error()+"\n"+fault.Hint, text) {
		t.Errorf("got %v (%s), want line %d and %q", err, fault.Hint, line, text)
	}
}

func TestLoadReadsEverySpellingAlike(t *testing.T) {
	t.Setenv("HOME", "/home/user")
	want := File{
		Roots: []string{"/home/user/Downloads", "/srv/shop"}, Protect: []string{"taxes/**", "build"},
		Unprotect: []string{"testdata/**/*.pem"}, Scratch: []string{"node_modules"}, Notify: []string{"notify-send", "filegov"},
		AskContainsProtected: true, Approval: StrategyAuto, Expire: 168 * time.Hour, Grant: 5 * time.Minute, Keep: Forever,
		Rules:    []Rule{{Allow, []string{"overwrite"}, []string{"src/**"}, []string{"claude"}, 1 << 20, false, false, 12}},
		Commands: []CommandRule{{[]string{"git", "push"}, Ask, 19}},
	}
	for _, change := range [][2]string{
		{"", ""}, {"roots", bom + "roots"}, {"\n", "\r\n"}, {`"`, "'"}, {"/home/user", "~"}, {"shop", "shop//"},
		{"build", "build/"}, {"168h", "7d"}, {"168h", "1 week"}, {"1 MiB", "1mib"}, {`"1 MiB"`, "1_048_576"},
		{"allow", "Allow"}, {"forever", "Forever"}, {`"git push"`, `["git", "push"]`}, {"git push", " git  push "},
	} {
		got, err := Load(write(t, "config.toml", strings.ReplaceAll(sample, change[0], change[1])))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %q: got %+v, %v", change[1], got, err)
		}
	}
}

func TestMissingFileIsEmpty(t *testing.T) {
	for _, load := range []func(string) (File, error){Load, LoadProject} {
		if got, err := load(filepath.Join(t.TempDir(), "missing")); err != nil || !reflect.DeepEqual(got, File{}) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	const rule = "[[rules]]\ndecision = 'ask'\n"
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{bom + "# note\r\nprotcet = []", 2, `did you mean "protect"?`},
		{"Roots = []", 1, `did you mean "roots"?`},
		{"colour = 1", 1, "use one of: roots, "},
		{"roots.x = []", 1, `unknown key "roots.x"`},
		{"[[rule]]", 1, `did you mean "rules"?`},
		{"\n[rules]\ndecision = 'ask'", 2, "expected [[rules]]"},
		{"rules = ['a']", 1, "expected [[rules]]"},
		{"rules = []\n" + rule, 2, "already set on line 1"},
		{"keep = '1d'\nkeep = '2d'", 2, "already set on line 1"},
		{"decision = 'ask'", 1, "outside any rule"},
		{"roots = '/a'", 1, "expected a list, found a string"},
		{"roots = [\n'/a',\n'b']", 3, "not an absolute path"},
		{"roots = [\n1]", 2, "found a number"},
		{"\nroots = [[]]", 2, "found a list"},
		{"protect = ['a[']", 1, "not a valid pattern"},
		{"protect = ['']", 1, "empty"},
		{"protect = [\n'$HOME/r/x']", 2, "variables are not expanded"},
		{"protect = ['/home/${user}/x']", 1, "variables are not expanded"},
		{"protect = ['~bob/x']", 1, "only ~/"},
		{"protect = ['../r/x']", 1, "without .."},
		{"protect = ['a//b']", 1, "two slashes"},
		{"protect = ['./']", 1, "without . in"},
		{"unprotect = ['!x']", 1, "does not negate"},
		{rule + "paths = ['a/./b']", 3, "would match nothing"},
		{"approval = 'prak'", 1, `did you mean "park"?`},
		{"contains_protected = true", 1, "found true"},
		{"expire = 24", 1, `expire = "24h"`},
		{"expire = 'forever'", 1, "not a duration"},
		{"keep = '0d'", 1, "longer than zero"},
		{"keep = 'never'", 1, `"forever"`},
		{"notify = ['']", 1, "empty"},
		{"\n[[rules]]\nops = ['move']", 2, "no decision"},
		{"[[rules]]\ndecision = 'alow'", 2, `did you mean "allow"?`},
		{rule + "path = ['a']", 3, `did you mean "paths"?`},
		{rule + "protect = ['a']", 3, "move it above"},
		{rule + "[rules.paths]", 3, "unknown key"},
		{rule + "ops = ['delte']", 3, `did you mean "delete"?`},
		{rule + "paths = []", 3, "empty list"},
		{rule + "made_by_run = false", 3, "can only be true"},
		{rule + "ignored = 'true'", 3, "without quotes"},
		{rule + "max_size = 0", 3, "more than zero"},
		{rule + "max_size = -1", 3, "not a size"},
		{rule + "max_size = '1,5 MB'", 3, "ambiguous"},
		{"[[commands]]\ndecision = 'ask'", 1, "no match"},
		{"[[commands]]\nmatch = ' '", 2, "empty"},
		{"[[commands]]\nmatch = []", 2, "found a list"},
		{"[[commands]]\nmatch = 'git push *'", 2, "wildcards"},
		{"\nkeep = 30d", 2, "not valid TOML"},
		{"\nroots = [", 2, "not valid TOML"},
		{"keep = “30d”", 1, "curly quotes"},
		{"keep =\u00a0'1d'", 1, "non-breaking space"},
		{"keep = '1d'\r# old\r", 1, "lone CR"},
		{"```toml\n", 1, "code fence"},
		{"# caf\xe9", 1, "UTF-8"},
		{"\xff\xfek\x00", 1, "UTF-16"},
		{"roots = " + strings.Repeat("[", 100_000), 1, "not valid TOML"},
		{strings.Repeat("\n", maxFileSize+1), 0, "larger than"},
	} {
		_, err := Load(write(t, "config.toml", c.text))
		wantFault(t, err, c.line, c.want)
	}
}

func TestProjectFileOnlyTightens(t *testing.T) {
	load := func(text string) (File, error) { return LoadProject(filepath.Dir(write(t, ProjectFile, text))) }
	got, err := load("protect = ['a']\napproval = 'deny'\nrules = [{decision = 'deny'}]\n[[commands]]\nmatch = 'make'\ndecision = 'ask'")
	want := File{
		Protect: []string{"a"}, Approval: StrategyDeny,
		Rules: []Rule{{Decision: Deny, Line: 3}}, Commands: []CommandRule{{[]string{"make"}, Ask, 4}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, text := range []string{
		"roots = ['/a']", "unprotect = ['.env']", "scratch = ['**']", "notify = ['true']", "contains_protected = 'ask'",
		"expire = '1w'", "grant = '1w'", "keep = '1s'", "approval = ' Approve'",
		"rules = [{decision = 'allow'}]", "commands = [{match = 'rm', decision = 'ALLOW'}]",
	} {
		_, err := load("protect = ['a']\n" + text)
		wantFault(t, err, 2, "loosens")
	}
}

func TestParseDuration(t *testing.T) {
	const day = 24 * time.Hour
	for in, want := range map[string]time.Duration{
		"0": 0, "250ms": time.Second / 4, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour,
		"7 days": 7 * day, "2W": 14 * day, "1 day 12 hours": 36 * time.Hour, " 5 min ": 5 * time.Minute,
	} {
		if got, err := ParseDuration(in); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v", in, got, err)
		}
	}
	for _, in := range []string{"", "7", "d", "-1h", "1M", "1 month", "1,5h", "1h 0", "99999w", "15000w15000w"} {
		if got, err := ParseDuration(in); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", in, got)
		}
	}
}

func TestAbsolutePatternsKeepTheirOnlySlash(t *testing.T) {
	got, err := Load(write(t, "config.toml", `protect = ["/", "~//", "~/a/"]`))
	if want := []string{"/", "~/", "~/a"}; err != nil || !reflect.DeepEqual(got.Protect, want) {
		t.Errorf("got %q, %v", got.Protect, err)
	}
}

func TestLocate(t *testing.T) {
	t.Chdir(t.TempDir())
	relative, _ := filepath.Abs("here")
	for _, c := range []struct {
		dir, home, xdg string
		want           Home
	}{
		{"", "", "", Home{"/u/.config/filegov", "/u/.local/state/filegov"}},
		{"", "", "relative", Home{"/u/.config/filegov", "/u/.local/state/filegov"}},
		{"", "", "/x", Home{"/x/filegov", "/x/filegov"}},
		{"", "~/f/", "/x", Home{"/u/f", "/u/f"}},
		{"here", "/f", "/x", Home{relative, relative}},
	} {
		t.Setenv("HOME", "/u")
		t.Setenv("FILEGOV_HOME", c.home)
		t.Setenv("XDG_CONFIG_HOME", c.xdg)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		if got, err := Locate(c.dir); got != c.want || err != nil {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
	t.Setenv("HOME", "")
	if got, err := Locate("~"); err == nil {
		t.Errorf("without a home directory: got %+v", got)
	}
}

func BenchmarkLoad(b *testing.B) {
	path := write(b, "config.toml", sample)
	for b.Loop() {
		if _, err := Load(path); err != nil {
			b.Fatal(err)
		}
	}
}

func TestOddNamesAreStillPatterns(t *testing.T) {
	if _, err := Load(write(t, "config.toml", `protect = ['./a', '$RECYCLE.BIN/**', 'routes/$id', '\$HOME', '\!x', '~$*', '..a', 'a/...']`)); err != nil {
		t.Error(err)
	}
}

func TestProjectFileIsNotPointedAtKeysItCannotHave(t *testing.T) {
	for text, want := range map[string]string{
		"\nscrach = []":           "use one of: protect, approval, rules, commands",
		"[[rules]]\nscratch = []": "loosens",
	} {
		_, err := LoadProject(filepath.Dir(write(t, ProjectFile, text)))
		wantFault(t, err, 2, want)
	}
}

func TestTheProgramToNotifyMayStartAtHome(t *testing.T) {
	t.Setenv("HOME", "/home/user")
	got, err := Load(write(t, "config.toml", `notify = ["~/bin/tell", "~/as typed"]`))
	if want := []string{"/home/user/bin/tell", "~/as typed"}; err != nil || !slices.Equal(got.Notify, want) {
		t.Errorf("got %q, %v", got.Notify, err)
	}
}

const bom = "\ufeff"
