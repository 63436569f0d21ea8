//go:build !purego

package state

import "unsafe"

// These only hint at what will be read. The processor goes on while the memory comes, which no load in Go lets it do.

//go:noescape
func touchAddresses(addresses []*byte)

// touchItems takes pages of pageItems items each, and passes over an id that has no page.
//
//go:noescape
func touchItems(pages []unsafe.Pointer, itemBytes int, ids []uint32)

// touchCells takes the first nearCells that an index tries for each hash.
//
//go:noescape
func touchCells(cells []uint64, hashes []uint32)
