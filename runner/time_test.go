package runner_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/tool/status"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
)

const (
	topic = `CREATE TABLE topic ` + feedColumns + ` WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json',
		'properties.bootstrap.servers' = 'unused', 'scan.startup.mode' = 'earliest-offset');`
	countsOfTopic = `SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE topic, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end`
)

// backfill is a source with two splits of a row a second. It reads all of the first before the second, unless that is held.
type backfill struct {
	feed
	clock  *runner.ManualClock
	read   map[string]int64
	held   map[string]bool
	listed bool
	// lead is the most rows by which the first split was ahead.
	lead int64
}

const backfillRows = 100 * vec.BatchRows

func (b *backfill) Bounded() bool                { return true }
func (b *backfill) HasBacklog(split string) bool { return b.read[split] < backfillRows }
func (b *backfill) Hold(split string, held bool) { b.held[split] = held }

func (b *backfill) Open(context.Context, int, [][]byte) ([]connector.Reader, error) {
	return []connector.Reader{b}, nil
}

func (b *backfill) Read(context.Context) (connector.Input, error) {
	splits := slices.Sorted(maps.Keys(b.read))
	if b.clock.Set(b.clock.Now().Add(time.Second)); !b.listed {
		b.listed = true
		return connector.Input{Splits: splits}, nil
	}
	for _, split := range splits {
		if b.HasBacklog(split) && !b.held[split] {
			times := make([]int64, vec.BatchRows)
			for i := range times {
				times[i] = b.read[split] + int64(i)
			}
			b.read[split] += vec.BatchRows
			b.lead = max(b.lead, b.read["first"]-b.read["second"])
			return connector.Input{Split: split, Batch: seconds(times...)}, nil
		}
	}
	return connector.Input{End: true}, nil
}

func runBackfill(t *testing.T, set settings.Settings, query string) (*backfill, runner.Report) {
	b := &backfill{clock: runner.NewManualClock(time.UnixMilli(1e12)), read: map[string]int64{"first": 0, "second": 0}, held: map[string]bool{}}
	registry := builtin.Registry()
	registry.Connectors = append(registry.Connectors, connector.Factory{Name: "kafka", Source: func(connector.SourceSpec) (connector.Source, error) { return b, nil }})
	report, err := runner.Run(t.Context(), load(t, topic+query).Plan, runner.Options{Connectors: &registry, Clock: b.clock, Settings: set})
	check(t, err)
	if read, _, late := report.Totals(); read != 2*backfillRows || late != 0 {
		t.Errorf("read %d rows, of which %d were late", read, late)
	}
	return b, report
}

func TestASplitWithABacklogIsNeverIdle(t *testing.T) {
	runBackfill(t, settings.Settings{settings.SourceIdleTimeout.Name: "2 s"}, countsOfTopic)
}

func TestASplitIsHeldWhileWhatItReadsAheadPilesUp(t *testing.T) {
	b, _ := runBackfill(t, settings.Settings{settings.StateMemory.Name: "2 mb"}, `SELECT ts FROM topic ORDER BY ts`)
	if b.lead > backfillRows/2 {
		t.Errorf("one split was %d rows ahead", b.lead)
	}
}

func TestARowFromTheFarFutureMakesNoOtherLate(t *testing.T) {
	const in2204 = 7_400_000_000
	for name, table := range map[string]string{"kafka": topic, "datagen": `CREATE TABLE topic ` + feedColumns + ` WITH ('connector' = 'datagen');`} {
		t.Run(name, func(t *testing.T) {
			l := start(t, name, table+countsOfTopic, "topic")
			observer := status.NewObserver(l.job.Report())
			l.send("topic", connector.Input{Batch: seconds(in2204, 1, 2, 15)})
			l.after(time.Second, "+I[2]")
			l.send("topic", connector.Input{Batch: seconds(3)})
			l.after(time.Second, "")
			if told := observer.Observe(l.job.Report()).Error(); !strings.Contains(told, "future-rows") || !strings.Contains(told, "late-rows") {
				t.Errorf("the running job warns %q", told)
			}
			if again := observer.Observe(l.job.Report()); again != nil {
				t.Errorf("it warns again: %v", again)
			}
			many := slices.Repeat([]int64{in2204}, 200)
			l.send("topic", connector.Input{Batch: seconds(append(many, 16, 25)...)})
			l.after(time.Second, "+I[2]")

			ahead := start(t, name, table+countsOfTopic, "topic")
			ahead.send("topic", connector.Input{Batch: seconds(append(many, in2204+20)...)})
			ahead.after(time.Second, "+I[200]")
		})
	}
}

func TestWideValuesAreComputedAFewRowsAtATime(t *testing.T) {
	r, widest := newTrial(t), 0
	r.options.Collect = func(batch *connector.Batch) error {
		widest = max(widest, batch.DataSize())
		return nil
	}
	r.run(load(t, `SELECT REPEAT(customer, 250000 + id) FROM orders`).Plan, -1)
	if widest == 0 || widest > 16*vec.BatchBytes {
		t.Errorf("a batch has %d bytes", widest)
	}
}

func TestAWindowOfManyDistinctValuesKeepsFewOnTheHeap(t *testing.T) {
	const counts = `SELECT COUNT(DISTINCT REPEAT(customer, 100000 + id)) FROM TABLE(%s) GROUP BY window_start, window_end`
	r := newTrial(t)
	r.options.Settings[settings.StateMemory.Name] = "6 mb"
	report := r.run(compile(t, fmt.Sprintf(counts, `TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' DAY)`)), -1)
	local := slices.IndexFunc(report.Nodes, func(n runner.NodeReport) bool { return strings.HasPrefix(n.Name(), "LocalWindowAggregate") })
	if sent := report.Nodes[local].RowsOut; sent < 2 {
		t.Errorf("the first phase sent 24 MB in %d rows", sent)
	}
	r.run(compile(t, fmt.Sprintf(counts, `HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '4' MINUTE)`)), -1)
	if whole := strings.Count(r.printed.String(), fmt.Sprintf("+I[%d]", orderRows)); whole < 3 {
		t.Errorf("printed %s", &r.printed)
	}
}

func TestAnIntervalJoinReportsTheRowsThatItDropsAsLate(t *testing.T) {
	l := start(t, "kafka", topic+`SELECT a.ts FROM topic a JOIN topic b ON b.ts BETWEEN a.ts - INTERVAL '1' SECOND AND a.ts + INTERVAL '1' SECOND
		AND HOUR(a.ts) = HOUR(b.ts)`, "topic")
	l.send("topic", connector.Input{Batch: seconds(100)})
	l.after(time.Second, "+I[1970-01-01T00:01:40]")
	l.send("topic", connector.Input{Batch: seconds(3)})
	l.after(time.Second, "")
	if _, _, late := l.job.Report().Totals(); late != 2 {
		t.Errorf("%d rows are reported as late, want one on each side", late)
	}
}
