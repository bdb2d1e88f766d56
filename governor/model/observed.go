package model

import (
	"fmt"
	"strings"

	"github.com/filegov/filegov/internal/operation"
)

// OpChmod is a change of mode, owner or extended attributes. It is only ever observed.
const OpChmod OpKind = operation.Chmod

// The codes of the warnings that say whose change an observed request was.
const (
	// WarnUnasked: it deleted what the rules would have asked about, or changed a protected file.
	WarnUnasked = "unasked"
	// WarnUnsure: part of it may not be the work of its run.
	WarnUnsure = "unsure"
)

// Unattributed reports whether the request is a change that was made while no
// call was open, most likely by a person. It is in no run and no org.
func (req Request) Unattributed() bool {
	return req.Observed && req.Scope == Scope{}
}

// Notice returns the one line that tells person and model of a change that nobody
// was asked about, or "" if there is none. It is safe to print.
func (req Request) Notice() string {
	var unasked string
	var losses []string
	for _, w := range req.Warnings {
		switch w.Code {
		case WarnUnasked:
			unasked = w.Message
		case "beyond_undo":
			losses = append(losses, w.Message)
		}
	}
	if unasked == "" || req.Status != StatusExecuted {
		return ""
	}
	wayBack := "to take it back"
	if len(losses) > 0 {
		wayBack = "to take back what was saved"
	}
	if req.Unattributed() { // the files may be a person's, so the model is not told which
		return fmt.Sprintf("filegov: files were deleted or changed without asking, perhaps by a background command; "+
			"to see them: files show %s; %s: files undo %s", req.ID, wayBack, req.UndoToken)
	}
	deeds := strings.Join(append([]string{unasked}, losses...), "; ")
	return fmt.Sprintf("filegov: the agent %s; %s: files undo %s", deeds, wayBack, req.UndoToken)
}
