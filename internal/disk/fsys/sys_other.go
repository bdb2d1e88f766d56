//go:build !linux && !darwin

package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Supported reports whether filegov works on this system.
const Supported = false

var errSystem = errors.ErrUnsupported

func openDirAt(*os.File, string) (*os.File, error)               { return nil, errSystem }
func openFileAt(*os.File, string) (*os.File, error)              { return nil, errSystem }
func readAt(*os.File, string, int64, []byte, io.Writer) error    { return errSystem }
func createAt(*os.File, string, fs.FileMode) (*os.File, error)   { return nil, errSystem }
func statAt(*os.File, string) (Stat, error)                      { return Stat{}, errSystem }
func readlinkAt(*os.File, string) (string, error)                { return "", errSystem }
func mkdirAt(*os.File, string, fs.FileMode) error                { return errSystem }
func mknodAt(*os.File, string, Stat) error                       { return errSystem }
func unlinkAt(*os.File, string, bool) error                      { return errSystem }
func renameOver(*os.File, string, *os.File, string) error        { return errSystem }
func renameNoReplace(*os.File, string, *os.File, string) error   { return errSystem }
func exchange(*os.File, string, *os.File, string) error          { return errSystem }
func symlinkAt(string, *os.File, string) error                   { return errSystem }
func linkAt(*os.File, string, *os.File, string) error            { return errSystem }
func chownAt(*os.File, string, int, int) error                   { return errSystem }
func chmodAt(*os.File, string, fs.FileMode) error                { return errSystem }
func setTimesAt(*os.File, string, int64, int64) error            { return errSystem }
func writeOut(*os.File) error                                    { return errSystem }
func syncVolume(*os.File) error                                  { return errSystem }
func canSyncVolume(*os.File, Volume) bool                        { return false }
func duplicate(*os.File) (*os.File, error)                       { return nil, errSystem }
func listXattrs(*os.File) ([]string, error)                      { return nil, errSystem }
func getXattr(*os.File, string) ([]byte, error)                  { return nil, errSystem }
func setXattr(*os.File, string, []byte) error                    { return errSystem }
func removeXattr(*os.File, string) error                         { return errSystem }
func writable(*os.File) bool                                     { return false }
func nextData(_ *os.File, offset, size int64) (start, end int64) { return offset, size }

func createCloneAt(*os.File, string, *os.File) (*os.File, bool, error) { return nil, false, errSystem }
