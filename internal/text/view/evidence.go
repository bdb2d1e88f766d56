package view

import (
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

// A Remark is a few words about one effect, which are safe to print.
type Remark struct {
	Text       string
	Reassuring bool
}

// Remarks gives what a review has found out about single effects, by their indexes
// in its Ops. A path will not do, since several operations may name the same one.
type Remarks map[int]Remark

// RemarksOf words the evidence in a review.
func RemarksOf(review model.Review) Remarks {
	remarks := Remarks{}
	for _, place := range review.StaleOps {
		remarks[place-1] = Remark{Text: "no longer holds"}
	}
	copies := map[string]model.OtherCopy{}
	for _, c := range review.OtherCopies {
		copies[c.Path] = c
	}
	var filled paths.Set
	for i, e := range review.Ops {
		if _, stale := remarks[i]; !stale && len(copies) > 0 {
			filled.Add(e.To)
		}
	}
	for i, e := range review.Ops {
		if _, stale := remarks[i]; stale {
			continue
		}
		if e.SameAs != "" {
			remarks[i] = Remark{"that copy stays", true} // the effect's own words name it
		} else if c, ok := copies[e.Path]; ok && e.Op == model.OpDelete {
			remarks[i] = otherCopy(e, c, &filled, FromRoot(review.Roots))
			delete(copies, e.Path) // a later delete there takes something else
		}
	}
	return remarks
}

// otherCopy words c. filled holds the destinations of the request's moves and copies.
func otherCopy(e model.Effect, c model.OtherCopy, filled *paths.Set, spell func(string) string) Remark {
	switch {
	case e.Type == "dir" && c.InGit == e.Files:
		return Remark{"git has every file in it", true}
	case e.Type == "dir" && c.InGit > 0:
		return Remark{Text: "git lacks " + words.Number(e.Files-c.InGit) + " of its " + words.Count(e.Files, "file")}
	case e.Type == "dir":
		return Remark{Text: "git has none of its files"}
	case c.InGit > 0:
		return Remark{"git has this version", true}
	case c.Identical != "" && filled.Covers(c.Identical):
		return Remark{"identical to " + spell(c.Identical) + ", which this request puts there", true}
	case c.Identical != "":
		return Remark{"identical to " + spell(c.Identical) + ", which stays", true}
	case c.Searched:
		return Remark{Text: "no other copy in git or in the root"}
	}
	return Remark{Text: "git does not have this version"}
}

// CanLeaveOut reports whether part of req can be approved without the rest.
func CanLeaveOut(req model.Request) bool {
	return req.Status == model.StatusPending && req.Queued == "" && !req.RunByHost && len(req.Ops) > 1
}

// CanApprove reports whether a pending request, or a part of it, still holds.
func CanApprove(review model.Review) bool {
	stale := len(review.StaleOps)
	return stale == 0 || CanLeaveOut(review.Request) && stale < len(review.Ops)
}
