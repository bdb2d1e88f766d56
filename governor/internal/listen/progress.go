package listen

import (
	"sync"

	"github.com/filegov/filegov/governor/model"
)

// A Meter adds up one task's progress for the listener. It is nil if there is none.
type Meter struct {
	mu       sync.Mutex
	progress model.Progress
	listener func(model.Progress)
}

// NewMeter starts a task.
func (l *Listeners) NewMeter(task model.Task) *Meter {
	if l.OnProgress == nil {
		return nil
	}
	return &Meter{progress: model.Progress{Task: task}, listener: l.OnProgress}
}

// Add reports more work as done. It may be called from any goroutine.
func (m *Meter) Add(files int, bytes int64) {
	m.report(func(p *model.Progress) {
		p.Files += files
		p.Bytes += bytes
	})
}

// Finish reports the end of the task.
func (m *Meter) Finish() { m.report(func(p *model.Progress) { p.Done = true }) }

func (m *Meter) report(change func(*model.Progress)) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.progress)
	WithoutPanic(func() { m.listener(m.progress) })
}
