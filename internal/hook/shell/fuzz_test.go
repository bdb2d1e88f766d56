package shell

import (
	"context"
	"errors"
	"path"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/hook/shell/shelltest"
)

func FuzzAnalyze(f *testing.F) {
	fixture := shelltest.New(f)
	for _, c := range shelltest.Cases(f, "testdata/commands.jsonl") {
		f.Add(c.Command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		t.Setenv("PATH", "") // git queries would take all of the fuzzer's time
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		analysis, err := Analyze(ctx, command, Env{Dir: fixture.Root, Home: fixture.Home, TempDir: fixture.TempDir})
		if err != nil {
			if refusal, ok := errors.AsType[*RefusalError](err); !ok || refusal.Hint == "" || errors.Is(err, errPanic) {
				t.Fatalf("not a proper refusal: %v", err)
			}
			return
		}
		if analysis.Canonical() == "" {
			t.Fatal("no canonical form")
		}
		for _, e := range analysis.Effects {
			if !path.IsAbs(e.Path) || path.Clean(e.Path) != e.Path || !known(e.Path+e.To) {
				t.Fatalf("not a real path: %+v", e)
			}
			if loses := e.Kind == Delete || e.Kind == Overwrite || e.Replace; !loses && len(e.AtRisk) > 0 || loses && e.Kind != Move && len(e.AtRisk) == 0 {
				t.Fatalf("kind and files at risk disagree: %+v", e)
			}
			if analysis.IsPlan && e.Kind != Delete && e.Kind != Move {
				t.Fatalf("a plan holds %+v", e)
			}
		}
	})
}
