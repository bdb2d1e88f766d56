package simulate

import (
	"cmp"
	"fmt"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// A Precondition is what an operation found when it was simulated. It is stored
// with the request, which is stale once a new simulation finds something else.
type Precondition struct {
	Recursive bool `cbor:"1,keyasint,omitempty"`
	Replace   bool `cbor:"2,keyasint,omitempty"`
	// Target, Replaced and Twin are the seals of what is at the path, at the
	// destination and at same_as. Each is empty for nothing.
	Target   string `cbor:"3,keyasint,omitempty"`
	Replaced string `cbor:"4,keyasint,omitempty"`
	Twin     string `cbor:"30,keyasint,omitempty"`
	Content  *Span  `cbor:"5,keyasint,omitempty"`
	// Base is the file on the disk that an overwrite is shown as a change to.
	Base string `cbor:"6,keyasint,omitempty"`

	newest string // the file in the target that changed last
}

// checkSame fails unless each operation would still do what was shown. refused says
// why not for one that was refused. For any other, differs says why, or returns "".
func (s *Simulation) checkSame(shown []model.Effect, refused func(model.Effect, refusal) string, differs func(index int) string) error {
	refusals := map[int]refusal{}
	for _, r := range s.refusals {
		refusals[r.Op-1] = r
	}
	var problems []model.Problem
	for i, was := range shown {
		var why string
		if r, ok := refusals[i]; ok {
			why = refused(was, r)
		} else {
			why = differs(i)
		}
		if why != "" {
			problems = append(problems, failure.WithRawPath(model.Problem{Op: i + 1, Path: was.Path, Code: model.CodeStale, Message: escape.Line(why)}))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return failure.OfProblems(model.CodeStale, "nothing was changed; ask for a new request", "the request is stale", problems)
}

// whyRefusedNow is for an operation that the disk no longer allows.
func whyRefusedNow(was model.Effect, r refusal) string {
	if r.Code == model.CodeExists {
		return fmt.Sprintf("%q has appeared", cmp.Or(was.To, was.Path))
	}
	return r.Message
}

// whyStale returns "" if the operation would still do the same.
func whyStale(was, now model.Effect, sealed, found Precondition) string {
	switch {
	case was.Path != now.Path || was.Via != now.Via:
		return fmt.Sprintf("%q now leads to %q", cmp.Or(was.Via, was.Path), now.Path)
	case was.To != now.To:
		return fmt.Sprintf("%q now leads to %q", was.To, now.To)
	case was.SameAs != now.SameAs:
		return fmt.Sprintf("%q now leads to %q", was.SameAs, now.SameAs)
	case sealed.Twin != found.Twin:
		return fmt.Sprintf("%q has changed, so it may no longer be a copy of %q", was.SameAs, was.Path)
	case sealed.Replaced != found.Replaced:
		return fmt.Sprintf("%q %s", was.To, describeChange(sealed.Replaced, found.Replaced))
	case sealed.Target == found.Target:
		return ""
	case was.Type != now.Type:
		return fmt.Sprintf("%q is now a %s, not a %s", was.Path, now.Type, was.Type)
	case was.Op != model.OpMove && was.Type == "dir":
		return describeChangeInside(was, now, found.newest)
	}
	return fmt.Sprintf("%q %s", was.Path, describeChange(sealed.Target, found.Target))
}

func describeChange(sealed, found string) string {
	switch {
	case sealed == "":
		return "has appeared"
	case found == "":
		return "is gone"
	}
	return "has changed"
}

func describeChangeInside(was, now model.Effect, newest string) string {
	text := fmt.Sprintf("%q has changed inside", was.Path)
	if was.Files != now.Files || was.Bytes != now.Bytes {
		text += fmt.Sprintf(": it holds %s (%s), not %s (%s)", words.Count(now.Files, "file"), words.Size(now.Bytes), words.Number(was.Files), words.Size(was.Bytes))
	}
	if newest != "" && now.Files >= was.Files {
		text += fmt.Sprintf("; the newest is %q", newest)
	}
	return text
}
