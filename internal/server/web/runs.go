package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
)

const (
	maxSteps     = 10_000 // the latest
	stepsPerPage = 50
	opsPerStep   = 6
	filesPerPage = 50
)

type runsPage struct {
	listing
	Rows []governor.Run
}

func (v *visit) runs() error {
	viewer, ok := v.reviewer.(inbox.Runs)
	if !ok {
		return errNoSuchPage
	}
	f, err := v.filter()
	if err != nil {
		return err
	}
	runs, err := viewer.Runs(v.r.Context(), governor.RunsOptions{Agent: f.Agent})
	if err != nil {
		return err
	}
	search := view.NewSearch(f.Find)
	runs = slices.DeleteFunc(runs, func(run governor.Run) bool {
		isFound := slices.ContainsFunc([]string{run.Agent, run.Run, run.Root}, search.Text)
		isInRoot := f.Root == "" || paths.Overlap(f.root(), run.Root)
		return !isFound || !isInRoot || f.Run != "" && f.Run != run.Run
	})
	slices.Reverse(runs)
	page := runsPage{listing: listing{frame: v.titled("Runs"), Filter: f}}
	page.Rows = pageOf(v, &page.listing, runs)
	for _, run := range page.Rows {
		f.offer(governor.Scope{Agent: run.Agent, Run: run.Run}, []string{run.Root})
	}
	render(v.w, http.StatusOK, "runs", page)
	return nil
}

type runPage struct {
	frame
	Run       string
	Agent     governor.Scope
	Changes   governor.Changes
	Steps     []step
	StepPager pager
	Files     []changedFile
	FilePager pager
	Rewind    string // the address of the preview
}

// A step is one call or request of a run.
type step struct {
	Req     row
	Effects sample
}

type changedFile struct {
	diffView
	Status governor.FileStatus
	From   string
	Rewind string
}

// runPath puts the name in the query, as it may be any text.
func runPath(run string) string { return "/run?name=" + url.QueryEscape(run) }

func (v *visit) run() error {
	viewer, ok := v.reviewer.(inbox.Runs)
	name := v.r.URL.Query().Get("name")
	if !ok || name == "" {
		return errNoSuchPage
	}
	// The diff comes first, since it brings the run's records up to date.
	changes, err := viewer.Diff(v.r.Context(), governor.DiffOptions{Run: name})
	if errors.Is(err, governor.ErrNotFound) {
		return notice{status: http.StatusNotFound, Title: "No such run", Advice: "A run is listed once it has changed something. You see only the runs of your own orgs."}
	} else if err != nil {
		return err
	}
	requests, err := v.reviewer.List(v.r.Context(), governor.ListOptions{Run: name, Limit: maxSteps})
	if err != nil {
		return err
	}
	self := v.frame.Base + runPath(name)
	page := runPage{
		frame: v.titled("Run"), Run: name, Changes: changes, Rewind: v.frame.Base + rewindPath(name, ""),
		StepPager: paginate("step", len(requests), stepsPerPage, v.number("page"), self+"&page=", "#timeline"),
		FilePager: paginate("file", len(changes.Files), filesPerPage, v.number("file_page"), self+"&file_page=", "#diffs"),
	}
	for _, req := range requests[page.StepPager.From:page.StepPager.To] {
		page.Agent = req.Scope
		page.Steps = append(page.Steps, step{row{req}, sampleOf(req.Ops, req, opsPerStep)})
	}
	for _, file := range changes.Files[page.FilePager.From:page.FilePager.To] {
		shown := changedFile{diffView: viewDiff(file.Diff, changes.Roots), Status: file.Status, Rewind: v.frame.Base + rewindPath(name, file.Path)}
		shown.Lines = shown.Lines[:min(shown.Total, linesAtFirst)]
		if file.From != "" {
			shown.From = view.FromRoot(changes.Roots)(file.From)
		}
		page.Files = append(page.Files, shown)
	}
	render(v.w, http.StatusOK, "run", page)
	return nil
}
