package runs

import (
	"maps"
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

// doubtLater marks the files of a directory that were written after finished, when its job was done.
func doubtLater(files map[string]*version, e trash.Trace, finished time.Time) {
	// A file that was moved and then edited was moved all the same. Only a
	// surplus shows that some file was never there.
	if e.From != "" && len(files) <= e.Files {
		return
	}
	var dirs fsys.Dirs
	defer dirs.Close()
	for _, v := range files {
		if !v.modified.After(finished) {
			continue
		}
		dirs.Trim()
		st, err := dirs.Stat(v.places[0])
		v.doubtful = err != nil || st.Ctime > finished.UnixNano() // a file can be dated in the future
	}
}
