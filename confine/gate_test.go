package confine_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// open returns a gate on a new root that holds tree.
func open(t testing.TB, tree filetest.Tree, adjust func(root string, p *confine.Policy)) (*confine.Gate, string) {
	t.Helper()
	place := filetest.NewPlace(t, tree)
	t.Setenv("HOME", place.UserHome)
	policy := confine.Policy{Roots: []string{place.Root}}
	if adjust != nil {
		adjust(place.Root, &policy)
	}
	gate, err := confine.New(policy)
	filetest.Check(t, err)
	t.Cleanup(gate.Close)
	return gate, place.Root
}

func resolve(gate *confine.Gate, typed string, opts confine.ResolveOptions) (confine.Path, error) {
	abs, err := gate.Absolute(typed, "")
	if err != nil {
		return confine.Path{}, err
	}
	return gate.Resolve(abs, opts)
}

// checkRules checks which rule protects each path; "" is for none.
func checkRules(t *testing.T, gate *confine.Gate, root string, rules map[string]string) {
	t.Helper()
	for path, want := range rules {
		got := ""
		_, err := gate.Admit(filepath.Join(root, path), confine.Entry{})
		if protected, ok := errors.AsType[*confine.ProtectedError](err); ok && errors.Is(err, confine.ErrProtected) && strings.Contains(err.Error(), protected.Rule) {
			got = protected.Rule
		} else if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		if got != want {
			t.Errorf("%s is protected by %q, want %q", path, got, want)
		}
	}
}

func TestTheDefaultDenylist(t *testing.T) {
	gate, root := open(t, nil, nil)
	rules := map[string]string{
		"a/.env.local": ".env.*", "id_rsa.pub": "id_rsa*", "id_ed25519": "id_ed25519*", "ID_ECDSA_sk": "id_ecdsa*",
		"a/b/K.PEM": "*.pem", "vault.kdbx": "*.kdbx", "tls.key": "*.key", ".\u017fsh/config": ".ssh", ".git/.env.example": ".git",
		".env.example": "", ".env.prod.sample": "", ".env.template": "", ".gitignore": "", ".github/ci.yml": "", "pem": "",
		"node_modules/x/.git/HEAD": "", "lib/site-packages/certifi/cacert.pem": "", ".ssh/node_modules/x": ".ssh",
		"node_modules/x/.claude/settings.json": "", ".claude/notes.md": "", "settings.json": "",
		".claude/settings.local.json": "an agent host's settings", "a/.mcp.json": "an agent host's settings",
		"node_modules/.filegov-trash/x": "one of filegov's own files", "": "a root itself",
	}
	for name := range strings.FieldsSeq(".git .hg .svn .jj .ssh .aws .gnupg .kube .netrc .env") {
		rules["deep/"+name+"/below"] = name
	}
	checkRules(t, gate, root, rules)
}

func TestProtectAddsAndUnprotectLifts(t *testing.T) {
	gate, root := open(t, filetest.Tree{"real/": "", "linked": "-> real"}, func(root string, p *confine.Policy) {
		t.Setenv("HOME", root+"/home")
		p.Protect = []string{"taxes/**", "caf\u00e9", "**/secret*/**", "./dotted/", "node_modules", "~/notes/**", root + "/linked/*.txt"}
		p.Unprotect = []string{"taxes/public/**", "*.pem", ".git/info/exclude", "*.tmp"}
		p.ProtectIn = map[string][]string{root + "/project": {"*.db", "data/*"}}
	})
	checkRules(t, gate, root, map[string]string{
		"taxes": "taxes/**", "Taxes/2025/a": "taxes/**", "sub/taxes/a": "", "taxes/public/a": "", "taxes/a.tmp": "",
		"a/CAFE\u0301/menu": "caf\u00e9", "a/secret": "**/secret*/**", "a/secrets/b": "**/secret*/**", "dotted/a": "./dotted/",
		"node_modules/a": "node_modules", "home/notes": "~/notes/**", "real/a.txt": root + "/linked/*.txt",
		"a.pem": "", ".ssh/a.pem": ".ssh", ".git/info/exclude": "", ".git/config": ".git",
		"project/a/b.db": "*.db", "project/data/a": "data/*", "b.db": "", "data/a": "",
	})
}

func TestReservedFilesAreCoveredThroughTheirLinks(t *testing.T) {
	gate, root := open(t, filetest.Tree{
		".config": "-> dotfiles/config", "dotfiles/config/filegov/key": "k",
		".claude/settings.json": "-> ../dotfiles/claude.json", "dotfiles/claude.json": "{}", ".codex": "-> dotfiles/codex", "dotfiles/codex/": "",
	}, func(root string, p *confine.Policy) {
		p.Reserved, p.Unprotect = []string{root + "/.config/filegov"}, []string{"**/*"}
	})
	for _, path := range []string{".config", ".config/filegov/key", "dotfiles/config/filegov/new", "dotfiles/claude.json", ".codex", "dotfiles/codex/hooks.json"} {
		if _, err := resolve(gate, path, confine.ResolveOptions{}); !errors.Is(err, confine.ErrProtected) {
			t.Errorf("%s: %v", path, err)
		}
	}
	checkRules(t, gate, root, map[string]string{"dotfiles/config/other": ""})
}

func TestBadPoliciesAreRefused(t *testing.T) {
	for want, policies := range map[error][]confine.Policy{
		confine.ErrInvalid:   {{Protect: []string{"[a"}}, {Unprotect: []string{"/"}}, {ProtectIn: map[string][]string{"/a": {"{"}}}},
		confine.ErrProtected: {{Roots: []string{"/"}}, {Roots: []string{"/absent/.ssh/sub"}}, {Roots: []string{"/absent/own"}, Reserved: []string{"/absent"}}},
	} {
		for _, policy := range policies {
			if _, err := confine.New(policy); !errors.Is(err, want) {
				t.Errorf("%+v: %v", policy, err)
			}
		}
	}
}

var maze = filetest.Tree{
	"a/file": "f", ".git/config": "c", "up": "-> ..", "toA": "-> a", "toGit": "-> a/../.git", "toFile": "-> toA/file",
	"loop": "-> loop", "dangling": "-> a/new", "a/back": "-> ../../root", "abs": "-> /", "../outside/file": "o",
}

func TestResolve(t *testing.T) {
	gate, root := open(t, maze, nil)
	for typed, want := range map[string]string{
		"a//./file": "a/file", "toA/file": "a/file", "toA/": "toA", "toFile": "toFile", "up/root/a": "a", "a/back/toA/../a": "a",
		"new/deep/er": "new/deep/er", "abs" + root + "/a": "a", "file://localhost" + root + "/%61": "a", "~/../root/a": "a",
	} {
		if got, err := resolve(gate, typed, confine.ResolveOptions{}); err != nil || got.String() != root+"/"+want || got.Root() != root {
			t.Errorf("%s is %s, %v", typed, got, err)
		}
	}
	for typed, want := range map[string]string{"toFile": "a/file", "dangling": "a/new"} {
		if got, err := resolve(gate, typed, confine.ResolveOptions{Follow: true}); err != nil || got.String() != root+"/"+want || got.Via() != root+"/"+typed {
			t.Errorf("%s leads to %s via %s, %v", typed, got, got.Via(), err)
		}
	}
	for want, paths := range map[error][]string{
		confine.ErrOutside:   {"up/outside/file", "../outside/file/x", "abs/etc"},
		confine.ErrProtected: {"toGit/config", "a/..", "a/back/."},
		confine.ErrInvalid:   {"", "a\x00", "loop/x", "a/file/x", "a/.", "new/../a", "file://%zz", strings.Repeat("a/", 3000), strings.Repeat("n", 256)},
	} {
		for _, typed := range paths {
			if _, err := resolve(gate, typed, confine.ResolveOptions{}); !errors.Is(err, want) || err.Error() == "" {
				t.Errorf("%.40q: got %v, want %v", typed, err, want)
			}
		}
	}
	if got, err := resolve(gate, "a/..", confine.ResolveOptions{Browse: true}); err != nil || got.String() != root {
		t.Errorf("browsing the root: %s, %v", got, err)
	}
	if _, err := gate.Admit(root+"/a/../.git", confine.Entry{}); !errors.Is(err, confine.ErrInvalid) {
		t.Errorf("an unclean path: %v", err)
	}
	if twin := gate.LookAlike(root, "TOA"); twin != "toA" || gate.LookAlike(root, "toA") != "" || gate.LookAlike(filepath.Dir(root), "OUTSIDE") != "" {
		t.Errorf("the look-alike is %q", twin)
	}
}

// FuzzResolve compares the gate with the kernel: what is admitted lies in the
// root, outside .git, and is the entry that the kernel finds by the same path.
func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"a/file", "toA/../toGit/config", "up/root/a/back/toFile", "../outside", "loop/", "dangling", "file:///%2e%2e", "~/", ".GIT//x"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	gate, root := open(f, maze, nil)
	f.Fuzz(func(t *testing.T, typed string, follow bool) {
		got, err := resolve(gate, typed, confine.ResolveOptions{Follow: follow})
		if err != nil {
			if !errors.Is(err, confine.ErrInvalid) && !errors.Is(err, confine.ErrOutside) && !errors.Is(err, confine.ErrProtected) {
				t.Fatal(err)
			}
			return
		}
		rel, inside := strings.CutPrefix(got.String(), root+"/")
		if !inside || !filepath.IsLocal(rel) || slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
			t.Fatalf("admitted %s", got)
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(got.String())); err == nil && dir != filepath.Dir(got.String()) {
			t.Fatalf("%s still has a link", got)
		}
		stat := os.Lstat
		if follow {
			stat = os.Stat
		}
		abs, _ := gate.Absolute(typed, "")
		if want, err := stat(strings.TrimRight(abs, "/")); err == nil {
			if found, err := os.Lstat(got.String()); err != nil || !os.SameFile(found, want) {
				t.Fatalf("%s is not what the kernel finds: %v", got, err)
			}
		}
	})
}

func TestInspectGatesATreeAtEachPlace(t *testing.T) {
	gate, root := open(t, filetest.Tree{"d/a": "12", "d/link": "-> ../big", "d/.git/x": "1", "d/.git/y": "1", "d/skipped/.env": "1", "d/settings.json": "", "big/file": "not counted"}, nil)
	dir, err := resolve(gate, "d", confine.ResolveOptions{})
	filetest.Check(t, err)
	seen := make(chan string, 10)
	state, found, err := gate.Inspect(context.Background(), dir, confine.InspectOptions{
		As: []string{root + "/d", root + "/.gemini"}, Skip: map[string]bool{"skipped": true}, Each: func(rel string) { seen <- rel },
	})
	if err != nil || state.Files != 5 || state.Bytes != 10 || !state.Mode.IsDir() || len(seen) != 6 {
		t.Fatalf("got %+v after %d entries, %v", state, len(seen), err)
	}
	if len(found) != 2 || found[0].Path != root+"/.gemini/settings.json" || found[0].Liftable || found[1].Path != root+"/d/.git" {
		t.Fatalf("found %v", found)
	}

	confine.LimitTrees(t, 7)
	if _, _, err := gate.Inspect(context.Background(), dir, confine.InspectOptions{}); !errors.Is(err, confine.ErrTooLarge) {
		t.Fatalf("eight entries: %v", err)
	}
}

func TestAnAdmittedPathCannotBeRedirected(t *testing.T) {
	gate, root := open(t, maze, nil)
	path, err := resolve(gate, "a/file", confine.ResolveOptions{})
	filetest.Check(t, err)
	f, err := gate.Open(path)
	filetest.Check(t, err)
	defer f.Close()
	if content, err := io.ReadAll(f); err != nil || string(content) != "f" {
		t.Fatalf("read %q, %v", content, err)
	}

	gate.Close()
	filetest.Check(t, os.Rename(root+"/a", root+"/was"))
	filetest.Write(t, root, filetest.Tree{"a": "-> ../outside"})
	if _, err := gate.Open(path); err == nil {
		t.Fatal("it was opened through a link")
	}
	if _, _, err := gate.Inspect(context.Background(), path, confine.InspectOptions{}); err == nil {
		t.Fatal("it was inspected through a link")
	}
	dir, err := gate.Admit(root+"/was", confine.Entry{Mode: fs.ModeDir})
	filetest.Check(t, err)
	if _, err := gate.Open(dir); !errors.Is(err, confine.ErrInvalid) {
		t.Fatalf("opening a directory: %v", err)
	}
}
