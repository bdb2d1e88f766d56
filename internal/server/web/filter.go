package web

import (
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A filter narrows a list. It travels in the list's address.
type filter struct {
	Find, Agent, Run, Root, Machine string
	Status                          governor.Status

	// These are offered in the form.
	Statuses                      []governor.Status
	Agents, Runs, Roots, Machines []string
	IsFleet                       bool
}

// filter reads the filter of a list that holds requests with statuses.
func (v *visit) filter(statuses ...governor.Status) (*filter, error) {
	field := func(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }
	f := &filter{
		Find: field("find"), Agent: field("agent"), Run: field("run"), Root: field("root"), Machine: field("machine"),
		Status: governor.Status(field("status")), Statuses: statuses, IsFleet: v.frame.IsFleet,
	}
	if f.Status != "" && !slices.Contains(statuses, f.Status) {
		return nil, failure.Invalid("Choose a status from the list.", "no request in this list can be %q", f.Status)
	}
	return f, nil
}

func (f *filter) options() governor.ListOptions {
	opts := governor.ListOptions{Statuses: f.Statuses, Find: f.Find, Agent: f.Agent, Run: f.Run, Root: f.Root, Machine: f.Machine}
	if f.Status != "" {
		opts.Statuses = []governor.Status{f.Status}
	}
	return opts
}

// root returns Root as the core would spell it.
func (f *filter) root() string { return paths.Real(filepath.Clean(f.Root)) }

// offer suggests the values of a row that is on the page.
func (f *filter) offer(scope governor.Scope, roots []string) {
	f.Agents = appendNew(f.Agents, scope.Agent)
	f.Runs = appendNew(f.Runs, scope.Run)
	f.Roots = appendNew(f.Roots, roots...)
}

// appendNew appends those values that are neither empty nor in the list.
func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if value != "" && !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// Values returns the fields that are set.
func (f *filter) Values() url.Values {
	values := url.Values{}
	for name, value := range map[string]string{"find": f.Find, "agent": f.Agent, "run": f.Run, "root": f.Root, "machine": f.Machine, "status": string(f.Status)} {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// Detailed reports whether more than the search is set.
func (f *filter) Detailed() bool { return f.Agent+f.Run+f.Root+f.Machine+string(f.Status) != "" }

// Page returns the relative address of a page of the same list.
func (f *filter) Page(number int) string {
	values := f.Values()
	values.Set("page", strconv.Itoa(number))
	return "?" + values.Encode()
}
