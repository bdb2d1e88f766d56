package tokens_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/tokens"
)

func TestOnlyAHashIsKeptAndPrivately(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	id, secret, err := tokens.In(dir).Create(t.Context(), tokens.Agent, "acme", "bot")
	filetest.Check(t, err)
	if found, err := tokens.In(dir).Lookup(secret); err != nil || found != id {
		t.Errorf("looked up %+v, %v; want %+v", found, err, id)
	}
	for name, content := range filetest.Read(t, dir) {
		if strings.Contains(content, secret[4:]) {
			t.Errorf("%s holds the secret", name)
		}
		for _, word := range append(strings.Split(content, `"`), "") {
			if _, err := tokens.In(dir).Lookup(word); !errors.Is(err, tokens.ErrUnknown) {
				t.Errorf("looking up %q from %s: %v", word, name, err)
			}
		}
	}
	for _, path := range []string{dir, filepath.Join(dir, "tokens.json")} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
}

func TestRevokingReachesOtherHoldersAtOnce(t *testing.T) {
	dir := t.TempDir()
	operator := tokens.In(dir)
	server := tokens.In(dir)
	for _, by := range []string{"id", "name", "secret"} {
		id, secret, err := operator.Create(t.Context(), tokens.Reviewer, "acme", "ops")
		filetest.Check(t, err)
		_, err = server.Lookup(secret)
		filetest.Check(t, err)
		_, err = operator.Revoke(t.Context(), "", map[string]string{"id": id.ID, "name": id.Name, "secret": secret}[by])
		filetest.Check(t, err)
		if _, err := server.Lookup(secret); !errors.Is(err, tokens.ErrUnknown) {
			t.Errorf("after revoking by %s: %v", by, err)
		}
	}
}

func TestRacingWritersLoseNothingAndASharedNameRevokesNothing(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			if _, _, err := tokens.In(dir).Create(t.Context(), tokens.Agent, "acme", "bot"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	for which, want := range map[string]error{"bot": governor.ErrInvalid, "nobody": governor.ErrNotFound, "": governor.ErrNotFound} {
		if _, err := tokens.In(dir).Revoke(t.Context(), "", which); !errors.Is(err, want) {
			t.Errorf("revoking %q: %v, want %v", which, err, want)
		}
	}
	if ids, err := tokens.In(dir).List(); len(ids) != 16 {
		t.Errorf("%d tokens are left (%v), want 16", len(ids), err)
	}
}

func TestBadIdentitiesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"admin", "acme", "ops"}, {"agent", "", "bot"}, {"agent", "acme", ""}, {"agent", "acme", "a\nb"},
		{"agent", "acme ", "bot"}, {"agent", "acme", "\u202ebot"}, {"agent", "acme", strings.Repeat("x", 129)},
	} {
		if _, _, err := tokens.In(t.TempDir()).Create(t.Context(), tokens.Role(c[0]), c[1], c[2]); !errors.Is(err, governor.ErrInvalid) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestAnUnreadableFileOpensNothingAndIsKept(t *testing.T) {
	for i, text := range []string{"", "{", "{}", `{"version": 2, "tokens": "new"}`} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			dir := t.TempDir()
			file := tokens.In(dir)
			_, secret, err := file.Create(t.Context(), tokens.Agent, "acme", "bot")
			filetest.Check(t, err)
			_, err = file.Lookup(secret)
			filetest.Check(t, err)
			filetest.Write(t, dir, filetest.Tree{"tokens.json": text})
			_, lookupErr := file.Lookup(secret)
			_, _, createErr := file.Create(t.Context(), tokens.Agent, "acme", "bot")
			if !errors.Is(lookupErr, governor.ErrDamaged) || !errors.Is(createErr, governor.ErrDamaged) || filetest.Read(t, dir)["tokens.json"] != text {
				t.Errorf("with %q: %v and %v", text, lookupErr, createErr)
			}
		})
	}
}
