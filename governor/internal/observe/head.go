package observe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
)

const (
	maxRefFile    = 4 << 10
	maxPackedRefs = 64 << 20
)

// readHead returns where HEAD stands in the repository that holds root. It reads
// git's files itself, because starting git would cost every call more than the rest.
func readHead(root string) ledger.Head {
	if own, common, found := findRepository(root); found {
		return resolveHead(own, common)
	}
	return ledger.Head{}
}

func findRepository(root string) (own, common gitReader, found bool) {
	for _, dir := range append([]string{root}, slices.Collect(paths.Ancestors(root))...) {
		gitDir := filepath.Join(dir, ".git")
		if _, err := os.Lstat(gitDir); err != nil {
			continue
		}
		// A linked worktree has a HEAD of its own, and shares the branches.
		if linked, ok := strings.CutPrefix(readStart(gitDir, maxRefFile), "gitdir:"); ok {
			gitDir = absoluteFrom(dir, linked)
		}
		commonDir := absoluteFrom(gitDir, readStart(filepath.Join(gitDir, "commondir"), maxRefFile))
		return filesIn(gitDir), filesIn(commonDir), true
	}
	return nil, nil, false
}

// absoluteFrom resolves a path that git wrote into a file in dir.
func absoluteFrom(dir, written string) string {
	written = strings.TrimSpace(written)
	if filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(dir, written)
}

func filesIn(dir string) gitReader {
	return func(rel string, limit int64) string { return readStart(filepath.Join(dir, rel), limit) }
}

func resolveHead(own, common gitReader) ledger.Head {
	text := own("HEAD", maxRefFile)
	if ref, ok := strings.CutPrefix(text, "ref:"); ok {
		ref = strings.TrimSpace(ref)
		return ledger.Head{Ref: ref, Commit: resolveRef(common, ref)}
	}
	return ledger.Head{Commit: asCommit(text)}
}

func resolveRef(read gitReader, ref string) string {
	if !strings.HasPrefix(ref, "refs/") || !filepath.IsLocal(ref) {
		return ""
	}
	if loose := read(ref, maxRefFile); loose != "" {
		return asCommit(loose)
	}
	before, _, packed := strings.Cut(read("packed-refs", maxPackedRefs), " "+ref+"\n")
	if !packed {
		return ""
	}
	return asCommit(before[strings.LastIndexByte(before, '\n')+1:])
}

func asCommit(text string) string {
	text = strings.TrimSpace(text)
	if len(text) < 40 || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return text
}

// headWarning says how to move HEAD back to where it was, if it is elsewhere now.
// The commands leave the files alone.
func headWarning(root string, was ledger.Head) (w model.Warning, moved bool) {
	now := readHead(root)
	if was.Commit == "" || now == was || now == (ledger.Head{}) {
		return w, false
	}
	git := "git -C " + escape.Shell(root)
	command := fmt.Sprintf("%s reset %.12s", git, was.Commit)
	switch was.Ref {
	case now.Ref:
	case "":
		command = fmt.Sprintf("%s update-ref --no-deref HEAD %.12s && %s", git, was.Commit, command)
	default:
		command = fmt.Sprintf("%s symbolic-ref HEAD %s && %s", git, escape.Shell(was.Ref), command)
	}
	var caution string
	if ranges := leftByMovingBack(root, was, now); len(ranges) > 0 {
		caution = fmt.Sprintf(". Moving it back leaves behind the commits that `git log %s` lists, which may include yours", strings.Join(ranges, " "))
	}
	return effects.NewWarning(warnHeadMoved, "git's HEAD has moved from %s to %s, and undo leaves it there%s; to move it back: %s",
		describeHead(was), describeHead(now), caution, command), true
}

// leftByMovingBack returns the ranges of commits that would then be neither on the old
// branch nor under a detached HEAD. Nothing tells who made them, and the old branch may
// have gone on while HEAD was elsewhere.
func leftByMovingBack(root string, was, now ledger.Head) (ranges []string) {
	var tips []string
	if _, common, found := findRepository(root); found {
		tips = append(tips, resolveRef(common, was.Ref))
	}
	if now.Ref == "" {
		tips = append(tips, now.Commit)
	}
	for _, tip := range slices.Compact(tips) {
		if tip != "" && tip != was.Commit {
			ranges = append(ranges, fmt.Sprintf("%.12s..%.12s", was.Commit, tip))
		}
	}
	return ranges
}

func describeHead(h ledger.Head) string {
	branch := strings.TrimPrefix(h.Ref, "refs/heads/")
	switch {
	case h.Commit == "":
		return branch
	case branch == "":
		return h.Commit[:12]
	}
	return branch + " at " + h.Commit[:12]
}
