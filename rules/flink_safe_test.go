package rules_test

import (
	"testing"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// These tests hold parts of a plan that only Flink's results depend on.

func nodesOf[T execnode.Operator](t *testing.T, sql string) (nodes []*execnode.Node) {
	t.Helper()
	session, err := fsqlc.NewSession(fsqlc.Config{})
	if err != nil {
		t.Fatal(err)
	}
	script, err := session.Load(source.NewFile("job.sql", plannedTables+sql))
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range script.Jobs()[0].Plan.Nodes {
		if _, ok := n.Operator.(T); ok {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func TestOnePhaseHasNoMiniBatchWhereARetractionMayBeStray(t *testing.T) {
	const (
		onePhase = miniBatches + `SET 'table.optimizer.agg-phase-strategy' = 'ONE_PHASE';`
		ofStock  = `SELECT units, COUNT(*) FROM stock GROUP BY units`
		ofCounts = `SELECT n, COUNT(*) FROM (SELECT COUNT(*) n FROM sales GROUP BY item) GROUP BY n`
	)
	for sql, want := range map[string]bool{
		ofStock: false,
		`SET 'table.exec.source.cdc-events-duplicate' = 'true';` + ofStock: true,
		ofCounts: true,
		`SET 'table.exec.state.ttl' = '1 h';` + ofCounts: false,
	} {
		aggregates := nodesOf[*execnode.GroupAggregate](t, onePhase+sql)
		if got := settings.MiniBatch.Get(aggregates[len(aggregates)-1].Config); got != want {
			t.Errorf("%s: mini-batches are %t", sql, got)
		}
	}
}

func TestConstantsOfALaterBatchOverFollowItsWholeInput(t *testing.T) {
	overs := nodesOf[*execnode.OverAggregate](t, inBatch+
		`SELECT k, ROW_NUMBER() OVER (PARTITION BY v ORDER BY k), LAG(k, 1, 0) OVER (ORDER BY k) FROM few`)
	if len(overs) != 2 {
		t.Fatalf("%d OVER nodes", len(overs))
	}
	for _, n := range overs {
		if got, want := n.Operator.(*execnode.OverAggregate).Spec.InputColumns, len(n.Inputs[0].Output); got != want {
			t.Errorf("constants are counted from %d, and the input has %d columns", got, want)
		}
	}
}

func TestTemporalJoinTestsKeysThatMayBothBeNull(t *testing.T) {
	const tables = `
		CREATE TABLE quotes (k INT, sure INT NOT NULL, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
		CREATE VIEW latest AS SELECT k, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) n FROM quotes) WHERE n = 1;`
	for on, want := range map[string]bool{"q.k = l.k": true, "q.sure = l.k": false, "q.k IS NOT DISTINCT FROM l.k": false} {
		joins := nodesOf[*execnode.TemporalJoin](t, tables+`SELECT l.k FROM quotes q LEFT JOIN latest FOR SYSTEM_TIME AS OF q.ts l ON `+on)
		if _, got := rex.AsCall(joins[0].Operator.(*execnode.TemporalJoin).Spec.Condition, function.IsNotNull); got != want {
			t.Errorf("%s: tests for NULL: %t", on, got)
		}
	}
}

// Flink generates no code for an IF that is NOT NULL and has a branch that may be.
func TestMeanOfASplitAggregateIsPickedAsNullable(t *testing.T) {
	calcs := nodesOf[*execnode.Calc](t, `SET 'table.optimizer.distinct-agg.split.enabled' = 'true';
		CREATE TABLE sure (k INT, n BIGINT NOT NULL) WITH ('connector' = 'datagen');
		SELECT k, AVG(n), COUNT(DISTINCT n) FROM sure GROUP BY k`)
	mean := calcs[len(calcs)-1].Operator.(*execnode.Calc).Projection[1]
	if !rex.Contains(mean, func(e rex.Expr) bool { _, isIf := rex.AsCall(e, function.If); return isIf && e.Type().Nullable() }) {
		t.Errorf("the mean is %s", rex.String(mean))
	}
}
