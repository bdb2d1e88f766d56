package pending_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/filegov/filegov/pending"
)

func Example() {
	dir, err := os.MkdirTemp("", "pending")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	store, err := pending.Open(pending.Options{Dir: dir, KeyFile: filepath.Join(dir, "key")})
	if err != nil {
		panic(err)
	}

	ctx := context.Background()
	r := pending.Record{ID: pending.NewID(), Status: pending.Pending, Expires: time.Now().Add(time.Hour)}
	err = store.Update(ctx, func(tx *pending.Tx) error {
		return tx.Add(r, pending.Parts{Preview: []byte("delete build/")}, pending.Event{Actor: "tidy"})
	})
	if err != nil {
		panic(err)
	}

	// Of two decisions, only the first finds the request pending.
	for _, decision := range []pending.Status{pending.Denied, pending.Running} {
		r.Status = decision
		err := store.Update(ctx, func(tx *pending.Tx) error {
			return tx.Put(pending.Pending, r, pending.Event{Actor: "ops"})
		})
		fmt.Println(decision, "conflicts:", errors.Is(err, pending.ErrConflict))
	}
	// Output:
	// denied conflicts: false
	// running conflicts: true
}
