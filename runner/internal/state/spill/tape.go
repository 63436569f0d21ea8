package spill

import "github.com/fsqlc/fsqlc/vfs"

// tape is bytes that are written at their end. It has a file only once they have outgrown a buffer.
type tape struct {
	*Config
	file    vfs.ScratchFile
	written int64
	tail    []byte
}

func (t *tape) size() int64 { return t.written + int64(len(t.tail)) }

func (t *tape) append(data []byte) {
	if len(t.tail)+len(data) <= t.bufferBytes() {
		t.tail = append(t.tail, data...)
		return
	}
	t.write(t.tail)
	if t.tail = t.tail[:0]; 2*len(data) > t.bufferBytes() {
		t.write(data)
	} else {
		t.tail = append(t.tail, data...)
	}
}

func (t *tape) write(data []byte) {
	if len(data) == 0 {
		return
	}
	var err error
	if t.file == nil {
		t.file, err = t.NewFile()
		t.Check(err)
	}
	_, err = t.file.Write(data)
	t.Check(err)
	t.written += int64(len(data))
}

// seal gives up the buffer of a tape that has a file, and grows no more.
func (t *tape) seal() {
	if t.file != nil {
		t.write(t.tail)
		t.tail = nil
	}
}

func (t *tape) readAt(data []byte, offset int64) {
	if inFile := min(t.written-offset, int64(len(data))); inFile > 0 {
		_, err := t.file.ReadAt(data[:inFile], offset)
		t.Check(err)
		data, offset = data[inFile:], t.written
	}
	if len(data) > 0 {
		copy(data, t.tail[offset-t.written:])
	}
}

// close cannot lose anything that is still needed, so it does not fail.
func (t *tape) close() {
	if t.file != nil {
		_ = t.file.Close()
	}
	t.file, t.tail = nil, nil
}
