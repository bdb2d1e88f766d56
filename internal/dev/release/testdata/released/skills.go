package main

import (
	"context"
	"encoding/json"
	"io"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

func useSkills() {
	is[skills.Agent]((interface {
		Cancel(ctx context.Context, id governor.ID) (governor.Request, error)
		Request(ctx context.Context, plan governor.Plan) (governor.Request, error)
		Status(ctx context.Context, id governor.ID) (governor.Request, error)
		Wait(ctx context.Context, id governor.ID) (governor.Request, error)
	})(nil))
	is[interface {
		Cancel(ctx context.Context, id governor.ID) (governor.Request, error)
		Request(ctx context.Context, plan governor.Plan) (governor.Request, error)
		Status(ctx context.Context, id governor.ID) (governor.Request, error)
		Wait(ctx context.Context, id governor.ID) (governor.Request, error)
	}](skills.Agent(nil))
	is[func() string](skills.Guide)
	is[func(skills.Agent) skills.Tools](skills.New)
	is[func(skills.Reader) skills.Tools](skills.NewReadTools)
	is[skills.Reader]((interface {
		Open(path string) (io.ReadCloser, error)
		ReadDir(ctx context.Context, path string, opts governor.ReadDirOptions) (governor.Listing, error)
	})(nil))
	is[interface {
		Open(path string) (io.ReadCloser, error)
		ReadDir(ctx context.Context, path string, opts governor.ReadDirOptions) (governor.Listing, error)
	}](skills.Reader(nil))
	_ = skills.Result{}
	is[*json.RawMessage](&new(skills.Result).JSON)
	is[*bool](&new(skills.Result).IsError)
	_ = skills.Tool{}
	is[*string](&new(skills.Tool).Name)
	is[*string](&new(skills.Tool).Description)
	is[*json.RawMessage](&new(skills.Tool).InputSchema)
	is[*bool](&new(skills.Tool).ReadOnly)
	is[*func(ctx context.Context, args json.RawMessage) skills.Result](&new(skills.Tool).Handler)
	_ = (*[]skills.Tool)(new(skills.Tools))
	is[func(skills.Tools, context.Context, string, json.RawMessage) skills.Result](skills.Tools.Call)
}
