package connect

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/filegov/filegov/internal/disk/worktree"
	"github.com/filegov/filegov/internal/hook/host"
)

// Listing our files in git's info/exclude keeps them from `git clean`, `git stash -u`
// and `git add -A`. Each connection has a block of its own:
//
//	# files connect codex: /home/user/shop
//	/.codex/hooks.json
//	# end of files connect

const endOfBlock = "# end of files connect\n"

// excludeEdit returns the edit that makes h's block list files, or that takes
// the block out if there are none. It returns false outside a git repository.
func excludeEdit(h host.Host, project string, files []string) (edit, bool) {
	top := worktree.Top(project)
	if top == "" || worktree.CommonDir(top) == "" {
		return edit{}, false
	}
	header := fmt.Sprintf("# files connect %s: %s\n", h.Name, project)
	var block string
	for _, file := range files {
		path := filepath.ToSlash(filepath.Join("/", strings.TrimPrefix(project, top), file))
		block += regexp.MustCompile(`[\\*?\[]`).ReplaceAllString(path, `\$0`) + "\n"
	}
	if block != "" {
		block = header + block + endOfBlock
	}
	return edit{
		path:  filepath.Join(worktree.CommonDir(top), "info", "exclude"),
		quiet: true,
		apply: func(content []byte) ([]byte, error) {
			before, rest, found := strings.Cut(string(content), header)
			_, after, ended := strings.Cut(rest, endOfBlock)
			if found && !ended { // the lines that follow may be the user's by now
				after = rest
			}
			if block != "" && before != "" && !strings.HasSuffix(before, "\n") {
				before += "\n"
			}
			return []byte(before + block + after), nil
		},
	}, true
}
