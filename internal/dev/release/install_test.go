//go:build release && linux

package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func (c checkout) install(args ...string) string {
	c.Helper()
	bin := c.TempDir()
	run(c.T, c.dir, append(c.env, "GOBIN="+bin), append([]string{"go", "install"}, args...)...)
	return filepath.Join(bin, "files")
}

func TestGoInstall(t *testing.T) {
	c := newCheckout(t)
	works(t, c.install("./cmd/files"), build{Version: tag, Commit: c.commit})
	works(t, c.install("-buildvcs=false", "./cmd/files"), build{Version: "(devel)"})
	filetest.Write(t, c.dir, filetest.Tree{"cmd/files/patch.go": "package main\n"})
	works(t, c.install("./cmd/files"), build{Version: tag + "+dirty", Commit: c.commit, Modified: true})
}

// asRemote returns an empty directory in which go fetches filegov from c by git.
// The made-up tag goes into a module cache of the test's own, and the real cache
// serves the dependencies, so nothing needs a network.
func (c checkout) asRemote() checkout {
	c.run("go", "mod", "download")
	c.env = append(c.env, "GOPROXY=file://"+c.run("go", "env", "GOMODCACHE")+"/cache/download",
		"GOMODCACHE="+c.TempDir(), "GOFLAGS=-trimpath -modcacherw", "GONOPROXY="+module, "GOSUMDB=off",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+c.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	c.dir = c.TempDir()
	return c
}

func TestFromGitURL(t *testing.T) {
	remote := newCheckout(t).asRemote()
	t.Run("command", func(t *testing.T) {
		c := remote
		c.T = t
		works(t, c.install(module+"/cmd/files@"+tag), build{Version: tag})
	})
	t.Run("library", func(t *testing.T) {
		c := remote
		c.T = t
		filetest.Check(t, os.CopyFS(c.dir, os.DirFS("testdata/embedder")))
		c.run("go", "mod", "init", "example.com/embedder")
		c.run("go", "get", module+"/governor@"+tag, module+"/skills@"+tag)
		c.run("go", "build")
		p := filetest.NewPlace(t, filetest.Tree{"a.txt": "a"})
		if got, want := run(t, p.Root, p.Env(), filepath.Join(c.dir, "embedder")), "pending true\nexecuted false\nundone true"; got != want {
			t.Errorf("the embedder printed %q, want %q", got, want)
		}
	})
	t.Run("handler", func(t *testing.T) {
		c := remote
		c.T = t
		c.dir = t.TempDir()
		filetest.Check(t, os.CopyFS(c.dir, os.DirFS("testdata/mounter")))
		c.run("go", "mod", "init", "example.com/mounter")
		c.run("go", "get", module+"/governor/remote@"+tag)
		c.run("go", "build")
		p := filetest.NewPlace(t, filetest.Tree{"a.txt": "a", "b.txt": "b"})
		if got := run(t, p.Root, p.Env(), filepath.Join(c.dir, "mounter")); got != "executed by ops" {
			t.Errorf("the mounter printed %q", got)
		}
		filetest.Equal(t, "the root", filetest.Read(t, p.Root), filetest.Tree{"b.txt": "b"})
	})
}
