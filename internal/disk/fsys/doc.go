// Package fsys makes the system calls that reach a user's files.
//
// Every call names one entry of a directory that is already open, and none
// follows a symbolic link, so a path cannot be redirected between a check and
// its use. The sys_*.go files hold the primitives of each platform and nothing
// else.
package fsys
