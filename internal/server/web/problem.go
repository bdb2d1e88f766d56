package web

import (
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

const maxDetails = 200

// A problem is an error as the page tells it.
type problem struct {
	status  int
	Title   string
	Message string
	Details []string
	Omitted int // details
	Advice  string
	// Force is the token of an undo that would work if it were forced.
	Force governor.Token
}

func (p problem) Error() string { return p.Title }

const reloadAdvice = "Nothing was changed. Reload the page and try again."

var (
	errNoSuchPage    = problem{status: http.StatusNotFound, Title: "No such page", Advice: "Check the address."}
	errNoSuchRequest = problem{status: http.StatusNotFound, Title: "No such request", Advice: "Check the address. You see only the requests of your own orgs."}
	errForeignForm   = problem{status: http.StatusForbidden, Title: "That form did not come from this page", Advice: reloadAdvice}
	errOversizedForm = problem{status: http.StatusRequestEntityTooLarge, Title: "That form is too large", Advice: reloadAdvice}
	errNoTokens      = problem{
		status: http.StatusServiceUnavailable, Title: "The server cannot read its tokens",
		Advice: "Nothing was changed. Whoever runs the server can see why with files token list. Reload the page once that is mended.",
	}
)

func badForm(why string) problem {
	return problem{status: http.StatusBadRequest, Title: "That form is not valid", Message: why, Advice: reloadAdvice}
}

func explain(err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	e, ok := errors.AsType[*governor.Error](err)
	if !ok {
		return problem{status: http.StatusInternalServerError, Title: "Something went wrong", Message: err.Error(), Advice: "Run files doctor on the server."}
	}
	if e.Code == governor.CodeNotFound || e.Code == governor.CodeForbidden {
		return errNoSuchRequest // another org's request is not even known to exist
	}
	p := problemOf(e)
	if len(e.Problems) == 0 {
		p.Message = e.Message
	}
	for _, detail := range e.Problems[:min(len(e.Problems), maxDetails)] {
		p.Details = append(p.Details, detail.Message)
	}
	p.Omitted = len(e.Problems) - len(p.Details)
	return p
}

func problemOf(e *governor.Error) problem {
	trouble := view.OfError(e)
	p := problem{status: http.StatusBadRequest, Title: trouble.Title, Advice: trouble.Advice}
	switch e.Code {
	case governor.CodeStale, governor.CodeExpired, governor.CodeDecided, governor.CodeConflict:
		p.status = http.StatusConflict
	case governor.CodeOutsideRoot, governor.CodeProtected, governor.CodeDenied:
		p.status = http.StatusForbidden
	case governor.CodeBusy:
		p.status = http.StatusServiceUnavailable
	case governor.CodeDamaged, governor.CodeFailed:
		p.status = http.StatusInternalServerError
	}
	return p
}

type problemPage struct {
	frame
	Problem problem
}

func renderProblem(w http.ResponseWriter, f frame, p problem) {
	f.Title = p.Title
	render(w, p.status, "problem", problemPage{f, p})
}
