package governor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

// A LogEntry is one record of the audit log. Its strings are raw: escape them
// before they reach a terminal.
type LogEntry struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Event is a Status that a request entered, or one of requested, approved,
	// refused, partly_undone, redone, undo_failed, save_failed, repaired and purged.
	Event       string   `json:"event"`
	Actor       string   `json:"actor"` // a person, a rule, an agent, or gate, clock or recovery
	Scope       Scope    `json:"scope"`
	ID          ID       `json:"id,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	UndoToken   Token    `json:"undo_token,omitempty"`
	Detail      string   `json:"detail,omitempty"`
	Paths       []string `json:"paths,omitempty"`   // of a refusal or a partial undo
	Summary     string   `json:"summary,omitempty"` // of the request; with LogOptions.Path, of what it does there
}

// LogOptions adjust Log.
type LogOptions struct {
	// Path selects the history of one absolute path, with what lies above or below
	// it, and under the names that it had before.
	Path string
	// Agent and Run select by scope.
	Agent, Run string
	// Limit keeps only the latest so many.
	Limit int
}

// Log returns the audit records of the reviewer's orgs, oldest first.
func (r *Reviewer) Log(ctx context.Context, opts LogOptions) ([]LogEntry, error) {
	var names []string
	if opts.Path != "" {
		var err error
		if names, err = realEntries([]string{opts.Path}); err != nil {
			return nil, err
		}
	}
	entries := []LogEntry{}
	err := r.g.view(ctx, func(tx *pending.Tx) error {
		summaries := map[ID]string{"": ""}
		for e, err := range tx.Events() {
			if err != nil {
				return err
			}
			if !r.reviews(e.Scope.Org) || !isOf(e.Scope, opts.Agent, opts.Run) {
				continue
			}
			summary, known := summaries[e.Request]
			if !known {
				if summary, names, err = summaryAt(tx, e.Request, opts.Path, names); err != nil {
					return err
				}
				summaries[e.Request] = summary
			}
			named := slices.ContainsFunc(e.Paths, func(path string) bool {
				return slices.ContainsFunc(names, func(name string) bool { return paths.Overlap(path, name) })
			})
			if opts.Path != "" && !named && (summary == "" || len(e.Paths) > 0) {
				continue
			}
			entries = append(entries, LogEntry{e.Seq, e.Time.UTC(), e.Type, e.Actor, e.Scope, e.Request, e.Fingerprint, e.Token, e.Detail, e.Paths, summary})
			if len(entries) == opts.Limit {
				break
			}
		}
		return nil
	})
	slices.Reverse(entries)
	return entries, explain(err)
}

// summaryAt says what a request does at any of a file's names (anywhere, if
// there are none), or returns "" if nothing. It adds the names that the file had before.
func summaryAt(tx *pending.Tx, id ID, typed string, names []string) (string, []string, error) {
	found, err := get(tx, func(pending.Record) error { return nil }, id)
	if errors.Is(err, ErrNotFound) {
		return "", names, nil
	}
	req, err := found.result(err)
	if err != nil || names == nil {
		return req.Summary(), names, err
	}
	if slices.ContainsFunc(req.Ops, func(e Effect) bool { return e.Type == "dir" || e.Via != "" }) {
		then, _ := req.entries([]string{typed}) // Log has checked it
		names = union(names, then)
	}
	var there []Effect
	for _, e := range slices.Backward(req.Ops) {
		if slices.ContainsFunc(names, e.touches) {
			there = append(there, e)
		}
		for _, name := range names {
			if rel, moved := paths.Rel(e.To, name); moved && e.To != "" && req.Status == StatusExecuted {
				names = union(names, []string{paths.Join(e.Path, rel)})
			}
		}
	}
	if req.Ops = there; there == nil {
		return "", names, nil
	}
	return req.Summary(), names, nil
}

// VerifyLog checks the chain of the whole audit log and returns how many
// records it has. One that was edited, removed or reordered is ErrDamaged.
func (r *Reviewer) VerifyLog(ctx context.Context) (records int, err error) {
	err = r.g.view(ctx, func(tx *pending.Tx) (err error) {
		records, err = tx.Verify()
		return err
	})
	return records, explain(err)
}
