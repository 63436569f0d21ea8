package checkpoint

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"path/filepath"

	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/vfs"
)

// Run is a file of state records in the order of their keys. The first byte of a key is its key group.
type Run struct {
	File    string `json:"file"`
	Bytes   int64  `json:"bytes"`
	Records int64  `json:"records"`
	// Replaced counts the records of earlier runs that this one has made needless.
	Replaced int64 `json:"replaced,omitzero"`
	// Salt is part of every block's checksum, so that another run's file does not pass for this one.
	Salt uint32 `json:"salt"`
}

const (
	blockBytes  = 64 << 10
	headerBytes = 8
	// The last block of a run is its index: where each key group starts, and where the last ends.
	indexBytes = 8 * (state.KeyGroups + 1)
)

func blockChecksum(salt uint32, offset int64, payload []byte) uint32 {
	return crc32.Update(salt^uint32(offset), crc32.MakeTable(crc32.Castagnoli), payload)
}

// runWriter takes records in the order of their keys. A block holds records of one key group.
type runWriter struct {
	out   *bufio.Writer
	run   *Run
	block []byte
	index []byte
}

// add takes a nil value for a removal. An error stays in the buffered writer until finish.
func (w *runWriter) add(key, value []byte) {
	w.startGroup(int(key[0]))
	size := uint64(len(value)) + 1
	if value == nil {
		size = 0
	}
	w.block = binary.AppendUvarint(binary.AppendUvarint(w.block, uint64(len(key))), size)
	w.block = append(append(w.block, key...), value...)
	w.run.Records++
	if len(w.block) >= blockBytes {
		w.endBlock()
	}
}

func (w *runWriter) addChanges(changes *state.Changes) {
	for key, value := range changes.Sorted() {
		w.add(key, value)
	}
	w.run.Replaced += changes.Replaced
}

func (w *runWriter) startGroup(group int) {
	for len(w.index) <= 8*group {
		w.endBlock()
		w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.run.Bytes))
	}
}

func (w *runWriter) endBlock() {
	if len(w.block) == 0 {
		return
	}
	header := binary.LittleEndian.AppendUint32(w.out.AvailableBuffer(), uint32(len(w.block)))
	_, _ = w.out.Write(binary.LittleEndian.AppendUint32(header, blockChecksum(w.run.Salt, w.run.Bytes, w.block)))
	_, _ = w.out.Write(w.block)
	w.run.Bytes += headerBytes + int64(len(w.block))
	w.block = w.block[:0]
}

func (w *runWriter) finish() error {
	w.startGroup(state.KeyGroups)
	w.block = w.index
	w.endBlock()
	return w.out.Flush()
}

// runReader reads the records of some key groups of a run.
type runReader struct {
	file        vfs.File
	path        string
	run         Run
	offset, end int64
	block, rest []byte

	// age orders the readers of a merge: the newest run has the highest.
	age        int
	key, value []byte
}

func openRun(files vfs.FS, folder string, run Run, firstGroup, endGroup int) (*runReader, error) {
	path := filepath.Join(folder, run.File)
	file, err := files.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	r := &runReader{file: file, path: path, run: run, offset: run.Bytes - headerBytes - indexBytes, end: run.Bytes}
	if err := r.readBlock(); err != nil {
		r.close()
		return nil, err
	}
	r.offset, r.end = int64(binary.LittleEndian.Uint64(r.rest[8*firstGroup:])), int64(binary.LittleEndian.Uint64(r.rest[8*endGroup:]))
	r.rest = nil
	return r, nil
}

func (r *runReader) close() { _ = r.file.Close() }

func (r *runReader) readBlock() error {
	var header [headerBytes]byte
	if err := r.readAt(header[:], r.offset); err != nil {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(header[:]))
	if length > r.end-r.offset-headerBytes {
		return damaged(r.path, "the block at byte %d has a wrong length", r.offset)
	}
	if int64(cap(r.block)) < length {
		r.block = make([]byte, length+length/8)
	}
	r.rest = r.block[:length]
	if err := r.readAt(r.rest, r.offset+headerBytes); err != nil {
		return err
	}
	if length == 0 || blockChecksum(r.run.Salt, r.offset, r.rest) != binary.LittleEndian.Uint32(header[4:]) {
		return damaged(r.path, "the checksum of the block at byte %d does not match", r.offset)
	}
	r.offset += headerBytes + length
	return nil
}

func (r *runReader) readAt(data []byte, offset int64) error {
	switch _, err := r.file.ReadAt(data, offset); {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		return damaged(r.path, "it is shorter than its %d bytes", r.run.Bytes)
	default:
		return unreadable(r.path, err)
	}
}

// next moves to the next record, and reports whether there is one.
func (r *runReader) next() (bool, error) {
	if len(r.rest) == 0 {
		if r.offset >= r.end {
			return false, nil
		}
		if err := r.readBlock(); err != nil {
			return false, err
		}
	}
	keyLength, a := binary.Uvarint(r.rest)
	size, b := binary.Uvarint(r.rest[a:])
	r.key, r.value, r.rest = r.rest[a+b:][:keyLength], nil, r.rest[a+b:][keyLength:]
	if size > 0 {
		r.value, r.rest = r.rest[:size-1], r.rest[size-1:]
	}
	return true, nil
}
