package govalue

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestAFootprintFollowsWhatAValueHolds(t *testing.T) {
	type node struct {
		Text string
		Next *node
	}
	const count, length = 1000, 500
	text, byNumber := strings.Repeat("x", length), map[int]*node{}
	for i := range count {
		byNumber[i] = &node{Text: text}
	}
	ring := &node{Text: text}
	ring.Next = ring
	for _, value := range []any{slices.Repeat([]string{text}, count), byNumber, struct{ hidden []byte }{make([]byte, count*length)}} {
		if got := Footprint(reflect.ValueOf(value)); got < count*length || got > 2*count*length {
			t.Errorf("%T: got %d", value, got)
		}
	}
	if got := Footprint(reflect.ValueOf(ring)); got < length {
		t.Errorf("a ring: got %d", got)
	}
}
