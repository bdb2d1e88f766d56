package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// So much is gathered before connecting, so that content from a program that
// takes its time does not look to the server like a stalled upload.
const gathered = 1 << 20

type wirePlan struct {
	Reason string   `json:"reason"`
	Ops    []wireOp `json:"ops"`
}

// A wireOp always has its paths in base64, which carries any bytes.
type wireOp struct {
	Op        governor.OpKind `json:"op"`
	Path      []byte          `json:"path_base64,omitempty"`
	To        []byte          `json:"to_base64,omitempty"`
	Recursive bool            `json:"recursive,omitempty"`
	Replace   bool            `json:"replace,omitempty"`
	Content   *string         `json:"content,omitempty"` // empty: the bytes follow in a part of their own
	Edits     []governor.Edit `json:"edits,omitzero"`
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
	wire := wirePlan{Reason: plan.Reason, Ops: make([]wireOp, len(plan.Ops))}
	for i, op := range plan.Ops {
		path, pathErr := spellOut(op.Path, plan.Dir)
		to, toErr := spellOut(op.To, plan.Dir)
		if err := errors.Join(pathErr, toErr); err != nil {
			return wire, failure.Invalid("give the full path", "operation %d: %v", i+1, err)
		}
		for _, edit := range op.Edits {
			if !utf8.ValidString(edit.Old) || !utf8.ValidString(edit.New) {
				return wire, failure.Invalid("send the whole content instead", "operation %d: an edit is not valid UTF-8", i+1)
			}
		}
		wire.Ops[i] = wireOp{Op: op.Kind, Path: []byte(path), To: []byte(to), Recursive: op.Recursive, Replace: op.Replace, Edits: op.Edits}
		if op.Content != nil {
			wire.Ops[i].Content = new("")
		}
	}
	return wire, nil
}

// spellOut replaces what only this side knows. It cleans nothing: ".." and a final slash are the gate's to judge.
func spellOut(path, dir string) (string, error) {
	switch {
	case strings.HasPrefix(path, "~/"):
		home, err := os.UserHomeDir()
		return home + path[1:], err
	case path == "", dir == "", filepath.IsAbs(path), strings.HasPrefix(path, "file://"):
		return path, nil
	}
	return paths.Join(dir, path), nil
}
