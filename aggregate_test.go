package fsqlc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/runner"
)

// listSum adds up a list, and takes every liberty with it: Result destroys it, and Merge keeps and destroys the other.
var listSum = fsqlc.Aggregate[[]int64, int64, int64]{
	Add: func(list *[]int64, n int64) { *list = append(*list, n) },
	Retract: func(list *[]int64, n int64) {
		i := slices.Index(*list, n)
		*list = slices.Delete(*list, i, i+1)
	},
	Merge: func(list *[]int64, other []int64) {
		other[0], other[len(other)-1] = other[len(other)-1], other[0]
		*list = append(other, *list...)
		if len(other) > 1 {
			(*list)[0], (*list)[1] = 0, (*list)[0]+(*list)[1]
		}
	},
	Result: func(list []int64) (sum int64) {
		for _, n := range list {
			sum += n
		}
		clear(list)
		return sum
	},
}

func finalRows(t *testing.T, session *fsqlc.Session, query string) []string {
	t.Helper()
	counts := map[string]int{}
	for change, err := range session.Query(t.Context(), query) {
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		row := fmt.Sprint(change.Row)
		if counts[row]++; !change.Kind.Adds() {
			counts[row] -= 2
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count == 0 })
	return slices.Sorted(maps.Keys(counts))
}

func TestAGrowingStateGivesWhatSumDoes(t *testing.T) {
	const windows = "SELECT k, window_end, %[1]s(n) FROM "
	const byWindow = ") GROUP BY k, window_start, window_end"
	queries := []string{
		"SELECT k, %[1]s(n), %[1]s(DISTINCT MOD(n, 50)), %[1]s(n) FILTER (WHERE n > 9) FROM t GROUP BY k",
		"SELECT MOD(c, 2), %[1]s(c) FROM (SELECT SUM(n) AS c FROM t GROUP BY MOD(n, 40)) GROUP BY MOD(c, 2)",
		windows + "HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '1' MINUTE" + byWindow,
		windows + "CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '1' MINUTE" + byWindow,
		"SELECT n, %[1]s(n) OVER (PARTITION BY k ORDER BY ts ROWS 70 PRECEDING) FROM t",
	}
	for name, settings := range map[string]string{
		"default":    "",
		"batch":      "SET 'execution.runtime-mode' = 'batch';",
		"on disk":    "SET 'state.backend.type' = 'rocksdb'; SET 'state.backend.disk.memory' = '2 kb';",
		"two phases": "SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '64'; SET 'table.exec.mini-batch.allow-latency' = '1 s';",
	} {
		source := counting(3000)
		source.Bounded = true
		config := connectors(source)
		config.Functions = []*fsqlc.Function{fsqlc.AggregateFunc("LIST_SUM", listSum)}
		session := sessionWith(t, config, settings+`SET 'parallelism.default' = '2';
			CREATE TABLE t (n BIGINT, k AS MOD(n, 7), ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts) WITH ('connector' = 'count')`)
		for _, query := range queries {
			got, want := finalRows(t, session, fmt.Sprintf(query, "LIST_SUM")), finalRows(t, session, fmt.Sprintf(query, "SUM"))
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s: %s: got %.200v, want %.200v", name, query, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}

func TestAGrowingStateResumes(t *testing.T) {
	const rowsPerRun, runs, groups = 1000, 3, 10
	sums, folder := map[int64]int64{}, t.TempDir()
	var stop chan struct{}
	source := fsqlc.Source[int64]{Name: "count", Read: func(ctx context.Context, scan fsqlc.Scan, emit func(int64) error) error {
		err := counting((scan.From/rowsPerRun+1)*rowsPerRun).Read(ctx, scan, emit)
		<-ctx.Done()
		return err
	}}
	type group struct{ K, Rows, Total int64 }
	rows := map[int64]int64{}
	sink := fsqlc.Sink[group]{Name: "groups", Write: func(_ context.Context, _ map[string]string, changes []fsqlc.Change[group]) error {
		for _, change := range changes {
			if row := change.Row; change.Kind.Adds() {
				rows[row.K], sums[row.K] = row.Rows, row.Total
				if counts := slices.Collect(maps.Values(rows)); len(counts) == groups && row.Rows%(rowsPerRun/groups) == 0 && slices.Min(counts) == slices.Max(counts) {
					close(stop)
				}
			}
		}
		return nil
	}}
	config := connectors(source, sink)
	config.Functions = []*fsqlc.Function{fsqlc.AggregateFunc("LIST_SUM", listSum)}
	session := sessionWith(t, config, numbersDDL+"CREATE TABLE sums (k BIGINT, `rows` BIGINT, total BIGINT) WITH ('connector' = 'groups')")
	job := must(session.Compile("INSERT INTO sums SELECT MOD(n, 10), COUNT(*), LIST_SUM(n) FROM numbers GROUP BY MOD(n, 10)"))
	for range runs {
		stop = make(chan struct{})
		if err := must(session.NewRun(job, runner.Options{CheckpointDir: folder, Stop: stop})).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	want := map[int64]int64{}
	for n := range int64(rowsPerRun * runs) {
		want[n%groups] += n
	}
	if !maps.Equal(sums, want) {
		t.Errorf("got %v, want %v", sums, want)
	}
}

// indexed points into its own list, which only its UnmarshalJSON can arrange.
type indexed struct {
	counts []int64
	first  *int64
}

func (s indexed) MarshalJSON() ([]byte, error) { return json.Marshal(s.counts) }

func (s *indexed) UnmarshalJSON(text []byte) error {
	err := json.Unmarshal(text, &s.counts)
	s.first = &s.counts[0]
	return err
}

type ring struct{ Next *ring }

type scratch struct {
	Rows  []int64
	Calls int64 `json:"-"`
}

func TestAStateIsCopiedAsJSONWouldCopyIt(t *testing.T) {
	config := connectors(counting(30_006))
	config.Functions = []*fsqlc.Function{
		fsqlc.AggregateFunc("INDEXED", fsqlc.Aggregate[indexed, int64, int64]{
			Add: func(s *indexed, _ int64) {
				if s.first == nil {
					s.counts = []int64{0}
					s.first = &s.counts[0]
				}
				*s.first++
			},
			Merge: func(s *indexed, other indexed) { *s.first += *other.first }, Result: func(s indexed) int64 { return s.counts[0] },
		}),
		fsqlc.AggregateFunc("RING", fsqlc.Aggregate[ring, int64, bool]{
			Add: func(s *ring, _ int64) { s.Next = s }, Result: func(s ring) bool { return s.Next.Next == s.Next },
		}),
		fsqlc.AggregateFunc("SCRATCH", fsqlc.Aggregate[scratch, int64, int64]{
			Add: func(s *scratch, _ int64) { s.Calls++; s.Rows = []int64{s.Calls} }, Result: func(s scratch) int64 { return s.Rows[0] },
		}),
		fsqlc.AggregateFunc("MIDDLE_OF_3", fsqlc.Aggregate[[]int64, int64, int64]{
			Add:    func(s *[]int64, n int64) { *s = append((*s)[max(len(*s)-2, 0):], n) },
			Result: func(s []int64) int64 { slices.Sort(s); return s[len(s)/2] },
		}),
	}
	session := sessionWith(t, config, `CREATE TABLE t (n BIGINT, ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts) WITH ('connector' = 'count')`)
	for query, want := range map[string]string{
		"SELECT RING(n), SCRATCH(n), MIDDLE_OF_3(IF(n < 30000, n, 30000 - n)) FROM t": "[[true 1 -4]]",
		`SELECT INDEXED(n) = COUNT(*) FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '3' HOUR)
			GROUP BY window_start, window_end`: "[[true]]",
	} {
		if got := fmt.Sprint(finalRows(t, session, query)); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestAStateLetsGoOfALongArgument(t *testing.T) {
	var argument string
	config := connectors(fsqlc.Values("v", "word "+strings.Repeat("x", 10_000)))
	config.Functions = []*fsqlc.Function{fsqlc.AggregateFunc("PINS", fsqlc.Aggregate[string, string, bool]{
		Add: func(word *string, text string) { *word, argument = text[:4], text },
		Result: func(word string) bool {
			return word != "word" || unsafe.StringData(word) == unsafe.StringData(argument)
		},
	})}
	session := sessionWith(t, config, "CREATE TABLE t (s STRING) WITH ('connector' = 'v')")
	if got := fmt.Sprint(finalRows(t, session, "SELECT PINS(s) FROM t")); got != "[[false]]" {
		t.Errorf("got %s", got)
	}
}
