package review

import (
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// An outcome tells what becomes of the files on the disk, once the operations that still hold have run.
type outcome struct {
	ops     []model.Effect
	stale   map[int]bool
	changed paths.Set
	carried paths.Set      // the sources of moves and copies
	written map[int64]bool // the sizes of what overwrites write
}

func outcomeOf(review model.Review) *outcome {
	o := &outcome{ops: review.Ops, stale: staleSet(review), written: map[int64]bool{}}
	for i, e := range o.ops {
		if o.stale[i] {
			continue
		}
		o.changed.Add(effects.ChangedPaths(e)...)
		if e.To != "" {
			o.carried.Add(e.Path)
		} else if e.Op == model.OpOverwrite {
			o.written[e.Bytes] = true
		}
	}
	return o
}

// placeOf returns where the entry that is at path now, or a copy of it, ends up. That is "" if none is left.
func (o *outcome) placeOf(path string) string {
	if !o.changed.Covers(path) {
		return path
	}
	places := []string{path}
	for i, e := range o.ops {
		if o.stale[i] {
			continue
		}
		var arrived []string
		for _, place := range places {
			if e.To != "" && paths.Within(e.Path, place) {
				arrived = append(arrived, e.To+place[len(e.Path):])
			}
		}
		for _, taken := range effects.TakenPaths(e) {
			places = slices.DeleteFunc(places, func(place string) bool { return paths.Within(taken, place) })
		}
		places = append(places, arrived...)
		if len(places) == 0 {
			return ""
		}
		places = places[:min(len(places), maxPlaces)]
	}
	return places[0]
}

// maxPlaces bounds the copies of one entry that are followed, which copies of folders can double again and again.
const maxPlaces = 1000
