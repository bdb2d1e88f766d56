package skills

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/filegov/filegov/governor"
)

// A requestReport is a request as a model is told of it.
type requestReport struct {
	Message string `json:"message"`
	governor.Request
	Summary       string `json:"summary"`
	TotalOps      int    `json:"total_ops"`
	TotalWarnings int    `json:"total_warnings,omitempty"`
	Shortened     string `json:"shortened,omitempty"`
}

func report(req governor.Request, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	summary := req.Summary()
	return fit(func(c *cutter) requestReport {
		r := requestReport{Request: c.request(req), Summary: c.text(summary), TotalOps: len(req.Ops), TotalWarnings: len(req.Warnings)}
		r.Message = outcome(r.Request)
		if c.cut {
			r.Shortened = fmt.Sprintf("Only this report is shortened, not the request. The user sees all of it with `files show --all %s`.", r.ID)
		}
		return r
	})
}

// outcome says whether anything has changed, and what the model should do next.
func outcome(req governor.Request) string {
	because := ""
	if req.Note != "" {
		because = " Reason: " + strings.TrimSuffix(req.Note, ".") + "."
	}
	switch req.Status {
	case governor.StatusPending:
		return fmt.Sprintf("The request is pending and nothing has changed yet. Tell the user what you asked for, and that they can approve it "+
			"with `files approve %s`. Never run that yourself or make the change another way. request_status gives the outcome.", req.ID)
	case governor.StatusGranted:
		return "The command was approved, and nothing has changed yet. Run exactly the same command again, once, before the approval expires."
	case governor.StatusRunning:
		return "The request was approved and is being carried out. Call request_status with wait_seconds for the outcome."
	case governor.StatusExecuted:
		return executed(req)
	case governor.StatusUndone:
		return "The request was executed and then undone, so the files are as they were before it. Ask the user before you request it again."
	case governor.StatusDenied:
		return "The request was denied and nothing has changed." + because + " Do not repeat it or make the change another way; ask the user if it is unclear what they want."
	case governor.StatusCancelled:
		if req.ReplacedBy != "" {
			return fmt.Sprintf("A person approved part of this request, as request %s, so files may have changed. Call request_status with that id to see which. "+
				"They left the rest out: do not request it again or make that change another way.", req.ReplacedBy)
		}
		return "The request was cancelled and nothing has changed. It will never run."
	case governor.StatusExpired:
		return "The request expired and nothing has changed. Make a new one if the user still wants it."
	case governor.StatusStale:
		return "The request is stale, because its files changed after it was made, and it changed nothing." + because + " Look at the files again before you make a new one."
	case governor.StatusFailed:
		return "The request failed and was rolled back, so nothing has changed." + because + " Tell the user."
	case governor.StatusDamaged:
		return "The request failed part way and could not be rolled back, so some files have changed. None is lost." + because +
			" Leave them alone, and tell the user to run `files doctor --repair`. Never run that yourself."
	}
	return "This version of filegov does not know that status. Ask the user what became of the request."
}

func executed(req governor.Request) string {
	done := "The request was executed and the files have changed. Do not repeat it."
	if req.RunByHost {
		done = "The command was let through, and its approval is spent. Do not run it again."
	}
	if req.UndoToken == "" || req.Purged {
		return done
	}
	return fmt.Sprintf("%s The user, and only the user, can take it back with `files undo %s`.", done, req.UndoToken)
}

type errorReport struct {
	Error errorDetail `json:"error"`
}

type errorDetail struct {
	Code          governor.Code      `json:"code"`
	Message       string             `json:"message"`
	Hint          string             `json:"hint"`
	Problems      []governor.Problem `json:"problems,omitempty"`
	TotalProblems int                `json:"total_problems,omitempty"`
	Shortened     string             `json:"shortened,omitempty"`
}

func failure(err error) Result {
	e, ok := errors.AsType[*governor.Error](err)
	if !ok {
		e = &governor.Error{Code: governor.CodeFailed, Message: err.Error()}
	}
	data, _ := fit(func(c *cutter) errorReport { // strings and integers always encode
		d := errorDetail{
			Code: governor.Code(c.text(string(e.Code))), Message: c.prose(e.Message), Hint: c.prose(hintFor(e)),
			Problems: cutList(c, e.Problems, c.problem), TotalProblems: len(e.Problems),
		}
		if len(d.Problems) < len(e.Problems) {
			d.Shortened = "These are the first problems. Correct them and their like, and the next call lists what is left."
		}
		return errorReport{d}
	})
	return Result{JSON: data, IsError: true}
}

const hintID = "give the full id that one of your requests returned"

// namesCommand matches a command in backticks, or a bare one such as "to take it back: files undo".
var namesCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`" + `|(^|[:;,] |\b(run|try|use|with) )files [a-z]`)
})

// hintFor turns a hint that was written for the operator into one for a model,
// which may have a shell and would run what it is told to.
func hintFor(e *governor.Error) string {
	switch {
	case e.Code == governor.CodeNotFound:
		return hintID
	case e.Hint == "":
		return "tell the user"
	case namesCommand().MatchString(e.Hint), e.Code == governor.CodeFailed, e.Code == governor.CodeDamaged:
		return "do not run commands or change settings to get past this; the user may, so tell them: " + e.Hint
	}
	return e.Hint
}
