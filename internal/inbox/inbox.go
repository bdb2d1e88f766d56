// Package inbox declares what a front end for people may ask of whoever keeps
// the requests. The terminal, the page, the routes and chat are written against
// it, so each works the same on this machine's governor and on a server.
package inbox

import (
	"context"
	"iter"

	"github.com/filegov/filegov/governor"
)

// A Reviewer acts as one person, within that person's orgs. Each method means
// what the method of [governor.Reviewer] with its name means.
//
// Purging the trash and checking the audit chain are left out on purpose: they
// can be done only on the machine that has the files.
type Reviewer interface {
	Requests
	Decisions
	History
}

// Requests looks requests up.
type Requests interface {
	List(context.Context, governor.ListOptions) ([]governor.Request, error)
	Backlog(context.Context) (governor.Backlog, error)
	Find(ctx context.Context, prefix string) (governor.ID, governor.Token, error)
	Status(context.Context, governor.ID) (governor.Request, error)
	Review(context.Context, governor.ID, governor.ReviewOptions) (governor.Review, error)
}

// Decisions settles requests and takes them back.
type Decisions interface {
	Approve(context.Context, governor.ID, governor.ApproveOptions) (governor.Request, error)
	Deny(ctx context.Context, id governor.ID, reason string) (governor.Request, error)
	Cancel(context.Context, governor.ID) (governor.Request, error)
	Undo(context.Context, governor.Token, governor.UndoOptions) (governor.Undo, error)
	Rewind(context.Context, governor.RewindOptions) iter.Seq2[governor.Undo, error]
}

// History tells what has happened.
type History interface {
	Log(context.Context, governor.LogOptions) ([]governor.LogEntry, error)
	Events(context.Context, governor.EventsOptions) ([]governor.LogEntry, error)
}

// An Opener returns the Reviewer that acts as a person. A front end that keeps
// running calls it for each thing it does, so that it follows the config file.
type Opener func(governor.Principal) (Reviewer, error)

// Local returns an Opener for the governor that current returns.
func Local(current func() (*governor.Governor, error)) Opener {
	return func(p governor.Principal) (Reviewer, error) {
		g, err := current()
		if err != nil {
			return nil, err
		}
		return g.Reviewer(p), nil
	}
}
