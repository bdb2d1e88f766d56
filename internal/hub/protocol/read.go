package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// ReadReport decodes what a machine of org sent, and refuses what no machine
// would send. Text that the model calls safe to print is made so, since it goes
// on to reviewers' terminals.
func ReadReport(data []byte, org string) (Report, error) {
	if Size(data) > MaxReportBytes {
		return Report{}, failure.New(governor.CodeTooLarge, "upgrade the hub, so that it is no older than the machine", "the report is over %s, or lists too many items", words.Size(MaxReportBytes))
	}
	r, err := Decode[Report](data)
	if err == nil {
		err = r.check(org)
	}
	if errors.Is(err, errOtherOrg) {
		return Report{}, failure.New(governor.CodeForbidden, "join the hub again, with this token", "this token is for the org %q, and the report is about another", org)
	}
	if err != nil {
		return Report{}, failure.Invalid("upgrade the hub, so that it is no older than the machine", "cannot read the report: %v", err)
	}
	return r, nil
}

var errOtherOrg = errors.New("another org")

func (r *Report) check(org string) error {
	if max(len(r.Events), len(r.Requests), len(r.Results)) > MaxBatch {
		return fmt.Errorf("it has over %d items", MaxBatch)
	}
	if r.After.Seq > math.MaxInt64 {
		return errors.New("its cursor is out of range")
	}
	var last uint64
	for i, e := range r.Events {
		if e.Seq <= last || e.Seq > math.MaxInt64 {
			return errors.New("its events are out of order")
		}
		last = e.Seq
		if err := checkEvent(&r.Events[i], org); err != nil {
			return err
		}
	}
	for i := range r.Requests {
		if err := checkReview(&r.Requests[i], org); err != nil {
			return err
		}
	}
	for i := range r.Results {
		if err := checkResult(&r.Results[i], org); err != nil {
			return err
		}
	}
	return nil
}

func checkEvent(e *governor.LogEntry, org string) error {
	e.Summary = escape.Line(e.Summary)
	return cmp.Or(checkScope(e.Scope, org), checkWord(e.Event), checkTimes(e.Time), checkNames("P-", e.ID), checkNames("U-", e.UndoToken))
}

func checkReview(r *governor.Review, org string) error {
	// These come from a look at the disk, and would soon be untrue.
	r.StaleOps = nil
	r.OtherCopies = nil
	r.Overlaps = nil
	r.OmittedDiffs = max(r.OmittedDiffs, 0)
	for i := range r.Diffs {
		escapeDiff(&r.Diffs[i])
	}
	if r.Part != nil {
		if err := checkRequest(r.Part, org); err != nil {
			return err
		}
	}
	r.Repeated = false
	return cmp.Or(checkRequest(&r.Request, org), checkEffects(r.LeftOut))
}

func escapeDiff(d *governor.Diff) {
	d.Note = escape.Line(d.Note)
	d.Text = escape.Text(d.Text)
	if d.Patch == nil {
		return
	}
	for _, hunk := range d.Patch.Hunks {
		for i, line := range hunk.Lines {
			hunk.Lines[i].Text = escape.Text(line.Text)
			hunk.Lines[i].Kind = governor.LineKind(escape.Line(string(line.Kind)))
		}
	}
}

func checkRequest(req *governor.Request, org string) error {
	if req.ID == "" {
		return errors.New("a request has no id")
	}
	// Only the hub says these.
	req.Machine = ""
	req.Queued = ""
	req.QueuedBy = ""
	req.Fingerprint = escape.Line(req.Fingerprint)
	escapeWarnings(req.Warnings)
	return cmp.Or(
		checkScope(req.Scope, org), checkWord(string(req.Status)), checkTimes(req.CreatedAt, req.UpdatedAt, req.ExpiresAt),
		checkNames("P-", req.ID, req.MadeFrom, req.ReplacedBy), checkNames("U-", req.UndoToken, req.RedoToken),
		checkEffects(req.Ops, req.Back, req.Stays),
	)
}

func checkResult(r *Result, org string) error {
	if r.Error == nil && r.Request == nil && len(r.Undos) == 0 {
		return errors.New("a result says nothing")
	}
	err := checkNames("P-", r.ID)
	if r.Error != nil {
		r.Error.Message = escape.Line(r.Error.Message)
		err = cmp.Or(err, checkWord(string(r.Error.Code)))
	}
	if r.Request != nil {
		err = cmp.Or(err, checkRequest(r.Request, org))
	}
	for i, u := range r.Undos {
		r.Undos[i].Queued = ""
		escapeWarnings(u.Warnings)
		err = cmp.Or(err, checkWord(string(u.Status)), checkNames("P-", u.ID), checkNames("P-", u.Requests...),
			checkNames("U-", u.Undone, u.UndoToken), checkEffects(u.Ops, u.Stays), checkTimes(u.AsOf))
	}
	return err
}

func escapeWarnings(warnings []governor.Warning) {
	for i, w := range warnings {
		warnings[i].Message = escape.Line(w.Message)
	}
}

func checkScope(scope governor.Scope, org string) error {
	if scope.Org != org {
		return errOtherOrg
	}
	return nil
}

func checkEffects(lists ...[]governor.Effect) error {
	for _, effects := range lists {
		for _, e := range effects {
			if _, err := operation.Lookup(e.Op); err != nil {
				return fmt.Errorf("%.20q is not an operation", e.Op)
			}
			if e.Type != "" && checkWord(e.Type) != nil {
				return fmt.Errorf("%.20q is not a type of file", e.Type)
			}
		}
	}
	return nil
}

// checkWord accepts a status, an event or a code that a later version may add.
func checkWord(word string) error {
	if word == "" || len(word) > 40 || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return fmt.Errorf("%.40q is not a status, an event or a code", word)
	}
	return nil
}

// checkTimes accepts the times that are zero, or that fit in nanoseconds since 1970.
func checkTimes(times ...time.Time) error {
	outOfRange := func(t time.Time) bool { return !t.IsZero() && !time.Unix(0, t.UnixNano()).Equal(t) }
	if slices.ContainsFunc(times, outOfRange) {
		return errors.New("a time is out of range")
	}
	return nil
}

// checkNames accepts ids or tokens that are whole, or absent.
func checkNames[Name ~string](prefix string, names ...Name) error {
	for _, name := range names {
		if name != "" && !IsName(prefix, string(name)) {
			return fmt.Errorf("%.40q is not an id or a token", name)
		}
	}
	return nil
}

// IsName reports whether name is prefix and 32 hex digits, as an id or a token is.
func IsName(prefix, name string) bool {
	digits, ok := strings.CutPrefix(name, prefix)
	return ok && len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == ""
}
