package web

import (
	"fmt"
	"image"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

func TestListsAreSearchedAndFiltered(t *testing.T) {
	f := newFixture(t, filetest.Tree{"Cafe\u0301 menu.txt": "a", "b": "b", "c": "c"})
	menu, moved := f.ask("", governor.Delete("Cafe\u0301 menu.txt")), f.ask("for the audit", governor.Move("b", "Archive/"))
	other, err := f.gov.Agent(governor.Scope{Org: "acme", Agent: "other", Run: "r2"}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete("c")}})
	filetest.Check(t, err)
	c := f.signIn("ours")
	check := func(list string) {
		t.Helper()
		for query, want := range map[string][]governor.Request{
			"find=" + url.QueryEscape(" CAFÉ M"): {menu},
			"find=archive/":                      {moved},
			"find=audit":                         {moved},
			"find=root":                          nil, // which is the name of the root
			"agent=other":                        {other},
			"run=r1":                             {menu, moved},
			"run=r1&find=menu":                   {menu},
			"root=" + f.Root + "/":               {menu, moved, other},
			"root=/elsewhere":                    nil,
		} {
			p := c.get(list + "?" + query).want(http.StatusOK)
			rows := p.all(`<li id="(.*?)"`)
			if len(rows) != len(want) || slices.ContainsFunc(want, func(req governor.Request) bool { return !slices.Contains(rows, string(req.ID)) }) {
				t.Errorf("%s?%s has the rows %q", list, query, rows)
			}
		}
	}
	check("/")
	f.approve(menu)
	f.approve(other)
	c.post(requestPath(moved.ID)+"/deny", nil)
	check("/history")
	c.get("/history?status=denied").want(http.StatusOK, string(moved.ID)).lacks(string(menu.ID))
	c.get("/history?status=pending").want(http.StatusBadRequest)
	c.get("/history?root=relative").want(http.StatusBadRequest, "full path")

	c.get("/trash").want(http.StatusOK, "2 files", string(menu.ID), string(other.ID))
	c.get("/trash?find=MENU").want(http.StatusOK, string(menu.ID)).lacks(string(other.ID))
	c.get("/trash?agent=other").want(http.StatusOK, string(other.ID)).lacks(string(menu.ID))
	c.get("/trash?root=/elsewhere").want(http.StatusOK, "Nothing matches")
}

func TestOneFileIsFoundInALargePlan(t *testing.T) {
	var ops []governor.Op
	for i := range 30 {
		ops = append(ops, overwrite(fmt.Sprintf("docs/Page-%d.md", i), fmt.Sprintf("text %d.\n", i)))
	}
	f := newFixture(t, nil)
	req, c := f.ask("", ops...), f.signIn("ours")
	path := requestPath(req.ID)
	c.get("/?find=page-27").want(http.StatusOK, path+"?find=page-27")
	c.get(path+"?find=page-27").want(http.StatusOK, "1 operation with", `name="skip" value="27"`, "text 27.").lacks("Page-3.md")
	// Without a script the search travels in the form, and the ticks with it.
	c.post(path, url.Values{"find": {"page-27"}, "skip": {"3"}}).want(http.StatusOK, `name="skip" value="3"`, "(1 left out)").lacks("Page-3.md")
	c.post(path+"?page=1", url.Values{"find": {"page-27"}}).want(http.StatusOK, "Page-3.md")
}

func TestThumbnailsAreDrawnAnewAndOnlyOfPictures(t *testing.T) {
	const script = "<script>alert(1)</script>"
	wide, tall := mediatest.Photo{Width: 960, Height: 480}.JPEG(), mediatest.Photo{Width: 480, Height: 960}.JPEG()
	f := newFixture(t, filetest.Tree{"a.jpg": wide + script, "b.jpg": wide, "fake.png": script, "c.svg": "<svg>" + script + "</svg>", "d.txt": wide})
	req := f.ask("", governor.Delete("a.jpg"), overwrite("b.jpg", tall), governor.Delete("fake.png"), governor.Delete("c.svg"), governor.Delete("d.txt"))
	c, path := f.signIn("ours"), requestPath(req.ID)+"/thumbnails/"
	c.get(requestPath(req.ID)).want(http.StatusOK, path+`1"`, path+`2"`, path+`2?new"`).lacks(path + "5")
	for which, width := range map[string]int{"1": 240, "2": 240, "2?new": 120} {
		p := c.get(path + which).want(http.StatusOK).lacks(script)
		picture, format, err := image.DecodeConfig(strings.NewReader(p.body))
		if err != nil || format != "jpeg" || picture.Width != width || p.header.Get("Content-Type") != "image/jpeg" {
			t.Errorf("thumbnail %s is a %s of %+v: %v", which, format, picture, err)
		}
	}
	for _, which := range []string{"0", "1?new", "3", "4", "5", "6", "x"} {
		c.get(path + which).want(http.StatusBadRequest).lacks(script)
	}
	f.approve(req)
	c.get(path + "1").want(http.StatusBadRequest)
}

func TestARunIsFoundByItsAgentAndItsRewindListsAFileOnce(t *testing.T) {
	f := newFixture(t, filetest.Tree{"code": "one"})
	f.approve(f.ask("", overwrite("code", "two")))
	f.approve(f.ask("", overwrite("code", "three")))
	c := f.signIn("ours")
	c.get("/runs?find=TIDY").want(http.StatusOK, "2 steps")
	c.get("/runs?find=zebra").want(http.StatusOK).lacks("2 steps")
	if listed := c.get(rewindPath(acme.Run, "")).want(http.StatusOK).all(`class="path">(code)<`); len(listed) != 1 {
		t.Errorf("the preview lists %q", listed)
	}
}

func TestARunWithNoDiffIsSaidToBeOverOnlyIfItIs(t *testing.T) {
	const over = "None of the run’s changes is in effect"
	f := newFixture(t, nil)
	req := f.approve(f.ask("", governor.Op{Kind: governor.OpMkdir, Path: "made"}))
	c := f.signIn("ours")
	c.get(runPath(acme.Run)).want(http.StatusOK, "no difference to show").lacks(over)
	f.undo(req, governor.UndoOptions{})
	c.get(runPath(acme.Run)).want(http.StatusOK, over)
}

// A hub has no approved part to show if the review was too large to send.
func TestOperationsThatMayBeLeftOutAreNotHeadedAsApproved(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a", "b": "b"})
	whole := f.approve(f.ask("", governor.Delete("a"), governor.Delete("b")), 1).MadeFrom
	f.signIn("ours").get("/requests/"+string(whole)).want(http.StatusOK, "What was approved")
	req, err := f.reviewer.Status(t.Context(), whole)
	filetest.Check(t, err)
	if title := (row{req}).EffectsTitle(); title != "What it asked for" {
		t.Errorf("all of its operations are headed %q", title)
	}
}
