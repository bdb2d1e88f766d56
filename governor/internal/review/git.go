package review

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/safegit"
)

// A commit lists the files of a repository's HEAD that lie in the plan's deletes.
type commit struct {
	blobs []blob
	err   error
}

type blob struct {
	path, id string
	size     int64
}

// inGit counts the files of a delete whose bytes are in HEAD, and reports whether it could find out.
func (q *inquiry) inGit(e model.Effect) (files int, known bool) {
	top := workTreeAbove(e.Path)
	if top == "" || q.outcome.placeOf(top+"/.git") == "" {
		// A repository inside what is deleted may have been pushed elsewhere, which cannot be seen from here.
		return 0, !isWorkTree(e.Path)
	}
	if q.heads[top] == nil {
		q.heads[top] = q.head(top)
	}
	head := q.heads[top]
	for _, b := range head.blobs {
		if paths.Within(e.Path, b.path) && q.holds(b) {
			files++
		}
	}
	return min(files, e.Files), head.err == nil && q.ctx.Err() == nil
}

func workTreeAbove(path string) string {
	for dir := range paths.Ancestors(path) {
		if isWorkTree(dir) {
			return dir
		}
	}
	return ""
}

func isWorkTree(dir string) bool {
	_, err := os.Lstat(paths.Join(dir, ".git"))
	return err == nil
}

// head asks git only for a listing. An agent may have written the repository's config,
// and commands that look at the work tree, as git status does, run programs named there.
func (q *inquiry) head(top string) *commit {
	var names []string
	for _, e := range q.ops {
		if rel, ok := paths.Rel(top, e.Path); ok && rel != "" {
			names = append(names, rel)
		}
	}
	listing, err := q.git(top, append([]string{"ls-tree", "-r", "-l", "-z", "HEAD", "--"}, names...)...)
	if err != nil {
		_, err := q.git(top, "rev-parse", "--quiet", "--verify", "HEAD")
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // nothing is committed yet
			return &commit{}
		}
		return &commit{err: errors.Join(errors.New("git cannot list HEAD"), err)}
	}
	head := &commit{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		b := blob{path: paths.Join(top, name)}
		var mode string
		if _, err := fmt.Sscanf(about, "%s blob %s %d", &mode, &b.id, &b.size); err == nil {
			head.blobs = append(head.blobs, b)
		}
	}
	return head
}

func (q *inquiry) git(top string, args ...string) (string, error) {
	out, err := safegit.Command(q.ctx, append([]string{"-C", top, "--literal-pathspecs"}, args...)...).Output()
	return string(out), err
}

// holds reports whether the file or link at the blob's path has the blob's content.
func (q *inquiry) holds(b blob) bool {
	info, err := os.Lstat(b.path)
	if err != nil || info.Size() != b.size {
		return false
	}
	h := sha1.New()
	if len(b.id) == 2*sha256.Size {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", b.size)
	if target, err := os.Readlink(b.path); err == nil {
		h.Write([]byte(target))
		return hex.EncodeToString(h.Sum(nil)) == b.id
	}
	return hex.EncodeToString(q.digest(b.path, h)) == b.id
}
