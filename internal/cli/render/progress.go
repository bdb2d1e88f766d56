package render

import (
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	progressDelay    = 400 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// Progress returns a listener that keeps one line of a terminal up to date
// about work that takes more than a moment, and erases it when the work is done.
func (p *Printer) Progress() func(governor.Progress) {
	var mu sync.Mutex
	var due time.Time
	var drawn bool
	return func(progress governor.Progress) {
		mu.Lock()
		defer mu.Unlock()
		switch now := time.Now(); {
		case progress.Done:
			if drawn {
				p.Print(eraseLine)
			}
			due = time.Time{}
			drawn = false
		case due.IsZero():
			due = now.Add(progressDelay)
		case now.After(due):
			p.Print(eraseLine + p.Paint(Faint, string(progress.Task)+"… "+words.Amount(progress.Files, progress.Bytes)))
			due = now.Add(progressInterval)
			drawn = true
		}
		p.Flush()
	}
}
