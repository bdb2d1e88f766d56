package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/planjson"
)

// gathered is how much of a plan is read before connecting, so that content from a
// slow program does not look to the server like a stalled upload.
const gathered = 1 << 20

type wirePlan struct {
	Reason string        `json:"reason"`
	Ops    []planjson.Op `json:"ops"`
}

// An upload is a plan as the body of a request.
type upload struct {
	contentType string
	reader      io.Reader
	close       func()
}

func encode(ctx context.Context, plan governor.Plan) (upload, error) {
	wire, err := toWire(plan)
	if err != nil {
		return upload{}, err
	}
	r, w := io.Pipe()
	form := multipart.NewWriter(w)
	go func() { w.CloseWithError(writeForm(form, wire, plan.Ops)) }()
	defer context.AfterFunc(ctx, func() { w.CloseWithError(failedBy(ctx.Err(), "", "%v", ctx.Err())) })()

	head, err := io.ReadAll(io.LimitReader(r, gathered))
	u := upload{form.FormDataContentType(), bytes.NewReader(head), func() { r.Close() }}
	if len(head) == gathered {
		u.reader = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(u.reader, r), r}
	}
	return u, err
}

func writeForm(form *multipart.Writer, wire wirePlan, ops []governor.Op) error {
	part, err := form.CreateFormField("plan")
	if err == nil {
		err = json.NewEncoder(part).Encode(wire)
	}
	for i := 0; i < len(ops) && err == nil; i++ {
		if ops[i].Content == nil {
			continue
		}
		if part, err = form.CreateFormField(strconv.Itoa(i + 1)); err == nil {
			_, err = io.Copy(part, ops[i].Content)
		}
		if err != nil && !errors.Is(err, io.ErrClosedPipe) {
			return failedBy(err, "nothing was parked", "cannot take the content for %q: %v", ops[i].Path, err)
		}
	}
	if err != nil {
		return err
	}
	return form.Close()
}

func toWire(plan governor.Plan) (wirePlan, error) {
	wire := wirePlan{Reason: plan.Reason, Ops: make([]planjson.Op, len(plan.Ops))}
	for i, op := range plan.Ops {
		op, err := withFullPaths(op, plan.Dir)
		if err != nil {
			return wire, failure.Invalid("give the full path", "operation %d: %v", i+1, err)
		}
		if wire.Ops[i], err = planjson.Encode(op); err != nil {
			return wire, failure.Invalid("name the files and send their whole content instead", "operation %d: %v", i+1, err)
		}
	}
	return wire, nil
}

func withFullPaths(op governor.Op, dir string) (governor.Op, error) {
	typedTo := op.To
	named := []*string{&op.Path, &op.To, &op.SameAs}
	if op.Match != nil && *op.Match != (governor.Selector{}) {
		op.Match = new(*op.Match)
		op.Match.Under = cmp.Or(op.Match.Under, dir)
		named = append(named, &op.Match.Under)
	}
	for _, path := range named {
		var err error
		if *path, err = spellOut(*path, dir); err != nil {
			return op, err
		}
	}
	if op.Match != nil { // To is a template, and a brace in what was put before it starts no field
		typedTo, _ = paths.CutHome(typedTo)
		added := strings.TrimSuffix(op.To, typedTo)
		op.To = strings.NewReplacer("{", "{{", "}", "}}").Replace(added) + typedTo
	}
	return op, nil
}

// spellOut replaces what only this side knows. It cleans nothing: ".." and a final slash are the gate's to judge.
func spellOut(path, dir string) (string, error) {
	path, err := paths.ExpandHome(path)
	if err != nil || path == "" || dir == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "file://") {
		return path, err
	}
	return paths.Join(dir, path), nil
}
