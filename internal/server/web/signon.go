package web

import (
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// SignOnCallback is where a provider sends the browser back to.
const SignOnCallback = "/sign-in/callback"

// A SignOn signs people in through another site.
type SignOn interface {
	// Begin sends the browser there.
	Begin(w http.ResponseWriter, r *http.Request, next string) error
	// Finish is called at SignOnCallback, and returns what Begin was given as next.
	Finish(http.ResponseWriter, *http.Request) (who governor.Principal, next string, err error)
}

func (s *site) beginSignOn(w http.ResponseWriter, r *http.Request) {
	if err := s.SignOn.Begin(w, r, destination(r.URL.Query().Get("next"))); err != nil {
		refuseSignOn(w, err)
	}
}

func (s *site) finishSignOn(w http.ResponseWriter, r *http.Request) {
	who, next, err := s.SignOn.Finish(w, r)
	var sess *session
	if err == nil {
		sess, err = s.admit(w, r, "", &who, resumption{Next: next})
	}
	if err != nil {
		refuseSignOn(w, err)
		return
	}
	leadOnFromOtherSite(w, sess.base()+next)
}

func refuseSignOn(w http.ResponseWriter, err error) {
	e := failure.From(err)
	n := notice{status: http.StatusServiceUnavailable, Title: "You are not signed in", Message: e.Message, Advice: e.Hint}
	if errors.Is(e, governor.ErrForbidden) {
		n.status = http.StatusForbidden
	}
	renderProblem(w, frame{}, n)
}

// leadOnFromOtherSite does not redirect: that would still count as the other site's, and go without the strict cookie.
func leadOnFromOtherSite(w http.ResponseWriter, address string) {
	w.Header().Set("Refresh", "0; url="+address)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
}
