package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// A plan in JSON is held in memory, unlike the content of an Overwrite.
const maxPlanJSON = 128 << 20

const hintPlan = `a plan looks like {"reason": "…", "ops": [{"op": "move", "path": "a", "to": "b"}]}`

// ParsePlan reads a plan in JSON, and names the operation of each mistake in it.
func ParsePlan(r io.Reader) (model.Plan, error) {
	limited := &io.LimitedReader{R: r, N: maxPlanJSON + 1}
	in := bufio.NewReader(limited)
	switch start, _ := in.Peek(3); {
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
		_, _ = in.Discard(3) // cannot fail after Peek
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return model.Plan{}, failure.New(model.CodeInvalid, "save it as UTF-8", "the plan is in UTF-16")
	}
	dec := json.NewDecoder(in)
	plan, err := decodePlan(dec)
	if e, ok := errors.AsType[*model.Error](err); ok {
		return model.Plan{}, e
	}
	switch {
	case limited.N == 0:
		return model.Plan{}, failure.New(model.CodeTooLarge, "send large content with `files request overwrite --from FILE`", "the plan is over %s of JSON", words.Size(maxPlanJSON))
	case errors.Is(err, io.EOF) && dec.InputOffset() == 0:
		return model.Plan{}, failure.New(model.CodeInvalid, hintPlan, "the plan is empty")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return model.Plan{}, failure.New(model.CodeInvalid, hintPlan, "the plan is cut short after %s", words.Count(len(plan.Ops), "operation"))
	case err != nil:
		return model.Plan{}, failure.New(model.CodeInvalid, hintPlan, "the plan is not valid JSON after %s: %v", words.Count(len(plan.Ops), "operation"), err)
	}
	return plan, CheckPlan(plan)
}

func decodePlan(dec *json.Decoder) (plan model.Plan, err error) {
	if err := expect(dec, '{', "the plan must be a JSON object"); err != nil {
		return plan, err
	}
	seen := map[json.Token]bool{}
	for dec.More() {
		key, err := dec.Token()
		switch {
		case err != nil:
		case seen[key]:
			err = failure.New(model.CodeInvalid, hintPlan, "the plan has %q twice", key)
		case key == "ops":
			err = decodeOps(dec, &plan)
		case key == "reason":
			var raw json.RawMessage
			if err = dec.Decode(&raw); err == nil && json.Unmarshal(raw, &plan.Reason) != nil {
				err = failure.New(model.CodeInvalid, hintPlan, `"reason" must be a string`)
			}
		default:
			err = failure.New(model.CodeInvalid, hintPlan, "the plan has an unknown field %q", key)
		}
		if seen[key] = true; err != nil {
			return plan, err
		}
	}
	if _, err := dec.Token(); err != nil {
		return plan, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return plan, failure.New(model.CodeInvalid, "put all operations in one plan", "something follows the end of the plan")
	}
	return plan, nil
}

func expect(dec *json.Decoder, delim json.Delim, otherwise string) error {
	token, err := dec.Token()
	if err == nil && token != delim {
		return failure.New(model.CodeInvalid, hintPlan, "%s", otherwise)
	}
	return err
}

func decodeOps(dec *json.Decoder, plan *model.Plan) error {
	if err := expect(dec, '[', `"ops" must be a list`); err != nil {
		return err
	}
	for dec.More() {
		if len(plan.Ops) == maxOps {
			return errTooManyOps()
		}
		f, err := readFields(dec, len(plan.Ops)+1)
		if err != nil {
			return err
		}
		op, err := decodeOp(f)
		if err != nil {
			e := failure.From(err)
			e.Message = fmt.Sprintf("operation %d: %s", len(plan.Ops)+1, e.Message)
			return e
		}
		plan.Ops = append(plan.Ops, op)
	}
	_, err := dec.Token()
	return err
}

// readFields reads the nth operation key by key, since decoding into a map would hide a repeated one.
func readFields(dec *json.Decoder, n int) (*fields, error) {
	if token, err := dec.Token(); err != nil {
		return nil, err
	} else if token != json.Delim('{') {
		return nil, failure.New(model.CodeInvalid, hintPlan, "operation %d must be a JSON object", n)
	}
	f := &fields{raw: map[string]json.RawMessage{}}
	for dec.More() {
		var value json.RawMessage
		key, err := dec.Token()
		if err == nil {
			err = dec.Decode(&value)
		}
		if err != nil {
			return nil, err
		}
		name, _ := key.(string) // the decoder has checked that it is one
		if f.raw[name] != nil {
			f.fail("%q is given twice", name)
		}
		f.raw[name] = value
	}
	_, err := dec.Token()
	return f, err
}

func decodeOp(f *fields) (model.Op, error) {
	var op model.Op
	field(f, "op", "a string", &op.Kind)
	field(f, "recursive", "true or false", &op.Recursive)
	field(f, "replace", "true or false", &op.Replace)
	op.Path, op.To = f.path("path"), f.path("to")

	var text string
	var data []byte
	if field(f, "content", "a string", &text) {
		op.Content = strings.NewReader(text)
	}
	if field(f, "content_base64", "a string in base64", &data) {
		if op.Content != nil {
			f.fail(`give "content" or "content_base64", not both`)
		}
		op.Content = bytes.NewReader(data)
	}
	var edits []map[string]json.RawMessage
	if field(f, "edits", `a list of {"old": "…", "new": "…"}`, &edits) {
		op.Edits = make([]model.Edit, len(edits))
	}
	for i, raw := range edits {
		e := &fields{raw: raw}
		if hasOld, hasNew := field(e, "old", "a string", &op.Edits[i].Old), field(e, "new", "a string", &op.Edits[i].New); !hasOld || !hasNew {
			e.fail(`it needs "old" and "new"`)
		}
		if problem := e.finish(); problem != "" {
			f.fail("edit %d: %s", i+1, problem)
		}
	}
	if problem := f.finish(); problem != "" {
		return op, failure.New(model.CodeInvalid, "the fields are op, path, recursive, to, replace, content, content_base64, edits, path_base64 and to_base64", "%s", problem)
	}
	return op, CheckOp(op)
}

// fields reads one JSON object by exact names, and keeps its first problem.
type fields struct {
	raw     map[string]json.RawMessage
	problem string
}

func (f *fields) fail(format string, args ...any) {
	if f.problem == "" {
		f.problem = fmt.Sprintf(format, args...)
	}
}

// field decodes the named field into v and reports whether it was given. Null counts as not given.
func field[T any](f *fields, name, want string, v *T) bool {
	raw, ok := f.raw[name]
	delete(f.raw, name)
	if !ok || string(raw) == "null" {
		return false
	}
	if json.Unmarshal(raw, v) != nil {
		f.fail("%q must be %s", name, want)
	}
	// encoding/json turns bad bytes and lone surrogates into U+FFFD without a word.
	if s, ok := any(v).(*string); ok && strings.ContainsRune(*s, utf8.RuneError) {
		meant := bytes.Count(raw, []byte("\uFFFD")) + bytes.Count(bytes.ToLower(raw), []byte(`\ufffd`))
		if strings.Count(*s, "\uFFFD") > meant {
			f.fail("%q is not valid UTF-8; give other bytes in base64", name)
		}
	}
	return true
}

// path reads a path and its base64 form, which wins: results carry both.
func (f *fields) path(name string) (path string) {
	var data []byte
	field(f, name, "a string", &path)
	if !field(f, name+"_base64", "a string in base64", &data) {
		return path
	}
	if path != "" && utf8.Valid(data) && path != string(data) {
		f.fail(`%q and %q name different paths; give one`, name, name+"_base64")
	}
	return string(data)
}

func (f *fields) finish() string {
	if len(f.raw) > 0 {
		return fmt.Sprintf("unknown field %q", slices.Min(slices.Collect(maps.Keys(f.raw))))
	}
	return f.problem
}
