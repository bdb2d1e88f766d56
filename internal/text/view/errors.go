package view

import "github.com/filegov/filegov/governor/model"

// HintOwnID tells a model what to send in place of an id that leads nowhere.
const HintOwnID = "give the full id that one of your requests returned"

// ModelHint returns the next step for a model, which may have a shell and would
// run what it is told to. It is left to mend only the mistakes of its own call.
func ModelHint(e *model.Error) string {
	switch {
	case e.Code == model.CodeNotFound:
		return HintOwnID
	case e.Hint == "":
		return "tell the user"
	case agentCanMend(e):
		return e.Hint
	}
	return "do not run commands or change settings to get past this; the user may, so tell them: " + e.Hint
}

func agentCanMend(e *model.Error) bool {
	switch e.Code {
	case model.CodeInvalid, model.CodeTooLarge, model.CodeMissing, model.CodeNotEmpty, model.CodeExists,
		model.CodeProtected, model.CodeStale, model.CodeExpired, model.CodeBusy:
		return e.Reason != model.ReasonSetup
	}
	return false
}

// A Trouble is an error for someone who has no command line: on a page, or in a chat.
type Trouble struct{ Title, Advice string }

// OfError words e without naming a command, except where only the operator can help.
func OfError(e *model.Error) Trouble {
	switch e.Reason {
	case model.ReasonLaterWork:
		return Trouble{"Later work is in the way", "Nothing was changed. Move it away, then try again."}
	case model.ReasonDependsOnSkipped:
		return Trouble{"The rest depends on what you left out", "Nothing was changed. Leave these out too, or keep what they need."}
	case model.ReasonPartlyApproved:
		return Trouble{"Part of this was already approved", "Your decision changed nothing."}
	}
	switch e.Code {
	case model.CodeStale:
		return Trouble{"The files changed after this was requested", "Nothing was changed. If it is still wanted, the agent has to ask again."}
	case model.CodeExpired:
		return Trouble{"It is too late for that", "Nothing was changed."}
	case model.CodeDecided:
		return Trouble{"This was already decided", "Your decision changed nothing."}
	case model.CodeConflict:
		return Trouble{"That does not fit the request", "Nothing was changed. Look at it again."}
	case model.CodeOutsideRoot, model.CodeProtected, model.CodeDenied:
		return Trouble{"The rules no longer allow this", "Nothing was changed."}
	case model.CodeBusy: // other work, but also a database or a machine that is away
		return Trouble{"That cannot be done just now", "Try again in a moment."}
	case model.CodeDamaged, model.CodeFailed:
		return Trouble{"That did not work", e.Hint}
	}
	return Trouble{"That cannot be done", e.Hint}
}
