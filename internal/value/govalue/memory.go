package govalue

import (
	"reflect"
	"unsafe"
)

// Shape is what the values of a type hold beyond their own bytes.
type Shape struct {
	// Refers says that a copy of a value shares memory that may change: a slice, a map or what a pointer points to.
	Refers bool
	// texts are the offsets of the strings.
	texts []uintptr
}

// ShapeOf takes a type that has a RowWriter.
func ShapeOf(t reflect.Type) (s Shape) {
	s.add(t, 0)
	return s
}

func (s *Shape) add(t reflect.Type, offset uintptr) {
	switch kind := t.Kind(); {
	case IsRecord(t):
		for field := range t.Fields() {
			s.add(field.Type, offset+field.Offset)
		}
	case kind == reflect.String:
		s.texts = append(s.texts, offset)
	case kind > reflect.Complex128 && t != timeType:
		s.Refers = true
	}
}

// TextBytes returns the length of a value's strings.
func (s *Shape) TextBytes(value unsafe.Pointer) (bytes int) {
	for _, offset := range s.texts {
		bytes += len(*(*string)(unsafe.Add(value, offset)))
	}
	return bytes
}

// Footprint returns about how many bytes a value takes, with all that it refers to. It looks at a few elements of
// each collection, and at few values in all.
func Footprint(v reflect.Value) int64 {
	const mostVisits = 1024
	s := sampler{visits: mostVisits}
	return int64(v.Type().Size()) + s.beyond(v)
}

type sampler struct{ visits int }

const sampledElements = 8

// beyond leaves out the value's own bytes.
func (s *sampler) beyond(v reflect.Value) (bytes int64) {
	if s.visits--; s.visits < 0 {
		return 0
	}
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() && v.Type() != locationType {
			return int64(v.Elem().Type().Size()) + s.beyond(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += s.beyond(v.Field(i))
		}
	case reflect.Array:
		return s.beyondElements(v)
	case reflect.Slice:
		return int64(v.Cap())*int64(v.Type().Elem().Size()) + s.beyondElements(v)
	case reflect.Map:
		return s.entries(v)
	}
	return bytes
}

func (s *sampler) beyondElements(list reflect.Value) (bytes int64) {
	sampled := min(list.Len(), sampledElements)
	for i := range sampled {
		bytes += s.beyond(list.Index(i * list.Len() / sampled))
	}
	return bytes * int64(list.Len()) / int64(max(sampled, 1))
}

func (s *sampler) entries(m reflect.Value) (bytes int64) {
	// A map has room for eight entries at least, and is between half and wholly full.
	const header, leastSlots = 48, 8
	if m.IsNil() {
		return 0
	}
	sampled := 0
	for entry := m.MapRange(); sampled < sampledElements && entry.Next(); sampled++ {
		bytes += s.beyond(entry.Key()) + s.beyond(entry.Value())
	}
	slots := max(m.Len()*3/2, leastSlots)
	return header + int64(slots)*int64(m.Type().Key().Size()+m.Type().Elem().Size()+1) + bytes*int64(m.Len())/int64(max(sampled, 1))
}
