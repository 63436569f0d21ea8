package fsqlc_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/runner"
)

func sessionWith(t *testing.T, config fsqlc.Config, ddl string) *fsqlc.Session {
	t.Helper()
	session, err := fsqlc.NewSession(config)
	if err == nil {
		err = session.Exec(t.Context(), ddl)
	}
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func collect[T any](changes iter.Seq2[fsqlc.Change[T], error]) (rows []T, err error) {
	for change, err := range changes {
		if err != nil {
			return rows, err
		}
		rows = append(rows, change.Row)
	}
	return rows, nil
}

func connectors(list ...fsqlc.Connector) fsqlc.Config { return fsqlc.Config{Connectors: list} }

func counting(limit int64) fsqlc.Source[int64] {
	return fsqlc.Source[int64]{Name: "count", Read: func(_ context.Context, scan fsqlc.Scan, emit func(int64) error) (err error) {
		for n := scan.From; n != limit && err == nil; n++ {
			err = emit(n)
		}
		return err
	}}
}

const numbersDDL = `CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'count');`

func TestEveryTypeComesBackAsItWent(t *testing.T) {
	instant := time.Date(1969, 12, 31, 23, 59, 58, 123456789, time.UTC)
	full := fsqlc.Row{
		true, int8(-1), int16(2), int32(3), int64(4), float32(1.5), 2.5, fsqlc.Decimal("-12345678901234567890.12"), "订'", []byte{0, 255},
		time.Date(1960, 2, 29, 0, 0, 0, 0, time.UTC), 90 * time.Minute, instant, instant.Truncate(time.Millisecond),
		[]any{int32(1), nil}, map[any]any{"a": []any{"b"}, "c": nil}, []any{int64(1), []any{nil}},
	}
	want := []fsqlc.Row{full, make(fsqlc.Row, len(full))}
	session := sessionWith(t, connectors(fsqlc.Values("v", want...)), `CREATE TABLE t (a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT,
		f FLOAT, g DOUBLE, h DECIMAL(30, 2), i STRING, j BYTES, k DATE, l TIME, m TIMESTAMP(9), n TIMESTAMP_LTZ(3),
		o ARRAY<INT>, p MAP<STRING, ARRAY<STRING>>, q ROW<x BIGINT, y ROW<z STRING>>) WITH ('connector' = 'v')`)
	if got, err := collect(session.Query(t.Context(), "SELECT * FROM t")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestValuesThatDoNotFitFailTheJob(t *testing.T) {
	for column, c := range map[string]struct {
		value any
		want  string
	}{
		"TINYINT":       {300, "does not hold 300"},
		"INT NOT NULL":  {nil, "NOT NULL"},
		"INT":           {"7", "string does not hold INT"},
		"DECIMAL(3, 1)": {fsqlc.Decimal("1000"), "is not a DECIMAL(3, 1)"},
	} {
		session := sessionWith(t, connectors(fsqlc.Values("v", fsqlc.Row{c.value})), "CREATE TABLE t (a "+column+") WITH ('connector' = 'v')")
		if _, err := collect(session.Query(t.Context(), "SELECT * FROM t")); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", column, err, c.want)
		}
	}
	session := sessionWith(t, fsqlc.Config{}, "")
	_, err := collect(fsqlc.Changes[int](t.Context(), session, must(session.Compile("SELECT CAST(NULL AS INT)"))))
	if err == nil || !strings.Contains(err.Error(), "does not hold NULL") {
		t.Errorf("NULL into an int: got %v", err)
	}
}

func TestAnEndlessQueryStops(t *testing.T) {
	session := sessionWith(t, connectors(counting(-1)), numbersDDL)
	for change := range session.Query(t.Context(), "SELECT n FROM numbers") {
		if change.Row[0] == int64(5000) {
			break
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range session.Query(ctx, "SELECT n FROM numbers") {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("a cancelled query ended with %v", last)
	}
}

func TestFunctionsTakeNullsAndFail(t *testing.T) {
	type pair struct{ Key, Value string }
	config := connectors(fsqlc.Values("v", fsqlc.Row{"a=b"}, fsqlc.Row{nil}))
	config.Functions = []*fsqlc.Function{
		fsqlc.ScalarFunc("SIZE", func(s string) int { return len(s) }),
		fsqlc.ScalarFunc("MISSING", func(s *string) bool { return s == nil }),
		fsqlc.ScalarFunc("REFUSE", func(string) (int, error) { return 0, errors.New("no") }),
		fsqlc.ScalarFunc("CRASH", func(s string) string { return s[9:] }),
		fsqlc.TableFunc("PAIRS", func(s string) []pair { return []pair{{s[:1], s[2:]}} }),
	}
	session := sessionWith(t, config, "CREATE TABLE t (s STRING) WITH ('connector' = 'v')")
	for query, want := range map[string]string{
		"SELECT SIZE(s), MISSING(s) FROM t":                                      "[[3 false] [<nil> true]] <nil>",
		"SELECT `Key`, `Value` FROM t LEFT JOIN LATERAL TABLE(PAIRS(s)) ON TRUE": "[[a b] [<nil> <nil>]] <nil>",
		"SELECT * FROM TABLE(PAIRS('x=y'))":                                      "[[x y]] <nil>",
		"SELECT REFUSE(s) FROM t":                                                "REFUSE: no",
		"SELECT CRASH(s) FROM t":                                                 "CRASH: panic: runtime error: slice bounds",
	} {
		if got := fmt.Sprintln(collect(session.Query(t.Context(), query))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func total() fsqlc.Aggregate[int64, int64, int64] {
	return fsqlc.Aggregate[int64, int64, int64]{
		Add: func(sum *int64, n int64) { *sum += n }, Retract: func(sum *int64, n int64) { *sum -= n },
		Merge: func(sum *int64, other int64) { *sum += other }, Result: func(sum int64) int64 { return sum },
	}
}

func TestAggregatesRetractAndMerge(t *testing.T) {
	addOnly := total()
	addOnly.Retract, addOnly.Merge = nil, nil
	config := connectors(counting(10))
	config.Functions = []*fsqlc.Function{fsqlc.AggregateFunc("TOTAL", total()), fsqlc.AggregateFunc("ADD_ONLY", addOnly)}
	session := sessionWith(t, config, `CREATE TABLE t (n BIGINT, ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts) WITH ('connector' = 'count')`)
	const updating = "(c) FROM (SELECT COUNT(*) AS c FROM t GROUP BY n % 3)"
	const windows = ", DESCRIPTOR(ts), INTERVAL '5' SECOND%s) GROUP BY window_start, window_end"
	for query, want := range map[string]string{
		"SELECT TOTAL" + updating:    "[10]] <nil>",
		"SELECT ADD_ONLY" + updating: "ADD_ONLY",
		"SELECT TOTAL(n) FROM HOP(TABLE t" + fmt.Sprintf(windows, ", INTERVAL '10' SECOND"): "[[10] [45] [35]] <nil>",
		"SELECT ADD_ONLY(n) FROM TUMBLE(TABLE t" + fmt.Sprintf(windows, ""):                 "[[10] [35]] <nil>",
	} {
		if got := fmt.Sprintln(collect(session.Query(t.Context(), query))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestAStateWithPointersIsKeptToo(t *testing.T) {
	type seen = map[int64]bool
	distinct := fsqlc.Aggregate[seen, int64, int]{Result: func(s seen) int { return len(s) }, Add: func(s *seen, n int64) {
		if *s == nil {
			*s = seen{}
		}
		(*s)[n] = true
	}}
	config := connectors(counting(10))
	config.Functions = []*fsqlc.Function{fsqlc.AggregateFunc("KINDS", distinct)}
	session := sessionWith(t, config, `CREATE TABLE t (n BIGINT) WITH ('connector' = 'count')`)
	if got := fmt.Sprintln(collect(session.Query(t.Context(), "SELECT KINDS(n % 3) FROM t"))); !strings.HasSuffix(got, "[2] [3]] <nil>\n") {
		t.Errorf("got %s", got)
	}
}

func TestAStateThatWouldBeLostIsRefused(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "sum") {
			t.Errorf("got %s", got)
		}
	}()
	fsqlc.AggregateFunc("F", fsqlc.Aggregate[struct{ sum int }, int, int]{})
}

func TestAJobResumesWhereItStopped(t *testing.T) {
	const rows = 50_000
	var seen, last int64
	stop, folder := make(chan struct{}), t.TempDir()
	source := counting(rows)
	count := source.Read
	source.Read = func(ctx context.Context, scan fsqlc.Scan, emit func(int64) error) error {
		if scan.From > 0 {
			return count(ctx, scan, emit)
		}
		err := counting(rows/2).Read(ctx, scan, emit)
		close(stop)
		<-ctx.Done()
		return err
	}
	write := func(_ context.Context, _ map[string]string, changes []fsqlc.Change[int64]) error {
		seen, last = seen+int64(len(changes)), changes[len(changes)-1].Row
		return nil
	}
	config := connectors(source, fsqlc.Sink[int64]{Name: "count", Write: write})
	config.Functions = []*fsqlc.Function{fsqlc.AggregateFunc("TOTAL", total())}
	session := sessionWith(t, config, numbersDDL+"SET 'parallelism.default' = '2'")
	job := must(session.Compile("INSERT INTO numbers SELECT TOTAL(n + 1) FROM numbers"))
	for _, stop := range []chan struct{}{stop, nil} {
		if err := must(session.NewRun(job, runner.Options{CheckpointDir: folder, Stop: stop})).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if seen != 2*rows-1 || last != rows*(rows+1)/2 {
		t.Errorf("got %d changes that end in %d", seen, last)
	}
}

func TestASinksErrorEndsTheJob(t *testing.T) {
	full := errors.New("full")
	sink := fsqlc.Sink[int]{Name: "count", Write: func(context.Context, map[string]string, []fsqlc.Change[int]) error { return full }}
	session := sessionWith(t, connectors(counting(-1), sink), numbersDDL)
	if err := session.Exec(t.Context(), "INSERT INTO numbers SELECT * FROM numbers"); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestSessionsRunSideBySide(t *testing.T) {
	var all sync.WaitGroup
	for _, factor := range []int64{2, 3} {
		all.Go(func() {
			config := connectors(counting(1000 * factor))
			config.Functions = []*fsqlc.Function{fsqlc.ScalarFunc("SCALED", func(n int64) int64 { return n * factor })}
			rows, err := collect(must(fsqlc.NewSession(config)).Query(t.Context(),
				numbersDDL+"SET 'parallelism.default' = '2'; SELECT MAX(m) FROM (SELECT MAX(SCALED(n)) AS m FROM numbers GROUP BY n % 7)"))
			if want := (1000*factor - 1) * factor; err != nil || rows[len(rows)-1][0] != want {
				t.Errorf("got %d rows and %v, want %d last", len(rows), err, want)
			}
		})
	}
	all.Wait()
}

func TestBatchModeGivesFinalRows(t *testing.T) {
	config := connectors(fsqlc.Values("poem", "b a", "b"))
	config.Functions = []*fsqlc.Function{fsqlc.TableFunc("WORDS", strings.Fields), fsqlc.AggregateFunc("TOTAL", total())}
	session := sessionWith(t, config, "SET 'execution.runtime-mode' = 'batch'; CREATE TABLE t (line STRING) WITH ('connector' = 'poem')")
	query := "SELECT w, TOTAL(1) FROM t, LATERAL TABLE(WORDS(line)) AS words (w) GROUP BY w ORDER BY w"
	if got := fmt.Sprintln(collect(session.Query(t.Context(), query))); got != "[[a 1] [b 2]] <nil>\n" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyATargetOfFlinkIsCompiledFor(t *testing.T) {
	for version, isTarget := range map[string]bool{"1.20": true, "2.2": true, "2.3": true, "2.1": false, "3.0": false} {
		flink, _ := settings.ParseFlinkVersion(version)
		_, err := fsqlc.NewSession(fsqlc.Config{Flink: flink})
		if found := source.DiagnosticsOf(err); isTarget != (err == nil) || !isTarget && found[0].Code != source.CodeUnsupported {
			t.Errorf("Flink %s: %v", version, err)
		}
	}
}

func TestASourceMayReuseWhatItEmitted(t *testing.T) {
	type row struct {
		N    int64
		List []int64
	}
	source := fsqlc.Source[row]{Name: "v", Read: func(_ context.Context, _ fsqlc.Scan, emit func(row) error) (err error) {
		reused := row{List: []int64{0}}
		for ; reused.N < 5000 && err == nil; reused.N++ {
			reused.List[0] = reused.N
			err = emit(reused)
		}
		return err
	}}
	session := sessionWith(t, connectors(source), "CREATE TABLE t (n BIGINT, list ARRAY<BIGINT>) WITH ('connector' = 'v')")
	if rows, err := collect(session.Query(t.Context(), "SELECT n FROM t WHERE list[1] = n")); err != nil || len(rows) != 5000 {
		t.Errorf("got %d rows and %v", len(rows), err)
	}
}

func TestTextThatIsNotUTF8IsMended(t *testing.T) {
	session := sessionWith(t, connectors(fsqlc.Values("v", "é", "a\xc3", "\xa9b")), "CREATE TABLE t (s STRING) WITH ('connector' = 'v')")
	if got := fmt.Sprintln(collect(session.Query(t.Context(), "SELECT s FROM t"))); got != "[[é] [a\uFFFD] [\uFFFDb]] <nil>\n" {
		t.Errorf("got %q", got)
	}
}
