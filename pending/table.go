package pending

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/pending/internal/pages"
)

var (
	errEnded    = errors.New("the transaction has ended")
	errReadOnly = errors.New("cannot change the store in View; use Update")
)

// A table is one bbolt transaction as an ordered map. Only its methods
// call bbolt, and it lets neither a panic nor mapped memory out.
type table struct {
	path     string
	file     *os.File
	pages    *pages.Checker
	db       *bbolt.DB
	tx       *bbolt.Tx
	bucket   *bbolt.Bucket
	cursor   *bbolt.Cursor
	writable bool
	dirty    bool
	err      error // the first failure; nothing is read or committed after it
}

// createTable writes a file with an empty bucket, over any leftover at path.
func createTable(path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{PageSize: pages.Size})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket([]byte(bucketName))
		return err
	})
}

func openTable(path string, writable bool, timeout time.Duration) (*table, error) {
	flag := os.O_RDONLY
	if writable {
		flag = os.O_RDWR
	}
	// O_NONBLOCK, because opening a FIFO would hang.
	f, err := os.OpenFile(path, flag|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, damaged(path, "the file is missing")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the store: %w", err)
	}
	t := &table{path: path, file: f, writable: writable}
	if err := t.guard(func() error { return t.begin(writable, timeout) }); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *table) begin(writable bool, timeout time.Duration) (err error) {
	if t.pages, err = pages.Open(t.file, bucketName); err != nil {
		return err
	}
	if writable {
		if err := t.pages.LoadFreelist(); err != nil {
			return err
		}
	}
	t.db, err = bbolt.Open(t.path, 0, &bbolt.Options{
		ReadOnly:     !writable,
		Timeout:      timeout,
		NoStatistics: true,
		OpenFile:     func(string, int, os.FileMode) (*os.File, error) { return t.file, nil },
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return errorf(ErrBusy, "another program has %q open; close it and try again", t.path)
	}
	if err == nil {
		t.tx, err = t.db.Begin(writable)
	}
	if err != nil {
		return fmt.Errorf("cannot open %q: %w", t.path, err)
	}
	t.bucket = t.tx.Bucket([]byte(bucketName))
	t.cursor = t.bucket.Cursor()
	return nil
}

// guard runs a call into bbolt, which answers bad bytes with a panic or a
// memory fault. A caller's own code never runs under it.
func (t *table) guard(call func() error) (err error) {
	if t.err != nil {
		return t.err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(t.path, "a page cannot be read (%v)", cause)
		}
		if found, ok := errors.AsType[pages.DamageError](err); ok {
			err = damaged(t.path, "%w", found)
		}
		t.err = err
	}()
	return call()
}

// checkAll checks every page, and returns the number of keys.
func (t *table) checkAll() (keys int, err error) {
	err = t.guard(func() error {
		keys, err = t.pages.CheckAll()
		return err
	})
	return keys, err
}

// close rolls back what was not committed. Its errors change no outcome.
func (t *table) close() {
	t.err = nil
	_ = t.guard(func() error {
		if t.tx != nil {
			_ = t.tx.Rollback()
		}
		if t.db != nil {
			return t.db.Close()
		}
		return nil
	})
	flock.Release(t.file) // bbolt's own lock, which a panic would leave held
	t.err = errEnded
}

func (t *table) commit() error {
	return t.guard(func() error {
		if !t.dirty {
			return nil
		}
		if err := t.tx.Commit(); err != nil {
			return fmt.Errorf("cannot write %q: %w", t.path, err)
		}
		return nil
	})
}

// seek shows visit the first entry at or after key, if there is one.
func (t *table) seek(key string, visit func(k, v []byte)) error {
	return t.guard(func() error {
		if err := t.pages.CheckSeek(key); err != nil {
			return err
		}
		if k, v := t.cursor.Seek([]byte(key)); k != nil {
			visit(k, v)
		}
		return nil
	})
}

// get appends key's value to dst.
func (t *table) get(dst []byte, key string) (value []byte, found bool, err error) {
	err = t.seek(key, func(k, v []byte) {
		found = string(k) == key
		if found {
			dst = append(dst, v...)
		}
	})
	return dst, found, err
}

// first returns the lowest key with prefix that is not below from, or "".
func (t *table) first(prefix, from string) (key string, err error) {
	err = t.seek(from, func(k, _ []byte) { key = string(k) })
	if err != nil || !strings.HasPrefix(key, prefix) {
		return "", err
	}
	return key, nil
}

// keys yields the keys that start with prefix, in order. It seeks afresh for
// each, so the table may be changed along the way.
func (t *table) keys(prefix string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for from := prefix; ; {
			key, err := t.first(prefix, from)
			if err != nil {
				yield("", err)
				return
			}
			if key == "" || !yield(key, nil) {
				return
			}
			from = key + "\x00"
		}
	}
}

func (t *table) put(key string, value []byte) error {
	return t.change(func() error {
		if err := t.pages.CheckPath(key); err != nil {
			return err
		}
		return t.bucket.Put([]byte(key), value)
	})
}

func (t *table) delete(key string) error {
	return t.change(func() error {
		if err := t.pages.CheckAround(key); err != nil {
			return err
		}
		return t.bucket.Delete([]byte(key))
	})
}

func (t *table) change(call func() error) error {
	return t.guard(func() error {
		if !t.writable {
			return errReadOnly
		}
		t.dirty = true
		return call()
	})
}
