package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/dev/chattest"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// direct returns a command that signals reach, and that has no time limit.
func (s site) direct(args ...string) *exec.Cmd {
	template := s.command()
	cmd := exec.Command(template.Path, args...)
	cmd.Dir = template.Dir
	cmd.Env = template.Env
	return cmd
}

// serveUntilKilled starts a server. Its log must never hold a token.
func (s site) serveUntilKilled() (kill func()) {
	cmd := s.direct("serve", "--listen", "127.0.0.1:0")
	var log strings.Builder
	cmd.Stderr = &log
	filetest.Check(s.t, cmd.Start())
	kill = sync.OnceFunc(func() {
		filetest.Check(s.t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		if strings.Contains(log.String(), "stand-in-") {
			s.t.Errorf("a token is in the log:\n%s", &log)
		}
	})
	s.t.Cleanup(kill)
	return kill
}

func (s site) finding(check string) governor.Finding {
	out, _ := s.direct("doctor", "--json").Output()
	var findings []governor.Finding
	filetest.Check(s.t, json.Unmarshal(out, &findings))
	for _, f := range findings {
		if f.Check == check {
			return f
		}
	}
	return governor.Finding{}
}

func (s site) telegramTable(api, reviewers string) string {
	filetest.Write(s.t, s.Home, filetest.Tree{"tg.token": chattest.TelegramToken + "\n"})
	return fmt.Sprintf("[telegram]\ntoken_file = 'tg.token'\nchat = %s\nreviewers = { %s }\napi = %q\n", chattest.TelegramChat, reviewers, api)
}

func (s site) slackTable(api string) string {
	filetest.Write(s.t, s.Home, filetest.Tree{"bot.token": chattest.SlackToken, "app.token": chattest.SlackAppToken})
	return fmt.Sprintf("[slack]\ntoken_file = 'bot.token'\napp_token_file = 'app.token'\nchannel = %q\nreviewers = { 1 = 'ops' }\napi = %q\n", chattest.SlackChannel, api)
}

// The server is killed while a post is on its way, after one has
// arrived unanswered, and between a decision and the edit that shows it.
func TestAKilledServerLosesNoMessageAndRunsNothingTwice(t *testing.T) {
	t.Parallel()
	tg := chattest.NewTelegram(t, 0) // a new process cannot know when the last one sent
	slack := chattest.NewSlack(t, 0)
	s := newSite(t, filetest.Tree{"a": "1", "b": "2"}, "")
	s.configure(s.telegramTable(tg.URL, "1 = 'ops'") + s.slackTable(slack.URL))
	killAt := func(fault chattest.Fault, meanwhile func()) {
		tg.Fail(fault)
		slack.Fail(fault)
		kill := s.serveUntilKilled()
		meanwhile()
		tg.AwaitFaults()
		slack.AwaitFaults()
		kill()
	}
	id := s.park("move", "a", "c")
	killAt(chattest.Silent, func() {})
	killAt(chattest.Unanswered, func() {})
	fromTelegram := tg.Await("move a to c").Data("Approve")
	fromSlack := slack.Await("move a to c").Data("Approve")

	kill := s.serveUntilKilled()
	tg.Until("the messages to be noted", func() bool {
		return strings.Contains(s.finding("telegram").Message, "up to date") && strings.Contains(s.finding("slack").Message, "up to date")
	})
	kill()
	killAt(chattest.Silent, func() {
		tg.Press("1", fromTelegram)
		slack.Press("1", fromSlack)
		tg.Until("the approval", func() bool { return strings.Contains(s.output(nil, "log"), "executed") })
	})

	filetest.Write(t, s.Root, filetest.Tree{"a": "new"})
	s.serveUntilKilled()
	tg.Press("1", fromTelegram)
	tg.AwaitReply("already executed")
	tg.Await("Approved by ops, and done", id)
	slack.Await("Approved by ops, and done", id)
	if log := s.output(nil, "log"); strings.Count(log, "executed") != 1 {
		t.Errorf("the log is\n%s", log)
	}
	filetest.Equal(t, "the root", filetest.Read(t, s.Root), filetest.Tree{"a": "new", "b": "2", "c": "1"})
}

// Each request meets two kills: one while the server starts and posts, and one while it acts on a press.
func TestAServerKilledAtAnyMomentPostsEachRequestAndRunsItAtMostOnce(t *testing.T) {
	t.Parallel()
	tg := chattest.NewTelegram(t, 0)
	slack := chattest.NewSlack(t, 0)
	s := newSite(t, nil, "")
	s.configure(s.telegramTable(tg.URL, "1 = 'ops'") + s.slackTable(slack.URL))
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the moments are meant to repeat
	killWithin := func(most time.Duration, kill func()) {
		time.Sleep(time.Duration(random.Int64N(int64(most))))
		kill()
	}
	want := filetest.Tree{}
	for i := range 6 {
		from, to := fmt.Sprint("from", i), fmt.Sprint("to", i)
		filetest.Write(t, s.Root, filetest.Tree{from: "moves"})
		s.park("move", from, to)
		killWithin(60*time.Millisecond, s.serveUntilKilled())

		kill := s.serveUntilKilled()
		fromTelegram := tg.Await("move " + from).Data("Approve")
		fromSlack := slack.Await("move " + from).Data("Approve")
		slack.Press("1", fromSlack)
		tg.Press("1", fromTelegram)
		killWithin(15*time.Millisecond, kill)

		kill = s.serveUntilKilled()
		tg.Press("1", fromTelegram)
		var status governor.Status
		tg.Until("the request to end", func() bool {
			status = governor.Status(strings.Fields(s.statuses())[i])
			return status == governor.StatusExecuted || status == governor.StatusFailed
		})
		kill()
		if status == governor.StatusExecuted {
			want[to] = "moves"
		} else { // the kill came while it ran, and it was rolled back
			want[from] = "moves"
		}
		filetest.Equal(t, "the root", filetest.Read(t, s.Root), want)
	}
	if log := s.output(nil, "log"); strings.Count(log, "\texecuted\t") != strings.Count(s.statuses(), "executed") {
		t.Errorf("the requests are %s, and the log is\n%s", s.statuses(), log)
	}
}

func TestAServerFollowsItsChatsConfigAndTheDoctorSeesItFail(t *testing.T) {
	t.Parallel()
	tg := chattest.NewTelegram(t, time.Second)
	s := newSite(t, filetest.Tree{"a": "1"}, "")
	s.configure(s.telegramTable(tg.URL, "1 = 'ops', 2 = 'gone'"))
	s.park("delete", "a")
	says := func(ok bool, text string) {
		t.Helper()
		tg.Until("the doctor to say "+text, func() bool {
			f := s.finding("telegram")
			return f.OK == ok && strings.Contains(f.Message, text)
		})
	}
	says(false, "no server is running it, and it is 1 event behind")

	tg.SetConflict(true)
	s.serveUntilKilled()
	s.serveUntilKilled() // which only stands by
	approve := tg.Await("delete a").Data("Approve")
	says(false, "another program is receiving")
	tg.SetConflict(false)

	s.configure(s.telegramTable(tg.URL, "1 = 'ops'"))
	tg.Press("2", approve)
	tg.AwaitReply("not listed")
	tg.Press("1", approve)
	tg.Await("Approved by ops, and done")
	says(true, "up to date")
	if len(tg.Messages()) != 1 {
		t.Errorf("two servers posted %+v", tg.Messages())
	}
	filetest.Check(t, os.Remove(s.Home+"/tg.token"))
	says(false, "tg.token: does not exist")
}

func TestPairingWaitsForTheCode(t *testing.T) {
	t.Parallel()
	tg := chattest.NewTelegram(t, 0)
	s := newSite(t, nil, "")
	cmd := s.direct("chat", "telegram", "--api", tg.URL, "--name", "ops")
	cmd.Stdin = strings.NewReader("4242:stand-in-wrong\n")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "nothing was saved") || strings.Contains(string(out), "stand-in-") {
		t.Errorf("with a wrong token: %v\n%s", err, out)
	}

	cmd = s.direct("chat", "telegram", "--api", tg.URL, "--name", "ops")
	cmd.Stdin = strings.NewReader(chattest.TelegramToken + "\r\n")
	out, err := cmd.StdoutPipe()
	filetest.Check(t, err)
	filetest.Check(t, cmd.Start())
	lines := bufio.NewReader(out)
	var code string
	_, err = fmt.Fscanf(lines, "send the code %s to @stand_in_bot", &code)
	filetest.Check(t, err)
	tg.Write("666", "666", "/start")
	tg.Write(chattest.TelegramChat, "5", "/start "+strings.ToLower(code))
	_, _ = io.Copy(io.Discard, lines)
	filetest.Check(t, cmd.Wait())

	file, err := config.Load(s.Home + "/config.toml")
	filetest.Check(t, err)
	if got := file.Telegram; got.Conversation != chattest.TelegramChat || fmt.Sprint(got.Reviewers) != "map[5:ops]" {
		t.Errorf("paired as %+v", got)
	}
	token, err := config.ReadSecret(file.Telegram.TokenFile)
	filetest.Check(t, err)
	if info, _ := os.Stat(file.Telegram.TokenFile); token != chattest.TelegramToken || info.Mode().Perm() != 0o600 {
		t.Errorf("saved %q with the mode %v", token, info.Mode())
	}
	tg.Await("Paired")
}

func TestSlacksTokensAreChecked(t *testing.T) {
	t.Parallel()
	slack := chattest.NewSlack(t, 0)
	s := newSite(t, nil, "")
	if out := s.output(nil, "chat", "slack"); !json.Valid([]byte(out)) || !strings.Contains(out, "socket_mode_enabled") {
		t.Errorf("the manifest is\n%s", out)
	}
	if out, _ := s.direct("chat", "slack", "--org", "acme").CombinedOutput(); !strings.Contains(string(out), `org = "acme"`) {
		t.Errorf("the steps leave out the org:\n%s", out)
	}
	s.configure(s.slackTable(slack.URL))
	if out, err := s.direct("chat", "slack").CombinedOutput(); err != nil || !strings.Contains(string(out), "both tokens work") {
		t.Errorf("%v\n%s", err, out)
	}
	filetest.Write(t, s.Home, filetest.Tree{"app.token": "xapp-revoked"})
	if out, err := s.direct("chat", "slack").CombinedOutput(); err == nil || !strings.Contains(string(out), "app-level token: invalid_auth") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestASecretInsideARootIsOutOfReach(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"ci/hook": "whsec_c2VjcmV0"}, "")
	s.configure(fmt.Sprintf("unprotect = ['ci/**']\n[[webhooks]]\nurl = 'http://127.0.0.1:1'\nsecret_file = %q\n", s.Root+"/ci/hook"))
	for _, args := range [][]string{{"request", "delete", "ci/hook"}, {"request", "move", "ci", "elsewhere"}} {
		if out, _ := s.direct(append(args, "--json")...).Output(); !strings.Contains(string(out), `"protected"`) {
			t.Errorf("files %q: %s", args, out)
		}
	}
	if out := s.output(nil, "find", "--contains", "whsec_"); strings.Contains(out, "hook") {
		t.Errorf("a search reads it:\n%s", out)
	}
}
