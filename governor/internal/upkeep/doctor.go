package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// Doctor runs every check, and with Repair mends what it can.
func Doctor(ctx context.Context, l *ledger.Ledger, observer *observe.Observer, opts model.DoctorOptions) []model.Finding {
	e := &examination{ledger: l, observer: observer, ctx: ctx, repair: opts.Repair}
	e.roots()
	e.cloudFolders()
	if e.key() {
		if unlock, err := l.Store().LockWork(ctx); err != nil {
			e.fail("store", err)
		} else {
			sound := e.store()
			if sound {
				e.requests()
				e.formerRoots()
			}
			e.trash(sound)
			if sound && e.repair {
				e.compact()
			}
			unlock()
			e.checkpoints() // it reads every copy, so calls must not wait for it
		}
	}
	e.permissions()
	return e.findings
}

type examination struct {
	ledger   *ledger.Ledger
	observer *observe.Observer
	ctx      context.Context
	repair   bool
	findings []model.Finding
}

func (e *examination) note(f model.Finding, format string, args ...any) {
	f.Message = escape.Line(fmt.Sprintf(format, args...))
	e.findings = append(e.findings, f)
}

func (e *examination) pass(check, format string, args ...any) {
	e.note(model.Finding{Check: check, OK: true}, format, args...)
}

func (e *examination) mended(check, format string, args ...any) {
	e.note(model.Finding{Check: check, OK: true, Repaired: true}, format, args...)
}

func (e *examination) fail(check string, err error) {
	found := failure.From(err)
	e.note(model.Finding{Check: check, Hint: found.Hint}, "%s", found.Message)
}

func (e *examination) roots() {
	if len(e.ledger.Settings.Roots) == 0 {
		e.note(model.Finding{Check: "roots", OK: true, Hint: "name one with `files init DIR`"}, "there are none, so nothing is reachable")
	}
	for _, root := range e.ledger.Settings.Roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			hint := ledger.HintMissingRoot(root) + "; if it is gone, run `files roots remove " + escape.Shell(root) + "`"
			e.note(model.Finding{Check: "roots", Hint: hint}, "%s is not a directory that can be reached", root)
		} else {
			e.pass("roots", "%s", root)
		}
	}
	pol, err := e.ledger.Settings.Current()
	if err != nil {
		e.fail("roots", err)
		return
	}
	defer pol.Close()
	for _, b := range pol.Broken {
		e.fail("roots", b.Err)
	}
}

// formerRoots points out history in a root that is neither there nor in the
// config. That is no problem: most such directories were simply deleted.
func (e *examination) formerRoots() {
	err := e.ledger.Store().View(e.ctx, func(tx *pending.Tx) error {
		for root, err := range tx.Roots() {
			if err != nil {
				return err
			}
			if !isAbsent(root) || slices.Contains(e.ledger.Settings.Roots, root) {
				continue
			}
			for rec, err := range tx.InRoot(root) {
				if err != nil {
					return err
				}
				if rec.Status == model.StatusPending || len(rec.Tokens) > 0 && !rec.Purged {
					e.note(model.Finding{Check: "roots", OK: true, Hint: ledger.HintMissingRoot(root)}, "%s is not there, but has requests to decide or undo", root)
					break
				}
			}
		}
		return nil
	})
	if err != nil {
		e.fail("roots", err)
	}
}

// key opens the store as far as its key, and reports whether the rest can be checked.
func (e *examination) key() bool {
	err := e.ledger.Open()
	if e.repair && errors.Is(err, pending.ErrDamaged) { // the store is missing
		err = e.ledger.Create()
	}
	if err == nil {
		err = e.ledger.Store().View(e.ctx, func(*pending.Tx) error { return nil })
		if !errors.Is(err, pending.ErrKey) {
			e.pass("key", "%s", e.ledger.Settings.Home.KeyFile())
			return true
		}
	}
	if !errors.Is(err, pending.ErrKey) {
		e.fail("store", err)
		return false
	}
	hint := fmt.Sprintf("put the key back from a backup. Without it, copy what you need out of %s "+
		"and any .filegov-trash that its manifests name (they are not encrypted), then move state.db and trash away to start again",
		escape.Line(e.ledger.Settings.Home.TrashDir()))
	e.note(model.Finding{Check: "key", Hint: hint}, "%s", failure.From(err).Message)
	return false
}

// store reports whether the store is sound now.
func (e *examination) store() bool {
	store := e.ledger.Store()
	err := store.Check(e.ctx)
	if err == nil {
		err = store.View(e.ctx, checkPreviews)
	}
	if e.repair && errors.Is(err, pending.ErrDamaged) {
		damage := failure.From(err).Message
		var keptAs string
		keptAs, err = store.Reset(e.ctx)
		if err == nil {
			e.mended("store", "%s; it is kept as %s, with its pending requests and audit log, and a new one has been started", damage, keptAs)
			return true
		}
	}
	var records int
	if err == nil {
		err = store.View(e.ctx, func(tx *pending.Tx) (err error) {
			records, err = tx.Verify()
			return err
		})
	}
	if err != nil {
		e.fail("store", err)
		return false
	}
	e.pass("store", "%s", e.ledger.Settings.Home.StoreFile())
	e.pass("audit", "the chain of %s is intact", words.Count(records, "record"))
	return true
}

func (e *examination) compact() {
	freed, err := e.ledger.Store().Compact(e.ctx)
	switch {
	case err != nil:
		e.fail("store", err)
	case freed > 0:
		e.mended("store", "gave back %s of free space in %s", words.Size(freed), e.ledger.Settings.Home.StoreFile())
	}
}

// checkPreviews decodes what the store itself can only authenticate.
func checkPreviews(tx *pending.Tx) error {
	for rec, err := range tx.Match("") {
		if err != nil {
			return err
		}
		if _, err := ledger.Load(tx, rec); err != nil {
			return err
		}
	}
	return nil
}

func (e *examination) requests() {
	var damaged []pending.Record
	err := e.ledger.RecoverAll(e.ctx)
	if err == nil {
		err = e.ledger.View(e.ctx, func(tx *pending.Tx) error {
			for rec, err := range tx.Records(model.StatusDamaged) {
				if err != nil {
					return err
				}
				damaged = append(damaged, rec)
			}
			return nil
		})
	}
	tokens := map[model.ID]model.Token{}
	for _, rec := range damaged {
		tokens[rec.ID] = rec.Working
	}
	if err == nil && e.repair {
		damaged, err = e.ledger.Repair(e.ctx, damaged)
	}
	if err != nil {
		e.fail("requests", err)
	}
	for _, rec := range damaged {
		switch {
		case rec.Status != model.StatusDamaged:
			e.mended("requests", "%s is now %s; later work that was in the way, if any, is beside it as NAME.conflict-%.8s", rec.ID, rec.Status, tokens[rec.ID][2:])
		case e.repair:
			hint := "mend that and repair again, or move its files back by hand and then its slot out of " + escape.Line(e.ledger.Settings.Home.TrashDir())
			e.note(model.Finding{Check: "requests", Hint: hint}, "%s: %s", rec.ID, rec.Note)
		default:
			e.note(model.Finding{Check: "requests", Hint: failure.HintRepair}, "%s: %s", rec.ID, rec.Note)
		}
	}
}

func (e *examination) permissions() {
	home := e.ledger.Settings.Home
	before := len(e.findings)
	files := []string{home.ConfigDir, home.StateDir, home.KeyFile(), home.StoreFile(), home.TrashDir(), e.observer.Store().Dir(), home.ConfigFile()}
	for _, path := range slices.Compact(files) {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		others := fs.FileMode(0o077)
		if path == home.ConfigFile() || path == home.ConfigDir || path == home.StateDir {
			others = 0o022 // they hold no secret themselves, but decide everything
		}
		switch {
		case info.Mode()&others == 0:
		case !e.repair:
			hint := "run `chmod go-rwx " + escape.Shell(path) + "`, or `files doctor --repair`"
			e.note(model.Finding{Check: "permissions", Hint: hint}, "%s is open to other users (mode %#o)", path, info.Mode().Perm())
		case os.Chmod(path, info.Mode()&^0o077) != nil:
			e.note(model.Finding{Check: "permissions", Hint: "run `chmod go-rwx " + escape.Shell(path) + "` as its owner"}, "%s cannot be made private", path)
		default:
			e.mended("permissions", "%s is now private", path)
		}
	}
	if len(e.findings) == before {
		e.pass("permissions", "key, store and trash are private")
	}
}

func (e *examination) operator() *Keeper {
	return NewKeeper(e.ledger, e.observer, ledger.Authority{Name: model.ActorRecovery, AllOrgs: true})
}
