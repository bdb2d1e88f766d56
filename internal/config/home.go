package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Home is where filegov keeps its own files. Both paths are absolute.
type Home struct{ ConfigDir, StateDir string }

// Dirs returns both directories. The zero Home has none.
func (h Home) Dirs() []string {
	if h == (Home{}) {
		return nil
	}
	return []string{h.ConfigDir, h.StateDir}
}

// ConfigFile returns the path of the user's config.
func (h Home) ConfigFile() string { return filepath.Join(h.ConfigDir, own.Config) }

// KeyFile returns the path of the key that encrypts the store.
func (h Home) KeyFile() string { return filepath.Join(h.ConfigDir, own.Key) }

// StoreFile returns the path of the store.
func (h Home) StoreFile() string { return filepath.Join(h.StateDir, own.Store) }

// TrashDir returns the trash for files on the same mount as the state.
func (h Home) TrashDir() string { return filepath.Join(h.StateDir, own.Trash) }

// ChannelsDir returns where a server notes how far each chat and webhook has got.
func (h Home) ChannelsDir() string { return filepath.Join(h.StateDir, own.Channels) }

// Locate returns the home in dir, or else in $FILEGOV_HOME, or else in the XDG
// base directories. It creates nothing.
func Locate(dir string) (Home, error) {
	dir = cmp.Or(dir, os.Getenv("FILEGOV_HOME"))
	if dir != "" {
		// No shell expands the variables in an agent host's settings.
		dir, err := paths.ExpandTilde(dir)
		if err == nil {
			dir, err = filepath.Abs(dir)
		}
		if err != nil {
			return Home{}, locateError(err)
		}
		return Home{ConfigDir: dir, StateDir: dir}, nil
	}
	configDir, err := baseDir("XDG_CONFIG_HOME", "~/.config")
	if err != nil {
		return Home{}, locateError(err)
	}
	stateDir, err := baseDir("XDG_STATE_HOME", "~/.local/state")
	if err != nil {
		return Home{}, locateError(err)
	}
	return Home{ConfigDir: filepath.Join(configDir, "filegov"), StateDir: filepath.Join(stateDir, "filegov")}, nil
}

func locateError(err error) error {
	return fmt.Errorf("cannot tell where filegov's files live: %w; set FILEGOV_HOME to an absolute path", err)
}

// baseDir ignores a relative path in the variable, as the XDG specification asks.
func baseDir(variable, fallback string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir, nil
	}
	return paths.ExpandTilde(fallback)
}
