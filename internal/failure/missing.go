package failure

import (
	"fmt"

	"github.com/filegov/filegov/governor/model"
)

// Missing says that path does not exist, and names one that reads like it, if lookAlike is set.
func Missing(path, lookAlike string) error {
	e := New(model.CodeMissing, "check the spelling; paths are literal, never patterns", "%q does not exist", path)
	if lookAlike != "" {
		e = New(model.CodeMissing, "if you meant that one, name it exactly", `%q does not exist, but "%s" does`, path, lookAlike)
		if spelt := fmt.Sprintf("%+q", lookAlike); spelt != `"`+lookAlike+`"` {
			e.Message += " (spelt " + spelt + ")"
		}
	}
	e.Problems = []model.Problem{{Path: path, Code: e.Code, Message: e.Message, LookAlike: lookAlike}}
	return e
}
