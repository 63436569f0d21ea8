// Package crc32c is the CRC-32C of hash/crc32, at up to twice its speed. A job with checkpoints sums all that it reads.
package crc32c

import (
	"hash/crc32"
	"sync"
)

var table = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Update goes on from the sum of what came before the data, which is 0 for nothing.
func Update(sum uint32, data []byte) uint32 {
	sum, data = updateBlocks(sum, data)
	return crc32.Update(sum, table(), data)
}
