package confine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/hook/hostfile"
)

// A hostEntry is one of the agent hosts' settings files, or a folder on the way to one.
type hostEntry struct {
	parent   string // how its parent's path must end; empty if it counts in any directory
	isFolder bool
}

// hostEntries is keyed by name, which rules out almost every entry of a tree in one lookup.
var hostEntries = sync.OnceValue(func() map[string][]hostEntry {
	entries := map[string][]hostEntry{}
	for _, file := range hostfile.All() {
		for at := "/" + file; at != "/"; at = path.Dir(at) {
			parent, name := path.Split(at)
			entries[name] = append(entries[name], hostEntry{strings.TrimSuffix(parent, "/"), at != "/"+file})
		}
	}
	return entries
})

// isHostSetting reports whether an entry is a host's settings file, or a link
// that stands for the folder of one. dir and name are folded.
func isHostSetting(dir, name string, mode fs.FileMode) bool {
	return slices.ContainsFunc(hostEntries()[name], func(e hostEntry) bool {
		return strings.HasSuffix(dir, e.parent) && (!e.isFolder || fsys.IsLink(mode))
	})
}

// reserveLinkedSettings covers settings that a dotfile manager keeps under another name.
func (d *denylist) reserveLinkedSettings(dir string) {
	if dir == "" {
		return
	}
	// The files share folders, and this runs before each of an agent's calls.
	modes := map[string]*fs.FileMode{}
	for _, file := range hostfile.All() {
		at := dir
		for name := range strings.SplitSeq(file, "/") {
			at = filepath.Join(at, name)
			if _, seen := modes[at]; !seen {
				modes[at] = modeOf(at)
			}
			if modes[at] == nil {
				break
			}
			if fsys.IsLink(*modes[at]) {
				d.reserve(filepath.Join(dir, file), ruleHost)
				break
			}
		}
	}
}

// modeOf returns nil if there is no such entry.
func modeOf(path string) *fs.FileMode {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return new(info.Mode())
}
