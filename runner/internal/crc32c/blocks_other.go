//go:build !amd64 || purego

package crc32c

func updateBlocks(sum uint32, data []byte) (_ uint32, rest []byte) { return sum, data }
