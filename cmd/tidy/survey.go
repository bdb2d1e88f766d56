package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
)

// A folder is what tidy found in the directory that it was given. All paths are absolute.
type folder struct {
	path     string
	loose    []string             // files to be sorted
	subdirs  []string             // that are no kind's folder
	kindDirs map[kind]string      // the kinds' folders that exist, however they are spelt
	taken    map[string]time.Time // when each photo was taken, if it says
	copies   map[string]string    // from each copy to the file that is kept
	notes    []string             // on what is left alone
}

func survey(ctx context.Context, reader *governor.Reader, dir string) (*folder, error) {
	listing, err := reader.ReadDir(ctx, dir, governor.ReadDirOptions{})
	if err != nil {
		return nil, err
	}
	f := &folder{path: dir, kindDirs: map[kind]string{}, taken: map[string]time.Time{}}
	downloading := map[string]bool{}
	for _, e := range listing.Entries {
		if isUnfinished(e.Name) { // some hold the final name with a placeholder meanwhile
			downloading[strings.TrimSuffix(e.Name, filepath.Ext(e.Name))] = true
		}
	}
	for _, e := range listing.Entries {
		path := filepath.Join(dir, e.Name)
		switch k, namesKind := kindNamed(e.Name); {
		case namesKind:
			f.kindDirs[k] = path
		case isHidden(e.Name):
		case e.Protected:
			f.note("%q is protected", e.Name)
		case isUnfinished(e.Name) || downloading[e.Name]:
			f.note("%q is still downloading", e.Name)
		case e.Type == "file":
			f.loose = append(f.loose, path)
		case e.Type == "dir":
			f.subdirs = append(f.subdirs, path)
		}
	}

	// A search by date is what reads a photo's date taken, and none is older than this.
	photos, err := reader.Find(ctx, governor.FindOptions{Match: governor.Selector{Kind: "image", After: time.Date(1826, 1, 1, 0, 0, 0, 0, time.UTC)}})
	if err != nil {
		return nil, err
	}
	for _, photo := range photos.Entries {
		if !photo.Taken.IsZero() {
			f.taken[photo.Path] = photo.Taken
		}
	}
	return f, f.findCopies(ctx, reader)
}

func (f *folder) isLoose(path string) bool {
	_, found := slices.BinarySearch(f.loose, path) // a listing is sorted
	return found
}

// name returns path from the folder down.
func (f *folder) name(path string) string { return strings.TrimPrefix(path, f.path+"/") }
