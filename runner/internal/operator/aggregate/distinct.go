package aggregate

import (
	"math/bits"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// maxSetCalls is how many calls one set serves: each has a bit of a word.
const maxSetCalls = 64

// distinctSet remembers the arguments that a group has seen, once for all the DISTINCT calls on the
// same columns, and shows each call only what is new to it. Since the calls' filters differ, a value
// has a bit for each call or, where rows can be retracted, a count.
type distinctSet struct {
	calls   []*call
	values  *state.Map
	counted bool

	encoded []byte
	decoded []*vec.Vector

	// fresh has, for each row of the batch in hand, a bit for each call to which its value is new.
	// gone has one for each that has lost it.
	fresh, gone []uint64
	takenKeys   []state.Key
	takenRows   []int32
	takers      []uint64

	// merged are some values of the group that is being merged, and mergedWords their words.
	merged      [][]byte
	mergedWords []int64
}

func (b *builder) addDistinct(c *call) {
	for _, set := range b.table.distinct {
		if slices.Equal(set.calls[0].ordinals, c.ordinals) && len(set.calls) < maxSetCalls {
			set.calls = append(set.calls, c)
			return
		}
	}
	b.table.distinct = append(b.table.distinct, &distinctSet{calls: []*call{c}, counted: b.spec.Retracts})
}

func (b *builder) declareDistinctSets() {
	for _, set := range b.table.distinct {
		stored := b.spec.Input.Select(set.calls[0].ordinals).Types()
		spec := b.stateSpec(1, stored...)
		if spec.TTL = b.spec.TTL; set.counted {
			spec.Words = len(set.calls)
		}
		set.values, set.decoded = b.keys.Map(spec), vec.NewBatch(stored).Columns
		b.table.states = append(b.table.states, set.values)
	}
}

func (s *distinctSet) takersOf(row int) (takers uint64) {
	for i, c := range s.calls {
		takers |= uint64(c.takes(row)) << i
	}
	return takers
}

func (s *distinctSet) update(key state.Key, record []int64, row int, sign int64) {
	if takers := s.takersOf(row); takers != 0 {
		s.encoded = state.AppendRow(s.encoded[:0], s.calls[0].args, row)
		entry, _ := s.values.Put(key, s.encoded, nil)
		s.apply(key, record, entry, takers, row, sign)
	}
}

// prepare does together what it can for these rows, which lets their cache misses overlap.
func (s *distinctSet) prepare(keys []state.Key, rows []int32) {
	if s.counted {
		s.values.PrefetchAll(keys, s.calls[0].args, rows)
	} else {
		s.markAll(keys, rows)
	}
}

func (s *distinctSet) updatePrepared(i int, key state.Key, record []int64, row int, sign int64) {
	if !s.counted {
		s.show(key, record, s.fresh[i], s.calls[0].args, row)
	} else if takers := s.takersOf(row); takers != 0 {
		entry, _ := s.values.PutPrefetched(key, i)
		s.apply(key, record, entry, takers, row, sign)
	}
}

// changesOf applies some of the prepared rows to the set alone, and returns the calls that gain and lose the value of each.
func (s *distinctSet) changesOf(first int, keys []state.Key, signs []int64, rows []int32) (fresh, gone []uint64) {
	if s.gone = zeros(s.gone, len(rows)); !s.counted {
		return s.fresh[first:], s.gone
	}
	s.markTakers(rows)
	for i, takers := range s.fresh {
		if takers != 0 {
			entry, _ := s.values.PutPrefetched(keys[i], first+i)
			s.fresh[i], s.gone[i] = s.countAll(entry, takers, signs[i])
		}
	}
	return s.fresh, s.gone
}

func zeros(room []uint64, count int) []uint64 {
	room = sized(room, count)
	clear(room)
	return room
}

// markTakers fills fresh with the calls that take each of the rows.
func (s *distinctSet) markTakers(rows []int32) {
	s.fresh = zeros(s.fresh, len(rows))
	for bit, c := range s.calls {
		c.markTaken(s.fresh, 1<<bit, rows)
	}
}

func (s *distinctSet) apply(key state.Key, record []int64, entry state.Entry, takers uint64, row int, sign int64) {
	args := s.calls[0].args
	if !s.counted {
		s.show(key, record, s.mark(entry, takers), args, row)
		return
	}
	fresh, gone := s.countAll(entry, takers, sign)
	for changed := fresh | gone; changed != 0; changed &= changed - 1 {
		s.calls[bits.TrailingZeros64(changed)].update(key, record, args, row, sign)
	}
}

// countAll counts a row for some calls, and returns those that gain and lose its value.
func (s *distinctSet) countAll(entry state.Entry, takers uint64, sign int64) (fresh, gone uint64) {
	counts := s.values.EditWords(entry)
	for call := range counts {
		if takers>>call&1 != 0 {
			step := recount(&counts[call], sign)
			fresh, gone = fresh|uint64(max(step, 0))<<call, gone|uint64(max(-step, 0))<<call
		}
	}
	s.dropIfUnused(entry, counts)
	return fresh, gone
}

// markAll adds the values of many rows at once, and fills fresh.
func (s *distinctSet) markAll(keys []state.Key, rows []int32) {
	s.markTakers(rows)
	if !slices.Contains(s.fresh, 0) {
		s.values.SetBits(s.values.PutAll(keys, s.calls[0].args, rows), s.fresh)
		return
	}
	s.takenKeys, s.takenRows, s.takers = s.takenKeys[:0], s.takenRows[:0], s.takers[:0]
	for i, takers := range s.fresh {
		if takers != 0 {
			s.takenKeys, s.takenRows, s.takers = append(s.takenKeys, keys[i]), append(s.takenRows, rows[i]), append(s.takers, takers)
		}
	}
	s.values.SetBits(s.values.PutAll(s.takenKeys, s.calls[0].args, s.takenRows), s.takers)
	for i, taken := 0, s.takers; len(taken) > 0; i++ {
		if s.fresh[i] != 0 {
			s.fresh[i], taken = taken[0], taken[1:]
		}
	}
}

// mark notes that some calls have seen a value, and returns those to which it is new.
func (s *distinctSet) mark(entry state.Entry, takers uint64) uint64 {
	fresh := [1]uint64{takers}
	s.values.SetBits([]state.Entry{entry}, fresh[:])
	return fresh[0]
}

func (s *distinctSet) show(key state.Key, record []int64, fresh uint64, args []*vec.Vector, row int) {
	for ; fresh != 0; fresh &= fresh - 1 {
		s.calls[bits.TrailingZeros64(fresh)].update(key, record, args, row, 1)
	}
}

// recount returns 1 where a count becomes positive, -1 where it stops being so, and else 0. It may go below zero: in a
// first phase, the row that is retracted may have been sent on already.
func recount(count *int64, change int64) (step int64) {
	before := *count
	*count += change
	return min(max(*count, 0), 1) - min(max(before, 0), 1)
}

func (s *distinctSet) dropIfUnused(entry state.Entry, counts []int64) {
	if !slices.ContainsFunc(counts, func(count int64) bool { return count != 0 }) {
		s.values.Remove(entry)
	}
}

// appendValues encodes a group's values for merge.
func (s *distinctSet) appendValues(dst []byte, key state.Key) []byte {
	dst = state.AppendInt(dst, int64(s.values.Len(key)))
	for entry := range s.values.All(key) {
		dst = appendChunk(dst, s.values.Key(entry))
		for _, word := range s.values.Words(entry) {
			dst = state.AppendInt(dst, word)
		}
	}
	return dst
}

// mergeFrom takes a batch of values at a time, since all of a group's may not fit in memory.
func (s *distinctSet) mergeFrom(key state.Key, record []int64, from *distinctSet, fromKey state.Key) {
	for entry := from.values.First(fromKey); entry != 0; {
		s.merged, s.mergedWords = s.merged[:0], s.mergedWords[:0]
		for ; entry != 0 && len(s.merged) < vec.BatchRows; entry = from.values.Next(entry) {
			words, value := from.values.WordsAndKey(entry)
			s.merged, s.mergedWords = append(s.merged, value), append(s.mergedWords, words...)
		}
		s.mergeGathered(key, record)
	}
}

// merge replays the other group's values, since its calls may have seen some that this one has too.
func (s *distinctSet) merge(key state.Key, record []int64, contents []byte) []byte {
	values, contents := state.DecodeInt(contents)
	words := 1
	if s.counted {
		words = len(s.calls)
	}
	for values > 0 {
		s.merged, s.mergedWords = s.merged[:0], s.mergedWords[:0]
		for ; values > 0 && len(s.merged) < vec.BatchRows; values-- {
			var value []byte
			value, contents = decodeChunk(contents)
			s.merged = append(s.merged, value)
			for range words {
				var word int64
				word, contents = state.DecodeInt(contents)
				s.mergedWords = append(s.mergedWords, word)
			}
		}
		s.mergeGathered(key, record)
	}
	return contents
}

func (s *distinctSet) mergeGathered(key state.Key, record []int64) {
	entries, words := s.values.PutAllUnder(key, s.merged), len(s.mergedWords)/len(s.merged)
	// A count reads no value.
	if slices.ContainsFunc(s.calls, func(c *call) bool { return c.kernel != nil }) {
		for _, column := range s.decoded {
			column.Reset(len(s.merged))
		}
		for row, value := range s.merged {
			state.DecodeRow(value, s.decoded, row)
		}
	}
	if s.counted {
		for row, entry := range entries {
			s.mergeCounts(key, record, entry, row, s.mergedWords[row*words:][:words])
		}
		return
	}
	s.takers = sized(s.takers, len(entries))
	for row, word := range s.mergedWords {
		s.takers[row] = uint64(word)
	}
	s.values.SetBits(entries, s.takers)
	for row, fresh := range s.takers {
		s.show(key, record, fresh, s.decoded, row)
	}
}

func (s *distinctSet) mergeCounts(key state.Key, record []int64, entry state.Entry, row int, words []int64) {
	counts := s.values.EditWords(entry)
	for call, count := range words {
		if step := recount(&counts[call], count); step != 0 {
			s.calls[call].update(key, record, s.decoded, row, step)
		}
	}
	s.dropIfUnused(entry, counts)
}
