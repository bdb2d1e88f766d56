package web

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
)

// maxFormBytes has room to leave out each operation of the largest plan.
const maxFormBytes = 1 << 20

// A visit is one HTTP request of a reviewer who has been authenticated.
type visit struct {
	w        http.ResponseWriter
	r        *http.Request
	session  *session // nil for a bearer token
	reviewer inbox.Reviewer
	frame    frame
	// served tells the server's log of a request that the reviewer was shown or decided.
	served func(governor.ID)
}

// authenticated lets only reviewers reach serve, and explains the error that it returns.
func (s *site) authenticated(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p, sess, err := s.identify(r)
		if err != nil {
			s.askToSignIn(w, interrupted(w, r), err)
			return
		}
		v := &visit{w: w, r: r, session: sess, frame: frame{SignedIn: true, Reviewer: p.Name}}
		v.served = func(id governor.ID) { s.log(r, id) }
		if sess != nil {
			v.frame.Base = sess.base()
			v.frame.FormToken = sess.formToken
			v.frame.CanSignOut = s.link == nil
		}
		err = v.open(s.Reviewer, p)
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			renderProblem(w, v.frame, explain(err))
		}
	})
}

// open checks the visit's form, and gets the reviewer that acts as p.
func (v *visit) open(reviewerOf inbox.Opener, p governor.Principal) error {
	if err := v.readForm(); err != nil {
		return err
	}
	reviewer, err := reviewerOf(p)
	if err != nil {
		return err
	}
	v.reviewer = reviewer
	_, v.frame.HasTrash = reviewer.(trashLister)
	_, v.frame.HasRuns = reviewer.(inbox.Runs)
	_, v.frame.IsFleet = reviewer.(inbox.Fleet)
	return nil
}

func (v *visit) readForm() error {
	if v.r.Method != http.MethodPost {
		return nil
	}
	if err := parseForm(v.w, v.r, maxFormBytes); err != nil {
		return err
	}
	// A browser never adds a bearer token by itself, so that needs no second proof.
	if v.session != nil && !equal(v.r.PostForm.Get("form_token"), v.session.formToken) {
		return errForeignForm
	}
	return nil
}

func parseForm(w http.ResponseWriter, r *http.Request, limit int64) error {
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	err := r.ParseForm()
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errOversizedForm
	} else if err != nil {
		return badForm("it could not be read")
	}
	return nil
}

func (v *visit) id() governor.ID { return governor.ID(v.r.PathValue("id")) }

// number returns a query parameter that counts from 1, or 0 if there is no such number.
func (v *visit) number(name string) int { return parseNumber(v.r.URL.Query().Get(name)) }

func parseNumber(text string) int {
	n, err := strconv.ParseUint(text, 10, 20)
	if err != nil {
		return 0
	}
	return int(n)
}

// find returns the search inside a plan. An address with a query says which page is
// wanted, so the search is taken from there. Otherwise, as when Find is pressed
// without a script, it is in the form that was posted to the request's own address.
func (v *visit) find() string {
	if v.r.URL.RawQuery != "" {
		return strings.TrimSpace(v.r.URL.Query().Get("find"))
	}
	if v.r.URL.Path == v.frame.Base+requestPath(v.id()) {
		return strings.TrimSpace(v.r.PostForm.Get("find"))
	}
	return ""
}

// draft returns the ticks and the reason of a decision that has not been made:
// those of the form that was sent, or of the one that a sign-in interrupted.
func (v *visit) draft() url.Values {
	if v.r.Method == http.MethodPost || v.session == nil {
		return v.r.PostForm
	}
	if next, _, _ := strings.Cut(v.session.resume.Next, "?"); v.r.URL.Path == v.frame.Base+next {
		return v.session.resume.Draft
	}
	return nil
}

// goTo sends the browser to a page of its session.
func (v *visit) goTo(path string) error {
	setWriteDeadline(v.w, time.Now().Add(writeTimeout))
	http.Redirect(v.w, v.r, v.frame.Base+path, http.StatusSeeOther)
	return nil
}

func (v *visit) titled(title string) frame {
	f := v.frame
	f.Title = title
	return f
}

func requestPath(id governor.ID) string { return "/requests/" + url.PathEscape(string(id)) }
