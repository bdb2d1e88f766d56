package chat_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/filegov/filegov/governor"
)

func TestWhatAScriptDeletedUnaskedIsReportedWithUndo(t *testing.T) {
	inBoth(t, []string{"by-script", "by-person"}, func(r *room) {
		ctx := r.t.Context()
		var err error
		r.g, err = governor.Open(governor.Options{Home: r.Home, Roots: []string{r.Root}, Checkpoint: []string{r.Root}})
		r.check(err)
		_, err = r.g.Checkpoint(ctx, r.Root)
		r.check(err)
		r.start()

		r.check(os.Remove(filepath.Join(r.Root, "by-person")))
		hook := r.g.Hook(governor.Scope{Agent: "claude", Run: "session"})
		hook.Judge(ctx, governor.Call{ID: "1", Tool: "Bash", Dir: r.Root, Content: "./clean", Reach: governor.ReachAnything})
		r.check(os.Remove(filepath.Join(r.Root, "by-script")))
		_, err = hook.After(ctx, governor.Outcome{ID: "1", Dir: r.Root, Reach: governor.ReachAnything})
		r.check(err)

		told := r.Await("Changed without asking", "from claude", "./clean", "delete by-script")
		if len(r.Messages()) != 1 || len(told.Buttons) != 1 {
			r.t.Errorf("the person's own change was sent, or more than Undo is offered: %+v", r.Messages())
		}
		r.Press(listed, told.Data("Undo"))
		r.Await("Undone")
		if !r.has("by-script") || r.has("by-person") {
			r.t.Error("the undo did not bring back just what the script deleted")
		}
	})
}
