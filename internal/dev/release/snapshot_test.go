//go:build release && linux

package release

import (
	"debug/buildinfo"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestSnapshot(t *testing.T) {
	c := newCheckout(t)
	// The release names its commit even where GOFLAGS says not to.
	c.env = append(c.env, "GOFLAGS=-buildvcs=false")
	c.run("git", "remote", "add", "origin", "https://"+module) // GoReleaser reads the commit only if there is a remote
	c.run("goreleaser", "release", "--snapshot", "--clean")
	version := "0.1.1-snapshot.g" + c.run("git", "rev-parse", "--short", "HEAD")
	want := build{Version: "v" + version, Commit: c.commit}

	for _, system := range []string{"linux", "darwin"} {
		for _, arch := range []string{"amd64", "arm64"} {
			artifact := fmt.Sprintf("dist/filegov_%s_%s_%s", version, system, arch)
			archive := t.TempDir()
			c.run("tar", "-xzf", artifact+".tar.gz", "-C", archive)
			isBuiltFor(t, filepath.Join(archive, "files"), system, arch)
			isBuiltFor(t, filepath.Join(archive, "files-hub"), system, arch)
			c.hasManual(archive+"/man", archive+"/completions/files.bash", archive+"/completions/files.fish", archive+"/completions/_files_command")
			c.run("diff", "--recursive", "docs", archive+"/docs")
			if system != "linux" {
				continue
			}
			deb := t.TempDir()
			c.run("dpkg-deb", "--extract", artifact+".deb", deb)
			isBuiltFor(t, filepath.Join(deb, "usr/bin/files"), system, arch)
			isBuiltFor(t, filepath.Join(deb, "usr/bin/files-hub"), system, arch)
			share := deb + "/usr/share/"
			c.hasManual(share+"man/man1", share+"bash-completion/completions/files", share+"fish/vendor_completions.d/files.fish", share+"zsh/vendor-completions/_files_command")
			c.run("diff", "--recursive", "docs", share+"doc/filegov/docs")
			if arch == runtime.GOARCH {
				works(t, filepath.Join(archive, "files"), want)
				works(t, filepath.Join(deb, "usr/bin/files"), want)
			}
		}
	}
}

func isBuiltFor(t *testing.T, binary, system, arch string) {
	t.Helper()
	info, err := buildinfo.ReadFile(binary)
	filetest.Check(t, err)
	for _, setting := range []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "-trimpath=true"} {
		if !strings.Contains(info.String(), "\t"+setting+"\n") {
			t.Errorf("%s was not built with %s", binary, setting)
		}
	}
}

func (c checkout) hasManual(pages, bash, fish, zsh string) {
	c.Helper()
	for path, want := range map[string]string{
		pages + "/files.1.gz":                "files-approve",
		pages + "/files-request-delete.1.gz": "--reason",
		bash:                                 "__start_files",
		fish:                                 "complete -c files",
		zsh:                                  "\n_files_command()",
	} {
		if !strings.Contains(c.run("gzip", "--decompress", "--force", "--stdout", path), want) {
			c.Errorf("%s does not have %q", path, want)
		}
	}
}
