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
	maxTokenBytes = 4 << 10
	browserCookie = "filegov_browser"
	linkLifetime  = 15 * time.Minute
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
	resumption
	ByLink  bool
	Message string
}

// askToSignIn answers a request that did not authenticate.
func (s *site) askToSignIn(w http.ResponseWriter, resume resumption, cause error) {
	page := signInPage{frame: frame{Title: "Sign in"}, ByLink: s.link != nil, resumption: resume}
	status := http.StatusUnauthorized
	switch {
	case errors.Is(cause, ErrThrottled):
		status = http.StatusTooManyRequests
		page.Message = "Too many failed attempts. Wait a minute, then try again."
		w.Header().Set("Retry-After", "60")
	case errors.Is(cause, governor.ErrForbidden):
		status = http.StatusForbidden
		page.Message = "That is an agent’s token. Reviewing needs a reviewer’s."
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

func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	err := parseForm(w, r, maxFormBytes)
	if len(r.PostForm.Get("token")) >= maxTokenBytes {
		err = errOversizedForm
	}
	if err != nil {
		renderProblem(w, frame{}, explain(err))
		return
	}
	secret := strings.TrimSpace(r.PostForm.Get("token"))
	resume := resumption{Next: destination(r.PostForm.Get("next")), Draft: draftOf(r.PostForm)}
	if _, err := s.Authenticate(r, secret); err != nil {
		s.askToSignIn(w, resume, err)
		return
	}
	// This cookie opens nothing. It only lets one sign-out end the sessions of all tabs.
	browser := rand.Text()
	if known, err := r.Cookie(browserCookie); err == nil && len(known.Value) == len(browser) {
		browser = known.Value
	}
	sess := s.sessions.start(secret, browser, resume)
	http.SetCookie(w, sess.httpCookie(s.Secure))
	mark := sess.httpCookie(s.Secure)
	mark.Name = browserCookie
	mark.Value = browser
	mark.Path = "/sign-in"
	http.SetCookie(w, mark)
	http.Redirect(w, r, sess.base()+resume.Next, http.StatusSeeOther)
}

// signOut needs neither the config nor the tokens, so it works while they are broken.
func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	sess := s.sessions.find(r)
	if sess == nil {
		s.authenticated(func(v *visit) error { return v.goTo("/") }).ServeHTTP(w, r)
		return
	}
	if err := (&visit{w: w, r: r, session: sess}).readForm(); err != nil {
		renderProblem(w, frame{}, explain(err))
		return
	}
	s.sessions.endBrowser(sess)
	gone := sess.httpCookie(s.Secure)
	gone.Value = ""
	gone.MaxAge = -1
	http.SetCookie(w, gone)
	http.Redirect(w, r, "/", http.StatusSeeOther)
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
		s.askToSignIn(w, resumption{Next: "/"}, errSignedOut)
		return
	}
	sess := s.sessions.start("", "", resumption{})
	http.SetCookie(w, sess.httpCookie(s.Secure))
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		// A redirect would still count as the other site's, and go without the strict cookie.
		w.Header().Set("Refresh", "0; url="+sess.base()+"/")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		return
	}
	http.Redirect(w, r, sess.base()+"/", http.StatusSeeOther)
}
