package plandiff_test

import (
	"testing"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
)

func TestTemporalJoinRestoresFromAPlanThatDoesNotTestItsKey(t *testing.T) {
	const sql = `
		CREATE TABLE quotes (k INT, v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
		CREATE VIEW latest AS SELECT k, v, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) n FROM quotes) WHERE n = 1;
		SELECT q.v, l.v FROM quotes q LEFT JOIN latest FOR SYSTEM_TIME AS OF q.ts l ON q.k = l.k`
	before := compileFor(t, settings.Flink22, sql).Plan
	for _, n := range before.Nodes {
		if join, ok := n.Operator.(*execnode.TemporalJoin); ok {
			join.Spec.Condition = nil
		}
	}
	for more, safe := range map[string]bool{"": true, " AND q.v IS NOT NULL": false} {
		if unsafe := plandiff.Compare(before, compileFor(t, settings.Flink22, sql+more).Plan).Unsafe(); (len(unsafe) == 0) != safe {
			t.Errorf("with %q, %d changes are unsafe", more, len(unsafe))
		}
	}
}
