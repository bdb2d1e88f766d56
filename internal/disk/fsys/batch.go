package fsys

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// fewSyncs is how many entries a Batch syncs one by one on Linux. Syncing a
// whole filesystem also waits for what other programs wrote, which is worth it
// only for many files.
const fewSyncs = 32

// writeOutsAtOnce is how many entries a Batch hands to a Mac's drive together.
// Each call only waits for the drive, so side by side they take about as long as one.
const writeOutsAtOnce = 32

// A Batch makes many files and directories durable for about the price of one.
// Add each when it is complete, and it may then be closed. None is durable
// before Flush returns nil, and until then they may reach the disk in any order.
//
// On macOS, each is handed to the drive by a plain fsync, and Flush empties the
// drive's cache once. On Linux, the first few are synced one by one, and Flush
// syncs the filesystem for the rest.
//
// The zero value is ready to use, from any goroutine. Close it when done.
type Batch struct {
	mu      sync.Mutex
	volumes map[Volume]*batchVolume
	// unwritten has a descriptor for each entry that a Mac's drive has yet to be handed.
	unwritten   []unwrittenEntry
	writeOutErr error
}

type unwrittenEntry struct {
	file *os.File
	path string
}

// A batchVolume is a Batch's work on one volume.
type batchVolume struct {
	// file is a copy of the first descriptor added. A sync of the filesystem
	// reports the write errors that came after its descriptor was opened.
	file      *os.File
	path      string
	syncsAll  bool // one call can sync the whole filesystem, and reports errors
	added     int
	unflushed bool
}

// Add includes a file's content and metadata in the next Flush. Its name is
// included by adding its directory.
func (b *Batch) Add(f *File) error { return b.add(f.f, f.path, f.Sync) }

// AddDir includes a directory's entries in the next Flush.
func (b *Batch) AddDir(d *Dir) error { return b.add(d.f, d.path, d.Sync) }

func (b *Batch) add(f *os.File, path string, syncNow func() error) error {
	later, err := b.leaveToFlush(f, path)
	switch {
	case err != nil:
		return err
	case !later:
		return syncNow()
	case OnMac():
		return b.leaveToWriteOut(f, path)
	}
	return nil
}

func (b *Batch) leaveToWriteOut(f *os.File, path string) error {
	file, err := duplicate(f)
	if err != nil {
		return &os.PathError{Op: "write out", Path: path, Err: err}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unwritten = append(b.unwritten, unwrittenEntry{file, path})
	if len(b.unwritten) < writeOutsAtOnce {
		return nil
	}
	return b.writeOutAll()
}

// writeOutAll needs b.mu. The entries were added by other calls too, so a failure is kept for Flush.
func (b *Batch) writeOutAll() error {
	var all errgroup.Group
	for _, e := range b.unwritten {
		all.Go(func() error {
			defer e.file.Close()
			return Call("write out", e.path, "", func() error { return unlessUnsyncable(writeOut(e.file)) })
		})
	}
	b.unwritten = nil
	b.writeOutErr = cmp.Or(b.writeOutErr, all.Wait())
	return b.writeOutErr
}

// leaveToFlush reports whether f is one that Flush will finish, and notes that it must.
func (b *Batch) leaveToFlush(f *os.File, path string) (later bool, err error) {
	err = Call("stat", path, "", func() error {
		st, err := statAt(f, "")
		if err != nil {
			return err
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		v := b.volumes[st.Volume]
		if v == nil {
			file, err := duplicate(f)
			if err != nil {
				return err
			}
			v = &batchVolume{file: file, path: path, syncsAll: canSyncVolume(f, st.Volume)}
			if b.volumes == nil {
				b.volumes = map[Volume]*batchVolume{}
			}
			b.volumes[st.Volume] = v
		}
		v.added++
		later = OnMac() || v.syncsAll && v.added > fewSyncs
		v.unflushed = v.unflushed || later
		return nil
	})
	return later, err
}

// Flush makes durable all that was added before the call. The Batch can be used
// again, unless Flush failed: a second try can succeed with the data gone.
func (b *Batch) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.writeOutAll(); err != nil {
		return err
	}
	for _, v := range b.volumes {
		if v.unflushed {
			err := Call("sync", v.path, "", func() error { return unlessUnsyncable(syncVolume(v.file)) })
			if err != nil {
				return err
			}
		}
		v.added = 0
		v.unflushed = false
	}
	return nil
}

// Close releases the Batch without flushing it.
func (b *Batch) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, v := range b.volumes {
		_ = v.file.Close()
	}
	for _, e := range b.unwritten {
		_ = e.file.Close()
	}
	b.volumes = nil
	b.unwritten = nil
}

// unlessUnsyncable drops the error of a filesystem that has no way to sync a directory.
func unlessUnsyncable(err error) error {
	if errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
