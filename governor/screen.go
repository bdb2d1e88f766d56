package governor

import "github.com/filegov/filegov/governor/internal/judge"

// Screen rules on a call where there is no [Hook] to ask, because the governor
// is a server that only the agent's tools reach. It reads no config, key or
// store, so it can neither park nor save: a call that puts nothing but scratch
// at risk passes, and any other is refused with a pointer to those tools.
//
// The scratch patterns are as in [Options].
func Screen(call Call, scratch []string) Judgement { return judge.Screen(call, scratch) }
