package ledger

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/secrets"
)

// A hooked command may hold a whole file, as a heredoc or a patch does, and a
// preview is kept for good. So a preview has only the start of a long command.
// The whole is in the seal, which is dropped when the request ends.
const maxKeptCommand = 2 << 10

// KeptCommand returns as much of a hooked command as a record keeps. It masks
// secrets before it cuts, since half a secret may not be recognised.
func KeptCommand(command string) string {
	masked := mask(command)
	if len(masked) <= maxKeptCommand {
		return masked
	}
	return strings.ToValidUTF8(masked[:maxKeptCommand], "") + "…"
}

// Command returns the hooked command or tool call with its secrets unmasked, as far as it is kept.
func (s *Stored) Command() string {
	switch {
	case s.Seal.Command != "" && hasSeal(s.Status):
		return s.Seal.Command
	case !s.Preview.Cut && len(s.Preview.Exact) > maxKeptCommand && !hasSeal(s.Status): // stored by format 1
		return KeptCommand(s.Preview.Exact)
	}
	return s.Preview.Exact
}

func mask(text string) string {
	if text == "" {
		return ""
	}
	masked, _ := secrets.Mask(text)
	return masked
}

// maskWarnings returns a copy that is never nil, with the commands that warnings quote masked.
func maskWarnings(warnings []model.Warning) []model.Warning {
	masked := slices.AppendSeq([]model.Warning{}, slices.Values(warnings))
	for i, w := range masked {
		if w.Code == effects.WarnBeyondUndo {
			masked[i].Message = mask(w.Message)
		}
	}
	return masked
}
