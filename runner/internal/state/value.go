package state

import "unsafe"

// keyValue is a state that has at most one value for each key.
type keyValue interface {
	Clear(key Key)
	reset()
	touchCells(ids []uint32)
	size(keys int64) int64
	describe() (kind string, spec Spec)
	has(key Key) bool
	// raw returns the value's bytes, or nil, and load sets them.
	raw(key Key) []byte
	load(key Key, raw []byte)
}

// Record is a fixed number of 64-bit words for each key, changed in place.
type Record struct {
	keys *Keys
	spec Spec
	// pages hold, for each key, a word that says whether it has a record, and then the record.
	pages  []unsafe.Pointer
	stride int

	// encoded is never nil, so that raw tells a record of no words from none.
	encoded []byte
}

// Record declares a state of spec.Words words for each key.
func (k *Keys) Record(spec Spec) *Record {
	r := &Record{keys: k, spec: spec, stride: spec.Words + 1, encoded: []byte{}}
	k.values = append(k.values, r)
	return r
}

// cell returns a key's word and record, on a page that exists.
func (r *Record) cell(key Key) *int64 {
	return (*int64)(unsafe.Add(r.pages[key>>pageShift], int(key&(pageItems-1))*8*r.stride))
}

func (r *Record) has(key Key) bool { return int(key>>pageShift) < len(r.pages) && *r.cell(key) != 0 }

func (r *Record) words(key Key) []int64 { return unsafe.Slice(r.cell(key), r.stride)[1:] }

// Get returns a key's words for reading, or nil where it has none.
func (r *Record) Get(key Key) []int64 {
	if r.has(key) {
		return r.words(key)
	}
	return nil
}

// Edit returns a key's words for writing. Where it had none, they are zeros and added is true.
func (r *Record) Edit(key Key) (words []int64, added bool) {
	if added = !r.has(key); added {
		r.add(key)
	}
	r.keys.Touch(key)
	return r.words(key), added
}

// EditAll is Edit for many keys. It puts the words of each into the memory of records.
func (r *Record) EditAll(records [][]int64, keys []Key) [][]int64 {
	records = sized(records, len(keys))
	for i, key := range keys {
		if !r.has(key) {
			r.add(key)
		}
		r.keys.Touch(key)
		records[i] = r.words(key)
	}
	return records
}

func (r *Record) add(key Key) {
	for int(key>>pageShift) >= len(r.pages) {
		r.pages = append(r.pages, unsafe.Pointer(&newPage[int64](&r.keys.store.heap, pageItems*r.stride)[0]))
	}
	clear(r.words(key))
	*r.cell(key) = 1
	r.keys.retain(key)
}

// Clear removes a key's record.
func (r *Record) Clear(key Key) {
	if r.has(key) {
		*r.cell(key) = 0
		r.keys.release(key)
		r.keys.Touch(key)
	}
}

func (r *Record) reset() {
	for key := Key(1); key <= Key(r.keys.ids.last) && int(key>>pageShift) < len(r.pages); key++ {
		*r.cell(key) = 0
	}
}

func (r *Record) size(keys int64) int64 { return keys * 8 * int64(r.stride) }

func (r *Record) describe() (string, Spec) { return "record", r.spec }

// raw encodes each word as an integer, since most are small counts.
func (r *Record) raw(key Key) []byte {
	words := r.Get(key)
	if words == nil {
		return nil
	}
	r.encoded = r.encoded[:0]
	for _, word := range words {
		r.encoded = AppendInt(r.encoded, word)
	}
	return r.encoded
}

func (r *Record) load(key Key, raw []byte) {
	words, _ := r.Edit(key)
	for i := range words {
		words[i], raw = DecodeInt(raw)
	}
}

// Value is a string of bytes for each key, such as an encoded row.
type Value struct {
	// Stored, unless nil, returns the form that a value takes in a checkpoint or on disk.
	Stored func(value []byte) ([]byte, error)

	keys  *Keys
	spec  Spec
	cells column[valueCell]
	arena arena
}

type valueCell struct {
	block block
	// size is one more than the value's length, and 0 where there is none.
	size uint32
}

// Value declares a state of one string of bytes for each key.
func (k *Keys) Value(spec Spec) *Value {
	v := k.newValue(spec)
	k.values = append(k.values, v)
	return v
}

func (k *Keys) newValue(spec Spec) *Value {
	v := &Value{keys: k, spec: spec}
	v.cells.pool, v.arena.pool = &k.store.heap, &k.store.heap
	return v
}

// Get returns a key's bytes for reading, or nil where it has none. An empty value is not nil.
func (v *Value) Get(key Key) []byte {
	if cell := v.cells.get(uint32(key)); cell.size != 0 {
		return v.arena.bytes(cell.block, int(cell.size)-1)
	}
	return nil
}

// Set stores a copy of the bytes.
func (v *Value) Set(key Key, value []byte) {
	cell := v.cells.reach(uint32(key))
	old := *cell
	moves := old.size == 0 || !fits(int(old.size)-1, len(value))
	if moves {
		cell.block = v.arena.allocate(len(value))
	}
	cell.size = uint32(len(value)) + 1
	copy(v.arena.bytes(cell.block, len(value)), value)
	if old.size == 0 {
		v.keys.retain(key)
	} else if moves {
		v.arena.release(old.block, int(old.size)-1)
	}
	v.keys.Touch(key)
}

// Clear removes a key's value.
func (v *Value) Clear(key Key) {
	if cell := v.cells.get(uint32(key)); cell.size != 0 {
		v.arena.release(cell.block, int(cell.size)-1)
		*v.cells.at(uint32(key)) = valueCell{}
		v.keys.release(key)
		v.keys.Touch(key)
	}
}

func (v *Value) reset() {
	v.cells.zero(v.keys.ids.last)
	v.arena.reset()
}

func (v *Value) size(keys int64) int64    { return keys*8 + v.arena.used }
func (v *Value) describe() (string, Spec) { return "value", v.spec }
func (v *Value) has(key Key) bool         { return v.Get(key) != nil }
func (v *Value) load(key Key, raw []byte) { v.Set(key, raw) }

func (v *Value) raw(key Key) []byte {
	value := v.Get(key)
	if v.Stored == nil || len(value) == 0 {
		return value
	}
	value, err := v.Stored(value)
	check(err)
	return value
}
