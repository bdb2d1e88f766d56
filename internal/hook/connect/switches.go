package connect

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/hook/host"
)

// Obstacles returns the settings and variables that keep h from running our hook
// in project. Installing again mends none of them: they are the user's own.
func Obstacles(h host.Host, project string) []Problem {
	return append(switchedOff(h, project), distrust(h, project)...)
}

func switchedOff(h host.Host, project string) (problems []Problem) {
	for _, s := range h.Settings.Switches {
		for _, path := range settingsFiles(h, project, s.Files) {
			value := setting(path, strings.Split(s.Key, ".")...)
			if s.Item != "" && slices.ContainsFunc(texts(value), func(item string) bool { return strings.Contains(item, s.Item) }) {
				problems = append(problems, Problem{path, s.Key + " switches the hook off", "take it out of that list"})
			}
			if set, ok := value.(bool); ok && s.Item == "" { // the first file that has the setting decides
				if set == s.Off {
					problems = append(problems, Problem{path, fmt.Sprintf("%s is %t, so the hook does not run", s.Key, set), "remove that setting"})
				}
				break
			}
		}
	}
	for _, name := range h.Settings.OffVars {
		if isTrue(name) {
			problems = append(problems, Problem{"$" + name, "it is set, so " + h.Title + " does not run the hook", "unset it"})
		}
	}
	return problems
}

func isTrue(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(variable)))
}

// settingsFiles returns the paths that the Files of a [host.Switch] stand for.
func settingsFiles(h host.Host, project string, files []string) (found []string) {
	for _, file := range files {
		if below, inHome := paths.CutHome(file); inHome {
			found = append(found, userFile(h, below))
		} else if strings.HasPrefix(file, "/") {
			matches, _ := filepath.Glob(file) // the patterns are constants
			slices.Reverse(matches)           // of such files, the last one counts
			found = append(found, matches...)
		} else {
			found = append(found, filepath.Join(project, file))
		}
	}
	return found
}

// userFile returns where h keeps a file that is usually at this path in the home directory, or "".
func userFile(h host.Host, usual string) string {
	home, _ := paths.Home() // without one, only a variable can say
	dir := h.StateDir(home, os.Getenv)
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Base(usual))
}

// setting returns the value at a key of a JSON or TOML file. A file that cannot be read sets nothing.
func setting(path string, key ...string) any {
	value, _ := inspect(path, func(content []byte) (value any, err error) {
		if filepath.Ext(path) == ".toml" {
			err = toml.Unmarshal(withoutMark(content), &value)
			return value, err
		}
		f, err := parseJSON(content)
		if err != nil {
			return nil, err
		}
		f.doc.Standardize()
		err = json.Unmarshal(f.doc.Pack(), &value)
		return value, err
	})
	for _, part := range key {
		parent, _ := value.(table)
		value = parent[part]
	}
	return value
}

// texts returns the strings in a setting that is a list.
func texts(value any) (items []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			items = append(items, text)
		}
	}
	return items
}
