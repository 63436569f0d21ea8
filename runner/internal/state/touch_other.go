//go:build !amd64 || purego

package state

import "unsafe"

// These read what touch_amd64.go only hints at.

func touchAddresses(addresses []*byte) {
	var sum byte
	for _, address := range addresses {
		sum += *address
	}
	keep(sum)
}

func touchItems(pages []unsafe.Pointer, itemBytes int, ids []uint32) {
	var sum byte
	for _, id := range ids {
		if page := int(id >> pageShift); page < len(pages) {
			item := unsafe.Add(pages[page], int(id&(pageItems-1))*itemBytes)
			sum += *(*byte)(item)
			for at := min(itemBytes, mostTouched) - 1; at > 0; at -= lineBytes {
				sum += *(*byte)(unsafe.Add(item, at))
			}
		}
	}
	keep(sum)
}

func touchCells(cells []uint64, hashes []uint32) {
	sum, mask := uint64(0), uint32(len(cells)-1)
	for _, hash := range hashes {
		sum += cells[hash&mask] + cells[(hash+nearCells-1)&mask]
	}
	keep(byte(sum))
}

// keep stops the compiler from dropping the loads.
//
//go:noinline
func keep(byte) {}
