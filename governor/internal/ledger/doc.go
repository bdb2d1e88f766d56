// Package ledger takes requests through their states, and keeps the store and the trash in step.
package ledger
