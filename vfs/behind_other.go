//go:build !linux

package vfs

import (
	"io"
	"os"
)

func writeBehind(file *os.File) (_ io.Writer, synced func()) { return file, func() {} }
