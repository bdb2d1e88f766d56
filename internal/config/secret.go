package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/filegov/filegov/internal/disk/paths"
)

func (s source) parseSecretFile(name string) (string, error) {
	if _, err := parseWord(name); err != nil {
		return "", err
	}
	if looksLikeSecret(name) {
		return "", errors.New("this is the secret itself; save it in a file, and give that file's name")
	}
	path, err := paths.ExpandHome(name)
	if err != nil || filepath.IsAbs(path) {
		return filepath.Clean(path), err
	}
	return filepath.Abs(filepath.Join(filepath.Dir(s.path), path))
}

func looksLikeSecret(s string) bool {
	bot, _, isPair := strings.Cut(s, ":")
	if _, err := strconv.Atoi(bot); isPair && err == nil {
		return true
	}
	return strings.HasPrefix(s, "xoxb-") || strings.HasPrefix(s, "xapp-") || strings.HasPrefix(s, "whsec_")
}

// ReadSecret returns the one word that a token's or a secret's file holds. Any error is an *Error.
func ReadSecret(path string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", &Error{File: path, Message: "does not exist", Hint: "save the secret there, or correct its name in the config"}
	}
	text, err := read(path)
	if err != nil {
		return "", err
	}
	secret, ok := CleanSecret(text)
	if !ok {
		return "", &Error{File: path, Message: "does not hold one secret", Hint: "save the secret alone in it, without quotes or a name"}
	}
	return secret, nil
}

// CleanSecret takes off what editors and shells put around a secret, and reports whether one is left.
func CleanSecret(text string) (string, bool) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	secret := strings.TrimSpace(text)
	isStray := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }
	return secret, err == nil && secret != "" && !strings.ContainsFunc(secret, isStray)
}
