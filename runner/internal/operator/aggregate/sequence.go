package aggregate

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// sequence keeps encoded arguments in the order of their arrival. A retraction removes the oldest
// that are equal. Its word is the number of the last arrival.
type sequence struct {
	word      int
	byArrival *state.Sorted
	// byValue finds the arrival of a value, and is nil where nothing is retracted. An arrival of
	// awaited marks a retraction that came before its row, as it may in a first phase.
	byValue *state.Sorted
	// slides says that each retraction is of the oldest, so that byValue has only what is from before slidingRevision.
	slides  bool
	encoded []byte
	texts   [][]byte
}

const awaited = 0

func (s *storage) Sequence() function.Sequence {
	rows := &sequence{word: s.word(), byArrival: s.sorted(0, s.typed.Arguments...)}
	if s.typed.Retracts {
		rows.byValue, rows.slides = s.sorted(1, s.typed.Arguments...), s.declareSliding()
	}
	return hold(s, rows)
}

func (s *sequence) Len(group function.Group) int { return s.byArrival.Len(keyOf(group)) }

func (s *sequence) First(group function.Group) function.Entry {
	return function.Entry(s.byArrival.First(keyOf(group)))
}

func (s *sequence) Last(group function.Group) function.Entry {
	return function.Entry(s.byArrival.Last(keyOf(group)))
}

func (s *sequence) Next(entry function.Entry) function.Entry {
	return function.Entry(s.byArrival.Next(state.Entry(entry)))
}

func (s *sequence) Read(entry function.Entry, out *vec.Vector, row int) {
	state.DecodeValue(s.byArrival.Value(state.Entry(entry)), out, row)
}

func (s *sequence) Texts(entry function.Entry) [][]byte {
	s.texts = state.SplitTexts(s.texts[:0], s.byArrival.Value(state.Entry(entry)))
	return s.texts
}

func (s *sequence) Update(group function.Group, args []*vec.Vector, row int, sign int64) {
	if s.slides && sign < 0 && s.Len(group) > 0 {
		s.byValue.Clear(keyOf(group))
		s.byArrival.Remove(s.byArrival.First(keyOf(group)))
		return
	}
	s.encoded = state.AppendRow(s.encoded[:0], args, row)
	if sign > 0 {
		s.add(keyOf(group), group.Words, s.encoded)
	} else if s.byValue != nil {
		s.retract(keyOf(group), s.encoded)
	}
}

func (s *sequence) add(key state.Key, words []int64, value []byte) {
	words[s.word]++
	if s.byValue != nil && !s.slides {
		if entry := s.byValue.Get(key, value); entry != 0 && s.byValue.Words(entry)[0] == awaited {
			s.byValue.Remove(entry)
			return
		}
		s.byValue.EditWords(s.byValue.Add(key, value, nil))[0] = words[s.word]
	}
	s.byArrival.AddAt(key, words[s.word], value)
}

func (s *sequence) retract(key state.Key, value []byte) {
	entry := s.byValue.Get(key, value)
	if entry == 0 || s.byValue.Words(entry)[0] == awaited {
		s.byValue.Add(key, value, nil)
		return
	}
	s.byArrival.Remove(s.byArrival.SeekAt(key, s.byValue.Words(entry)[0]))
	s.byValue.Remove(entry)
}

func (s *sequence) appendContents(dst []byte, key state.Key) []byte {
	values := s.byArrival.Len(key)
	dst = state.AppendInt(dst, int64(values))
	for entry := range s.byArrival.All(key) {
		dst = appendChunk(dst, s.byArrival.Value(entry))
	}
	if s.byValue == nil {
		return state.AppendInt(dst, 0)
	}
	dst = state.AppendInt(dst, int64(s.byValue.Len(key)-values))
	for entry := range s.byValue.All(key) {
		if s.byValue.Words(entry)[0] == awaited {
			dst = appendChunk(dst, s.byValue.Key(entry))
		}
	}
	return dst
}

func (s *sequence) merge(key state.Key, words, _ []int64, contents []byte) []byte {
	var value []byte
	values, contents := state.DecodeInt(contents)
	for range values {
		value, contents = decodeChunk(contents)
		s.add(key, words, value)
	}
	retractions, contents := state.DecodeInt(contents)
	for range retractions {
		value, contents = decodeChunk(contents)
		s.retract(key, value)
	}
	return contents
}
