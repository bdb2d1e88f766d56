package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestLeavingOutTakesOnlyWhatWasTicked(t *testing.T) {
	f := newFixture(t, filetest.Tree{"old/a": "a", "old/b": "b", "odd\nname": "c"})
	req := f.ask("", governor.Move("old/a", "a"), governor.DeleteTree("old"), governor.Delete("odd\nname"))
	c := f.signIn("ours")
	for _, bad := range []string{"3", "-1", "x", "old"} {
		c.approve(req, "skip", bad).want(http.StatusBadRequest)
	}
	c.approve(req, "skip_group", "9").want(http.StatusBadRequest)
	c.approve(req, "skip", "0 1 2").want(http.StatusBadRequest, "skips every operation")
	// The file that was to move would go to the trash with its folder. The tick survives the refusal.
	c.approve(req, "skip", "0").want(http.StatusConflict, "The rest depends on what you left out", `value="0" checked`)

	c.approve(req, "skip", "1", "skip", "2").want(http.StatusOK, "a larger request", `id="undo"`)
	f.wantFiles(filetest.Tree{"a": "a", "old/b": "b", "odd\nname": "c"})
}

func TestGroupsAreLeftOutAcrossPages(t *testing.T) {
	tree, ops := filetest.Tree{}, []governor.Op{}
	for i := range groupsPerPage + 1 {
		name := fmt.Sprintf("in/%d", i)
		tree[name] = "x"
		ops = append(ops, governor.Move(name, fmt.Sprintf("out%d/f", i)))
	}
	tree["junk/a"], tree["junk/b"] = "a", "b"
	f := newFixture(t, tree)
	req := f.ask("", append(ops, governor.Delete("junk/a"), governor.Delete("junk/b"))...)
	c, path := f.signIn("ours"), requestPath(req.ID)

	first := c.get(path).want(http.StatusOK, "1–100 of 102 groups", path+`?page=2"`)
	// A refusal is shown at the address of approving, where a relative address would approve.
	refused := c.approve(governor.Request{ID: req.ID, Fingerprint: "other"}).want(http.StatusConflict, path+`?page=2"`)
	if relative := refused.all(`action="([^/].*?)"`); len(relative) > 0 {
		t.Errorf("forms go to %q", relative)
	}
	junk := first.all(`name="skip_group" value="(\d+)" aria-label="Leave out the group: delete in junk"`)
	seventh := first.all(`name="skip" value="(\d+)" aria-label="Leave out: move in/7"`)
	second := c.post(path+"?page=2", url.Values{"skip_group": junk, "skip": seventh}).want(http.StatusOK, "3 operations left out on other pages")
	carried := url.Values{"skip_group": {second.field("skip_group")}, "skip": {second.field("skip")}}
	c.post(path+"?page=1", carried).want(http.StatusOK, `name="skip" value="7" checked`, `name="skip_group" value="0" checked`).lacks(`"hidden" name="skip`)

	c.approve(req, "skip_group", second.field("skip_group"), "skip", second.field("skip"), "skip", "100").want(http.StatusOK)
	want := filetest.Tree{"junk/a": "a", "junk/b": "b", "in/7": "x", "in/100": "x"}
	for i := range 100 {
		if i != 7 {
			want[fmt.Sprintf("out%d/f", i)] = "x"
		}
	}
	f.wantFiles(want)
}

func TestTheSameMoveTwiceKeepsItsPlaces(t *testing.T) {
	plain := governor.Effect{Op: governor.OpMove, Path: "/root/a", To: "/root/b"}
	replacing := plain
	replacing.Replaces = true
	if got := groupsOf([]governor.Effect{plain, replacing})[0].indexes; !slices.Equal(got, []int{1, 0}) {
		t.Errorf("the group has the places %v", got)
	}
}

func hugePlan(ops, dirs int) governor.Request {
	req := governor.Request{Status: governor.StatusPending, Roots: []string{"/root"}}
	for i := range ops {
		req.Ops = append(req.Ops, governor.Effect{Op: governor.OpDelete, Path: fmt.Sprintf("/root/%d/%d", i%dirs, i), Type: "file", Files: 1})
	}
	return req
}

func TestEveryOperationOfAHugePlanIsOnASmallPage(t *testing.T) {
	for _, shape := range []struct{ ops, dirs int }{{2000, 3}, {100_000, 1}, {30_000, 250}, {30_000, 30_000}} {
		req := hugePlan(shape.ops, shape.dirs)
		layout, seen := newPlan(governor.Review{Request: req}, ""), indexSet{}
		var browse func(address string)
		browse = func(address string) {
			v := visit{r: httptest.NewRequest(http.MethodGet, "/"+address, nil)}
			view, rows := layout.page("", v.number("group"), v.number("page")), 0
			for _, g := range view.Groups {
				for _, op := range g.Shown {
					seen[op.Index] = req.Ops[op.Index].Path == "/root/"+op.Path
					rows++
				}
				if g.All != "" {
					browse(g.All)
				}
			}
			if rows > opsPerPage {
				t.Fatalf("%+v: %s has %d rows", shape, address, rows)
			}
			if view.Pager.Next != "" {
				browse(view.Pager.Next)
			}
		}
		browse("")
		for i := range req.Ops {
			if !seen[i] {
				t.Fatalf("%+v: no page shows operation %d", shape, i)
			}
		}
	}
}

func TestEveryDiffAndLineCanBeReached(t *testing.T) {
	var long strings.Builder
	for i := range linesPerPage + 10 {
		fmt.Fprintf(&long, "line %d.\n", i)
	}
	var ops []governor.Op
	for i := range diffsPerPage {
		ops = append(ops, overwrite(fmt.Sprintf("f%d", i), "short\n"))
	}
	f := newFixture(t, nil)
	req, c := f.ask("", append(ops, overwrite("long", long.String()))...), f.signIn("ours")
	path := requestPath(req.ID)
	c.get(path).want(http.StatusOK, "1–20 of 21 diffs", "?diff_page=2").lacks("line 0.")
	c.get(path+"?diff_page=2").want(http.StatusOK, "line 0.", "Show all 5,011 lines", "?diff=21").lacks("line 400.")
	c.get(path+"?diff=21").want(http.StatusOK, "line 400.", "?diff=21&amp;diff_page=2")
	c.get(path+"?diff=21&diff_page=2").want(http.StatusOK, "line 5009.")
	for _, query := range []string{"diff=99", "diff=-1", "diff_page=999", "group=9&page=x", "page=99999999999999999999", "warning_page=7"} {
		c.get(path+"?"+query).want(http.StatusOK, `id="diffs"`, `name="skip"`)
	}
}
