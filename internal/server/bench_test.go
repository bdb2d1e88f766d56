package server

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/server/tokens"
)

// BenchmarkHearingOfAnEvent has one process park a request while a client waits
// on a server, which is another. The delay counts from the record's own time,
// so it includes the commit.
func BenchmarkHearingOfAnEvent(b *testing.B) {
	p := filetest.NewPlace(b, filetest.Tree{"a": "1"})
	files := func(args ...string) *exec.Cmd {
		cmd := exec.Command(filetest.Binary(b), append(args, "--root", p.Root)...)
		cmd.Dir = p.Root
		cmd.Env = p.Env()
		return cmd
	}
	_, token, err := tokens.In(p.Home).Create(b.Context(), tokens.Reviewer, "local", "ops")
	filetest.Check(b, err)
	serve := files("serve", "--listen", "127.0.0.1:0")
	out, err := serve.StdoutPipe()
	filetest.Check(b, err)
	filetest.Check(b, serve.Start())
	defer func() {
		filetest.Check(b, serve.Process.Signal(os.Interrupt))
		filetest.Check(b, serve.Wait())
	}()
	var address string
	_, err = fmt.Fscanf(bufio.NewReader(out), "listening on %s", &address)
	filetest.Check(b, err)
	reviewer, err := client.NewReviewer(address, token, client.Source{})
	filetest.Check(b, err)

	var delays []time.Duration
	for seq := uint64(0); b.Loop(); seq++ {
		parked := make(chan error, 1)
		// The pause lets the wait begin, and varies so that the event falls anywhere between two polls.
		time.AfterFunc(time.Duration(20+seq*7%25)*time.Millisecond, func() { parked <- files("request", "move", "a", fmt.Sprint(seq)).Run() })
		events, err := reviewer.Events(b.Context(), governor.EventsOptions{After: seq, Wait: 10 * time.Second})
		filetest.Check(b, err)
		if len(events) != 1 {
			b.Fatalf("heard %+v", events)
		}
		delays = append(delays, time.Since(events[0].Time))
		filetest.Check(b, <-parked)
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms")
}

// BenchmarkWhatChannelsAddToTheHook sums the time that the runtime reports for
// initialising the libraries and packages of chats and webhooks.
func BenchmarkWhatChannelsAddToTheHook(b *testing.B) {
	p := filetest.NewPlace(b, nil)
	ours := regexp.MustCompile(`telegram|slack|websocket|webhook|/internal/(chat|feed|channels)`)
	traced := regexp.MustCompile(`(?m)^init (\S+) @\S+ ms, (\S+) ms clock`)
	var sums []float64
	for b.Loop() {
		hook := exec.Command(filetest.Binary(b), "hook", "claude")
		hook.Env = append(p.Env(), "GODEBUG=inittrace=1")
		hook.Stdin = strings.NewReader(fmt.Sprintf(`{"cwd": %q, "tool_name": "Bash", "tool_input": {"command": "ls"}}`, p.Root))
		trace, err := hook.CombinedOutput()
		filetest.Check(b, err)
		sum := 0.0
		for _, line := range traced.FindAllStringSubmatch(string(trace), -1) {
			ms, err := strconv.ParseFloat(line[2], 64)
			filetest.Check(b, err)
			if ours.MatchString(line[1]) {
				sum += ms
			}
		}
		if sum == 0 {
			b.Fatalf("none of the packages is in the trace:\n%s", trace)
		}
		sums = append(sums, sum)
	}
	slices.Sort(sums)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(sums[len(sums)/2], "median-ms")
}
