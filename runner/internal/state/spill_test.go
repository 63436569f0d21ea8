package state

import (
	"fmt"
	"math"
	"testing"
)

func TestLargeKeysInUseAreNotMovedBackAndForth(t *testing.T) {
	const budget, keys, rows = 100_000, 20, 40_000
	s, disk := newSubject(false), &testFiles{}
	s.KeepWithin(NewMemory(budget), disk.overflow())
	for row := range rows {
		s.hashed.Put(s.keys.Lookup(fmt.Append(nil, row%keys), 0), fmt.Append(nil, row), nil)
		if row%100 == 0 {
			_ = s.Settle()
		}
	}
	if got := s.hashed.Len(s.keys.Lookup([]byte("7"), 0)); got != rows/keys {
		t.Errorf("a key has %d entries", got)
	}
	if disk.bytesRead > 20*budget || s.pool.heapBytes > 2*budget || s.pool.mappedBytes == 0 {
		t.Errorf("read %d bytes from the disk; entries take %d on the heap and %d in a file", disk.bytesRead, s.pool.heapBytes, s.pool.mappedBytes)
	}
}

func TestTimersLeaveMemoryAndFireInOrder(t *testing.T) {
	const budget, count = 50_000, 2500
	s := newSubject(false)
	s.KeepWithin(NewMemory(budget), testOverflow())
	for i := range int64(count) {
		s.timers.Set(s.keys.Lookup(fmt.Append(nil, i*7%count), 0), i*7%count)
		if i%100 == 0 {
			_ = s.Settle()
		}
	}
	_ = s.Settle()
	if _, size := s.Size(); size > budget || len(s.timers.times) > count/5 {
		t.Errorf("%d bytes and %d times are in memory", size, len(s.timers.times))
	}
	if err := s.FireTimers(EventTime, math.MaxInt64); err != nil || len(s.fired) != count {
		t.Fatalf("%d timers fired: %v", len(s.fired), err)
	}
	for i, fired := range s.fired {
		if want := fmt.Sprintf("%d/0@%d sees 0", i, i); fired != want {
			t.Fatalf("got %s, want %s", fired, want)
		}
	}
}

func TestStoresUseNoDiskUntilTheirSharedMemoryIsTaken(t *testing.T) {
	memory := NewMemory(100_000)
	large, small := newSubject(false), newSubject(false)
	fill := func(s *subject, keys int) {
		for i := range keys {
			s.value.Set(s.keys.Lookup(fmt.Append(nil, i), 0), make([]byte, 800))
			_ = s.Settle()
		}
	}
	large.KeepWithin(memory, testOverflow())
	small.KeepWithin(memory, testOverflow())
	if fill(large, 80); large.disk != nil {
		t.Error("a store went to disk while memory was free")
	}
	if fill(small, 80); small.disk == nil {
		t.Error("two stores have taken more than there is")
	}
	large.Release()
	if small.Release(); memory.taken.Load() != 0 {
		t.Errorf("%d bytes stay taken", memory.taken.Load())
	}
}

func TestAKeyThatWaitsForTheWatermarkOutlivesItsTTL(t *testing.T) {
	for _, budget := range []int64{1, 1 << 20} {
		s := newSubject(true)
		s.KeepWithin(NewMemory(budget), testOverflow())
		s.Expire(1000)
		key := s.keys.Lookup([]byte("k"), 0)
		s.list.Append(key, []byte("row"))
		s.timers.Set(key, 5)
		_ = s.Settle()
		s.Expire(1000 + 10*keyTTL)
		_ = s.FireTimers(EventTime, 5)
		s.Expire(1001 + 10*keyTTL)
		_ = s.Settle()
		if keys, _ := s.Size(); fmt.Sprint(s.fired) != "[k/0@5 sees 1]" || keys != 0 {
			t.Errorf("fired %q, and %d keys are left", s.fired, keys)
		}
	}
}
