package channels

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// maxLag is how long an event may wait for a channel that is running.
const maxLag = time.Minute

// Check says of each channel whether it is failing or behind. It goes by what
// the server has saved in dir, and contacts no service.
func Check(ctx context.Context, c config.Channels, open inbox.Opener, dir feed.Dir) []governor.Finding {
	var findings []governor.Finding
	for _, ch := range channelsOf(c) {
		f := ch.check(ctx, open, dir)
		if ch.kind == kindWebhook {
			f.Message = ch.label() + ": " + f.Message
		}
		f.Check = string(ch.kind)
		f.Message = escape.Line(f.Message)
		findings = append(findings, f)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(c.SecretFiles()))) {
		if info, err := os.Stat(file); err == nil && info.Mode().Perm()&0o004 != 0 && isReachable(file) {
			findings = append(findings, governor.Finding{
				Check: "secrets", Message: escape.Line(fmt.Sprintf("every user can read %q", file)), Hint: "chmod 600 " + escape.Shell(file),
			})
		}
	}
	return findings
}

// isReachable reports whether every user can get through the directories above path.
func isReachable(path string) bool {
	for i := strings.LastIndexByte(path, '/'); i > 0; i = strings.LastIndexByte(path[:i], '/') {
		if info, err := os.Stat(path[:i]); err != nil || info.Mode().Perm()&0o001 == 0 {
			return false
		}
	}
	return true
}

func (ch channel) check(ctx context.Context, open inbox.Opener, dir feed.Dir) governor.Finding {
	if _, err := ch.prepare(); err != nil {
		return governor.Finding{Message: err.Error(), Hint: "save the secret in the file that the config names; a running server notices"}
	}
	progress, err := feed.Load[feed.Progress](ctx, dir, ch.name)
	if err != nil {
		return governor.Finding{Message: err.Error(), Hint: "remove " + escape.Shell(dir.File(ch.name)) + ", and the channel starts afresh"}
	}
	unread, err := ch.unread(ctx, open, progress.Cursor)
	if err != nil {
		return governor.Finding{Message: "cannot read the log: " + err.Error(), Hint: "see the checks of the store"}
	}
	count := len(unread) + progress.Unsent
	behind := words.Count(count, "event") + " behind"
	if len(unread) >= governor.MaxEvents-1 {
		behind = "at least " + behind
	}
	failures, _ := feed.Failures(ctx, dir, ch.name) // its next report replaces a record that cannot be read
	running := dir.IsHeld(ch.name)
	const hintServe = "start `files serve`, which then catches up"
	switch {
	case len(failures) > 0 && running:
		return governor.Finding{Message: describe(failures) + "; " + behind, Hint: "mend the cause; `files serve` keeps trying, and then catches up"}
	case len(failures) > 0:
		return governor.Finding{Message: "no server is running it, and when one last did, " + describe(failures) + "; " + behind, Hint: hintServe}
	case !running && count > 0:
		return governor.Finding{Message: "no server is running it, and it is " + behind, Hint: hintServe}
	case !running:
		return governor.Finding{OK: true, Message: "has nothing to send, but works only while `files serve` runs"}
	case len(unread) > 0 && time.Since(unread[0].Time) > maxLag:
		return governor.Finding{Message: "is " + behind + ", since " + moment(unread[0].Time), Hint: "it may be catching up; the log of `files serve` says more"}
	case count > 0:
		return governor.Finding{OK: true, Message: "is running, " + behind}
	}
	return governor.Finding{OK: true, Message: "is running, and up to date"}
}

func (ch channel) unread(ctx context.Context, open inbox.Opener, cursor feed.Cursor) ([]governor.LogEntry, error) {
	r, err := open(ch.reader())
	if err != nil {
		return nil, err
	}
	entries, err := cursor.Next(ctx, r, 0)
	return slices.DeleteFunc(entries, governor.LogEntry.Private), err
}

func describe(failures map[feed.Part]feed.Failure) string {
	var texts []string
	for _, part := range slices.Sorted(maps.Keys(failures)) {
		f := failures[part]
		texts = append(texts, fmt.Sprintf("%s has failed since %s: %s", part, moment(f.Since), f.Message))
	}
	return strings.Join(texts, "; ")
}

func moment(t time.Time) string { return t.Local().Format(time.DateTime) }
