package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestMain(m *testing.M) {
	defer filetest.RemoveBinary()
	m.Run()
}

// eachPage runs check on the README, CONTRIBUTING.md and each page under docs/.
func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"*.md", "docs/guides/*.md", "docs/*.md"} {
		pages, err := filepath.Glob("../../../" + pattern)
		filetest.Check(t, err)
		if len(pages) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, path := range pages {
			text, err := os.ReadFile(path)
			filetest.Check(t, err)
			t.Run(filepath.Base(path), func(t *testing.T) { check(t, path, string(text)) })
		}
	}
}

// matches returns the groups of each match.
func matches(pattern, text string) (groups [][]string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1:])
	}
	return groups
}

// blocks returns the language and the text of each fenced block in one of the languages.
func blocks(languages, text string) [][]string {
	return matches("(?ms)^```("+languages+")\n(.*?)^```", text)
}

func TestEveryCommandAndFlagThatIsNamedExists(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, mention := range matches("`files ([^`]+)`", text) {
			words := strings.FieldsFunc(mention[0], func(r rune) bool { return strings.ContainsRune(" \n[]|\\", r) })
			root := cli.Command()
			root.InitDefaultHelpCmd()
			cmd, _, err := root.Find(words)
			if err != nil || cmd == root && words[0] == strings.ToLower(words[0]) && words[0][0] != '-' {
				t.Errorf("files %s: no such command", mention[0])
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, word := range words {
				if word == "--" {
					break
				}
				if flag, ok := strings.CutPrefix(word, "--"); ok && cmd.Flag(flag) == nil {
					t.Errorf("files %s: no flag %s", mention[0], word)
				}
			}
		}
	})
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range matches(`(?:^|[ !(\n])\[[^]]+\]\(([^):]+)\)`, text) {
			file, anchor, _ := strings.Cut(link[0], "#")
			target := filepath.Join(filepath.Dir(path), file)
			if file == "" {
				target = path
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if anchor != "" {
				linked, _ := os.ReadFile(target)
				if matches("(?im)^#+ `?("+strings.ReplaceAll(anchor, "-", "[ `,.-]+")+")`?$", string(linked)) == nil {
					t.Errorf("%s: no such heading", link[0])
				}
			}
		}
	})
}

func TestEveryConfigAndPlanThatIsShownLoads(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range blocks("toml|json", text) {
			var err error
			if block[0] == "toml" {
				dir := t.TempDir()
				filetest.Write(t, dir, filetest.Tree{"config.toml": block[1]})
				_, err = config.Load(dir + "/config.toml")
			} else if strings.HasPrefix(block[1], `{"reason"`) {
				_, err = governor.ParsePlan(strings.NewReader(block[1]))
			}
			if err != nil {
				t.Errorf("%v in:\n%s", err, block[1])
			}
		}
	})
}
