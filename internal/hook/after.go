package hook

import (
	"context"
	"path/filepath"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/shell"
)

// maxNotices is how many records one answer tells of.
const maxNotices = 5

// report tells the governor that a call or a turn has ended, and returns what the
// person and the model should hear of it. It is too late to block anything, so an
// error is only passed on to them. The next event records what this one could not.
func (h Hook) report(ctx context.Context, agent string, event host.Event, fault error) []byte {
	if event.Moment == host.Unrelated || h.Fault != nil { // h.Fault blocks every call, so none has run
		return nil
	}
	var records []governor.Request
	if fault == nil {
		records, fault = within(ctx, h.timeLeft, errRecordLate(), func(ctx context.Context) ([]governor.Request, error) {
			return h.record(ctx, agent, event)
		})
	}
	var notices []string
	for _, record := range records {
		if notice := record.Notice(); notice != "" {
			notices = append(notices, notice)
		}
	}
	var m message
	for _, notice := range notices[:min(len(notices), maxNotices)] {
		m.add(maxShown, "%s", notice)
	}
	if len(notices) > maxNotices {
		m.add(maxLine, "filegov: there are %d such changes in all; to see them: files diff --stat", len(notices))
	}
	if fault != nil {
		m.add(maxShown, "filegov: what has changed is not recorded yet: %s; the user can check with `files doctor`", asRefusal(fault).Message)
	}
	if len(m) == 0 {
		return nil
	}
	return host.Tell(event, m.String())
}

func (h Hook) record(ctx context.Context, agent string, event host.Event) ([]governor.Request, error) {
	outcome := outcomeOf(event)
	if event.Moment == host.After && outcome.Reach == governor.ReachNone && len(outcome.Requests) == 0 {
		return nil, nil
	}
	g, err := h.Open(Visit{Agent: agent, Run: event.Session, Dir: event.Dir})
	if err != nil {
		return nil, err
	}
	outcome.Dir = spelledOnDisk(event.Dir)
	if event.Moment == host.After {
		return g.After(ctx, outcome)
	}
	return g.Turn(ctx, outcome.Dir)
}

func outcomeOf(event host.Event) governor.Outcome {
	outcome := governor.Outcome{ID: event.CallID, Reach: reachOf(event.Action), Background: event.Background}
	if event.Request != "" {
		outcome.Requests = []governor.ID{governor.ID(event.Request)}
	}
	if action, ok := event.Action.(host.Shell); ok && outcome.Reach != governor.ReachNone {
		_, detaches := shell.Reach(action.Command)
		outcome.Background = outcome.Background || detaches
	}
	return outcome
}

// spelledOnDisk returns a directory as the disk spells it, which is how roots are
// saved. On a disk that ignores case, a shell reports the spelling that was typed.
func spelledOnDisk(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	return fsys.Respell(paths.Real(dir))
}
