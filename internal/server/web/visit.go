package web

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"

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
}

// authenticated lets only reviewers reach serve, and explains the error that it returns.
func (s *site) authenticated(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p, sess, err := s.identify(r)
		if err != nil {
			s.askToSignIn(w, destination(r.URL.Path), err)
			return
		}
		v := &visit{w: w, r: r, session: sess, frame: frame{SignedIn: true, Reviewer: p.Name}}
		if sess != nil {
			v.frame.Base, v.frame.FormToken, v.frame.CanSignOut = sess.base(), sess.formToken, s.link == nil
		}
		if err = v.readForm(); err == nil {
			v.reviewer, err = s.Reviewer(p)
		}
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			renderProblem(w, v.frame, explain(err))
		}
	})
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
func (v *visit) number(name string) int {
	n, err := strconv.ParseUint(v.r.URL.Query().Get(name), 10, 20)
	if err != nil {
		return 0
	}
	return int(n)
}

func (v *visit) titled(title string) frame {
	f := v.frame
	f.Title = title
	return f
}

func requestPath(id governor.ID) string { return "/requests/" + url.PathEscape(string(id)) }
