package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor"
)

// plan deletes the copies, files the rest, and removes the folders that this empties.
func (f *folder) plan(ctx context.Context, reader *governor.Reader) []governor.Op {
	files := slices.Clone(f.loose)
	var deletes, moves, removals []governor.Op
	for _, dir := range f.subdirs {
		inside, dirs := f.emptied(ctx, reader, dir)
		files = append(files, inside...)
		for _, dir := range slices.Backward(dirs) {
			removals = append(removals, governor.Delete(dir))
		}
	}
	for _, path := range files {
		if kept, ok := f.copies[path]; ok {
			deletes = append(deletes, governor.Op{Kind: governor.OpDelete, Path: path, SameAs: kept})
		} else {
			moves = append(moves, governor.Op{Kind: governor.OpMove, Path: path, To: f.placeOf(path) + "/", KeepBoth: true})
		}
	}
	return slices.Concat(deletes, moves, removals)
}

func (f *folder) placeOf(path string) string {
	k := kindOf(path)
	taken, isPhoto := f.taken[path]
	if isPhoto {
		k = photos
	}
	kindDir := cmp.Or(f.kindDirs[k], filepath.Join(f.path, string(k)))
	if isPhoto {
		return filepath.Join(kindDir, taken.Format("2006/01"))
	}
	return kindDir
}

// emptied returns the files and directories of dir if it holds nothing but photos
// and copies. Any other folder is somebody's own order, and stays whole.
func (f *folder) emptied(ctx context.Context, reader *governor.Reader, dir string) (files, dirs []string) {
	dirs = []string{dir}
	for _, entryType := range []string{"file", "link", "dir"} {
		found, err := reader.Find(ctx, governor.FindOptions{Match: governor.Selector{Under: dir, Type: entryType}})
		if err != nil || found.Protected+found.Unread > 0 || entryType == "file" && found.Total == 0 {
			return nil, nil
		}
		for _, e := range found.Entries {
			switch _, isPhoto := f.taken[e.Path]; {
			case e.Type == "dir":
				dirs = append(dirs, e.Path)
			case f.copies[e.Path] != "" || isPhoto && !f.isLeftAlone(e.Path):
				files = append(files, e.Path)
			default:
				return nil, nil
			}
		}
	}
	return files, dirs
}
