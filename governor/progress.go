package governor

import "sync"

// A Task is a kind of work that can take a while.
type Task string

// The tasks.
const (
	TaskChecking Task = "checking"
	TaskApplying Task = "applying"
	TaskSaving   Task = "saving"
	TaskUndoing  Task = "undoing"
	TaskPurging  Task = "purging"
)

// Progress says how much a task has dealt with so far.
type Progress struct {
	Task  Task
	Files int
	Bytes int64
	Done  bool
}

// A meter adds up one task's progress for the listener. It is nil if there is none.
type meter struct {
	mu       sync.Mutex
	progress Progress
	listener func(Progress)
}

func (g *Governor) meter(task Task) *meter {
	if g.opts.OnProgress == nil {
		return nil
	}
	return &meter{progress: Progress{Task: task}, listener: g.opts.OnProgress}
}

func (m *meter) add(files int, bytes int64) {
	m.report(func(p *Progress) { p.Files, p.Bytes = p.Files+files, p.Bytes+bytes })
}

func (m *meter) finish() { m.report(func(p *Progress) { p.Done = true }) }

func (m *meter) report(change func(*Progress)) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.progress)
	shielded(func() { m.listener(m.progress) })
}
