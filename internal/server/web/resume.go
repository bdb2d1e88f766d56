package web

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
)

// A resumption is what a reviewer was doing when they were asked to sign in.
type resumption struct {
	Next  string     // the page to go on to, without a session's prefix
	Draft url.Values // the ticks and the reason
	// Unmade says that a decision was sent, and turned away.
	Unmade bool
}

// interrupted returns what r, which did not authenticate, was for.
func interrupted(w http.ResponseWriter, r *http.Request) resumption {
	resume := resumption{Next: destination(r.URL.Path + "?" + r.URL.RawQuery)}
	if r.Method == http.MethodPost {
		resume.Unmade = slices.Contains([]string{"approve", "deny", "cancel", "undo", "decide", "rewind"}, path.Base(r.URL.Path))
		if parseForm(w, r, maxFormBytes) == nil {
			resume.Draft = draftOf(r.PostForm)
		}
	}
	return resume
}

// draftOf keeps the fields that fill in a form, and none that would decide anything.
func draftOf(form url.Values) url.Values {
	draft := url.Values{}
	for _, name := range []string{"skip", "skip_group", "pick", "reason"} {
		if form.Has(name) {
			draft[name] = form[name]
		}
	}
	return draft
}

// destination returns the page that an address belongs to, without a session's
// prefix. It is always one of ours, so a crafted form cannot redirect elsewhere.
func destination(address string) string {
	address, rawQuery, _ := strings.Cut(address, "?")
	if _, rest, ok := strings.Cut(address, "/requests/"); ok {
		id, _, _ := strings.Cut(rest, "/")
		return requestPath(governor.ID(id))
	}
	page := path.Base(address)
	if !slices.Contains([]string{"history", "runs", "run", "rewind", "trash", "machines", "decide"}, page) {
		return "/"
	}
	if query, _ := url.ParseQuery(rawQuery); len(query) > 0 {
		page += "?" + query.Encode()
	}
	return "/" + page
}
