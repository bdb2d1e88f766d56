// Package own names the files that filegov keeps for itself.
package own

// In the config directory.
const (
	Config = "config.toml"
	Key    = "key"
	Hub    = "hub.json" // the hub that the machine has joined, and its token
)

// In the state directory.
const (
	Store       = "state.db"
	StoreLock   = "state.lock"
	WorkLock    = "work.lock"
	Locks       = "locks"   // one for each root, and each directory above one
	Content     = "content" // what pending requests would write
	Trash       = "trash"
	Clock       = "clock.json" // the dates that earlier purges read
	Checkpoints = "checkpoints"
	Channels    = "channels"  // how far each chat and webhook has got
	Connected   = "connected" // what `files connect` wrote, by project
	Tokens      = "tokens.json"
	TokensLock  = "tokens.lock"
)

// In a root.
const (
	ProjectFile = ".filegov.toml"
	LocalTrash  = ".filegov-trash" // on a mount other than the state directory's
)

// InHome lists all that the config and state directories hold. The gate refuses
// these even where a root lies beside them, so a new name belongs here too.
func InHome() []string {
	return []string{Config, Key, Hub, Store, StoreLock, WorkLock, Locks, Content, Trash, Clock, Checkpoints, Channels, Connected, Tokens, TokensLock}
}
