package webhook

import (
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
)

func TestNoEventHoldsTheContentOfAHookedCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.start()
	deleting := func(name string) []governor.Op { return []governor.Op{governor.Delete(f.Root + "/" + name)} }
	unparsed := &governor.Error{Code: governor.CodeInvalid, Message: `line 1 is "+private"`}
	for _, c := range []struct {
		call governor.Call
		has  string
	}{
		{governor.Call{Content: "rm a", AtRisk: deleting("a")}, `"summary":"run rm a"`},
		{governor.Call{Content: "cat > a <<EOF\nprivate\nEOF", AtRisk: deleting("a")}, "EOF … (the rest holds file content)"},
		{governor.Call{Content: "*** Begin Patch\n+private", AtRisk: deleting("a")}, "Begin Patch …"},
		{governor.Call{Content: "@fs/edit {\n \"old\": \"private\"}", AtRisk: deleting("a")}, "@fs/edit"},
		{governor.Call{Content: "echo private > .env", AtRisk: deleting(".env")}, `"detail":"protected: `},
		{governor.Call{Content: "+private", Refusal: unparsed}, `"detail":"invalid"`},
	} {
		c.call.Dir = f.Root
		f.g.Hook(governor.Scope{Agent: "claude"}).Judge(t.Context(), c.call)
		d := <-f.deliveries
		d.answer <- 200
		if body := string(d.body); strings.Contains(body, "private") || !strings.Contains(body, c.has) {
			t.Errorf("%q is sent as %s", c.call.Content, body)
		}
	}
	answered := withoutContent(governor.LogEntry{Event: "approved", Detail: "cat > a <<EOF\nprivate\nEOF"})
	if strings.Contains(answered.Detail, "private") {
		t.Errorf("an approval in the host's dialog is sent as %q", answered.Detail)
	}
}
