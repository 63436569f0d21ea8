// Package paging gives out memory that the system pages out to a file when it runs short.
package paging

import (
	"sync"
)

// File backs such memory. Any goroutine may use it.
type File struct {
	folder string
	mutex  sync.Mutex
	mapping
}

// In returns a File that takes space in a folder, from its first use until it is closed.
func In(folder string) *File { return &File{folder: folder} }

// Map returns zeroed memory, which must hold no pointers.
func (f *File) Map(bytes int) ([]byte, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.extend(f.folder, bytes)
}
