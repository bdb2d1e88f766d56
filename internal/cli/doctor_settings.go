package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/text/escape"
)

// settingFindings reports the settings that are valid but have no effect.
func settingFindings(file string, roots []string) []governor.Finding {
	user, err := config.Load(file)
	if err != nil {
		return []governor.Finding{failedCheck("config", err)}
	}
	everywhere := slices.Concat(roots, user.Roots, paths.Resolver{}.OfAll(user.Roots))
	findings := strayPatterns(file, user, everywhere)
	for _, root := range roots {
		if project, err := config.LoadProject(root); err == nil { // else the check of the roots says why
			findings = append(findings, strayPatterns(filepath.Join(root, config.ProjectFile), project, everywhere)...)
		}
	}
	if len(user.Notify) > 0 {
		if _, err := exec.LookPath(user.Notify[0]); err != nil {
			findings = append(findings, governor.Finding{
				Check: "notify", Message: escape.Line(fmt.Sprintf("the program %q is not found or cannot be run, so nobody is told of a request", user.Notify[0])),
				Hint: `install it or give its full path, with each argument apart: notify = ["program", "argument"]`,
			})
		}
	}
	return findings
}

// strayPatterns reports the absolute patterns that are meant to protect, but lie in no root.
func strayPatterns(name string, file config.File, roots []string) (findings []governor.Finding) {
	patterns := slices.Clone(file.Protect)
	for _, rule := range file.Rules {
		if rule.Decision != config.Allow {
			patterns = append(patterns, rule.Paths...)
		}
	}
	for _, p := range patterns {
		_, rest, _ := strings.Cut(p, "/")
		if len(roots) == 0 || !strings.HasPrefix(p, "/") && !strings.HasPrefix(p, "~/") || reachesRoot(p, roots) {
			continue
		}
		findings = append(findings, governor.Finding{
			Check: "patterns", Message: escape.Line(fmt.Sprintf("%s: %q is an absolute path that lies in no root, so it matches nothing", name, p)),
			Hint: escape.Line(fmt.Sprintf("for a path from the top of a root, write %q; otherwise correct or remove it", "./"+rest)),
		})
	}
	return findings
}

func reachesRoot(glob string, roots []string) bool {
	glob, err := typedPath(glob)
	return err != nil || slices.ContainsFunc(roots, func(root string) bool { return mayOverlap(glob, root) || mayOverlap(paths.Real(glob), root) })
}

// mayOverlap reports whether an absolute glob can match dir, or something above or below it.
func mayOverlap(glob, dir string) bool {
	parts := strings.Split(pattern.Fold(glob), "/")
	names := strings.Split(pattern.Fold(dir), "/")
	for i, part := range parts[:min(len(parts), len(names))] {
		if part == "**" || !doublestar.ValidatePattern(part) { // braces may hold a slash
			return true
		} else if part != names[i] && !doublestar.MatchUnvalidated(part, names[i]) {
			return false
		}
	}
	return true
}
