package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

const maxRewindOps = 500 // that are listed

// A rewindPage is the preview of a rewind, or its result.
type rewindPage struct {
	frame
	Run, Only      string
	Self, RunPage  string
	Notice         *notice
	Undo           governor.Undo
	Outcome        view.Outcome
	Effects, Stays sample
	// Shown binds the form to this preview, since the run may go on meanwhile.
	Shown string
}

// rewindPath is the address for rewinding a run, or only one path in it. A form's field would mangle some paths.
func rewindPath(run, only string) string {
	query := url.Values{"run": {run}}
	if only != "" {
		query.Set("only", only)
	}
	return "/rewind?" + query.Encode()
}

func (v *visit) rewindOptions() (governor.RewindOptions, error) {
	query := v.r.URL.Query()
	if query.Get("run") == "" || query.Has("only") && query.Get("only") == "" { // either would widen what is undone
		return governor.RewindOptions{}, errNoSuchPage
	}
	return governor.RewindOptions{Run: query.Get("run"), Only: query["only"], Force: true, DryRun: true}, nil
}

func (v *visit) rewindAs(ctx context.Context, opts governor.RewindOptions) (governor.Undo, error) {
	var undos []governor.Undo
	for undo, err := range v.reviewer.Rewind(ctx, opts) {
		if errors.Is(err, governor.ErrNotFound) {
			return governor.Undo{}, notice{status: http.StatusNotFound, Title: "There is nothing to rewind", Message: err.Error(), Advice: "Nothing was changed."}
		} else if err != nil {
			return governor.Undo{}, err
		}
		if !opts.DryRun {
			v.served(undo.ID)
		}
		undos = append(undos, undo)
	}
	return view.Combine(undos), nil
}

// previewRewind shows what a rewind would do, with all that it would have to force.
func (v *visit) previewRewind() error {
	opts, err := v.rewindOptions()
	if err != nil {
		return err
	}
	preview, err := v.rewindAs(v.r.Context(), opts)
	if err != nil {
		return err
	}
	v.showRewind(opts, preview, nil)
	return nil
}

func (v *visit) rewind() error {
	opts, err := v.rewindOptions()
	if err != nil {
		return err
	}
	setWriteDeadline(v.w, time.Time{})
	ctx := context.WithoutCancel(v.r.Context())
	preview, err := v.rewindAs(ctx, opts)
	if err != nil {
		return err
	}
	if digestOf(preview) != v.r.PostForm.Get("shown") {
		v.showRewind(opts, preview, &notice{status: http.StatusConflict, Title: "The files changed after the preview", Advice: "Nothing was rewound. This is what a rewind would do now."})
		return nil
	}
	opts.DryRun = false
	opts.Force = len(preview.Conflicts) > 0
	opts.Fingerprint = preview.Fingerprint
	done, err := v.rewindAs(ctx, opts)
	if err != nil {
		return err
	}
	v.showRewind(opts, done, nil)
	return nil
}

func digestOf(preview governor.Undo) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v %s", preview.Ops, preview.Fingerprint)))
}

func (v *visit) showRewind(opts governor.RewindOptions, undo governor.Undo, n *notice) {
	// Paths are spelled from the root if the run's requests can say which that is.
	var within governor.Request
	if req, err := v.reviewer.Status(v.r.Context(), undo.ID); err == nil {
		within.Roots = req.Roots
	}
	ops := undo.Ops
	if len(undo.Requests) > 1 {
		ops = view.Net(ops)
	}
	page := rewindPage{
		frame: v.titled("Rewind"), Run: opts.Run, Notice: n, Undo: undo, Outcome: view.OfUndo(undo), Shown: digestOf(undo),
		Self: v.frame.Base + "/rewind?" + v.r.URL.Query().Encode(), RunPage: v.frame.Base + runPath(opts.Run),
		Effects: sampleOf(ops, within, maxRewindOps), Stays: sampleOf(undo.Stays, within, maxRewindOps),
	}
	if len(opts.Only) > 0 {
		page.Only = view.FromRoot(within.Roots)(opts.Only[0])
	}
	status := http.StatusOK
	if n != nil {
		status = n.status
	}
	render(v.w, status, "rewind", page)
}
