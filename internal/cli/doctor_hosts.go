package cli

import (
	"fmt"
	"os"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/text/escape"
)

// hostFindings are doctor's checks of the hosts' settings.
func hostFindings(roots []string) (findings []governor.Finding) {
	for _, root := range roots {
		for _, h := range host.All() {
			findings = append(findings, checkHost(h, root)...)
		}
	}
	return findings
}

func checkHost(h host.Host, root string) (findings []governor.Finding) {
	report := func(ok bool, hint, format string, args ...any) {
		findings = append(findings, governor.Finding{Check: "hosts", OK: ok, Message: escape.Line(fmt.Sprintf(format, args...)), Hint: escape.Line(hint)})
	}
	status, err := connect.Check(h, root)
	if err != nil {
		report(false, "correct that file: "+h.Title+" may skip the hook until then", "%v", err)
	}
	if !status.Connected {
		return findings
	}
	for _, p := range status.Problems {
		report(false, "run `files connect "+h.Name+"` in "+root+" again, with --strict if you gave it before", "%s: %s", p.Path, p.Message)
	}
	home, _ := os.UserHomeDir() // without one there are no settings in it
	if p, off := connect.SwitchedOff(h, root, home); off {
		report(false, "remove that setting", "%s: %s", p.Path, p.Message)
	}
	if len(findings) == 0 {
		report(true, "", "%s is connected in %s", h.Title, root)
	}
	if status.Reminder != "" {
		report(true, "", "%s", status.Reminder)
	}
	return findings
}
