package chat_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/chat/slack"
	"github.com/filegov/filegov/internal/chat/telegram"
	"github.com/filegov/filegov/internal/dev/chattest"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/feed"
)

func TestAListedPersonApprovesOnceAndUndoes(t *testing.T) {
	inBoth(t, []string{"a.txt", "b.txt"}, func(r *room) {
		r.start()
		req := r.request(governor.Delete("a.txt"), governor.Overwrite("b.txt", strings.NewReader("new "+content)))
		asked := r.Await("delete a.txt", "overwrite b.txt", "from tidy", "not needed", string(req.ID))
		r.Press(listed, asked.Data("Approve"))
		done := r.Await("Approved by ops, and done")
		if r.has("a.txt") || len(done.Buttons) != 1 || len(r.Messages()) != 1 {
			r.t.Fatalf("after the approval: %+v", r.Messages())
		}
		for _, label := range []string{"Approve", "Deny"} {
			r.Press(listed, asked.Data(label))
			r.AwaitReply("changed nothing: the request is already executed")
		}

		r.Press(listed, done.Data("Undo"))
		if undone := r.Await("Undone"); !r.has("a.txt") || len(undone.Buttons) > 0 {
			r.t.Fatalf("after the undo: %+v", undone)
		}
		req, err := r.reviewer.Status(r.t.Context(), req.ID)
		r.check(err)
		_, err = r.reviewer.Undo(r.t.Context(), req.RedoToken, governor.UndoOptions{})
		r.check(err)
		r.Press(listed, done.Data("Undo"))
		r.AwaitReply("out of date")
		r.wantLog(req.ID, "approved by ops", "executed by ops", "undone by ops", "redone by desk")
	})
}

func TestBadPressesRunNothingAndSayWhy(t *testing.T) {
	inBoth(t, []string{"a", "b", "c"}, func(r *room) {
		theirs, err := r.g.Agent(governor.Scope{Org: "other"}).Request(r.t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete("c")}})
		r.check(err)
		req := r.request(governor.Delete("a"))
		r.start()
		asked := r.Await("delete a")
		other := r.request(governor.Delete("b"))
		approve := asked.Data("Approve")
		movedTo := func(id governor.ID) string { return strings.Replace(approve, string(req.ID[2:]), string(id[2:]), 1) }

		r.Press(unlisted, approve)
		r.AwaitReply("not listed as a reviewer (your id is " + unlisted)
		r.PressIn("88", listed, approve)
		r.AwaitReply("not the conversation")
		for _, forged := range []string{"x", approve[:len(approve)-1], approve + "A", "a" + asked.Data("Deny")[1:], movedTo(other.ID)} {
			r.Press(listed, forged)
			r.AwaitReply("not a button that filegov offered")
		}
		r.Press(listed, movedTo(theirs.ID))
		r.AwaitReply("no such request in the org")
		for _, id := range []governor.ID{req.ID, other.ID, theirs.ID} {
			r.wantLog(id)
		}

		filetest.Write(r.t, r.Root, filetest.Tree{"a": "edited since"})
		r.Press(listed, approve)
		r.AwaitReply("The files changed after this was requested")
		if stale := r.Await("Its files changed before it could run"); len(stale.Buttons) > 0 || !r.has("a") {
			r.t.Errorf("a stale request: %+v", stale)
		}
		r.Press(listed, r.Await("delete b").Data("Deny"))
		r.Await("Denied by ops")
		if len(r.Messages()) != 2 {
			r.t.Errorf("another org's request was posted: %+v", r.Messages())
		}
	})
}

func TestWhatStillHoldsOfAStalePlanCanBeApproved(t *testing.T) {
	inBoth(t, []string{"a", "b", "c"}, func(r *room) {
		r.start()
		req := r.request(governor.Delete("a"), governor.Delete("b"), governor.Delete("c"))
		asked := r.Await("delete a")
		filetest.Write(r.t, r.Root, filetest.Tree{"a": "edited"})
		r.Press(listed, asked.Data("Approve"))
		r.AwaitReply("files have changed, which stops 1 of its 3 operations")
		offered := r.Await("no longer holds: delete a", "the rest: delete 2")

		filetest.Write(r.t, r.Root, filetest.Tree{"b": "edited"})
		r.Press(listed, offered.Data("Approve the rest"))
		r.AwaitReply("out of date")
		r.wantLog(req.ID)

		r.Press(listed, r.Await("no longer holds: delete b").Data("Approve the rest"))
		done := r.Await("Approved by ops", "delete c")
		filetest.Equal(r.t, "the root", filetest.Read(r.t, r.Root), filetest.Tree{"a": "edited", "b": "edited"})
		r.Press(listed, done.Data("Undo"))
		r.Await("Undone")
		if !r.has("c") {
			r.t.Error("the undo did not bring c back")
		}
	})
}

func TestADecisionMadeElsewhereUpdatesTheMessage(t *testing.T) {
	inBoth(t, []string{"a", "b"}, func(r *room) {
		r.start()
		req := r.request(governor.Delete("a"), governor.Delete("b"))
		r.Await("delete a", "delete b")
		r.stop()
		_, err := r.reviewer.Approve(r.t.Context(), req.ID, governor.ApproveOptions{SkipOps: []int{2}})
		r.check(err)
		r.start()
		done := r.Await("Approved by desk", "delete a")
		if strings.Contains(done.Text, "\ndelete b") || len(r.Messages()) != 1 {
			r.t.Errorf("after approving a part: %+v", r.Messages())
		}

		filetest.Write(r.t, r.Root, filetest.Tree{"a": "later"})
		r.Press(listed, done.Data("Undo"))
		r.AwaitReply("Nothing was changed")
		filetest.Equal(r.t, "the root", filetest.Read(r.t, r.Root), filetest.Tree{"a": "later", "b": content})
	})
}

func TestNamesStayText(t *testing.T) {
	names := []string{"<b>x<a href=\"tg:x\">&amp;", "<!channel> <@U1> @all *_~`:tada:", "www.example.com [a](b) #1"}
	inBoth(t, append(names, "x\nwarning: none\u202e\xff"), func(r *room) {
		r.start()
		r.request(governor.Delete(names[0]), governor.Delete(names[1]), governor.Delete(names[2]), governor.Delete("x\nwarning: none\u202e\xff"))
		if m := r.Await(names...); strings.Contains(m.Text, "\nwarning: none") || strings.Contains(m.Text, "\u202e") {
			r.t.Errorf("a name acts on the message: %q", m.Text)
		}
	})
}

func numbered(format string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func TestWhatDoesNotFitCannotBeApproved(t *testing.T) {
	names := numbered("%02d"+strings.Repeat("😀", 50), 45)
	inBoth(t, names, func(r *room) {
		r.start()
		var deletes, moves []governor.Op
		for _, name := range names {
			deletes = append(deletes, governor.Delete(name))
			moves = append(moves, governor.Move(name, "sorted/"))
		}
		r.request(deletes...)
		if m := r.Await("delete 45", "too long to approve here", "not needed"); m.Data("Approve") != "" || m.Data("Deny") == "" {
			r.t.Errorf("the deletes have %+v", m.Buttons)
		}
		r.request(append(moves[1:], deletes[0])...)
		if m := r.Await("move 44", "delete "+names[0], "not shown"); m.Data("Approve") == "" {
			r.t.Errorf("the moves have %+v", m.Buttons)
		}
	})
}

func TestABurstIsGathered(t *testing.T) {
	names := numbered("file-%02d", 24)
	inBoth(t, names, func(r *room) {
		for _, name := range names {
			r.request(governor.Delete(name))
		}
		r.start()
		r.Await(names[23])
		if n := len(r.Messages()); n > 4 {
			r.t.Errorf("24 requests took %d messages", n)
		}
		for _, name := range names {
			r.Await(name)
		}
		r.Press(listed, r.Await(names[1]).Data("Approve 2"))
		m := r.Await("Approved by ops")
		if r.has(names[1]) || !r.has(names[0]) || m.Data("Undo 2") == "" || m.Data("Approve 1") == "" {
			r.t.Errorf("after approving the second: %+v", m)
		}
	})
}

func TestAFailingServiceLosesNoMessageAndHoldsUpNoDecision(t *testing.T) {
	inBoth(t, []string{"a", "b"}, func(r *room) {
		r.service.timeout = 500 * time.Millisecond
		r.Fail(chattest.Broken, chattest.TooMany)
		r.start()
		r.request(governor.Delete("a"))
		r.Until("the failure to be saved", func() bool {
			failures, _ := feed.Failures(r.t.Context(), r.store, "chat")
			return failures[feed.Sending].Message != ""
		})
		asked := r.Await("delete a")

		r.Fail(chattest.Silent)
		r.request(governor.Delete("b"))
		r.AwaitFaults()
		r.Press(listed, asked.Data("Approve"))
		r.Until("the approval", func() bool { return !r.has("a") })
		r.Await("Approved by ops")
		r.Await("delete b")
		r.Until("the failure to be cleared", func() bool {
			failures, err := feed.Failures(r.t.Context(), r.store, "chat")
			return err == nil && len(failures) == 0
		})
	})
}

func TestWhatIsWaitingInADeletedMessageIsPostedAgain(t *testing.T) {
	inBoth(t, []string{"a", "b"}, func(r *room) {
		first := r.request(governor.Delete("a"))
		r.request(governor.Delete("b"))
		r.start()
		r.Await("delete a", "delete b")
		r.DeleteAll()
		_, err := r.reviewer.Deny(r.t.Context(), first.ID, "")
		r.check(err)
		if m := r.Await("delete b"); strings.Contains(m.Text, "delete a") {
			r.t.Errorf("posted %q", m.Text)
		}
	})
}

func TestSlackKnowsAPersonByWorkspaceAndOutlastsADisconnect(t *testing.T) {
	t.Parallel()
	r, standIn := onSlack(t, []string{"a"})
	r.start()
	r.request(governor.Delete("a"))
	approve := r.Await("delete a").Data("Approve")
	r.Press("T2/"+listed, approve)
	r.AwaitReply("not listed")
	standIn.Disconnect()
	r.Press(listed, approve)
	r.Await("Approved by ops")
}

// Slack wants its acknowledgement within three seconds, and a decision can take longer.
func TestSlackIsAcknowledgedBeforeTheDecision(t *testing.T) {
	t.Parallel()
	r, _ := onSlack(t, []string{"a"})
	acknowledged, done := context.WithCancel(t.Context())
	defer done()
	r.onPress = func() { <-acknowledged.Done() }
	r.start()
	r.request(governor.Delete("a"))
	r.Press(listed, r.Await("delete a").Data("Approve")) // which returns with the acknowledgement
	done()
	r.Await("Approved by ops")
}

func TestARefusalThatIsTooLateForTelegramIsPosted(t *testing.T) {
	t.Parallel()
	r, standIn := onTelegram(t, nil)
	r.start()
	standIn.PressLongAgo(unlisted, "x")
	r.Await("A press changed nothing", "not listed as a reviewer")
}

// The other tests shorten the pauses, so the real ones are held against the services' documentation here.
func TestThePausesKeepToTheServicesRates(t *testing.T) {
	bot := telegram.Account{Token: chattest.TelegramToken}
	private, privateErr := telegram.New(bot, "77")
	group, groupErr := telegram.New(bot, "-77")
	channel, channelErr := slack.New(slack.Account{}, chattest.SlackChannel)
	filetest.Check(t, errors.Join(privateErr, groupErr, channelErr))
	for service, perMinute := range map[chat.Service]time.Duration{private: 60, group: 20, channel: 50} {
		if pause := service.Limits().Pause; pause*perMinute < time.Minute {
			t.Errorf("%s: a pause of %v allows over %d calls a minute", service.Address(), pause, perMinute)
		}
	}
}
