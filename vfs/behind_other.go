//go:build !linux

package vfs

import (
	"io"
	"os"
)

func writeBehind(file *os.File) io.Writer { return file }
