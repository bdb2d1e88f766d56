//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor"
)

// A workspace is the root and the home directory of one row. It keeps the first
// error, after which it starts no more programs, so rows read as plain steps.
type workspace struct {
	*bench
	ctx       context.Context
	dir, root string
	store     string // FILEGOV_HOME
	round     int
	err       error
	// stdout is used again, so that no program waits on its pipe while this process grows a buffer.
	stdout bytes.Buffer
}

func newWorkspace(ctx context.Context, b *bench, name string) *workspace {
	dir := filepath.Join(b.dir, name)
	w := &workspace{bench: b, ctx: ctx, dir: dir, root: filepath.Join(dir, "root")}
	w.check(os.MkdirAll(w.root, 0o755))
	w.check(os.MkdirAll(filepath.Join(dir, "home/.local/share"), 0o700))
	w.store = w.newStore("store")
	return w
}

// newStore makes a filegov home in which the root is saved.
func (w *workspace) newStore(name string) string {
	defer func(current string) { w.store = current }(w.store)
	w.store = filepath.Join(w.dir, name)
	w.run(w.command(w.binary, "init", w.root), nil)
	return w.store
}

func (w *workspace) check(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *workspace) expect(ok bool, format string, args ...any) {
	if !ok {
		w.check(fmt.Errorf(format, args...))
	}
}

func (w *workspace) scaled(n int) int { return max(1, int(float64(n)*w.scale)) }

// inTurn swaps the sides each round, so that neither always finds the caches warm.
func (w *workspace) inTurn(first, second func()) {
	if w.round%2 == 1 {
		first, second = second, first
	}
	first()
	second()
}

func (w *workspace) command(program string, args ...string) *exec.Cmd {
	home := filepath.Join(w.dir, "home")
	cmd := exec.CommandContext(w.ctx, program, args...)
	cmd.Dir = w.root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "HOME=" + home, "FILEGOV_HOME=" + w.store,
		"XDG_DATA_HOME=" + home + "/.local/share", "XDG_STATE_HOME=" + home + "/.local/state",
		"XDG_CONFIG_HOME=" + home + "/.config", "XDG_CACHE_HOME=" + home + "/.cache", "XDG_RUNTIME_DIR=" + home,
	}
	return cmd
}

// An outcome is what a whole process printed and cost.
type outcome struct {
	out  []byte
	took time.Duration
	peak kibibytes
}

func (w *workspace) run(cmd *exec.Cmd, stdin []byte) outcome {
	if w.err != nil {
		return outcome{}
	}
	var stderr bytes.Buffer
	w.stdout.Reset()
	if cmd.Stdout, cmd.Stderr = &w.stdout, &stderr; stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil {
		w.check(fmt.Errorf("%.200s: %w\n%.500s%.500s", cmd, err, &w.stdout, &stderr))
		return outcome{}
	}
	return outcome{bytes.Clone(w.stdout.Bytes()), took, kibibytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)}
}

func (w *workspace) peer(p peer, args ...string) outcome {
	return w.run(w.command(w.programs[p], args...), nil)
}

// A reply is the outcome of a files command that reports on one request.
type reply struct {
	outcome
	ID     string          `json:"id"`
	Status governor.Status `json:"status"`
	Token  string          `json:"undo_token"`
}

func (w *workspace) files(want governor.Status, stdin []byte, args ...string) reply {
	r := reply{outcome: w.run(w.command(w.binary, append(args, "--json")...), stdin)}
	w.check(json.Unmarshal(r.out, &r))
	r.out = nil
	w.expect(r.Status == want, "files %s left the request %s, not %s", args[0], r.Status, want)
	return r
}

func (w *workspace) requestDelete(path string) reply {
	return w.files(governor.StatusPending, nil, "request", "delete", "-r", path)
}

type step struct {
	Op   governor.OpKind `json:"op"`
	Path string          `json:"path"`
	To   string          `json:"to,omitempty"`
}

func (w *workspace) encode(v any) []byte {
	text, err := json.Marshal(v)
	w.check(err)
	return text
}

func (w *workspace) requestPlan(plan []byte) reply {
	return w.files(governor.StatusPending, plan, "request", "plan")
}

func (w *workspace) approve(r reply) reply {
	return w.files(governor.StatusExecuted, nil, "approve", r.ID)
}

func (w *workspace) undo(r reply) reply { return w.files(governor.StatusUndone, nil, "undo", r.Token) }

// numbered names n files below dir, a thousand to a directory.
func numbered(dir string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%s/%03d/%06d.txt", dir, i/1000, i)
	}
	return names
}

// create also flushes the disk, so that no timed sync pays for the set-up.
func (w *workspace) create(names ...string) {
	for _, name := range names {
		if w.check(w.ctx.Err()); w.err != nil {
			return
		}
		path := filepath.Join(w.root, name)
		w.check(os.MkdirAll(filepath.Dir(path), 0o755))
		w.check(os.WriteFile(path, []byte(name+"\n"), 0o644))
	}
	syscall.Sync()
}

// holds checks how many files are at or below name.
func (w *workspace) holds(name string, want int) {
	got := 0
	err := filepath.WalkDir(filepath.Join(w.root, name), func(_ string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			got++
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		w.check(err)
	}
	w.expect(got == want, "%s holds %d files, not %d", name, got, want)
}
