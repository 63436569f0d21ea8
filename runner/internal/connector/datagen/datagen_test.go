package datagen_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/runner/connector"
	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
)

func TestSequenceSurvivesRestoresAtAnyParallelism(t *testing.T) {
	table := ct.Table(t, "n BIGINT", "connector=datagen", "rows-per-second=1000000",
		"fields.n.kind=sequence", "fields.n.start=-5", "fields.n.end=19994")
	var got, want []string
	for n := range 20000 {
		want = append(want, fmt.Sprintf("+I[%d]", n-5))
	}
	var snapshots [][]byte
	for _, run := range []struct{ parallelism, rows int }{{2, 1}, {5, 1}, {3, 1}, {1, ct.All}} {
		scan, err := ct.OpenScan(t, connector.SourceSpec{Table: table}, run.parallelism, snapshots)
		ct.Check(t, err)
		lines, err := scan.Read(run.rows)
		ct.Check(t, err)
		got, snapshots = append(got, lines...), scan.Snapshot()
	}
	ct.SameSet(t, got, want...)
}

func TestRandomValuesKeepToTheirOptions(t *testing.T) {
	lines := ct.Rows(t, ct.Table(t, "n INT, m DECIMAL(3, 1), s VARCHAR(4), z INT, r ROW<xs ARRAY<TINYINT>>, kv MAP<BOOLEAN, CHAR(1)>",
		"connector=datagen", "number-of-rows=200", "fields.n.min=5", "fields.n.max=6", "fields.s.var-len=true", "fields.z.null-rate=1",
		"fields.r.xs.length=2", "fields.r.xs.element.min=127", "fields.kv.length=64"))
	row := regexp.MustCompile(`^\+I\[[56], \d\d?\.\d, [0-9a-f]{1,4}, null, \+I\[\[127, 127]], \{false=\w, true=\w}]$`)
	for _, line := range lines {
		if !row.MatchString(line) || len(lines) != 200 {
			t.Fatalf("%s is one of %d rows", line, len(lines))
		}
	}
}

func TestRateLimitPauses(t *testing.T) {
	scan, err := ct.OpenScan(t, connector.SourceSpec{Table: ct.Table(t, "n INT", "connector=datagen", "rows-per-second=1")}, 1, nil)
	ct.Check(t, err)
	first, _ := scan.Readers[0].Read(t.Context())
	second, _ := scan.Readers[0].Read(t.Context())
	if first.Batch.Len() != 1 || second.Paused == nil || scan.Source.Bounded() {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestSequenceMustFitItsType(t *testing.T) {
	table := ct.Table(t, "n TINYINT", "connector=datagen", "fields.n.kind=sequence", "fields.n.start=1", "fields.n.end=128")
	_, err := ct.ReadAll(t, connector.SourceSpec{Table: table})
	ct.Fails(t, err, "TINYINT cannot hold", "fields.n.end")
}

func TestEachKeyOfAFieldIsHonouredOrRefused(t *testing.T) {
	year := strconv.Itoa(time.Now().Year())
	for _, c := range [][3]string{
		{"DOUBLE", "min=2.5 max=2.5", `2\.5`}, {"FLOAT", "min=-1 max=-1", `-1\.0`}, {"DECIMAL(4, 2)", "min=1.25 max=1.25", `1\.25`},
		{"DECIMAL(4, 2)", "min=-1.005 max=-0.994", `-1\.00`},
		{"BYTES", "length=2", `\[-?\d+, -?\d+]`}, {"VARBINARY(9)", "length=1 var-len=true", `\[-?\d+]`}, {"STRING", "length=3", `\w{3}`},
		{"BOOLEAN", "null-rate=1", "null"}, {"ARRAY<INT>", "length=1 element.null-rate=1", `\[null]`}, {"ROW<n INT>", "null-rate=1", "null"},
		{"MAP<INT, STRING>", "key.min=1 key.max=1 value.length=2", `\{1=\w\w}`}, {"MULTISET<INT>", "element.min=1 element.max=1", `\{1=\d+}`},
		{"STRING", "kind=sequence start=7 end=7", "7"}, {"TIMESTAMP(3)", "max-past=100000d", ""},
		{"INT NOT NULL", "null-rate=0.5", "!does not support"}, {"INT", "length=1", "!no option"}, {"INT", "start=1", "!no option"},
		{"DATE", "max-past=1d", "!no option"}, {"INT", "kind=sequence start=1 end=2 max=1", "!no option"}, {"CHAR(2)", "var-len=true", "!no option"},
	} {
		options := []string{"connector=datagen", "number-of-rows=20"}
		for option := range strings.FieldsSeq(c[1]) {
			options = append(options, "fields.v."+option)
		}
		lines, err := ct.ReadAll(t, connector.SourceSpec{Table: ct.Table(t, "v "+c[0], options...)})
		if phrase, refused := strings.CutPrefix(c[2], "!"); refused {
			ct.Fails(t, err, phrase)
			continue
		}
		ct.Check(t, err)
		all := strings.Join(lines, "")
		if c[2] == "" && strings.Count(all, "["+year) == len(lines) || c[2] != "" && !regexp.MustCompile(`^(\+I\[`+c[2]+`])+$`).MatchString(all) {
			t.Errorf("%s with %s gave %s", c[0], c[1], all)
		}
	}
}
