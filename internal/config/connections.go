package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/own"
)

// Connections holds, for each host that is connected in a project, the flags
// that `files connect` was given. It is kept with filegov's state, so that it
// outlasts the host's settings in the project.
type Connections map[string][]string

func (h Home) connectionsFile(project string) string {
	sum := sha256.Sum256([]byte(project))
	return filepath.Join(h.StateDir, own.Connected, hex.EncodeToString(sum[:16])+".json")
}

// Connections returns those of the project at a real path.
func (h Home) Connections(project string) (Connections, error) {
	file := h.connectionsFile(project)
	connections := Connections{}
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return connections, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &connections)
	}
	if err != nil || connections == nil {
		return nil, &Error{File: file, Message: fmt.Sprintf("the hosts of %q cannot be read from it", project), Hint: "remove it, and run `files connect` there again"}
	}
	return connections, nil
}

// MoveConnections gives a project that has moved the connections of its old path, and
// returns those. A host that has been connected at the new path since keeps its flags.
func (h Home) MoveConnections(from, to string) (Connections, error) {
	moved, err := h.Connections(from)
	if err != nil || len(moved) == 0 {
		return nil, err
	}
	all, err := h.Connections(to)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(moved, func(host string, _ []string) bool {
		_, connected := all[host]
		return connected
	})
	maps.Copy(all, moved)
	if err := h.SaveConnections(to, all); err != nil {
		return nil, err
	}
	return moved, h.SaveConnections(from, nil)
}

// SaveConnections replaces those of a project.
func (h Home) SaveConnections(project string, connections Connections) error {
	file := h.connectionsFile(project)
	if len(connections) == 0 {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return systemError(file, "remove", err)
		}
		return nil
	}
	content, err := json.Marshal(connections)
	if err == nil {
		err = durable.MkdirAll(filepath.Dir(file), 0o700)
	}
	if err == nil {
		err = durable.WriteFile(file, content, 0o600)
	}
	if err != nil {
		return systemError(file, "save", err)
	}
	return nil
}
