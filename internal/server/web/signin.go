package web

import (
	"cmp"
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
	sess, err := s.findSession(r)
	if sess == nil {
		return governor.Principal{}, nil, cmp.Or(err, errSignedOut)
	}
	if sess.person != nil {
		return *sess.person, sess, nil
	}
	p, err := s.Authenticate(r, sess.secret)
	if errors.Is(err, tokens.ErrUnknown) || errors.Is(err, governor.ErrForbidden) {
		_ = s.endSession(r.Context(), sess) // or an open tab would keep presenting a revoked token
	}
	return p, sess, err
}

type signInPage struct {
	frame
	resumption
	ByLink    bool
	CanSignOn bool
	Message   string
}

// askToSignIn answers a request that did not authenticate.
func (s *site) askToSignIn(w http.ResponseWriter, resume resumption, cause error) {
	page := signInPage{frame: frame{Title: "Sign in", IsFleet: s.Sessions != nil}, ByLink: s.link != nil, CanSignOn: s.SignOn != nil, resumption: resume}
	status := http.StatusUnauthorized
	switch {
	case errors.Is(cause, ErrThrottled):
		status = http.StatusTooManyRequests
		page.Message = "That token is unknown, or has been revoked, and this address has sent too many such. A good token still works."
		w.Header().Set("Retry-After", "60")
	case page.IsFleet && errors.Is(cause, governor.ErrBusy):
		renderProblem(w, frame{}, hubAway(cause, resume.Unmade))
		return
	case page.IsFleet && errors.Is(cause, governor.ErrForbidden):
		status = http.StatusForbidden
		page.Message = "That is a machine’s token. Reviewing needs a reviewer’s."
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
	sess, err := s.admit(w, r, secret, nil, resume)
	if err != nil {
		s.askToSignIn(w, resume, err)
		return
	}
	http.Redirect(w, r, sess.base()+resume.Next, http.StatusSeeOther)
}

// admit starts a session, and gives the browser its cookies.
func (s *site) admit(w http.ResponseWriter, r *http.Request, secret string, person *governor.Principal, resume resumption) (*session, error) {
	// This cookie opens nothing. It only lets one sign-out end the sessions of all tabs.
	browser := rand.Text()
	if known, err := r.Cookie(browserCookie); err == nil && len(known.Value) == len(browser) {
		browser = known.Value
	}
	sess, err := s.startSession(r.Context(), secret, person, browser, resume)
	if err != nil {
		return nil, err
	}
	http.SetCookie(w, sess.httpCookie(s.Secure))
	mark := sess.httpCookie(s.Secure)
	mark.Name = browserCookie
	mark.Value = browser
	mark.Path = "/sign-in"
	http.SetCookie(w, mark)
	return sess, nil
}

// signOut needs neither the config nor the tokens, so it works while they are broken.
func (s *site) signOut(w http.ResponseWriter, r *http.Request) {
	sess, _ := s.findSession(r) // authenticated explains an error
	if sess == nil {
		s.authenticated(func(v *visit) error { return v.goTo("/") }).ServeHTTP(w, r)
		return
	}
	if err := (&visit{w: w, r: r, session: sess}).readForm(); err != nil {
		renderProblem(w, frame{}, explain(err))
		return
	}
	if err := s.endBrowser(r.Context(), sess); err != nil {
		renderProblem(w, frame{}, explain(err))
		return
	}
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
		leadOnFromOtherSite(w, sess.base()+"/")
		return
	}
	http.Redirect(w, r, sess.base()+"/", http.StatusSeeOther)
}
