package plandiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// facet is one thing that must stay as it is for state to restore.
type facet struct {
	// name follows "its" in a reason.
	name string
	fact
	// otherwise is the verdict where the facet changes, and remedy a way on from this old value, if there is one.
	otherwise Verdict
	remedy    string
}

// form is a facet of how state is stored, and meaning one of what it stands for.
func form(name string, f fact) facet    { return facet{name: name, fact: f, otherwise: CannotRestore} }
func meaning(name string, f fact) facet { return facet{name: name, fact: f, otherwise: AnotherMeaning} }

func (f facet) or(remedy string) facet {
	f.remedy = remedy
	return f
}

func fingerprint(facets []facet) string {
	var parts []any
	for _, f := range facets {
		parts = append(parts, f.name, f.fact)
	}
	return digest(parts...)
}

// feed is an operator's state as one branch of each input fills it.
type feed struct {
	in          []*branch
	facets      []facet
	fingerprint string
}

// describe sets the operator's feeds and identity.
func (o *operator) describe() {
	if !o.keeps && (!o.isSink() || o.plan.Batch) {
		return
	}
	ways := [][]*branch{nil}
	if o.Stateful() {
		ways = combinations(cmp.Or(o.firstPhase(), o).inputs)
	}
	o.feeds = nil
	var prints []string
	for _, in := range ways {
		f := &feed{in: in, facets: o.describeState(in)}
		f.fingerprint = fingerprint(f.facets)
		o.feeds, prints = append(o.feeds, f), append(prints, f.fingerprint)
	}
	slices.Sort(prints)
	o.identity = digest(prints)
}

// describeState lists the operator's facets, those that explain a change best coming first.
func (o *operator) describeState(in []*branch) []facet {
	var facets []facet
	switch op := o.Node.Operator.(type) {
	case *execnode.Scan:
		return o.position(op.Source)
	case *execnode.Sink:
		if facets = append(o.delivery(), o.materializer(op, in)...); !o.Stateful() {
			return facets
		}
	default:
		if o.isSource() {
			return []facet{meaning("rows", newFact("", op))}
		}
		if facets = o.aggregation(in[0]); facets == nil {
			facets = o.keptRows(in)
		}
		facets = slices.Insert(facets, 0, form("kind", plain("%s", either(o.skippingRank() != nil, "Rank", o.Name))).or(phaseRemedies[o.Name]))
	}
	columns, rows := sideBySide(in)
	return slices.Concat(facets, o.fixedTTLs(), []facet{meaning("input", rows), meaning("other fields", fact{hash: o.unaccounted(columns)})})
}

// fixedTTLs has a facet for each state whose TTL Flink cannot turn on or off. That is so of
// a value that is a list, and is assumed where the stores are not described.
func (o *operator) fixedTTLs() (facets []facet) {
	for _, state := range o.States {
		isList := func(s execnode.Store) bool {
			return s.Shape == execnode.ValueStore && s.Value.Form == execnode.ListForm
		}
		if state.TTLName != "" && (state.Stores == nil || slices.ContainsFunc(state.Stores, isList)) {
			facets = append(facets, form("TTL", plain("%s", either(state.TTL > 0, "on", "off"))).or(ttlRemedy(state.TTL)))
		}
	}
	return facets
}

// storeNames is the facet of the names and shapes of Flink's keyed states.
func (o *operator) storeNames() facet {
	var names []string
	for _, state := range o.States {
		for _, store := range state.Stores {
			names = append(names, store.Name+" "+strings.ToLower(string(store.Shape)))
		}
	}
	return form("keyed states", plain("(%s)", strings.Join(names, ", ")))
}

// keepsMark reports whether a deduplication stores no row, and only that it has seen a key.
func keepsMark(op *execnode.Deduplicate) bool { return !op.Rowtime && !op.KeepLast }

// storedTypes is what Flink's row serializer compares: all of each type, but not the columns' names.
func storedTypes(columns types.Schema) fact {
	facts := make([]fact, len(columns))
	for i, column := range columns {
		facts[i] = plain("%s", column.Type.Materialized().SQL())
		facts[i].text = strings.ReplaceAll(facts[i].text, "VARCHAR(2147483647)", "STRING")
	}
	return list(facts)
}

func keyFacets(input *branch, keys []int) []facet {
	return []facet{
		meaning("key", list(pick(input.columns, keys...))),
		form("key's type", storedTypes(pick(input.schema, keys...))),
	}
}

// keptRows describes the operators that store whole rows of their inputs. Its cases explain a change, and
// any that they miss shows in the stored rows or in the definition.
func (o *operator) keptRows(sides []*branch) []facet {
	in, _ := sideBySide(sides)
	var facets []facet
	definition := any(o.Node.Operator)
	switch op := o.Node.Operator.(type) {
	case *execnode.Join:
		facets = append(o.join(op.Spec, sides),
			form("inputs' unique keys", plain("%v and %v", op.LeftUpsertKeys, op.RightUpsertKeys)))
	case *execnode.DeltaJoin:
		// Its lookups find the rows of its inputs, which the other facets describe.
		definition, facets = []any{op.Spec(), op.LeftUpsertKey, op.RightUpsertKey}, o.join(op.Spec(), sides)
	case *execnode.IntervalJoin:
		bounds := op.Spec.Bounds
		facets = append(o.join(op.Spec.Join, sides), meaning("interval", plain("%v to %v", millis(bounds.Lower), millis(bounds.Upper))))
	case *execnode.TemporalJoin:
		join := *op
		join.Spec = withoutNullTests(op.Spec)
		definition, facets = &join, append(o.join(join.Spec, sides), o.cleanupTimers())
	case *execnode.WindowJoin:
		facets = append(o.join(op.Spec, sides), meaning("window", o.windowing(op.Left, in)))
	case *execnode.Rank, *execnode.SortLimit, *execnode.Limit:
		rank := execnode.RankOf(op)
		if skipping := o.skippingRank(); skipping != nil {
			definition = skipping
		}
		// Flink has an operator of its own for the first row alone.
		top1 := rank.Strategy.Kind != execnode.Retract && rank.Range.EndColumn < 0 && rank.Range.End == 1
		facets = append(ranking(sides[0], rank.PartitionKeys, rank.Order, rank.Range),
			form("strategy", plain("%s%s", rank.Strategy.Kind, either(top1, " for one row", ""))))
	case *execnode.WindowRank:
		facets = append(ranking(sides[0], op.PartitionKeys, op.Order, op.Range), meaning("window", o.windowing(op.Windowing, in)))
	case *execnode.WindowDeduplicate:
		facets = append(keyFacets(sides[0], op.PartitionKeys), meaning("window", o.windowing(op.Windowing, in)))
	case *execnode.WindowTableFunction:
		facets = []facet{meaning("window", o.windowing(op.Windowing, in))}
	case *execnode.Deduplicate:
		facets = append(keyFacets(sides[0], op.Keys), o.miniBatch(),
			meaning("choice of row", plain("the %s by %s", either(op.KeepLast, "last", "first"), either(op.Rowtime, "event time", "arrival"))),
			form("content", plain("%s", either(keepsMark(op), "a mark", "a row"))))
		if keepsMark(op) {
			return facets
		}
		// With no -U to make and no +I to tell from a +U, Flink may store no row at all.
		remembers := op.UpdateBefore || op.Rowtime || settings.DeduplicateSensitive.Get(o.Node.Config)
		facets = append(facets, meaning("output", plain("%s", either(remembers, "changes to the last row", "upserts alone"))))
	case *execnode.ChangelogNormalize:
		facets = append(keyFacets(sides[0], op.Keys), o.miniBatch())
	case *execnode.OverAggregate:
		facets = append(keyFacets(sides[0], op.Spec.PartitionKeys), o.cleanupTimers())
		if !op.HasTwoForms(sides[0].schema) {
			definition = op.Spec
		}
		for _, group := range op.Spec.Groups {
			facets = append(facets, calls(group.Calls, nil, false, in, op.Spec.Arguments(sides[0].schema))...)
		}
	case *execnode.Match:
		facets = keyFacets(sides[0], op.Spec.PartitionKeys)
	case *execnode.LookupJoin:
		found := *sides[0]
		o.traceLookup(op, &found)
		definition = []any{found.base, found.columns, op.InputUpsertKey, op.KeysContainPrimaryKey}
		facets = []facet{form("found rows' type", storedTypes(o.Node.Output[len(in):]))}
	}
	return slices.Concat(facets, storedRows(sides),
		[]facet{o.eventTime(sides), o.storeNames(), meaning("definition", fact{hash: o.digest(in, definition)})})
}

// eventTime is the facet of the columns by whose watermarks the operator goes.
func (o *operator) eventTime(sides []*branch) facet {
	var times []fact
	for _, b := range sides {
		if !o.Site.Flow().IgnoresWatermarks {
			times = append(times, pick(b.columns, execnode.RowtimeColumn(b.schema))...)
		}
	}
	return meaning("event time", list(times))
}

func storedRows(sides []*branch) []facet {
	var facets []facet
	for i, input := range sides {
		side := ""
		if len(sides) > 2 {
			side = fmt.Sprintf("input %d's ", i+1)
		} else if len(sides) == 2 {
			side = either(i == 0, "left ", "right ")
		}
		facets = append(facets,
			meaning("stored "+side+"columns", list(input.columns)), form("stored "+side+"rows' type", storedTypes(input.schema)))
	}
	return facets
}

func (o *operator) join(spec execnode.JoinSpec, sides []*branch) []facet {
	in, _ := sideBySide(sides)
	condition := plain("none")
	if spec.Condition != nil {
		condition = o.derive(spec.Condition, in)
	}
	// Only a regular join stores more for an outer side: how many partners each row has.
	joinType := meaning("join type", plain("%v", spec.Type))
	if _, regular := o.Node.Operator.(*execnode.Join); regular {
		joinType.otherwise = CannotRestore
	}
	return append(keyFacets(sides[0], spec.LeftKeys), joinType,
		meaning("right key", list(pick(sides[1].columns, spec.RightKeys...))), meaning("condition", condition))
}

// withoutNullTests drops the terms that only repeat FilterNulls, so that a plan with them restores one without.
func withoutNullTests(spec execnode.JoinSpec) execnode.JoinSpec {
	terms := rex.Conjuncts(spec.Condition)
	for i, key := range spec.LeftKeys {
		terms = slices.DeleteFunc(terms, func(term rex.Expr) bool {
			test, ok := rex.AsCall(term, function.IsNotNull)
			return ok && spec.FilterNulls[i] && rex.Equal(test.Args[0], &rex.InputRef{Index: key, Result: test.Args[0].Type()})
		})
	}
	if spec.Condition = nil; len(terms) > 0 {
		spec.Condition = rex.And(terms...)
	}
	return spec
}

func ranking(input *branch, keys []int, order []relplan.SortField, ranks relplan.RankRange) []facet {
	var sorted []fact
	var ordinals []int
	for _, field := range order {
		column := input.columns[field.Index]
		sorted = append(sorted, newFact(column.text+either(field.Descending, " DESC", ""), column, field.Descending, field.NullsLast))
		ordinals = append(ordinals, field.Index)
	}
	return append(keyFacets(input, keys), meaning("order", list(sorted)),
		form("order's type", storedTypes(pick(input.schema, ordinals...))),
		meaning("range of ranks", plain("%d to %d", ranks.Start, ranks.End)))
}

// materializer describes the rows that a sink keeps to put upserts in order.
func (o *operator) materializer(sink *execnode.Sink, in []*branch) []facet {
	facets := []facet{form("upsert materializer", plain("%s", either(sink.Waits(), "on, by watermarks", either(sink.Materialize, "on", "off"))))}
	if !sink.Materialize {
		return facets
	}
	facets = append(facets, meaning("ON CONFLICT", plain("DO %s", cmp.Or(sink.OnConflict.Action, ast.Deduplicate))))
	stored := storedRows(in)
	// Only a retraction with no upsert key has to find a row by its values.
	if len(sink.InputUpsertKey) > 0 || !in[0].updates {
		stored = where(stored, func(f facet) bool { return f.otherwise == CannotRestore })
	}
	return slices.Concat(facets, keyFacets(in[0], sink.PrimaryKey()), stored,
		[]facet{form("stored rows' type in the table", storedTypes(o.Site.Rows(0))), meaning("upsert key", list(pick(in[0].columns, sink.InputUpsertKey...)))})
}

// miniBatch is a facet of the operators whose mini-batch variant names or stores its state differently.
func (o *operator) miniBatch() facet {
	on := settings.MiniBatch.Get(o.Node.Config)
	return form("mini-batch mode", plain("%s", either(on, "on", "off"))).or(setting(settings.MiniBatch.Name, fmt.Sprint(on), "keeps the state's form"))
}

// cleanupTimers is a facet of the operators that expire state by timers, which they could mistake for their others.
func (o *operator) cleanupTimers() facet {
	ttl := settings.StateTTL.Get(o.Node.Config)
	return meaning("TTL", plain("%s", either(ttl > 0, "on", "off"))).or(ttlRemedy(ttl))
}

func (o *operator) windowing(w execnode.Windowing, in []fact) fact {
	text := fmt.Sprintf("%v of %v", w.Window.Kind, millis(w.Window.Size))
	if w.Window.Kind == relplan.Hop || w.Window.Kind == relplan.Cumulate {
		text += fmt.Sprintf(" every %v", millis(w.Window.Slide))
	}
	if offset := w.Window.Offset; offset != nil && *offset != 0 {
		text += fmt.Sprintf(" offset by %v", millis(*offset))
	}
	if w.TimeType.Kind == types.KindTimestampLTZ {
		text += " in the time zone " + zoneOf(o.Node.Config)
	}
	times := pick(in, w.Columns()...)
	for i, column := range times {
		times[i].hash = cmp.Or(column.attribute, column.hash)
	}
	return newFact(text, text, string(w.Strategy), w.IsRowtime(), times, pick(in, w.Window.PartitionKeys...))
}

func millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

func either(which bool, yes, no string) string {
	if which {
		return yes
	}
	return no
}

// unknownColumns stands for columns whose lineage the operator's input accounts for.
func unknownColumns(schema types.Schema) []fact {
	columns := make([]fact, len(schema))
	for i, column := range schema {
		columns[i] = newFact(column.Name, i)
	}
	return columns
}
