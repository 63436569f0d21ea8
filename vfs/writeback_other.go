//go:build !linux

package vfs

import "os"

func startWriteback(*os.File, int64, int64) {}
