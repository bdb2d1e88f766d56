//go:build !linux && !darwin

package fsys

import "os"

func openDescriptor(*os.File, string) (descriptor, error) { return 0, errSystem }
func (descriptor) pread([]byte, int64) (int, error)       { return 0, errSystem }
func (descriptor) close()                                 {}
