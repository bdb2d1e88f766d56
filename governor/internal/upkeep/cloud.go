package upkeep

import (
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// cloudFolders says what an rclone mount weakens. A mount does not tell its
// flags, so this is advice and not a failure. Only a home on one fails.
func (e *examination) cloudFolders() {
	settings := e.ledger.Settings
	roots := paths.RealAll(settings.Roots)
	for _, mount := range fsys.RcloneMounts() {
		if paths.Within(mount, paths.Real(settings.Home.StateDir)) {
			e.note(model.Finding{Check: "cloud", Hint: "set FILEGOV_HOME to a directory on a local disk"},
				"filegov's own files are on the rclone mount %s, where neither syncs nor locks hold", mount)
		}
		if slices.ContainsFunc(roots, func(root string) bool { return paths.Overlap(root, mount) }) {
			hint := "mount it with `--vfs-cache-mode off --dir-cache-time 1s`: a change has then reached the remote when it is reported, " +
				"and an edit made elsewhere makes a request stale"
			e.note(model.Finding{Check: "cloud", OK: true, Hint: hint},
				"%s is an rclone mount: a write cache weakens durability, a directory cache hides edits made elsewhere, "+
					"a rename can replace a name that has just appeared, and modes and links are not kept", mount)
		}
	}
}
