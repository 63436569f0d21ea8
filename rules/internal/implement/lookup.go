package implement

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// LookupJoin implements FOR SYSTEM_TIME AS OF a processing-time attribute.
var LookupJoin = rule.Rule{
	Name:  "implement-lookup-join",
	Doc:   "Joins each row with the rows that a table holds for its key at that moment.",
	Apply: rule.Try(implementLookupJoin),
}

func implementLookupJoin(ctx *rule.Context, n *relplan.Join) (relplan.Node, error) {
	snapshot, ok := n.Right.(*relplan.Snapshot)
	if !ok || relplan.IsEventTimeJoin(n) {
		return nil, nil
	}
	right := flatten(snapshot.Input)
	scan, ok := right.input.(*relplan.Scan)
	if !ok {
		return nil, source.Unsupportedf(snapshot.Origin, "a lookup in anything but a table")
	}
	op := &execnode.LookupJoin{
		Type:   n.Type,
		Table:  execnode.LookupTable{Source: execnode.TableSource{Table: scan.Table, Abilities: scan.Abilities}, Output: scan.Columns},
		Keys:   constantKeys(right.condition),
		Filter: right.condition,
	}
	if right.condition != nil || !relplan.IsIdentity(right.exprs, scan) {
		op.Projection = right.exprs
	}
	splitLookupCondition(op, n, right.exprs)
	if len(op.Keys) == 0 {
		return nil, source.Errorf(n.Origin, "lookup-without-key", "a lookup in `%s` needs a key", scan.Table.ID.Name).
			WithHelp("equate a column of `%s` with a value of the same type in the ON condition", scan.Table.ID.Name)
	}
	key := scan.Table.KeyIn(scan.Columns)
	op.KeysContainPrimaryKey = key != nil && !slices.ContainsFunc(key, func(column int) bool { return !hasKey(op, column) })
	var err error
	if op.Retry, err = retryOf(n.Hints); err != nil {
		return nil, err
	}
	if scan.Traits.AsyncLookup && !ctx.Settings.IsBatch() {
		// Order is always right, and ALLOW_UNORDERED only permits the other.
		op.Async = AsyncOptions(settings.AsyncLookups, ctx.Settings, nil)
		op.Async.Order = "ORDERED"
	}
	join := physical.Implement(n, op, n.Left)
	join.Source = scan.Traits
	return join, nil
}

func hasKey(op *execnode.LookupJoin, column int) bool {
	_, ok := op.Keys[column]
	return ok
}

// constantKeys returns the columns that a filter equates with constants.
func constantKeys(filter rex.Expr) map[int]execnode.LookupKey {
	keys := map[int]execnode.LookupKey{}
	for _, term := range rex.Conjuncts(filter) {
		equals, ok := rex.AsCall(term, function.Equals)
		for side := 0; ok && side < 2; side++ {
			column, isColumn := equals.Args[side].(*rex.InputRef)
			constant, isConstant := equals.Args[1-side].(*rex.Literal)
			if isColumn && isConstant && column.Result.SameValues(constant.Result) {
				keys[column.Index] = execnode.LookupKey{Constant: constant}
			}
		}
	}
	return keys
}

// splitLookupCondition divides the join's condition into keys, what is tested before a lookup, and the rest.
func splitLookupCondition(op *execnode.LookupJoin, n *relplan.Join, found []rex.Expr) {
	left := n.Left.Schema()
	var before, after []rex.Expr
	for _, term := range rex.Conjuncts(n.Condition) {
		if l, r, filtersNulls, ok := props.EqualColumns(term, len(left)); ok && filtersNulls {
			if column, ok := TableColumn(found[r]); ok && !hasKey(op, column.Index) && column.Result.Kind == left[l].Type.Kind {
				op.Keys[column.Index] = execnode.LookupKey{Column: l}
				continue
			}
		}
		if columns := rex.Inputs(term); n.Type == relplan.LeftJoin && len(columns) > 0 && columns[len(columns)-1] < len(left) {
			before = append(before, term)
		} else {
			after = append(after, term)
		}
	}
	op.PreFilter, op.Condition = conjunction(before), conjunction(after)
}

// TableColumn returns the column that an expression is, apart from a cast that only makes room for longer values.
func TableColumn(e rex.Expr) (*rex.InputRef, bool) {
	if cast, ok := rex.AsCall(e, function.Cast); ok {
		if from := cast.Args[0].Type(); from.SameValues(cast.Result) || from.IsText() && cast.Result.IsText() && from.Precision <= cast.Result.Precision {
			e = cast.Args[0]
		}
	}
	column, ok := e.(*rex.InputRef)
	return column, ok
}

func retryOf(hints []relplan.Hint) (*execnode.LookupRetry, error) {
	i := slices.IndexFunc(hints, func(h relplan.Hint) bool { return h.Name == relplan.LookupHint && h.Options["retry-predicate"] != "" })
	if i < 0 {
		return nil, nil
	}
	options := hints[i].Options
	delay, delayErr := settings.ParseDuration(options["fixed-delay"])
	attempts, attemptsErr := settings.ParseInt(options["max-attempts"])
	if delayErr != nil || attemptsErr != nil || attempts < 1 ||
		!strings.EqualFold(options["retry-predicate"], "lookup_miss") || !strings.EqualFold(options["retry-strategy"], "fixed_delay") {
		return nil, source.Errorf(hints[i].Span, "bad-hint", "the retry options of this LOOKUP hint are incomplete or wrong").
			WithHelp("write 'retry-predicate'='lookup_miss', 'retry-strategy'='fixed_delay', 'fixed-delay'='10s', 'max-attempts'='3'")
	}
	return &execnode.LookupRetry{Predicate: "lookup_miss", Strategy: "FIXED_DELAY", DelayMillis: delay.Milliseconds(), MaxAttempts: int(attempts)}, nil
}
