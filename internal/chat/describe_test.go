package chat

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
)

const someID = "P-0123456789abcdef0123456789abcdef"

func offers(item Item, action Action) bool {
	for _, b := range item.Buttons {
		if b.Action == action {
			return true
		}
	}
	return false
}

func TestAHookedCallIsShownMaskedAndWithoutContent(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: a\n+private\n*** End Patch"
	for _, c := range []struct {
		call               string
		byHost, approvable bool
		shows              string
	}{
		{"git clean -fd\nmake", true, true, `git clean -fd\nmake`},
		{"API_TOKEN=private0private0private0 deploy", true, true, "deploy"},
		{"rm " + strings.Repeat("x", 5000), true, false, "too long to approve"},
		{"cat > a <<EOF\nprivate\nEOF\nrm b", true, false, "cat > a <<EOF"},
		{`Edit {"old_string": "private"}`, true, false, "Edit"},
		{`@fs/edit {"old_string": "private"}`, true, false, "@fs/edit"},
		{patch, true, false, "cannot be approved here"},
		{patch, false, true, "holds file content"}, // approval carries out the effects, which are all shown
	} {
		req := governor.Request{ID: someID, Status: governor.StatusPending, ExactContent: c.call, RunByHost: c.byHost}
		item := compose([]governor.Review{{Request: req}}, 3000, nil)[0]
		if offers(item, Approve) != c.approvable || !strings.Contains(item.Text, c.shows) || strings.Contains(item.Text, "private") {
			t.Errorf("%.40q gives %+v", c.call, item)
		}
	}
}

func TestTheOnlyWarningOfItsKindIsShown(t *testing.T) {
	req := governor.Request{ID: someID, Status: governor.StatusPending}
	for range 200 {
		req.Warnings = append(req.Warnings, governor.Warning{Code: "shrink", Message: "the file shrinks from 9 KiB to 1 B"})
	}
	req.Warnings = append(req.Warnings, governor.Warning{Code: "contains_protected", Message: "it holds .git"})
	if text := compose([]governor.Review{{Request: req}}, 3000, nil)[0].Text; !strings.Contains(text, "holds .git") || !strings.Contains(text, "196 warnings") {
		t.Error(text)
	}
}

// Whatever an agent puts in a request, the message fits and is plain, and Approve comes only with every delete.
func FuzzMessage(f *testing.F) {
	f.Add("a.txt", "rm a.txt", uint8(1), uint8(1), true)
	f.Add("😀\n\xff<b>", strings.Repeat("\u202e", 900), uint8(200), uint8(5), false)
	f.Add(strings.Repeat("é", 300), "", uint8(9), uint8(0), true)
	f.Fuzz(func(t *testing.T, name, text string, deletes, others uint8, pending bool) {
		const room = 3000
		req := governor.Request{
			ID: someID, Status: governor.StatusDenied, Reason: text, ExactContent: text, Note: text, DecidedBy: name,
			Scope: governor.Scope{Agent: name}, Warnings: []governor.Warning{{Message: text}, {Message: name}},
		}
		if pending {
			req.Status = governor.StatusPending
		}
		for range deletes {
			req.Ops = append(req.Ops, governor.Effect{Op: governor.OpDelete, Path: "/" + name})
		}
		requests := []governor.Review{{Request: req}}
		for range others % (room / minItemRoom) {
			requests = append(requests, requests[0])
		}
		total := 0
		for _, item := range compose(requests, room, nil) {
			total += length(item.Title + "\n" + item.Text + "\n\n")
			for line := range strings.SplitSeq(item.Text, "\n") {
				if !utf8.ValidString(line) || strings.ContainsAny(line, "\r\x1b\u202e") {
					t.Fatalf("not plain: %q", line)
				}
			}
			if shown := strings.Count(item.Text, "\ndelete "+escape.Line("/"+name)+" ("); offers(item, Approve) && shown != int(deletes) {
				t.Fatalf("Approve with %d of %d deletes:\n%s", shown, deletes, item.Text)
			}
		}
		if total > room {
			t.Fatalf("the message takes %d", total)
		}
	})
}

// Only the very data of a button passes for it, and nothing that a client sends reaches the log unchecked.
func FuzzPress(f *testing.F) {
	k := key("key")
	req := governor.Request{ID: someID, Fingerprint: "shown"}
	offered := map[string]bool{}
	for _, action := range []Action{Deny, Undo} {
		data := k.sign(orderFor(action, governor.Review{Request: req}), req.Fingerprint)
		offered[data] = true
		f.Add(data)
		f.Add(string(Approve) + data[1:])
		f.Add(k.sign(orderFor(action, governor.Review{Request: req}), "another"))
		f.Add(key("other").sign(orderFor(action, governor.Review{Request: req}), req.Fingerprint))
	}
	f.Add("...")
	f.Fuzz(func(t *testing.T, data string) {
		o, ok := parseOrder(data)
		if accepted := ok && k.signed(data, o, req.Fingerprint); accepted != offered[data] {
			t.Fatalf("%q: accepted is %v", data, accepted)
		}
		if ok && escape.Line(string(o.id)) != string(o.id) {
			t.Fatalf("%q gives the id %q", data, o.id)
		}
	})
}
