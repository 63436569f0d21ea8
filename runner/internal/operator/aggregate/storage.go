package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// storage is the function.Storage of one call: it hands out the table's words and states.
type storage struct {
	*builder
	call  *call
	typed function.AggregateCall
	// distinct says that the call sees only the first and the last row with each value.
	distinct bool
}

// container is what a call keeps beside the record of a group.
type container interface {
	appendContents(dst []byte, key state.Key) []byte
	// merge adds another group, given as the call's words and as the start of contents. It returns the
	// contents left over.
	merge(key state.Key, words, other []int64, contents []byte) []byte
}

// hold makes a container a part of the call, so that it is merged with it.
func hold[C container](s *storage, c C) C {
	s.call.containers = append(s.call.containers, c)
	return c
}

func (s *storage) Words(count int, merge func(words, other []int64)) {
	s.words += count
	s.call.mergeWords = merge
}

// word gives a container one of the call's words.
func (s *storage) word() int {
	s.words++
	return s.words - 1 - s.call.offset
}

func (s *storage) Fail(err error) { s.table.Fail(operator.Failf("%v", err)) }

func keyOf(group function.Group) state.Key { return state.Key(group.Key) }

func appendChunk(dst, chunk []byte) []byte {
	return append(state.AppendInt(dst, int64(len(chunk))), chunk...)
}

func decodeChunk(src []byte) (chunk, rest []byte) {
	length, src := state.DecodeInt(src)
	return src[:length], src[length:]
}
