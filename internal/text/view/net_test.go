package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/view"
)

// effectsOf reads a list such as "create d/, edit d/a, move d e". Each effect is of one file.
func effectsOf(text string) (effects []model.Effect) {
	for step := range strings.SplitSeq(text, ", ") {
		fields := strings.Fields(step)
		path, isDir := strings.CutSuffix(fields[1], "/")
		e := model.Effect{Op: model.OpKind(fields[0]), Path: "/" + path, Type: "file", Files: 1, Replaces: fields[0] == "edit"}
		if isDir {
			e.Type = "dir"
		}
		switch fields[0] {
		case "create", "edit":
			e.Op = model.OpOverwrite
		case "move":
			e.To = "/" + fields[2]
		}
		effects = append(effects, e)
	}
	return effects
}

func TestNet(t *testing.T) {
	for steps, want := range map[string]string{
		"edit a, edit b, edit a":                   "overwrite /a 1, overwrite /b 1",
		"create a, edit a, chmod a":                "create /a 1",
		"chmod a, edit a":                          "overwrite /a 1",
		"create a, edit a, delete a":               "",
		"create a, delete a, create a":             "create /a 1",
		"edit a, delete a":                         "delete /a 1",
		"delete a, create a":                       "overwrite /a 1",
		"delete a, create a/":                      "delete /a 1, create /a 1",
		"create d/, create d/a, edit d/a":          "create /d 2",
		"create d/, create d/a, delete d/":         "",
		"delete d/, create d/, delete d/":          "delete /d 1",
		"edit d/a, delete d/, create d/, edit d/a": "overwrite /d/a 1, delete /d 1, create /d 1",
		"create a, move a b, delete a":             "create /a 1, move /a 1, delete /a 1",
		"create d/a, move d e, delete d/a":         "create /d/a 1, move /d 1, delete /d/a 1",
		"create d/, move d/a a, delete d/":         "create /d 1, move /d/a 1, delete /d 1",
	} {
		var got []string
		for _, e := range view.Net(effectsOf(steps)) {
			got = append(got, fmt.Sprint(e.Verb(), " ", e.Path, " ", e.Files))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", steps, got, want)
		}
	}
}
