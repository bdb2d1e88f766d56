package wire

import "github.com/filegov/filegov/governor"

// RunsQuery is the query of GET /v1/runs.
func RunsQuery(o *governor.RunsOptions) Query {
	return Query{text("in_root_of", &o.InRootOf), text("agent", &o.Agent), limit(&o.Limit)}
}

// DiffQuery is the query of GET /v1/diff. The route reads "reveal" only to refuse it.
func DiffQuery(o *governor.DiffOptions) Query {
	return Query{text("id", &o.ID), text("run", &o.Run), text("in_root_of", &o.InRootOf), text("agent", &o.Agent), truth("reveal", &o.Reveal)}
}
