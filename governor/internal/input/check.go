package input

import (
	"io"
	"io/fs"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// Limits. Going over one is ErrTooLarge.
const (
	maxOps     = 100_000
	MaxContent = 1 << 30
	maxReason  = 4 << 10
)

// CheckPlan refuses what can be refused without looking at the disk.
func CheckPlan(p model.Plan) error {
	switch {
	case len(p.Ops) == 0:
		return failure.New(model.CodeInvalid, "give at least one delete, move or overwrite", "the plan has no operations")
	case len(p.Ops) > maxOps:
		return errTooManyOps()
	}
	if err := CheckReason(p.Reason); err != nil {
		return err
	}
	var size int64
	for _, op := range p.Ops {
		size += KnownSize(op.Content)
	}
	if size > MaxContent {
		return ErrTooMuchContent()
	}
	return nil
}

func CheckReason(reason string) error {
	if len(reason) > maxReason {
		return failure.New(model.CodeTooLarge, "say it in a sentence or two", "the reason is over %s", words.Size(maxReason))
	}
	return nil
}

func errTooManyOps() error {
	return failure.New(model.CodeTooLarge, "split it into several requests", "the plan has over %s operations", words.Number(maxOps))
}

func ErrTooMuchContent() error {
	return failure.New(model.CodeTooLarge, "write the file under a new name and request a move with replace", "the request has over %s of content", words.Size(MaxContent))
}

// KnownSize returns how much r holds if it can tell without being read, else 0.
func KnownSize(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Len() int }:
		return int64(r.Len())
	case interface {
		io.Seeker
		Stat() (fs.FileInfo, error)
	}:
		info, err := r.Stat()
		if offset, seekErr := r.Seek(0, io.SeekCurrent); err == nil && seekErr == nil && info.Mode().IsRegular() {
			return info.Size() - offset
		}
	}
	return 0
}

// CheckOp refuses fields that the operation's kind does not have, and missing ones.
func CheckOp(op model.Op) error {
	const hint = "delete takes path and recursive; move takes path, to and replace; overwrite takes path and one of content, content_base64 and edits"
	hasContent := op.Content != nil || op.Edits != nil
	switch {
	case op.Kind != model.OpDelete && op.Kind != model.OpMove && op.Kind != model.OpOverwrite:
		return failure.New(model.CodeInvalid, hint, `"op" must be delete, move or overwrite, not %q`, op.Kind)
	case op.Path == "":
		return failure.New(model.CodeInvalid, "name a file or directory inside a root", `"path" is missing or empty`)
	case op.Kind == model.OpMove && op.To == "":
		return failure.New(model.CodeInvalid, hint, `a move needs "to"`)
	case op.Kind == model.OpOverwrite && !hasContent:
		return failure.New(model.CodeInvalid, `to empty the file, give "" as its content`, `an overwrite needs "content"`)
	case op.Content != nil && op.Edits != nil:
		return failure.New(model.CodeInvalid, hint, `an overwrite takes "content" or "edits", not both`)
	case op.Edits != nil && len(op.Edits) == 0:
		return failure.New(model.CodeInvalid, hint, `"edits" is empty`)
	case op.Kind != model.OpMove && op.To != "":
		return failure.New(model.CodeInvalid, hint, `"to" belongs to a move`)
	case op.Kind != model.OpMove && op.Replace:
		return failure.New(model.CodeInvalid, hint, `"replace" belongs to a move`)
	case op.Kind != model.OpDelete && op.Recursive:
		return failure.New(model.CodeInvalid, hint, `"recursive" belongs to a delete`)
	case op.Kind != model.OpOverwrite && hasContent:
		return failure.New(model.CodeInvalid, hint, `"content" and "edits" belong to an overwrite`)
	}
	return nil
}
