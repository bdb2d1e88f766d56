//go:build !unix

package durable

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where files have no Unix owner.
func keepOwner(*os.File, fs.FileInfo) {}
