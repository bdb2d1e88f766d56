package main

import (
	"context"
	"io"
	"io/fs"

	"github.com/filegov/filegov/confine"
)

func useConfine() {
	_ = confine.Entry{}
	is[*string](&new(confine.Entry).Name)
	is[*fs.FileMode](&new(confine.Entry).Mode)
	is[*int64](&new(confine.Entry).Size)
	is[*string](&new(confine.Entry).Link)
	is[*error](&confine.ErrInvalid)
	is[*error](&confine.ErrOutside)
	is[*error](&confine.ErrProtected)
	is[*error](&confine.ErrTooLarge)
	_ = confine.Gate{}
	is[func(*confine.Gate, string, string) (string, error)]((*confine.Gate).Absolute)
	is[func(*confine.Gate, string, confine.Entry) (confine.Path, error)]((*confine.Gate).Admit)
	is[func(*confine.Gate)]((*confine.Gate).Close)
	is[func(*confine.Gate, string) (bool, error)]((*confine.Gate).Folds)
	is[func(*confine.Gate, context.Context, confine.Path, confine.InspectOptions) (confine.State, []*confine.ProtectedError, error)]((*confine.Gate).Inspect)
	is[func(*confine.Gate, string, string) string]((*confine.Gate).LookAlike)
	is[func(*confine.Gate, string, string) (confine.Entry, error)]((*confine.Gate).Lookup)
	is[func(*confine.Gate, confine.Path) (io.ReadCloser, error)]((*confine.Gate).Open)
	is[func(*confine.Gate, string, confine.ResolveOptions) (confine.Path, error)]((*confine.Gate).Resolve)
	is[func(*confine.Gate) []string]((*confine.Gate).Roots)
	_ = confine.InspectOptions{}
	is[*[]string](&new(confine.InspectOptions).As)
	is[*map[string]bool](&new(confine.InspectOptions).Skip)
	is[*func(rel string)](&new(confine.InspectOptions).Each)
	is[*func(files int, bytes int64)](&new(confine.InspectOptions).Progress)
	is[func(confine.Policy) (*confine.Gate, error)](confine.New)
	_ = confine.OutsideError{}
	is[*string](&new(confine.OutsideError).Path)
	is[*[]string](&new(confine.OutsideError).Roots)
	is[**confine.ProtectedError](&new(confine.OutsideError).Protected)
	is[func(*confine.OutsideError) string]((*confine.OutsideError).Error)
	is[func(*confine.OutsideError) error]((*confine.OutsideError).Unwrap)
	_ = confine.Path{}
	is[func(confine.Path) string](confine.Path.Root)
	is[func(confine.Path) string](confine.Path.String)
	is[func(confine.Path) string](confine.Path.Via)
	_ = confine.Policy{}
	is[*[]string](&new(confine.Policy).Roots)
	is[*[]string](&new(confine.Policy).Anchors)
	is[*[]string](&new(confine.Policy).Protect)
	is[*[]string](&new(confine.Policy).Unprotect)
	is[*map[string][]string](&new(confine.Policy).ProtectIn)
	is[*[]string](&new(confine.Policy).Reserved)
	_ = confine.ProtectedError{}
	is[*string](&new(confine.ProtectedError).Path)
	is[*string](&new(confine.ProtectedError).Rule)
	is[*bool](&new(confine.ProtectedError).Liftable)
	is[func(*confine.ProtectedError) string]((*confine.ProtectedError).Error)
	is[func(*confine.ProtectedError) error]((*confine.ProtectedError).Unwrap)
	_ = confine.ResolveOptions{}
	is[*bool](&new(confine.ResolveOptions).Follow)
	is[*bool](&new(confine.ResolveOptions).Browse)
	is[*confine.View](&new(confine.ResolveOptions).View)
	_ = confine.State{}
	is[*fs.FileMode](&new(confine.State).Mode)
	is[*int](&new(confine.State).Files)
	is[*int64](&new(confine.State).Bytes)
	is[*uint64](&new(confine.State).Links)
	is[*int64](&new(confine.State).ModTime)
	is[*uint64](&new(confine.State).Inode)
	is[*string](&new(confine.State).Identity)
	is[*string](&new(confine.State).Content)
	is[*string](&new(confine.State).Seal)
	is[*string](&new(confine.State).Newest)
	is[confine.View]((interface {
		Lookup(dir string, name string) (confine.Entry, error)
	})(nil))
	is[interface {
		Lookup(dir string, name string) (confine.Entry, error)
	}](confine.View(nil))
}
