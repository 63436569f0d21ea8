package flinkstate

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/vfs"
)

// shuffle puts records in the order of their key groups, with equal keys together. What does not fit in its memory
// goes to a scratch file, in sorted runs.
type shuffle struct {
	files  vfs.FS
	folder string
	// memory bounds data and index together.
	memory int

	data    []byte
	index   []indexed
	scratch vfs.ScratchFile
	// runEnds are where the runs end in scratch.
	runEnds []int64
	key     []byte
}

const (
	shuffleBytes = 64 << 20
	// A record starts with its place, the size of its key, and that of its value.
	recordHead   = 16
	indexedBytes = 16
	groupShift   = 48
)

// indexed is a record's place, which is its key group and then a hash of its key, and where it starts.
type indexed struct {
	place uint64
	start int
}

type record []byte

func (r record) place() uint64 { return binary.LittleEndian.Uint64(r) }
func (r record) keyEnd() int   { return recordHead + int(binary.LittleEndian.Uint32(r[8:])) }
func (r record) size() int     { return r.keyEnd() + int(binary.LittleEndian.Uint32(r[12:])) }
func (r record) key() []byte   { return r[recordHead:r.keyEnd()] }

func (s *shuffle) add(group int, key, value []byte) error {
	if len(s.data)+indexedBytes*len(s.index) >= s.memory {
		if err := s.spill(); err != nil {
			return err
		}
	}
	if size := recordHead + len(key) + len(value); cap(s.data)-len(s.data) < size {
		// append would grow it by quarters, and copy it far more often.
		s.data = slices.Grow(s.data, max(size, min(3*len(s.data), s.memory-len(s.data))))
	}
	place := uint64(group)<<groupShift | xxhash.Sum64(key)>>(64-groupShift)
	s.index = append(s.index, indexed{place, len(s.data)})
	s.data = binary.LittleEndian.AppendUint64(s.data, place)
	s.data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(s.data, uint32(len(key))), uint32(len(value)))
	s.data = append(append(s.data, key...), value...)
	return nil
}

// takeSorted empties the memory.
func (s *shuffle) takeSorted(visit func(record) error) error {
	slices.SortFunc(s.index, func(a, b indexed) int {
		if a.place != b.place {
			return cmp.Compare(a.place, b.place)
		}
		return bytes.Compare(record(s.data[a.start:]).key(), record(s.data[b.start:]).key())
	})
	for _, at := range s.index {
		r := record(s.data[at.start:])
		if err := visit(r[:r.size()]); err != nil {
			return err
		}
	}
	s.data, s.index = s.data[:0], s.index[:0]
	return nil
}

func (s *shuffle) spill() (err error) {
	if s.scratch == nil {
		if s.scratch, err = s.files.Scratch(s.folder); err != nil {
			return err
		}
		s.runEnds = []int64{0}
	}
	s.runEnds = append(s.runEnds, s.runEnds[len(s.runEnds)-1]+int64(len(s.data)))
	out := bufio.NewWriterSize(s.scratch, 1<<20)
	return errors.Join(s.takeSorted(func(r record) error { _, err := out.Write(r); return err }), out.Flush())
}

// drain calls visit with every record, and leaves the shuffle empty.
func (s *shuffle) drain(visit func(group int, key, value []byte) error) error {
	visitRecord := func(r record) error { return visit(int(r.place()>>groupShift), r.key(), r[r.keyEnd():]) }
	if s.scratch == nil {
		return s.takeSorted(visitRecord)
	}
	defer s.close()
	if err := s.spill(); err != nil {
		return err
	}
	var runs runHeap
	for i, end := range s.runEnds[1:] {
		r := &run{in: bufio.NewReaderSize(io.NewSectionReader(s.scratch, s.runEnds[i], end-s.runEnds[i]), s.memory/len(s.runEnds))}
		if err := r.next(); err != nil {
			return err
		}
		heap.Push(&runs, r)
	}
	for len(runs) > 0 {
		if err := visitRecord(runs[0].record); err != nil {
			return err
		}
		if err := runs[0].next(); errors.Is(err, io.EOF) {
			heap.Pop(&runs)
		} else if heap.Fix(&runs, 0); err != nil {
			return err
		}
	}
	return nil
}

func (s *shuffle) close() {
	if s.scratch != nil {
		_ = s.scratch.Close() // Nothing reads it again.
		s.scratch = nil
	}
}

type run struct {
	in     *bufio.Reader
	record record
}

func (r *run) next() error {
	head, err := r.in.Peek(recordHead)
	if err != nil {
		return err
	}
	size := record(head).size()
	r.record = slices.Grow(r.record[:0], size)[:size]
	_, err = io.ReadFull(r.in, r.record)
	return err
}

type runHeap []*run

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runHeap) Less(i, j int) bool {
	a, b := h[i].record, h[j].record
	return a.place() < b.place() || a.place() == b.place() && bytes.Compare(a.key(), b.key()) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// stored is an entry as a shuffle holds it: its key follows the number of its state.
type stored struct {
	group      int
	key, value []byte
}

func (s *shuffle) addEntry(e *savepoint.Entry, h *savepoint.Header, groups int) error {
	s.key = e.AppendKey(binary.BigEndian.AppendUint16(s.key[:0], uint16(e.State)), h, groups)
	return s.add(e.Group, s.key, e.Value)
}

func (s *stored) state() int { return int(binary.BigEndian.Uint16(s.key)) }

func (s *stored) writeTo(out *savepoint.KeyedWriter) error {
	return out.AddStored(s.group, s.state(), s.key[2:], s.value)
}
