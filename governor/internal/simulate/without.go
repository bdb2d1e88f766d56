package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

// These say how an operation depends on others that a reviewer leaves out.
// Nothing has changed on the disk, so they tell what would be, not what has happened.

func whyRefusedWithout(was model.Effect, r refusal) string {
	switch r.Code {
	case model.CodeExists:
		return fmt.Sprintf("%q would still be in the way", cmp.Or(was.To, was.Path))
	case model.CodeMissing:
		return fmt.Sprintf("%q would not be there", r.Path)
	case model.CodeNotEmpty:
		return fmt.Sprintf("%q would not be empty when it is to be deleted", was.Path)
	default:
		return r.Message
	}
}

// whyDifferentWithout returns "" if the operation would do the same.
func whyDifferentWithout(was, now model.Effect, sealed, found Precondition) string {
	switch {
	case whyStale(was, now, sealed, found) == "":
		return ""
	case sealed.Twin != found.Twin:
		return fmt.Sprintf("%q would not be the copy of %q that was shown", was.SameAs, was.Path)
	case sealed.Replaced != found.Replaced:
		return fmt.Sprintf("what is at %q would not be what was shown", was.To)
	case was.Path != now.Path || was.To != now.To:
		return fmt.Sprintf("the %s of %q would involve other paths than were shown", was.Verb(), was.Path)
	case was.Type == "dir" && now.Type == "dir" && was.Files != now.Files:
		return fmt.Sprintf("the %s of %q would take a directory that holds %s (%s), not %s (%s) as shown", was.Verb(), was.Path,
			words.Count(now.Files, "file"), words.Size(now.Bytes), words.Number(was.Files), words.Size(was.Bytes))
	}
	return fmt.Sprintf("what is at %q would not be what was shown", was.Path)
}

// whyUncopied returns "" unless the operation takes away the source of an earlier copy that is
// left out. That copy may be the backup which made the operation safe to ask for.
func whyUncopied(e model.Effect, uncopied *paths.Set) string {
	taken := effects.TakenPaths(e)
	if i := slices.IndexFunc(taken, uncopied.Overlaps); i >= 0 {
		return fmt.Sprintf("%q would not have been copied before the %s", taken[i], e.Verb())
	}
	return ""
}

// whyEachUncopied is whyUncopied for each of the operations that are kept, given by their indexes in all.
func whyEachUncopied(all []model.Effect, kept []int) (whys []string) {
	var uncopied paths.Set
	for i, e := range all {
		if next := len(whys); next < len(kept) && kept[next] == i {
			whys = append(whys, whyUncopied(e, &uncopied))
		} else if e.Op == model.OpCopy {
			uncopied.Add(e.Path)
		}
	}
	return whys
}
