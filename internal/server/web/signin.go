package web

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/tokens"
)

const (
	maxSignInBytes = 4 << 10
	linkLifetime   = 15 * time.Minute
)

var errSignedOut = errors.New("not signed in")

// identify says who sent r. The session is nil for a bearer token.
func (s *site) identify(r *http.Request) (governor.Principal, *session, error) {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && s.link == nil {
		p, err := s.Authenticate(r, strings.TrimSpace(secret))
		return p, nil, err
	}
	sess := s.sessions.find(r)
	if sess == nil {
		return governor.Principal{}, nil, errSignedOut
	}
	p, err := s.Authenticate(r, sess.secret)
	if errors.Is(err, tokens.ErrUnknown) || errors.Is(err, governor.ErrForbidden) {
		s.sessions.end(sess) // or an open tab would keep presenting a revoked token
	}
	return p, sess, err
}

type signInPage struct {
	frame
	ByLink  bool
	Next    string
	Message string
}

// askToSignIn answers a request that did not authenticate. The reviewer goes on to next afterwards.
func (s *site) askToSignIn(w http.ResponseWriter, next string, cause error) {
	page, status := signInPage{frame: frame{Title: "Sign in"}, ByLink: s.link != nil, Next: next}, http.StatusUnauthorized
	switch {
	case errors.Is(cause, ErrThrottled):
		status, page.Message = http.StatusTooManyRequests, "Too many failed attempts. Wait a minute, then try again."
		w.Header().Set("Retry-After", "60")
	case errors.Is(cause, governor.ErrForbidden):
		status, page.Message = http.StatusForbidden, "That is an agent’s token. Reviewing needs a reviewer’s."
	case errors.Is(cause, tokens.ErrUnknown):
		page.Message = "That token is unknown, or has been revoked."
	case !errors.Is(cause, errSignedOut): // the visitor is nobody yet, and is told no paths
		renderProblem(w, frame{}, errNoTokens)
		return
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="filegov"`)
	}
	render(w, status, "signin", page)
}

// destination returns the page that path belongs to, without a session's prefix.
// It is always one of ours, so a crafted form cannot redirect elsewhere.
func destination(path string) string {
	if _, rest, ok := strings.Cut(path, "/requests/"); ok {
		id, _, _ := strings.Cut(rest, "/")
		return requestPath(governor.ID(id))
	} else if strings.HasSuffix(path, "/history") {
		return "/history"
	}
	return "/"
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	if err := parseForm(w, r, maxSignInBytes); err != nil {
		renderProblem(w, frame{}, explain(err))
		return
	}
	secret, next := strings.TrimSpace(r.PostForm.Get("token")), destination(r.PostForm.Get("next"))
	if _, err := s.Authenticate(r, secret); err != nil {
		s.askToSignIn(w, next, err)
		return
	}
	sess := s.sessions.start(secret)
	http.SetCookie(w, sess.httpCookie(s.Secure))
	http.Redirect(w, r, sess.base()+next, http.StatusSeeOther)
}

func (s *site) signOut(v *visit) error {
	if v.session != nil {
		s.sessions.end(v.session)
		gone := v.session.httpCookie(s.Secure)
		gone.Value, gone.MaxAge = "", -1
		http.SetCookie(v.w, gone)
	}
	http.Redirect(v.w, v.r, "/", http.StatusSeeOther)
	return nil
}

type oneTimeLink struct {
	secret  string
	expires time.Time
	used    atomic.Bool
}

func newOneTimeLink() *oneTimeLink {
	return &oneTimeLink{secret: rand.Text(), expires: time.Now().Add(linkLifetime)}
}

func (l *oneTimeLink) spend(secret string) bool {
	return equal(secret, l.secret) && time.Now().Before(l.expires) && l.used.CompareAndSwap(false, true)
}

func (s *site) enter(w http.ResponseWriter, r *http.Request) {
	// HEAD is how a terminal or a chat program previews a link.
	if r.Method == http.MethodHead || !s.link.spend(r.PathValue("secret")) {
		s.askToSignIn(w, "/", errSignedOut)
		return
	}
	sess := s.sessions.start("")
	http.SetCookie(w, sess.httpCookie(s.Secure))
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		// A redirect would still count as the other site's, and go without the strict cookie.
		w.Header().Set("Refresh", "0; url="+sess.base()+"/")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		return
	}
	http.Redirect(w, r, sess.base()+"/", http.StatusSeeOther)
}
