package observe

import "github.com/filegov/filegov/pending"

// takeAnswer gives a call the consent that its host asked a person for. The
// call has run, so the answer was yes. That is audited even if it changed no file.
func (v *visit) takeAnswer(c *call) error {
	given := c.Consent.IfRun
	if given == nil {
		return nil
	}
	err := v.ledger.Update(v.ctx, func(tx *pending.Tx) error {
		return tx.Audit(pending.Event{Type: "approved", Actor: given.By, Scope: c.Scope, Paths: given.Removes, Detail: c.Command})
	})
	if err == nil {
		c.Consent = *given
	}
	return err
}
