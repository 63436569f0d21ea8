package flinkstate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// printingJob returns one that prints each query into a sink of its own.
func printingJob(t *testing.T, session *fsqlc.Session, queries []string) *fsqlc.Job {
	var sinks, inserts string
	for i, query := range queries {
		compiled, err := session.Compile(query)
		check(t, err)
		var columns []string
		schema, _ := compiled.Query()
		for c, column := range schema {
			columns = append(columns, fmt.Sprint("c", c, " ", column.Type.AsNullable().SQL()))
		}
		sinks += fmt.Sprintf("CREATE TABLE s%d (%s) WITH ('connector' = 'print', 'print-identifier' = 's%[1]d');", i, strings.Join(columns, ", "))
		inserts += fmt.Sprintf("INSERT INTO s%d %s;", i, query)
	}
	script, err := session.Load(source.NewFile("job.sql", sinks+"EXECUTE STATEMENT SET BEGIN "+inserts+" END"))
	check(t, err)
	return script.Jobs()[0]
}

func addRows(t *testing.T, folder string, from, to int) {
	var rows strings.Builder
	for id := from; id < to; id++ {
		pick := func(choices ...string) string { return choices[id*7/3%len(choices)] }
		fmt.Fprintf(&rows, `{"id":%d,"k":%s,"n":%s,"x":%s,"d":%s,"fine":%s,"ts":"2024-03-01 10:%02d:%02d"}`+"\n", id, pick(`"ann"`, `"bartholomew"`, "null"),
			pick("-2", "0", "null", "-1", "300"), pick("1", "2", "3", "null", "2", "1", "0"), pick("-1.28", "null", "1.28", "0"), pick("null", `"2024-03-01 10:00:00.123456"`), id/60, id%60)
	}
	check(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(from)), []byte(rows.String()), 0o600))
}
