package checkpoint

import (
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"

	"github.com/fsqlc/fsqlc/runner/internal/crc32c"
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
	blockBytes  = 48 << 10
	writeBytes  = 4 * blockBytes
	headerBytes = 8
	// The last block of a run is its index: where each key group starts, and where the last ends.
	indexBytes = 8 * (state.KeyGroups + 1)
)

func blockChecksum(salt uint32, offset int64, payload []byte) uint32 {
	return crc32c.Update(salt^uint32(offset), payload)
}

// runWriter takes records in the order of their keys. A block holds records of one key group.
type runWriter struct {
	out io.Writer
	run *Run
	// buffer has whole blocks that are not yet written and, from start on, the one in hand.
	buffer []byte
	start  int
	index  []byte
	// err is the first, which finish returns.
	err error
}

// add takes a nil value for a removal.
func (w *runWriter) add(key, value []byte) {
	w.makeRoom(int(key[0]))
	w.buffer = state.AppendRecord(w.buffer, key, value)
	w.run.Records++
}

func (w *runWriter) addChanges(changes *state.Changes) {
	for records, count := range changes.Sorted() {
		key, _, _ := state.DecodeRecord(records)
		w.makeRoom(int(key[0]))
		w.buffer = append(w.buffer, records...)
		w.run.Records += int64(count)
	}
	w.run.Replaced += changes.Replaced
}

// makeRoom leaves a block in hand that is of a key group, and not full.
func (w *runWriter) makeRoom(group int) {
	for len(w.index) <= 8*group {
		w.endBlock()
		w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.run.Bytes))
	}
	if len(w.buffer)-w.start >= blockBytes {
		w.endBlock()
	}
	if len(w.buffer) == w.start {
		w.buffer = append(w.buffer, make([]byte, headerBytes)...)
	}
}

func (w *runWriter) endBlock() {
	block := w.buffer[w.start:]
	if len(block) == 0 {
		return
	}
	binary.LittleEndian.PutUint32(block, uint32(len(block)-headerBytes))
	binary.LittleEndian.PutUint32(block[4:], blockChecksum(w.run.Salt, w.run.Bytes, block[headerBytes:]))
	w.run.Bytes += int64(len(block))
	if w.start = len(w.buffer); w.start >= writeBytes {
		w.flush()
	}
}

func (w *runWriter) flush() {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer, w.start = w.buffer[:0], 0
}

func (w *runWriter) finish() error {
	w.makeRoom(state.KeyGroups)
	w.buffer = append(w.buffer, w.index...)
	w.endBlock()
	w.flush()
	return w.err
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
	r.key, r.value, r.rest = state.DecodeRecord(r.rest)
	return true, nil
}
