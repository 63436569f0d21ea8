package spill

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/vfs"
)

type modelRecord struct {
	contents string
	due      Due
}

// Hashes collide often, and most records are taken at random, so that files have to be emptied.
func TestADiskMatchesAModelAndKeepsLittleWaste(t *testing.T) {
	const memory, keys = 16 << 10, 3000
	folder, r := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	d := New(Config{NewFile: func() (vfs.ScratchFile, error) { return vfs.Local().Scratch(folder) }, Memory: memory, Check: func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}}, 2)
	defer d.Close()
	model, hashOf := map[string]modelRecord{}, func(key int) uint32 { return uint32(key%700) * 0x9e3779b9 }
	var order uint64
	for round := range 200 {
		taken := r.Perm(keys)[:200]
		for _, key := range taken {
			address := fmt.Sprint(key)
			want, exists := model[address]
			if contents, found := d.Take(hashOf(key), []byte(address)); found != exists || string(contents) != want.contents || exists && !d.MayHold(hashOf(key)) {
				t.Fatalf("round %d: %s holds %q, want %q", round, address, contents, want.contents)
			}
		}
		for _, key := range taken {
			order++
			record := modelRecord{strings.Repeat("x", r.IntN(200)) + fmt.Sprint(order), Due{Queue: 1, Time: r.Int64N(50) - 25, Order: order}}
			model[fmt.Sprint(key)] = record
			d.Put(hashOf(key), fmt.Append(nil, key), []byte(record.contents), []Due{record.due})
		}
		d.Flush()
	}
	var size int64
	for _, s := range d.log.segments {
		size += s.size()
	}
	if size > 3*d.log.liveBytes || len(d.index.runs) > 12 || len(d.queues[1].runs) > 12 {
		t.Errorf("%d bytes hold %d, with %d and %d runs", size, d.log.liveBytes, len(d.index.runs), len(d.queues[1].runs))
	}
	var listed []string
	for address := range d.Addresses() {
		listed = append(listed, string(address))
	}
	if slices.Sort(listed); !slices.Equal(listed, slices.Sorted(maps.Keys(model))) {
		t.Errorf("%d addresses are listed, want %d", len(listed), len(model))
	}
	slices.SortFunc(listed, func(a, b string) int {
		return cmp.Or(cmp.Compare(model[a].due.Time, model[b].due.Time), cmp.Compare(model[a].due.Order, model[b].due.Order))
	})
	for _, want := range listed {
		due, _ := d.Next(1)
		if address, contents := d.TakeNext(1); string(address) != want || (modelRecord{string(contents), due}) != model[want] {
			t.Fatalf("%s is due at %v, want %s at %v", address, due, want, model[want].due)
		}
	}
	if _, found := d.Next(1); found || len(d.log.segments) > 0 {
		t.Error("the emptied disk holds something")
	}
}
