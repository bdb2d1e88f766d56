package web

import (
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

const maxDetails = 200

// A notice tells what came of a press, if the request's own page would not: an
// error, a press that did nothing, or an undo with something to say.
type notice struct {
	status  int
	Title   string
	Message string
	Details []governor.Problem
	Omitted int // details
	Advice  string
	// Force is the form for an undo that would work if it were forced.
	Force *forcedUndo
	// Together is the token for a form that redoes several requests at once.
	Together governor.Token
}

// Tone is the class that colours it.
func (n notice) Tone() string {
	if n.status == http.StatusOK {
		return "warn"
	}
	return "bad"
}

func (n notice) Error() string { return n.Title }

const reloadAdvice = "Nothing was changed. Reload the page and try again."

var (
	errNoSuchPage    = notice{status: http.StatusNotFound, Title: "No such page", Advice: "Check the address."}
	errNoSuchRequest = notice{status: http.StatusNotFound, Title: "No such request", Advice: "Check the address. You see only the requests of your own orgs."}
	errForeignForm   = notice{status: http.StatusForbidden, Title: "That form did not come from this page", Advice: reloadAdvice}
	errOversizedForm = notice{status: http.StatusRequestEntityTooLarge, Title: "That form is too large", Advice: reloadAdvice}
	errNoTokens      = notice{
		status: http.StatusServiceUnavailable, Title: "The server cannot read its tokens",
		Advice: "Nothing was changed. Whoever runs the server can see why with files token list. Reload the page once that is mended.",
	}
)

func badForm(why string) notice {
	return notice{status: http.StatusBadRequest, Title: "That form is not valid", Message: why, Advice: reloadAdvice}
}

// hubAway is the notice for a hub that could not look up who is asking. It got no
// further than that, so a decision that came with the visit is known to be unmade.
func hubAway(cause error, unmade bool) notice {
	n := explain(cause)
	n.Advice = "Try again in a moment. If it lasts, tell whoever runs the hub."
	if unmade {
		n.Title = "Your decision was not made"
		n.Advice = "Nothing was changed. Go back, and decide again in a moment. If it lasts, tell whoever runs the hub."
	}
	return n
}

// repeated is the notice for a decision that had been made before.
func repeated(req governor.Request) *notice {
	return &notice{status: http.StatusOK, Title: view.NothingNew, Message: view.OfRequest(req).Title + "."}
}

func explain(err error) notice {
	if n, ok := errors.AsType[notice](err); ok {
		return n
	}
	e, ok := errors.AsType[*governor.Error](err)
	if !ok {
		return notice{status: http.StatusInternalServerError, Title: "Something went wrong", Message: err.Error(), Advice: "Run files doctor on the server."}
	}
	if e.Code == governor.CodeNotFound || e.Code == governor.CodeForbidden {
		return errNoSuchRequest // another org's request is not even known to exist
	}
	n := noticeOf(e)
	if len(e.Problems) == 0 {
		n.Message = e.Message
	}
	n.Details = e.Problems[:min(len(e.Problems), maxDetails)]
	n.Omitted = len(e.Problems) - len(n.Details)
	return n
}

func noticeOf(e *governor.Error) notice {
	trouble := view.OfError(e)
	n := notice{status: http.StatusBadRequest, Title: trouble.Title, Advice: trouble.Advice}
	switch e.Code {
	case governor.CodeStale, governor.CodeExpired, governor.CodeDecided, governor.CodeConflict:
		n.status = http.StatusConflict
	case governor.CodeOutsideRoot, governor.CodeProtected, governor.CodeDenied:
		n.status = http.StatusForbidden
	case governor.CodeBusy:
		n.status = http.StatusServiceUnavailable
	case governor.CodeDamaged, governor.CodeFailed:
		n.status = http.StatusInternalServerError
	}
	return n
}

type problemPage struct {
	frame
	Notice notice
}

func renderProblem(w http.ResponseWriter, f frame, n notice) {
	f.Title = n.Title
	render(w, n.status, "problem", problemPage{f, n})
}
