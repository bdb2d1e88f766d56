package planjson

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/strictjson"
	"github.com/filegov/filegov/internal/text/words"
)

// MaxOps is the most operations that a plan may have.
const MaxOps = 100_000

// maxSize is far below the limit on content, because a plan in JSON is held in memory.
const maxSize = 128 << 20

const hintPlan = `a plan looks like {"reason": "…", "ops": [{"op": "move", "path": "a", "to": "b"}]}`

// ErrTooManyOps returns the error for a plan of over [MaxOps] operations.
func ErrTooManyOps() error {
	return failure.New(model.CodeTooLarge, "split it into several requests", "the plan has over %s operations", words.Number(MaxOps))
}

// Read reads a plan, and names the operation that a mistake is in.
func Read(r io.Reader) (model.Plan, error) {
	var plan struct {
		Reason string `json:"reason"`
		Ops    opList `json:"ops"`
	}
	limited := &io.LimitedReader{R: r, N: maxSize + 1}
	err := strictjson.Read(limited, &plan)
	switch {
	case limited.N == 0:
		return model.Plan{}, failure.New(model.CodeTooLarge, "send large content with `files request overwrite --from FILE`", "the plan is over %s of JSON", words.Size(maxSize))
	case len(plan.Ops) > MaxOps:
		return model.Plan{}, ErrTooManyOps()
	case err != nil:
		return model.Plan{}, explain(err)
	}
	ops := make([]model.Op, len(plan.Ops))
	for i, o := range plan.Ops {
		if ops[i], err = o.Decode(); err != nil {
			return model.Plan{}, failure.Invalid(operation.Usage(), "operation %d: %v", i+1, err)
		}
	}
	return model.Plan{Reason: plan.Reason, Ops: ops}, nil
}

// An opList stops reading once it holds too many operations. Left to the
// decoder, a long list of "{}" would take a hundred times its size in memory.
type opList []Op

func (l *opList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	start, err := dec.ReadToken()
	if err != nil {
		return err
	} else if start.Kind() != '[' {
		return errors.New(`"ops" must be a list`)
	}
	for dec.PeekKind() != ']' {
		var o Op
		if err := json.UnmarshalDecode(dec, &o); err != nil {
			return err
		}
		*l = append(*l, o)
		if len(*l) > MaxOps {
			return ErrTooManyOps()
		}
	}
	_, err = dec.ReadToken()
	return err
}

func explain(err error) error {
	mistake, ok := errors.AsType[*strictjson.Error](err)
	own, hasOwn := errors.AsType[*model.Error](err)
	switch {
	case ok && hasOwn: // a selector's
		return failure.Invalid(own.Hint, "%s%s", placeOf(mistake.Pointer), own.Message)
	case hasOwn: // the reader's
		return own
	case errors.Is(err, strictjson.ErrEmpty):
		return failure.Invalid(hintPlan, "the plan is empty")
	case !ok:
		return failure.Invalid(hintPlan, "cannot read the plan: %v", err)
	}
	if place := placeOf(mistake.Pointer); place != "" {
		return failure.Invalid(operation.Usage(), "%s%s", place, mistake.Message)
	}
	return failure.Invalid(hintPlan, "in the plan, %s", mistake.Message)
}

// placeOf turns "/ops/1/edits/0/old" into "operation 2: edit 1: ".
func placeOf(pointer jsontext.Pointer) string {
	nouns := map[string]string{"ops": "operation", "edits": "edit"}
	tokens := slices.Collect(pointer.Tokens())
	place := ""
	for i := 1; i < len(tokens); i++ {
		if index, err := strconv.Atoi(tokens[i]); err == nil && nouns[tokens[i-1]] != "" {
			place += fmt.Sprintf("%s %d: ", nouns[tokens[i-1]], index+1)
		}
	}
	return place
}
