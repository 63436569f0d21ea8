// Command extended is fsqlc with the functions, the source and the sink of extended.sql. Own.java has the same for Flink.
package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/cmd/fsqlc/cli"
)

func main() {
	cli.Main(fsqlc.Config{
		Functions: []*fsqlc.Function{
			fsqlc.ScalarFunc("NET", net), fsqlc.ScalarFunc("MASK", mask), fsqlc.TableFunc("WORDS", words),
			fsqlc.AggregateFunc("WEIGHTED", weighted), fsqlc.AggregateFunc("COMMONEST", commonest), fsqlc.AggregateFunc("MEDIAN", median),
		},
		Connectors: []fsqlc.Connector{
			fsqlc.Source[reading]{Name: "readings", Bounded: true, Read: readings}, fsqlc.Sink[sale]{Name: "lengths", Write: addLengths},
		},
	})
}

func net(discount float64, quantity int32) float64 { return (1 - discount) * float64(quantity) }

func mask(text string, shown int32) string { return text[:min(len(text), int(shown))] + "***" }

type word struct {
	Word  string
	Place int32
}

func words(text string) []word {
	found := make([]word, 0, strings.Count(text, " ")+1)
	for part := range strings.SplitSeq(text, " ") {
		found = append(found, word{part, int32(len(found))})
	}
	return found
}

type (
	sums   struct{ Total, Weight int64 }
	sample struct {
		Value  int64
		Weight int32
	}
)

var weighted = fsqlc.Aggregate[sums, sample, int64]{
	Add: func(s *sums, in sample) {
		s.Total, s.Weight = s.Total+in.Value*int64(in.Weight), s.Weight+int64(in.Weight)
	},
	Result: func(s sums) int64 { return s.Total / max(s.Weight, 1) },
}

type tally struct {
	Counts map[string]int64
	Most   int64
}

func (t *tally) add(value string, times int64) {
	if t.Counts == nil {
		t.Counts = map[string]int64{}
	}
	count := t.Counts[value] + times
	t.Counts[value], t.Most = count, max(t.Most, count)
}

var commonest = fsqlc.Aggregate[tally, string, int64]{
	Add:    func(t *tally, value string) { t.add(value, 1) },
	Result: func(t tally) int64 { return t.Most }, OnlyReads: true,
	Merge: func(t *tally, other tally) {
		for value, times := range other.Counts {
			t.add(value, times)
		}
	},
}

var median = fsqlc.Aggregate[[]float64, float64, float64]{
	Add:    func(values *[]float64, value float64) { *values = append(*values, value) },
	Result: func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] },
	Merge:  func(values *[]float64, other []float64) { *values = append(*values, other...) },
}

type reading struct {
	ID     int64
	Sensor string
	Level  float64
	TS     time.Time
}

func readings(_ context.Context, scan fsqlc.Scan, emit func(reading) error) error {
	sensors := []string{"north", "east", "south"}
	rows, err := strconv.ParseInt(scan.Options["rows"], 10, 64)
	for id := scan.From; id < rows && err == nil; id++ {
		err = emit(reading{id, sensors[id%3], float64(id%97) / 4, time.UnixMilli(id).UTC()})
	}
	return err
}

type sale struct {
	ID       int64
	SKU      string
	Discount float64
	Remark   string
	TS       time.Time
}

var lengths atomic.Int64

func addLengths(_ context.Context, _ map[string]string, changes []fsqlc.Change[sale]) error {
	sum := 0
	for _, change := range changes {
		sum += len(change.Row.SKU) + len(change.Row.Remark)
	}
	lengths.Add(int64(sum))
	return nil
}
