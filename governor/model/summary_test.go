package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
)

func planOf(ops ...Effect) Request { return Request{Roots: []string{"/r"}, Ops: ops} }

func many(n int, op OpKind, path, to string) (ops []Effect) {
	for i := range n {
		e := Effect{Op: op, Path: fmt.Sprintf(path, i), Files: 1}
		if to != "" {
			e.To = fmt.Sprintf(to, i)
		}
		ops = append(ops, e)
	}
	return ops
}

func TestASummaryNamesFilesAndFolders(t *testing.T) {
	for want, req := range map[string]Request{
		"move 0.jpg and 1,996 more into Photos/ (1,997 files, 0 B)": planOf(many(1997, OpMove, "/r/in/%d.jpg", "/r/Photos/%[1]d/%[1]d.jpg")...),
		"delete 0.log and 1.log (2 files, 0 B)":                     planOf(many(2, OpDelete, "/r/%d.log", "")...),
		"create 0.go and 63 more in src/ (64 files, 0 B)":           planOf(many(64, OpOverwrite, "/r/src/%d.go", "")...),
		"create 0.go (0 B)": planOf(many(1, OpOverwrite, "/r/%d.go", "")...),
		"delete c, move a to b (0 files, 0 B, replacing 1 file)": planOf(Effect{Op: OpMove, Path: "/r/a", To: "/r/b", Replaces: true}, Effect{Op: OpDelete, Path: "/r/c"}),
	} {
		if got := req.Summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestANarrowSummaryKeepsTheNameAndTheDestination(t *testing.T) {
	const deep = "/r/projects/clients/acme/2024/drafts/"
	for _, c := range []struct {
		to    string
		wants []string
	}{
		{deep + "archive/report.pdf", []string{"report.pdf", "archive/"}},
		{deep + "最终版.pdf", []string{"report.pdf", "最终版.pdf"}},
	} {
		got := planOf(Effect{Op: OpMove, Path: deep + "report.pdf", To: c.to}).SummaryWithin(38)
		for _, want := range c.wants {
			if !strings.Contains(got, want) || displaywidth.String(got) > 38 {
				t.Errorf("%q lacks %q, or is too wide", got, want)
			}
		}
	}
}

func TestANarrowSummaryCountsWhatItHasNoRoomToName(t *testing.T) {
	mixed := planOf(
		Effect{Op: OpMove, Path: "/r/quarterly-report.pdf", To: "/r/Documents/quarterly-report.pdf"},
		Effect{Op: OpOverwrite, Path: "/r/notes.txt"},
		Effect{Op: OpDelete, Path: "/r/README.md"},
	)
	logs := planOf(Effect{Op: OpDelete, Path: "/r/monday.log"}, Effect{Op: OpDelete, Path: "/r/tuesday.log"})
	for _, c := range []struct {
		req     Request
		columns int
		want    string
	}{
		{mixed, 38, "delete README.md, create 1, move 1"},
		{mixed, 30, "delete 1, create 1, move 1"},
		{mixed, 22, "delete 1, create 1, …"},
		{logs, 33, "delete monday.log and tuesday.log"},
		{logs, 20, "delete monday.log +1"},
	} {
		if got := c.req.SummaryWithin(c.columns); got != c.want {
			t.Errorf("in %d columns: got %q, want %q", c.columns, got, c.want)
		}
	}
	for columns := 12; columns < 100; columns++ {
		if got := mixed.SummaryWithin(columns); displaywidth.String(got) > columns || strings.Contains(got, "……") {
			t.Errorf("in %d columns: %q", columns, got)
		}
	}
}
