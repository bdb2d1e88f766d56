package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// SetTelegram saves c as the [telegram] table of the config at path, in place of any that is there.
func SetTelegram(path string, c Chat) error {
	tokenFile := c.TokenFile
	if filepath.Dir(tokenFile) == filepath.Dir(path) {
		tokenFile = filepath.Base(tokenFile)
	}
	var people []string
	for _, id := range slices.Sorted(maps.Keys(c.Reviewers)) {
		people = append(people, quote(id)+" = "+quote(c.Reviewers[id]))
	}
	lines := fmt.Sprintf("[telegram]\ntoken_file = %s\nchat = %s\nreviewers = { %s }\norg = %s\n",
		quote(tokenFile), c.Conversation, strings.Join(people, ", "), quote(c.Org))
	if c.API != "" {
		lines += "api = " + quote(c.API) + "\n"
	}
	_, err := edit(path, func(doc *document) error {
		text, err := ReplaceTable(doc.text, []string{"telegram"}, lines)
		if err != nil {
			return err
		}
		*doc, err = source{path: path, text: text}.parse()
		return err
	})
	return err
}
