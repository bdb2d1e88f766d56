package skills

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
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

// maxMessage is more than any message takes without its reason, unless a name in it is absurd.
const maxMessage = 800

func report(req governor.Request, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	summary := req.Summary()
	req.Warnings = view.OfRequest(req).Warnings
	return fit(func(c *cutter) requestReport {
		r := requestReport{Request: c.request(req), Summary: c.text(summary), TotalOps: len(req.Ops), TotalWarnings: len(req.Warnings)}
		// The message counts the whole request's operations, not those that are listed.
		told := req
		told.Note = r.Note
		r.Message = c.clip(view.ForModel(told), len(r.Note)+maxMessage)
		if c.cut {
			r.Shortened = fmt.Sprintf("Only this report is shortened, not the request. The user sees all of it with `files show --all %s`.", r.ID)
		}
		return r
	})
}

type errorReport struct {
	Error errorDetail `json:"error"`
}

type errorDetail struct {
	Code          governor.Code      `json:"code"`
	Message       string             `json:"message"`
	Reason        governor.Reason    `json:"reason,omitempty"`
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
			Code: governor.Code(c.text(string(e.Code))), Message: c.prose(e.Message), Hint: c.prose(view.ModelHint(e)),
			Reason: governor.Reason(c.text(string(e.Reason))), Problems: cutList(c, e.Problems, c.problem), TotalProblems: len(e.Problems),
		}
		if len(d.Problems) < len(e.Problems) {
			d.Shortened = "These are the first problems. Correct them and their like, and the next call lists what is left."
		}
		return errorReport{d}
	})
	return Result{JSON: data, IsError: true}
}
