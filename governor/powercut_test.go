//go:build disks && linux

package governor_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

const cutsPerLayout = 40

// life requests, approves and undoes until something fails, and returns how
// many of the three steps were acknowledged.
func (tr *trial) life() (acknowledged int) {
	var err error
	if tr.req, err = tr.try(tr.plan()...); err != nil {
		return 0
	}
	executed, err := tr.reviewer.Approve(ctx, tr.req.ID, governor.ApproveOptions{})
	if err != nil {
		return 1
	}
	if _, err := tr.reviewer.Undo(ctx, executed.UndoToken, governor.UndoOptions{}); err != nil {
		return 2
	}
	return 3
}

// lifeUntil lives until cut is called, just before the nth change to the disk.
// It returns the steps acknowledged, and after which changes a step ends.
func (tr *trial) lifeUntil(n int, cut func()) (acknowledged int, ends []int) {
	ends = cutBefore(n, cut, func() { acknowledged = tr.life() })
	return acknowledged, ends
}

// cutBefore runs act, and calls cut just before its nth change to the disk. It returns after which changes a commit ends.
func cutBefore(n int, cut, act func()) (ends []int) {
	var mu sync.Mutex
	changes := 0
	defer fsys.Intercept(func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if op == "end commit" { // the call has been made, so it is no moment to cut
			ends = append(ends, changes)
		} else if changesTheDisk(op, path) {
			if changes++; changes == n {
				cut()
			}
		}
		if n > 0 && changes >= n {
			return syscall.EIO
		}
		return nil
	})()
	act()
	return ends
}

func TestDisksSurvivePowerCuts(t *testing.T) {
	for _, fstype := range []string{"ext4", "xfs", "btrfs"} {
		t.Run(fstype, func(t *testing.T) {
			a, b := newDisk(t, fstype), newDisk(t, fstype)
			for name, layout := range map[string]struct {
				homes *disk
				scenario
			}{"one disk": {a, mixed}, "home on another": {b, mixed}, "moves between two": {b, acrossDisks}, "copies": {a, adding}} {
				t.Run(name, func(t *testing.T) {
					onDisks(t, a.dir, layout.homes.dir)
					cutPower(t, layout.scenario, a, b)
				})
			}
			t.Run("rewind", func(t *testing.T) {
				onDisks(t, a.dir, b.dir)
				cutPowerInRewind(t, a, b)
			})
		})
	}
}

func cutPowerInRewind(t *testing.T, a, b *disk) {
	const cuts = 12
	rehearsal := newRunTrial(t, true)
	last := slices.Max(cutBefore(0, nil, func() { rehearsal.check(rehearsal.tryRewind()) }))
	untilDone(t, func(t filetest.TB, i int64) bool {
		r := newRunTrial(t, true)
		a.syncAll()
		b.syncAll()
		cut := sync.OnceFunc(func() {
			for _, d := range []*disk{a, b} {
				if i%2 == 0 {
					d.syncUnrelated()
				}
				d.cut()
			}
		})
		var err error
		cutBefore(int(i)*last/(cuts-1), cut, func() { err = r.tryRewind() }) // the last comes after the acknowledgement
		cut()
		a.remount()
		b.remount()
		undone := r.settle()
		if err == nil && !undone {
			t.Fatalf("the rewind was acknowledged, but has not happened")
		}
		r.finish(undone)
		return i < cuts
	})
}

func cutPower(t *testing.T, s scenario, a, b *disk) {
	random := rand.New(rand.NewPCG(1, 2))
	_, ends := newTrial(t, s, b.dir).lifeUntil(0, nil)
	var points []int
	for _, end := range ends { // straight after each acknowledgement, twice
		points = append(points, end+1, end+1)
	}
	for len(points) < cutsPerLayout {
		points = append(points, 1+random.IntN(slices.Max(ends)))
	}
	untilDone(t, func(t filetest.TB, i int64) bool {
		tr := newTrial(t, s, b.dir)
		a.syncAll()
		b.syncAll()
		cut := sync.OnceFunc(func() {
			for _, d := range []*disk{a, b} {
				if i%2 == 0 {
					d.syncUnrelated()
				}
				d.cut()
			}
		})
		acknowledged, _ := tr.lifeUntil(points[i-1], cut)
		cut()
		a.remount()
		b.remount()

		if acknowledged == 0 {
			filetest.Equal(t, "before any approval", tr.both(filetest.Snapshot), tr.start)
			return int(i) < len(points)
		}
		req := tr.settle()
		if acknowledged >= 2 && req.UndoToken == "" || acknowledged == 3 && req.Status != governor.StatusUndone {
			t.Fatalf("%d steps were acknowledged before change %d, but the request is %s", acknowledged, points[i-1], req.Status)
		}
		if req.Status == governor.StatusPending { // its content must have survived too
			tr.approve(req)
			req = tr.settle()
		}
		tr.finish(req)
		return int(i) < len(points)
	})
}
