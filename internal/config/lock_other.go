//go:build !unix

package config

import (
	"errors"
	"os"
)

func lock(*os.File) error { return errors.ErrUnsupported }
