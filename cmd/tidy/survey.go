package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
)

// A folder is what tidy found in the directory that it was given.
type folder struct {
	path    string
	loose   []file            // to be sorted
	sorted  []file            // already in a kind's folder, where they stay
	skipped map[string]string // why a name is left alone
	shelves map[kind]shelf
	taken   map[string]bool // paths in the kinds' folders, in lower case, as some disks compare them
}

type file struct {
	name string // from the folder down
	size int64
}

// A shelf is the entry that has a kind's name.
type shelf struct {
	name    string
	blocked bool // it is not a directory that files may go to
}

func (f *folder) abs(name string) string { return filepath.Join(f.path, name) }

func survey(ctx context.Context, reader *governor.Reader, dir string) (*folder, error) {
	listing, err := reader.ReadDir(ctx, dir, governor.ReadDirOptions{})
	if err != nil {
		return nil, err
	}
	f := &folder{path: dir, skipped: map[string]string{}, shelves: map[kind]shelf{}, taken: map[string]bool{}}
	downloading := map[string]bool{}
	for _, e := range listing.Entries {
		if k, ok := kindNamed(e.Name); ok {
			if err := f.addShelf(ctx, reader, k, e); err != nil {
				return nil, err
			}
		}
		if slices.Contains(unfinished, extension(e.Name)) {
			// Some hold the final name with a placeholder meanwhile.
			downloading[e.Name], downloading[strings.TrimSuffix(e.Name, filepath.Ext(e.Name))] = true, true
		}
	}
	for _, e := range listing.Entries {
		_, namesKind := kindNamed(e.Name)
		switch to := f.shelves[kindOf(e.Name)]; {
		case e.Type != "file" || isHidden(e.Name) || namesKind:
		case e.Protected:
			f.skipped[e.Name] = "is protected"
		case downloading[e.Name]:
			f.skipped[e.Name] = "is still downloading"
		case to.blocked:
			f.skipped[e.Name] = fmt.Sprintf("belongs in %q, which is protected or not a folder", to.name)
		default:
			f.loose = append(f.loose, file{e.Name, e.Bytes})
		}
	}
	return f, nil
}

// addShelf takes stock of what is already filed under a kind.
func (f *folder) addShelf(ctx context.Context, reader *governor.Reader, k kind, dir governor.DirEntry) error {
	s := shelf{name: dir.Name, blocked: dir.Type != "dir" || dir.Protected}
	if known, ok := f.shelves[k]; !ok || known.blocked {
		f.shelves[k] = s
	}
	if s.blocked {
		return nil
	}
	listing, err := reader.ReadDir(ctx, f.abs(dir.Name), governor.ReadDirOptions{})
	for _, e := range listing.Entries {
		name := filepath.Join(dir.Name, e.Name)
		f.taken[strings.ToLower(name)] = true
		if e.Type == "file" && !e.Protected && !isHidden(e.Name) && !slices.Contains(unfinished, extension(e.Name)) {
			f.sorted = append(f.sorted, file{name, e.Bytes})
		}
	}
	return err
}

// isHidden also covers the lock file of an open office document.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") }
