package main

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/trash"
)

func useTrash() {
	_ = trash.Change{}
	is[*confine.Path](&new(trash.Change).From)
	is[*confine.Path](&new(trash.Change).To)
	is[*confine.State](&new(trash.Change).State)
	is[**io.SectionReader](&new(trash.Change).Content)
	is[*confine.Path](&new(trash.Change).Like)
	_ = trash.Conflict{}
	is[*string](&new(trash.Conflict).Path)
	is[*string](&new(trash.Conflict).Reason)
	_ = trash.ConflictError{}
	is[*[]trash.Conflict](&new(trash.ConflictError).Conflicts)
	is[func(*trash.ConflictError) string]((*trash.ConflictError).Error)
	_ = trash.Entry{}
	is[*string](&new(trash.Entry).From)
	is[*string](&new(trash.Entry).To)
	is[*string](&new(trash.Entry).Type)
	is[*int](&new(trash.Entry).Files)
	is[*int64](&new(trash.Entry).Bytes)
	is[*string](&new(trash.Entry).Item)
	is[*bool](&new(trash.Entry).Missing)
	is[*error](&trash.ErrChanged)
	is[*error](&trash.ErrPurged)
	is[*error](&trash.ErrUnfinished)
	is[*error](&trash.ErrUnreachable)
	is[*error](&trash.ErrUnreadable)
	is[*error](&trash.ErrUntouched)
	_ = trash.Job{}
	is[*trash.Token](&new(trash.Job).Token)
	is[*json.RawMessage](&new(trash.Job).Note)
	is[*func() error](&new(trash.Job).Commit)
	is[*func(files int, bytes int64)](&new(trash.Job).Progress)
	is[func(string, []byte) *trash.Trash](trash.New)
	_ = trash.RecoverOptions{}
	is[*bool](&new(trash.RecoverOptions).Force)
	_ = trash.Slot{}
	is[*trash.Token](&new(trash.Slot).Token)
	is[*trash.Token](&new(trash.Slot).Origin)
	is[*bool](&new(trash.Slot).InEffect)
	is[*time.Time](&new(trash.Slot).Created)
	is[*json.RawMessage](&new(trash.Slot).Note)
	is[*string](&new(trash.Slot).Dir)
	is[*[]trash.Entry](&new(trash.Slot).Entries)
	is[*error](&new(trash.Slot).Err)
	_ = (*string)(new(trash.Token))
	_ = trash.Trash{}
	is[func(*trash.Trash, context.Context, trash.Job, []trash.Change) error]((*trash.Trash).Apply)
	is[func(*trash.Trash, context.Context) ([]trash.Slot, error)]((*trash.Trash).List)
	is[func(*trash.Trash, context.Context, trash.Token, trash.UndoOptions) (*trash.Undo, error)]((*trash.Trash).PlanUndo)
	is[func(*trash.Trash, context.Context, trash.Job, []trash.Token) error]((*trash.Trash).Purge)
	is[func(*trash.Trash, trash.Token, trash.RecoverOptions) (*trash.Slot, error)]((*trash.Trash).Recover)
	is[func(*trash.Trash, context.Context, trash.Job, []confine.Path) error]((*trash.Trash).Save)
	is[func(*trash.Trash) error]((*trash.Trash).Sweep)
	is[func(*trash.Trash, context.Context, trash.Job, *trash.Undo) error]((*trash.Trash).Undo)
	_ = trash.Undo{}
	is[*trash.Slot](&new(trash.Undo).Slot)
	is[*bool](&new(trash.Undo).Repeated)
	is[*bool](&new(trash.Undo).Snapshot)
	is[*[]string](&new(trash.Undo).Suspects)
	is[*[]string](&new(trash.Undo).Gone)
	_ = trash.UndoOptions{}
	is[*[]trash.Token](&new(trash.UndoOptions).History)
	is[*[]string](&new(trash.UndoOptions).Only)
	is[*bool](&new(trash.UndoOptions).Force)
}
