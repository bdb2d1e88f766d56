package observe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

// The codes of the warnings that only this package gives.
const (
	warnUnsteady  = "unsteady"
	warnHeadMoved = "head_moved"
	warnLeft      = "left"
)

// maxNamed is how many paths one warning spells out.
const maxNamed = 3

// warnings returns what a person should know of a changeSet. suspect is the run
// whose rules apply to it, if any.
func (v *visit) warnings(s *changeSet, ops []model.Effect, suspect *scope) (list []model.Warning) {
	if suspect != nil {
		if deeds := v.unasked(s, ops, *suspect); deeds != "" {
			list = append(list, effects.NewWarning(model.WarnUnasked, "%s", deeds))
		}
	}
	switch {
	case s.owner == nil || s.sure:
	case s.owner.Overlapped:
		list = append(list, effects.NewWarning(model.WarnUnsure, "another run's call was open too, so some of this may be its work"))
	default:
		list = append(list, effects.NewWarning(model.WarnUnsure, "the host had not reported the call's end, so some of this may be someone else's work"))
	}

	lost := map[model.GapReason][]string{}
	var unsteady, shut []string
	for _, gap := range s.lost {
		lost[gap.Reason] = append(lost[gap.Reason], gap.Path)
	}
	for _, c := range s.changes {
		switch {
		case c.Before.IsDir() && c.Before.Gap == "" && c.After.IsDir() && c.After.Gap == model.GapUnreadable:
			shut = append(shut, c.Path)
		case !c.Before.IsFile() || c.To != "" || c.After != nil && checkpoint.SameContent(c.Before, c.After):
		case c.Before.Gap != "":
			lost[c.Before.Gap] = append(lost[c.Before.Gap], c.Path)
		case c.Before.Unsteady():
			unsteady = append(unsteady, c.Path)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(lost)) {
		list = append(list, effects.NewWarning(effects.WarnBeyondUndo, "%s cannot be brought back: what %s is not saved", v.name(lost[reason]), reason.Describe()))
	}
	if len(shut) > 0 {
		list = append(list, effects.NewWarning(effects.WarnBeyondUndo,
			"%s could no longer be read, so any change inside gets a record of its own once it can; `files log` shows that", v.name(shut)))
	}
	if len(unsteady) > 0 {
		list = append(list, effects.NewWarning(warnUnsteady, "%s kept changing while being saved, so the saved version may mix two", v.name(unsteady)))
	}
	return list
}

func (v *visit) name(list []string) string { return nameSome(v.path, list, maxNamed) }

// nameSome spells out the first few paths, from the root.
func nameSome(root string, list []string, most int) string {
	var names []string
	for _, path := range list[:min(len(list), most)] {
		rel, _ := paths.Rel(root, path)
		names = append(names, fmt.Sprintf("%.200q", rel))
	}
	text := strings.Join(names, ", ")
	if len(list) > most {
		text += " and " + words.Number(len(list)-most) + " more"
	}
	return text
}
