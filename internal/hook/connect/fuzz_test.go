package connect

import (
	"bytes"
	"testing"

	"github.com/filegov/filegov/internal/hook/host"
)

// FuzzSettings checks that whatever settings we agree to edit stay readable, that
// a second install changes nothing, and that removal leaves nothing of ours.
func FuzzSettings(f *testing.F) {
	f.Add([]byte("{/* a */\"hooks\": {\"PreToolUse\": [ // b\n{\"hooks\":[{\"command\":\"files hook codex\"} // c\n,]},\n]}}"))
	f.Add([]byte(`{"mcpServers":{"filegov":{"command":"x","env":{"FILEGOV_HOME":"y"}}}}`))
	f.Add([]byte("a = 1 # b\n[mcp_servers]\nfilegov = {command = 'x', env_vars = [{a = 1}]}\n[[c]]\n"))
	h, err := host.Lookup("codex")
	if err != nil {
		f.Fatal(err)
	}
	opts := Options{Binary: "/files"}
	s := newServer(h.Name, h.Settings, opts)
	add, err := addHooks(h, opts)
	if err != nil {
		f.Fatal(err)
	}
	pairs := []struct{ add, remove transform }{
		{add, removeHooks(h)},
		{addJSONServer(s), editJSON(removeJSONServer)},
		{addTOMLServer(s), removeTOMLServer},
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, pair := range pairs {
			once, err := pair.add(bytes.Clone(content))
			if err != nil {
				continue
			}
			if twice, err := pair.add(bytes.Clone(once)); err != nil || !bytes.Equal(once, twice) {
				t.Fatalf("%q became %q, then %q, %v", content, once, twice, err)
			}
			removed, err := pair.remove(bytes.Clone(once))
			if err != nil || bytes.Equal(removed, once) {
				t.Fatalf("removing from %q gave %q, %v", once, removed, err)
			}
			if _, err := pair.remove(removed); err != nil {
				t.Fatalf("removing from %q gave %q, which is unreadable: %v", once, removed, err)
			}
		}
	})
}
