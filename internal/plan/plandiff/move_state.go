package plandiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
)

// The operators and connectors whose savepoints have been restored on each later target. The jobs of
// testdata/moves.yaml have them all, and scripts/restoretest -moves runs those.
var (
	provenOperators = strings.Fields(`GroupAggregate GlobalGroupAggregate IncrementalGroupAggregate WindowAggregate GlobalWindowAggregate
		GroupWindowAggregate WindowTableFunction WindowJoin WindowRank WindowDeduplicate Join MultiJoin IntervalJoin TemporalJoin
		Rank SortLimit Limit Deduplicate ChangelogNormalize OverAggregate TemporalSort Match Sink`)
	provenConnectors = strings.Fields("filesystem kafka upsert-kafka")
)

// stateDoubts objects to state that would restore on the same Flink, and is not known to on the new one.
func (m *Move) stateDoubts(o *operator) []objection {
	unproven := func(what string) []objection {
		return []objection{doubt(Unproven, fmt.Sprintf("no savepoint of %s from Flink %s has been restored on %s", what, m.From, m.To), what, m.To)}
	}
	switch {
	case m.To < m.From:
		return []objection{doubt(CannotRestore, fmt.Sprintf("Flink %s does not read the savepoints of %s", m.To, m.From), m.To)}
	case m.From.CheckTarget() != nil || m.To.CheckTarget() != nil:
		return unproven("any job")
	case o.isSource() && o.Table() == nil:
		return unproven("VALUES")
	case (o.isSource() || o.commits()) && !slices.Contains(provenConnectors, connectorOf(o)):
		return unproven("the connector '" + connectorOf(o) + "'")
	case !o.Stateful():
		return nil
	case !slices.Contains(provenOperators, o.Name):
		return unproven("this operator")
	case overExpiresByTimer.Has(m.To) && !overExpiresByTimer.Has(m.From) && isExpiringOverByValue(o):
		return []objection{doubt(CannotRestore, fmt.Sprintf("its state has a TTL, which Flink %s stores in another way for OVER by an ordinary column", m.To), m.To)}
	case settings.Before22.Has(m.From) && mayUseKryo(o):
		return []objection{doubt(Unproven, "it may hold Java objects of your own, and Flink 2 cannot read what Flink 1 stored of those with Kryo", m.To)}
	}
	return nil
}

// overExpiresByTimer is the versions in which OVER by an ordinary column keeps no TTL in its state's values.
var overExpiresByTimer = settings.Since23

// isExpiringOverByValue tells that kind of OVER by its taking retractions, which no other does.
func isExpiringOverByValue(o *operator) bool {
	_, ok := o.Node.Operator.(*execnode.OverAggregate)
	return ok && settings.StateTTL.Get(o.Site.Config) > 0 && o.Site.Flow().Takes == execnode.TakesRetractions
}

func connectorOf(o *operator) string { return o.Table().Options[catalog.ConnectorOption] }

func mayUseKryo(o *operator) bool {
	isUsers := func(call relplan.AggCall) bool { return call.Function.User != nil }
	// The collections of built-in accumulators are RAW too, but have fields, and serializers of their own.
	isRaw := func(t types.Type) bool { return t.Kind == types.KindRaw && t.Fields == nil }
	return slices.ContainsFunc(partsOf[relplan.AggCall](o.Node.Operator), isUsers) ||
		slices.ContainsFunc(o.inputs, func(input *operator) bool { return slices.ContainsFunc(partsOf[types.Type](&input.Node.Output), isRaw) })
}
