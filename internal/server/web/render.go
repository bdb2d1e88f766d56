package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

//go:embed templates static
var assets embed.FS

// writeTimeout bounds each write, since a stream or an approval outlasts the server's own limit.
const writeTimeout = 30 * time.Second

// A frame is what surrounds every page.
type frame struct {
	Title      string
	SignedIn   bool
	CanSignOut bool
	HasRuns    bool
	HasTrash   bool
	IsFleet    bool // it is a hub's
	Reviewer   string
	Base       string // the session's prefix, for every link
	FormToken  string
}

// framed passes a value to a template that also needs the session's address and form token.
type framed struct {
	frame
	Value any
}

// Frame lets a template name the frame that a page embeds.
func (f frame) Frame() frame { return f }

// html/template keeps text from becoming markup. Whatever comes from a file or
// an agent also goes through line or text, so that it cannot hide or reorder.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":    escape.Line,
		"text":    escape.Text,
		"count":   words.Count,
		"comma":   words.Number,
		"size":    words.Size,
		"framed":  func(f frame, value any) framed { return framed{f, value} },
		"ago":     ago,
		"instant": func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	}).ParseFS(assets, "templates/*.html"))
})

// ago also reads well for a time less than a second past, which humanize calls "now".
func ago(t time.Time) string {
	if time.Since(t).Abs() < time.Second {
		return "just now"
	}
	return humanize.Time(t)
}

func render[Page any](w http.ResponseWriter, status int, name string, page Page) {
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name+".html", page); err != nil {
		http.Error(w, "cannot show the page: "+err.Error(), http.StatusInternalServerError)
		return
	}
	setWriteDeadline(w, time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the browser has gone
}

func setWriteDeadline(w http.ResponseWriter, t time.Time) {
	_ = http.NewResponseController(w).SetWriteDeadline(t) // a writer without deadlines keeps the server's
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := assets.ReadFile("static/" + name)
	if err != nil {
		renderProblem(w, frame{}, errNoSuchPage)
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
