package connect

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/hook/host"
)

func skillFile(h host.Host) string { return path.Join(h.Settings.SkillsDir, Name, "SKILL.md") }

// isOurSkill keeps us from writing over, or removing, some other file that is at
// the skill's path or that a link there leads to.
func isOurSkill(content []byte) bool {
	lines := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
	end := slices.Index(lines[1:], "---")
	return lines[0] == "---" && end >= 0 && slices.Contains(lines[1:1+end], "name: "+Name)
}

func addSkill(text string) transform {
	return func(content []byte) ([]byte, error) {
		if len(content) > 0 && !isOurSkill(content) {
			return nil, errors.New("it is not filegov's skill, and would be lost")
		}
		return []byte(text), nil
	}
}

func removeSkill(content []byte) ([]byte, error) {
	if isOurSkill(content) {
		return nil, nil
	}
	return content, nil
}

// skillIsShared reports whether another host that may be connected reads the same
// skill as h, by the same path or through a link.
func skillIsShared(h host.Host, project string) bool {
	skill, err := os.Stat(filepath.Join(project, skillFile(h)))
	if err != nil {
		return false
	}
	return slices.ContainsFunc(host.All(), func(other host.Host) bool {
		theirs, err := os.Stat(filepath.Join(project, skillFile(other)))
		if other.Name == h.Name || err != nil || !os.SameFile(skill, theirs) {
			return false
		}
		status, err := Check(other, project)
		return err != nil || status.Connected
	})
}
