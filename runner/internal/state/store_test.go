package state

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/vfs"
)

// subject is a store with one state of each kind.
type subject struct {
	*Store
	keys   *Keys
	record *Record
	value  *Value
	list   *List
	hashed *Map
	sorted *Sorted
	timers *Timers
	fired  []string
}

const (
	keyTTL   = 900
	entryTTL = 300
)

func newSubject(ttl bool) *subject {
	s := &subject{Store: NewStore()}
	var keys, entries time.Duration
	if ttl {
		keys, entries = keyTTL*time.Millisecond, entryTTL*time.Millisecond
	}
	s.keys = s.Keys(Spec{Name: "keys", TTL: keys})
	s.record, s.value = s.keys.Record(Spec{Name: "record", Words: 2}), s.keys.Value(Spec{Name: "value"})
	s.list, s.sorted = s.keys.List(Spec{Name: "list"}), s.keys.Sorted(Spec{Name: "sorted"})
	s.hashed = s.keys.Map(Spec{Name: "map", Words: 1, TTL: entries})
	s.timers = s.keys.Timers("timers", EventTime, func(key Key, time int64) error {
		s.fired = append(s.fired, fmt.Sprint(s.name(key), "@", time, " sees ", s.list.Len(key)))
		return nil
	})
	return s
}

func (s *subject) name(key Key) string {
	return fmt.Sprint(string(s.keys.Bytes(key)), "/", s.keys.Namespace(key))
}

// contents is the state of one key, in plain Go.
type contents struct {
	Record       int64
	Value        *string
	List, Sorted []string
	Map          []mapEntry
	written      int64
}

type mapEntry struct {
	Key, Value string
	Count      int64
	written    int64
}

func (s *subject) read(key Key) (c contents) {
	if words := s.record.Get(key); words != nil {
		c.Record = words[1]
	}
	if value := s.value.Get(key); value != nil {
		c.Value = new(string(value))
	}
	for e := range s.list.All(key) {
		c.List = append(c.List, string(s.list.Value(e)))
	}
	for e := range s.sorted.All(key) {
		c.Sorted = append(c.Sorted, string(s.sorted.Key(e))+"="+string(s.sorted.Value(e)))
	}
	for e := range s.hashed.All(key) {
		c.Map = append(c.Map, mapEntry{Key: string(s.hashed.Key(e)), Value: string(s.hashed.Value(e)), Count: s.hashed.Words(e)[0]})
	}
	return c
}

func (c *contents) String() string {
	text := fmt.Sprintf("%d %q %q", c.Record, c.List, c.Sorted)
	for _, e := range c.Map {
		text += fmt.Sprintf(" %s:%s:%d", e.Key, e.Value, e.Count)
	}
	if c.Value != nil {
		text += " value " + *c.Value
	}
	return text
}

type modelTimer struct {
	key  string
	time int64
}

// trial does the same random things to a subject and to a model of it.
type trial struct {
	*testing.T
	*rand.Rand
	ttl, spills bool
	now, mark   int64
	subject     *subject
	files       *testFiles
	model       map[string]*contents
	timers      []modelTimer
	// saved is the checkpoint: the result of all changes so far.
	saved     map[string][]byte
	lastSaved []byte
}

func (r *trial) save(changes *Changes) error {
	for records, count := range changes.Sorted() {
		for first, _, _ := DecodeRecord(records); len(records) > 0; count-- {
			var key, value []byte
			if key, value, records = DecodeRecord(records); bytes.Compare(key, r.lastSaved) <= 0 || key[0] != first[0] {
				r.Fatalf("the record %x follows %x, in a stretch from %x", key, r.lastSaved, first)
			}
			if r.saved[string(key)], r.lastSaved = bytes.Clone(value), bytes.Clone(key); value == nil {
				delete(r.saved, string(key))
			}
		}
		if count != 0 {
			r.Fatalf("the count of a stretch is off by %d", count)
		}
	}
	if !changes.Continues {
		r.lastSaved = nil
	}
	return nil
}

func (r *trial) restart() {
	if r.subject != nil {
		_ = r.save(r.subject.TakeChanges())
	}
	r.subject, r.files = newSubject(r.ttl), &testFiles{}
	r.subject.KeepJournal(Journal{EndGroup: KeyGroups, Spill: r.save})
	if r.spills {
		r.subject.KeepWithin(NewMemory(2000), r.files.overflow())
	}
	for _, key := range slices.Sorted(maps.Keys(r.saved)) {
		r.must(r.subject.Restore([]byte(key), r.saved[key], r.now))
	}
	r.must(r.subject.EndRestore())
}

func (r *trial) must(err error) {
	if err != nil {
		r.Fatal(err)
	}
}

func (r *trial) text() string {
	return strings.Repeat(fmt.Sprint(r.IntN(10)), oneOf(r.Rand, 0, 1, 2, 9, 40, 300, r.IntN(50)/49*9000))
}

func (r *trial) change(key Key, c *contents) {
	s, text, small := r.subject, r.text(), fmt.Sprint(r.IntN(12))
	switch r.IntN(11) {
	case 0:
		words, _ := s.record.Edit(key)
		words[1]++
		c.Record++
	case 1:
		s.value.Set(key, []byte(text))
		c.Value = &text
	case 2:
		s.list.Append(key, []byte(text))
		c.List = append(c.List, text)
	case 3:
		if len(c.List) == 0 {
			return
		}
		s.list.Remove(s.list.First(key))
		c.List = c.List[1:]
	case 4, 5:
		e, _ := s.hashed.Put(key, []byte(small), nil)
		s.hashed.EditWords(e)[0]++
		s.hashed.SetValue(e, []byte(text))
		i := slices.IndexFunc(c.Map, func(e mapEntry) bool { return e.Key == small })
		if i < 0 {
			i, c.Map = len(c.Map), append(c.Map, mapEntry{})
		}
		c.Map[i] = mapEntry{small, text, c.Map[i].Count + 1, r.now}
	case 6, 7:
		s.sorted.Add(key, []byte(small), []byte(text))
		c.Sorted = append(c.Sorted, small+"="+text)
		slices.SortStableFunc(c.Sorted, func(a, b string) int { return strings.Compare(strings.Split(a, "=")[0], strings.Split(b, "=")[0]) })
	case 8:
		i, e := slices.IndexFunc(c.Sorted, func(e string) bool { return strings.HasPrefix(e, small+"=") }), s.sorted.Get(key, []byte(small))
		if (i < 0) != (e == 0) {
			r.Fatalf("Get(%s) gives %d, but the model has it at %d", small, e, i)
		}
		if i < 0 {
			return
		}
		s.sorted.Remove(e)
		c.Sorted = slices.Delete(c.Sorted, i, i+1)
	case 9:
		r.changeTimer(key)
		return
	case 10:
		if r.IntN(4) > 0 {
			return
		}
		s.keys.Clear(key)
		*c = contents{}
	}
	c.written = r.now
}

func (r *trial) changeTimer(key Key) {
	timer := modelTimer{r.subject.name(key), r.mark + 1 + r.Int64N(8)}
	if i := slices.Index(r.timers, timer); i >= 0 && r.IntN(2) == 0 {
		r.subject.timers.Delete(key, timer.time)
		r.timers = slices.Delete(r.timers, i, i+1)
	} else if r.subject.timers.Set(key, timer.time); i < 0 {
		r.timers = append(r.timers, timer)
	}
}

func (r *trial) passTime(millis int64) {
	r.now += millis
	r.subject.Expire(r.now)
	for name, c := range r.model {
		if !r.ttl {
			break
		}
		waits := slices.ContainsFunc(r.timers, func(timer modelTimer) bool { return timer.key == name })
		if c.Map = slices.DeleteFunc(c.Map, func(e mapEntry) bool { return e.written+entryTTL <= r.now }); c.written+keyTTL <= r.now && !waits {
			*c = contents{}
		}
	}
}

func (r *trial) fire(until int64) {
	var want []string
	slices.SortStableFunc(r.timers, func(a, b modelTimer) int { return int(a.time - b.time) })
	for ; len(r.timers) > 0 && r.timers[0].time <= until; r.timers = r.timers[1:] {
		want = append(want, fmt.Sprint(r.timers[0].key, "@", r.timers[0].time, " sees ", len(r.model[r.timers[0].key].List)))
	}
	r.mark, r.subject.fired = until, nil
	r.must(r.subject.FireTimers(EventTime, until))
	if diff := cmp.Diff(want, r.subject.fired); diff != "" {
		r.Fatalf("timers (-want +got):\n%s", diff)
	}
}

func (r *trial) step() {
	r.passTime(1 + r.Int64N(10))
	for range 5 {
		key := r.subject.keys.Lookup([]byte(strings.Repeat("k", r.IntN(25))), r.Int64N(2))
		name := r.subject.name(key)
		if r.model[name] == nil {
			r.model[name] = &contents{}
		}
		if got := r.subject.read(key); got.String() != r.model[name].String() {
			r.Fatalf("%s holds\n%s\nwant\n%s", name, &got, r.model[name])
		}
		r.change(key, r.model[name])
	}
	if r.IntN(20) == 0 {
		r.fire(r.mark + 2)
	}
	r.must(r.subject.Settle())
	switch r.IntN(60) {
	case 0:
		r.restart()
	case 1, 2, 3:
		_ = r.save(r.subject.TakeChanges())
	}
}

func TestStateMatchesAModelThroughCheckpointsExpiryAndSpilling(t *testing.T) {
	for seed := range uint64(8) {
		ttl, spills := seed&1 != 0, seed&2 != 0
		t.Run(fmt.Sprintf("ttl=%t,spills=%t", ttl, spills), func(t *testing.T) {
			r := &trial{
				T: t, Rand: rand.New(rand.NewPCG(seed, 7)), ttl: ttl, spills: spills, now: 1000,
				model: map[string]*contents{}, saved: map[string][]byte{},
			}
			r.restart()
			for range 1000 {
				r.step()
			}
			r.fire(math.MaxInt64)
			r.passTime(keyTTL)
			for key := range r.subject.keys.All() {
				if ttl {
					t.Errorf("%s has outlived its TTL", r.subject.name(key))
				}
				r.subject.keys.Clear(key)
			}
			r.must(r.subject.Settle())
			_ = r.save(r.subject.TakeChanges())
			if keys, size := r.subject.Size(); keys != 0 || size != 0 || len(r.saved) != 0 {
				t.Errorf("an emptied store has %d keys, %d bytes and %d records in its checkpoint", keys, size, len(r.saved))
			}
			if r.files.open != 0 {
				t.Errorf("%d files are left", r.files.open)
			}
		})
	}
}

// testFiles are scratch files in memory.
type testFiles struct{ open, bytesRead int }

func (f *testFiles) overflow() Overflow {
	return Overflow{
		NewFile: func() (vfs.ScratchFile, error) { f.open++; return &testFile{files: f}, nil },
		Map:     func(bytes int) ([]byte, error) { return make([]byte, bytes), nil },
	}
}

func testOverflow() Overflow { return new(testFiles).overflow() }

type testFile struct {
	bytes.Buffer
	files *testFiles
}

func (f *testFile) ReadAt(data []byte, offset int64) (int, error) {
	f.files.bytesRead += len(data)
	return bytes.NewReader(f.Bytes()).ReadAt(data, offset)
}

func (f *testFile) Close() error {
	f.files.open--
	return nil
}

func TestACheckpointTakesOnlyWhatChanged(t *testing.T) {
	s := newSubject(false)
	s.KeepJournal(Journal{EndGroup: KeyGroups})
	key := s.keys.Lookup([]byte("hot"), 0)
	for range 1000 {
		s.list.Append(key, []byte("row"))
	}
	s.TakeChanges()
	s.list.Append(key, []byte("kept"))
	s.list.Remove(s.list.Append(key, []byte("gone again")))
	s.list.Remove(s.list.First(key))
	if n := s.TakeChanges().Len(); n != 2 {
		t.Errorf("%d changes, want one write and one removal", n)
	}
}

func TestAScratchTableKeepsItsOrderAndEmpties(t *testing.T) {
	keys := NewScratch()
	value := keys.Value(Spec{})
	for range 2 {
		var got []string
		for _, name := range []string{"c", "a", "c", "b"} {
			key := keys.Lookup([]byte(name), 0)
			value.Set(key, append(bytes.Clone(value.Get(key)), name...))
		}
		for key := range keys.All() {
			got = append(got, string(value.Get(key)))
		}
		if want := []string{"cc", "a", "b"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		keys.Reset()
	}
}

func countKeys(distinct int) func() {
	s, r := newSubject(false), rand.New(rand.NewPCG(3, 4))
	batch := vec.NewBatch([]types.Type{types.BigInt})
	batch.Reset(vec.BatchRows)
	return func() {
		for row := range batch.Rows {
			batch.Columns[0].Ints[row] = r.Int64N(int64(distinct))
		}
		for _, key := range s.keys.Resolve(batch, []int{0}) {
			words, _ := s.record.Edit(key)
			words[0]++
			s.sorted.Remove(s.sorted.AddAt(key, words[0], nil))
		}
		_ = s.Settle()
	}
}

func TestABatchOfKnownKeysAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(10, countKeys(50)); n != 0 {
		t.Errorf("%v allocations a batch", n)
	}
}

func BenchmarkResolveAndUpdate(b *testing.B) {
	batch := countKeys(1_000_000)
	for b.Loop() {
		batch()
	}
}
