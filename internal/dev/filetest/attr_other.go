//go:build !linux && !darwin

package filetest

import "io/fs"

// SetXattr sets an extended attribute, and reports whether the disk has them.
func SetXattr(_, _, _ string) bool { return false }

func ownerAndAttributes(string, fs.FileInfo) string { return "" }
