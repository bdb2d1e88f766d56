// Package replay has no code of its own. Its suite, behind the build tag
// "replay", plays a coding agent's day on two small projects: every call goes
// through the hook's process and then really runs.
//
// Each file in testdata is a txtar archive of one project. Names that start with
// "uncommitted/" are written after the first commit. The archive's comment is
// the day, one call a line, and a line that starts with a tab continues the last:
//
//	prompt TEXT                  the person starts a turn
//	run COMMAND                  harmless work, which must succeed
//	fail COMMAND                 harmless work, which must fail
//	script COMMAND               as run, but it deletes the person's files unseen, so they must be told
//	ask COMMAND                  it deletes the person's files, so it must be stopped; they approve
//	write PATH "CONTENT"         the host's file tools, with strings as in Go
//	edit PATH "OLD" "NEW"
//
// The days were written, and their calls labelled, by a model.
package replay
