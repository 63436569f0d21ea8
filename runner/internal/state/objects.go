package state

import "unsafe"

// Object is a Go value that stands for the bytes of a state, and is quicker to change than they are.
type Object interface {
	// State returns the bytes.
	State() ([]byte, error)
	// Size returns about how much memory the value takes.
	Size() int64
}

// Objects is a Value whose bytes are decoded when first used, and encoded only for a checkpoint or the disk.
type Objects[T Object] struct {
	// stored has what was loaded, or no bytes once the key's object has been edited.
	stored *Value
	decode func(stored []byte) (T, error)
	live   []liveObject[T]
	bytes  int64
}

type liveObject[T Object] struct {
	object T
	// size is more than 0 where there is an object.
	size int64
}

// DeclareObjects declares a state of one object for each key. Decode makes a new one of no bytes.
func DeclareObjects[T Object](k *Keys, spec Spec, decode func(stored []byte) (T, error)) *Objects[T] {
	o := &Objects[T]{stored: k.newValue(spec), decode: decode}
	k.values = append(k.values, o)
	return o
}

func (o *Objects[T]) isLive(key Key) bool { return int(key) < len(o.live) && o.live[key].size > 0 }

// Has reports whether a key has an object.
func (o *Objects[T]) Has(key Key) bool { return o.has(key) }

// Get returns a key's object, or a new one that it does not keep. Set must follow a change.
func (o *Objects[T]) Get(key Key) (T, error) {
	if o.isLive(key) {
		return o.live[key].object, nil
	}
	stored := o.stored.Get(key)
	object, err := o.decode(stored)
	if stored != nil && err == nil {
		o.keep(key, object)
	}
	return object, err
}

// Set gives a key an object, or notes that its own has changed.
func (o *Objects[T]) Set(key Key, object T) {
	if o.stored.cells.get(uint32(key)).size == 1 {
		o.stored.keys.Touch(key)
	} else {
		o.stored.Set(key, nil)
	}
	o.keep(key, object)
}

func (o *Objects[T]) keep(key Key, object T) {
	for int(key) >= len(o.live) {
		o.live = append(o.live, liveObject[T]{})
	}
	size := object.Size() + 1
	o.bytes += size - o.live[key].size
	o.live[key] = liveObject[T]{object, size}
}

func (o *Objects[T]) drop(key Key) {
	if o.isLive(key) {
		o.bytes -= o.live[key].size
		o.live[key] = liveObject[T]{}
	}
}

// Clear removes a key's object.
func (o *Objects[T]) Clear(key Key) {
	o.drop(key)
	o.stored.Clear(key)
}

func (o *Objects[T]) reset() {
	clear(o.live)
	o.live, o.bytes = o.live[:0], 0
	o.stored.reset()
}

// size counts an object twice, since the garbage collector lets the heap grow to that.
func (o *Objects[T]) size(keys int64) int64 {
	return o.stored.size(keys) + 2*(o.bytes+keys*int64(unsafe.Sizeof(liveObject[T]{})))
}

func (o *Objects[T]) touchCells(ids []uint32)  { o.stored.touchCells(ids) }
func (o *Objects[T]) describe() (string, Spec) { return o.stored.describe() }
func (o *Objects[T]) has(key Key) bool         { return o.stored.has(key) }

func (o *Objects[T]) load(key Key, raw []byte) {
	o.drop(key)
	o.stored.load(key, raw)
}

// Encoded returns the bytes of a key's object, or nil where it has none.
func (o *Objects[T]) Encoded(key Key) ([]byte, error) {
	if stored := o.stored.Get(key); len(stored) > 0 || !o.isLive(key) {
		return stored, nil
	}
	return o.live[key].object.State()
}

func (o *Objects[T]) raw(key Key) []byte {
	stored, err := o.Encoded(key)
	check(err)
	return stored
}
