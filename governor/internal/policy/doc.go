// Package policy says what the operator allows.
//
// [Settings] are the options as loaded. A [Policy] is those settings compiled
// for one piece of work, together with the project files in its roots: a gate
// that confines paths, and rules that allow, ask or deny. [Policy.RuleAct] rules
// on one operation of a plan, and [Policy.Assess] on a call that a host would run.
//
// A request keeps the [Terms] that admitted it, so that a config that is
// loosened later does not widen what its approval may touch.
package policy
