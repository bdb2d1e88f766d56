//go:build !linux

package fsys

import "os"

func onRclone(*os.File) bool { return false }

// RcloneMounts returns nothing here: only Linux names a mount after rclone.
func RcloneMounts() []string { return nil }
