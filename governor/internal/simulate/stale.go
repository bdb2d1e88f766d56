package simulate

import (
	"cmp"
	"fmt"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// StaleOps says how the simulation differs from an earlier one of the same operations.
func (s *Simulation) StaleOps(effects []model.Effect, facts []Precondition) (problems []model.Problem) {
	refused := map[int]Refusal{}
	for _, r := range s.Refusals {
		refused[r.Op-1] = r
	}
	for i, was := range effects {
		var what string
		if r, ok := refused[i]; !ok {
			what = whyStale(was, s.Effects[i], facts[i], s.Preconditions[i])
		} else if what = r.Message; r.Code == model.CodeExists {
			what = fmt.Sprintf("%q has appeared", was.To)
		}
		if what != "" {
			problems = append(problems, failure.WithRawPath(model.Problem{Op: i + 1, Path: was.Path, Code: model.CodeStale, Message: escape.Line(what)}))
		}
	}
	return problems
}

func whyStale(was, now model.Effect, then, today Precondition) string {
	switch {
	case was.Path != now.Path || was.Via != now.Via:
		return fmt.Sprintf("%q now leads to %q", cmp.Or(was.Via, was.Path), now.Path)
	case was.To != now.To:
		return fmt.Sprintf("%q now leads to %q", was.To, now.To)
	case then.Replaced != today.Replaced:
		return fmt.Sprintf("%q %s", was.To, change(then.Replaced, today.Replaced))
	case then.Target == today.Target:
		return ""
	case was.Type != now.Type:
		return fmt.Sprintf("%q is now a %s, not a %s", was.Path, now.Type, was.Type)
	case was.Op != model.OpMove && was.Type == "dir":
		what := fmt.Sprintf("%q has changed inside", was.Path)
		if was.Files != now.Files || was.Bytes != now.Bytes {
			what += fmt.Sprintf(": it holds %s (%s), not %s (%s)", words.Count(now.Files, "file"), words.Size(now.Bytes), words.Number(was.Files), words.Size(was.Bytes))
		}
		if today.newest != "" && now.Files >= was.Files {
			what += fmt.Sprintf("; the newest is %q", today.newest)
		}
		return what
	}
	return fmt.Sprintf("%q %s", was.Path, change(then.Target, today.Target))
}

func change(then, now string) string {
	switch {
	case then == "":
		return "has appeared"
	case now == "":
		return "is gone"
	}
	return "has changed"
}
