package runs

import (
	"maps"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// The journal counts the files of a directory, and does not name them. So they are
// read from the directory as it is now, where a person may have added or edited some.

// finishTimes returns when each request that filegov carried out was done.
func finishTimes(tx *pending.Tx, requests []*ledger.Stored) (map[model.ID]time.Time, error) {
	times := map[model.ID]time.Time{}
	for _, req := range requests {
		if req.Observed || len(req.JobSeqs) == 0 {
			continue
		}
		for event, err := range tx.EventsAfter(req.JobSeqs[0] - 1) {
			if err != nil {
				return nil, err
			}
			times[req.ID] = event.Time
			break
		}
	}
	return times, nil
}

// dropOthers removes from the files of a directory those that another entry of
// the same job brought there. arrivals holds where the job's entries went.
func dropOthers(files map[string]*version, e trash.Trace, arrivals *paths.Set) {
	if e.To == "" || !arrivals.HasBelow(e.To) {
		return
	}
	maps.DeleteFunc(files, func(rel string, _ *version) bool { return arrivals.Covering(paths.Join(e.To, rel))[0] != e.To })
}

// doubtLater marks the files of a directory that may not be as its job, which was done at finished, left them.
func doubtLater(files map[string]*version, e trash.Trace, finished time.Time) {
	var bytes int64
	edited := false
	for _, v := range files {
		bytes += v.size
		edited = edited || v.modified.After(finished)
	}
	// Only what is new has its content shown as the request's work.
	if len(files) == e.Files && bytes == e.Bytes && (!edited || e.From != "") {
		return
	}
	var dirs fsys.Dirs
	defer dirs.Close()
	changed := map[*version]int64{} // a rename sets this time too, unlike that of the content
	for _, v := range files {
		dirs.Trim()
		if st, err := dirs.Stat(v.places[0]); err == nil {
			changed[v] = st.Ctime
		}
	}
	limit := finished.UnixNano()
	if times := slices.Sorted(maps.Values(changed)); len(times) > e.Files { // a disk's clock is coarse, but the count is exact
		limit = min(limit, times[e.Files]-1)
	}
	for _, v := range files {
		at, known := changed[v]
		v.doubtful = !known || at > limit
	}
}
