package web

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/pending"
)

const benchSize = 100_000

// benchPage times the whole answer to a GET, which must hold want.
func benchPage(b *testing.B, gov *governor.Governor, name, path, want string) {
	handler := New(Config{
		Reviewer:     inbox.Local(func() (*governor.Governor, error) { return gov, nil }),
		Authenticate: func(*http.Request, string) (governor.Principal, error) { return governor.Principal{AllOrgs: true}, nil },
	})
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
			r.Header.Set("Authorization", "Bearer any")
			handler.ServeHTTP(w, r)
			if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), want) {
				b.Fatalf("status %d, or no %q in\n%.3000s", w.Code, want, w.Body)
			}
		}
	})
}

func BenchmarkLongHistory(b *testing.B) {
	const first = "invoice-000000.pdf"
	place := filetest.NewPlace(b, filetest.Tree{"clients/acme/" + first: "x"})
	gov, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
	filetest.Check(b, err)
	req, err := gov.Agent(acme).Request(b.Context(), governor.Plan{Reason: "it was paid", Ops: []governor.Op{governor.Delete("clients/acme/" + first)}})
	filetest.Check(b, err)
	_, err = gov.Reviewer(governor.Principal{AllOrgs: true}).Approve(b.Context(), req.ID, governor.ApproveOptions{})
	filetest.Check(b, err)

	// Running each would take many minutes, so the rest are copies of that one's record, under other names.
	home, err := config.Locate(place.Home)
	filetest.Check(b, err)
	store, err := pending.Open(pending.Options{Dir: home.StateDir, KeyFile: home.KeyFile()})
	filetest.Check(b, err)
	const batch = 2000
	for start := 1; start < benchSize; start += batch {
		filetest.Check(b, store.Update(b.Context(), func(tx *pending.Tx) error {
			rec, err := tx.Get(req.ID)
			filetest.Check(b, err)
			preview, err := tx.Preview(req.ID)
			for i := start; i < start+batch && err == nil; i++ {
				rec.ID = pending.NewID()
				rec.Tokens = []pending.Token{pending.NewToken()}
				rec.Fingerprint = fmt.Sprintf("%064d", i)
				renamed := bytes.Replace(preview, []byte(first), fmt.Appendf(nil, "invoice-%06d.pdf", i), 1)
				err = tx.Add(rec, pending.Parts{Preview: renamed}, pending.Event{})
			}
			return err
		}))
	}
	benchPage(b, gov, "first page", "/history", "invoice-100000.pdf")
	benchPage(b, gov, "search for the oldest", "/history?find=INVOICE-000000", first)
}

func BenchmarkHugePlan(b *testing.B) {
	place := filetest.NewPlace(b, nil)
	var plan governor.Plan
	for i := range benchSize {
		name := fmt.Sprintf("in/%d/scan-%06d.txt", i%100, i)
		if i < 100 {
			filetest.Check(b, os.MkdirAll(filepath.Dir(filepath.Join(place.Root, name)), 0o700))
		}
		filetest.Check(b, os.WriteFile(filepath.Join(place.Root, name), nil, 0o600))
		plan.Ops = append(plan.Ops, governor.Move(name, fmt.Sprintf("out/%d/", i%40)))
	}
	gov, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
	filetest.Check(b, err)
	req, err := gov.Agent(acme).Request(b.Context(), plan)
	filetest.Check(b, err)
	benchPage(b, gov, "open", requestPath(req.ID), "100,000 files")
	benchPage(b, gov, "search", requestPath(req.ID)+"?find=SCAN-099999", "scan-099999.txt")
}
