package input

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/internal/text/words"
)

// MaxContent is the most that the overwrites of one request may write.
const MaxContent = 1 << 30

const maxReason = 4 << 10

// ParsePlan reads a plan in JSON and checks it and each of its operations.
func ParsePlan(r io.Reader) (model.Plan, error) {
	plan, err := planjson.Read(r)
	if err != nil {
		return model.Plan{}, err
	}
	for i, op := range plan.Ops {
		if err := planjson.Check(op); err != nil {
			e := failure.From(err)
			e.Message = Numbered(e.Message, i, len(plan.Ops))
			return model.Plan{}, e
		}
	}
	return plan, CheckPlan(plan)
}

// Numbered says that a message is about the operation at index, unless the plan has only that one.
func Numbered(message string, index, total int) string {
	if total == 1 {
		return message
	}
	return fmt.Sprintf("operation %d: %s", index+1, message)
}

// CheckPlan refuses a plan that is empty or over a limit.
func CheckPlan(p model.Plan) error {
	switch {
	case len(p.Ops) == 0:
		return failure.New(model.CodeInvalid, "give at least one", "the plan has no operations")
	case len(p.Ops) > planjson.MaxOps:
		return planjson.ErrTooManyOps()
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

// CheckReason refuses a reason that is too long to read.
func CheckReason(reason string) error {
	if len(reason) > maxReason {
		return failure.New(model.CodeTooLarge, "say it in a sentence or two", "the reason is over %s", words.Size(maxReason))
	}
	return nil
}

// ErrTooMuchContent returns the error for a request that writes over [MaxContent].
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
		if err != nil || !info.Mode().IsRegular() {
			return 0
		}
		if offset, err := r.Seek(0, io.SeekCurrent); err == nil {
			return info.Size() - offset
		}
	}
	return 0
}
