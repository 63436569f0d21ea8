package flinkstate

import (
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/migration"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// rewrite is a migration in Flink's layout: the new header, and how each old entry becomes new ones.
type rewrite struct {
	*migration.Migration
	old    *savepoint.Header
	header savepoint.Header
	node   *execnode.Node
	groups int
	now    int64
	// key is nil where the bytes of the keys stay as they are.
	key *projection
	// rules are by the name of the old state. One that has none is dropped.
	rules map[string][]*rule
	// shuffles says that entries change their key groups, or that some become equal. merges then adds one value to another.
	shuffles bool
	merges   map[string]func(into, value []byte)

	reading              [2]wire.Reader
	entry                savepoint.Entry
	newKey, rest, values wire.Writer
}

// rule fills one new state from an old one.
type rule struct {
	state int
	shape savepoint.Shape
	from  *savepoint.State
	// hadTTL and hasTTL say whether the time of last access comes before each value.
	hadTTL, hasTTL bool
	convert        converter
}

// converter reads an entry's map key, if any, and its value, and writes the new ones. It returns false to drop the entry.
type converter func(mapKey, value *wire.Reader, newMapKey, newValue *wire.Writer) bool

// layout is the serializers of a state without its TTL. mapKey is nil but for a map.
type layout struct{ mapKey, value *serializer.Serializer }

// state is the reverse of partsOf.
func (l layout) state(store execnode.Store, namespace *serializer.Serializer, hasTTL bool) *savepoint.State {
	if hasTTL {
		l.value = serializer.WithTTL(l.value)
	}
	switch store.Shape {
	case execnode.MapStore:
		l.value = serializer.NewMap(l.mapKey, l.value)
	case execnode.ListStore:
		l.value = serializer.NewList(l.value)
	}
	return savepoint.NewState(store.Name, savepoint.Shape(store.Shape), namespace, l.value)
}

func newRewrite(old *savepoint.Header, change *plandiff.Change, groups int, now time.Time) *rewrite {
	r := &rewrite{
		Migration: change.Migration(), old: old, node: change.New, groups: groups, now: now.UnixMilli(),
		rules: map[string][]*rule{}, merges: map[string]func(into, value []byte){},
	}
	key := newProjection(old.Key, r.Old.Key(), r.New.Key(), r.Key, binaryrow.AsKey)
	if r.header.Compressed, r.header.Key = old.Compressed, key.serializer; key.changesBytes() {
		r.key, r.shuffles = key, true
	}
	for _, state := range old.States {
		if state.Shape == savepoint.TimersShape {
			timers := *state
			timers.Value = state.Value.WithParts(r.header.Key, state.Namespace)
			r.rules[state.Name], r.header.States = []*rule{{state: len(r.header.States), shape: state.Shape, from: state}}, append(r.header.States, &timers)
		}
	}
	_, joins := r.New.Operator.(*execnode.Join)
	for i, kept := range r.New.States() {
		switch {
		case migration.Accumulators(r.New) != nil:
			r.addAccumulators(kept.Stores[0].Name)
		case joins:
			r.addJoinSide(i, kept.Stores[0])
		default:
			r.addRows(kept.Stores)
		}
	}
	return r
}

// add fills a store of one of the node's states from an old state, if that exists. build gives the new layout and the converter.
func (r *rewrite) add(kept int, store execnode.Store, from string, build func(old layout) (layout, converter)) {
	i := r.old.State(from)
	if i < 0 {
		return
	}
	added := &rule{state: len(r.header.States), shape: savepoint.Shape(store.Shape), from: r.old.States[i], hasTTL: r.node.TTL(kept) > 0 && !store.Lasting}
	var old, now layout
	old.mapKey, old.value, added.hadTTL = partsOf(added.from)
	now, added.convert = build(old)
	r.rules[from], r.header.States = append(r.rules[from], added), append(r.header.States, now.state(store, added.from.Namespace, added.hasTTL))
}

// unchanged is the build of a state whose map keys and values stay as they are.
func unchanged(old layout) (layout, converter) {
	skip := old.value.Skipper()
	return old, func(mapKey, value *wire.Reader, newMapKey, newValue *wire.Writer) bool {
		newMapKey.Raw(mapKey.Take(len(*mapKey))...)
		newValue.Raw(skip(value)...)
		return true
	}
}

// rulesFor returns the rules by the numbers that a subtask has for its states.
func (r *rewrite) rulesFor(h *savepoint.Header) (rules [][]*rule) {
	for _, state := range h.States {
		rules = append(rules, r.rules[state.Name])
	}
	return rules
}

func (r *rewrite) apply(rules []*rule, old *savepoint.Entry, emit func(*savepoint.Entry) error) error {
	e := &r.entry
	if *e = *old; r.key != nil && rules != nil {
		r.newKey = r.key.append(r.newKey[:0], old.Key)
		e.Key, e.Group = r.newKey, savepoint.KeyGroup(r.newKey, r.groups)
	}
	for _, rule := range rules {
		if e.State = rule.state; rule.shape != savepoint.TimersShape {
			if !r.convert(rule, old.Rest, old.Value) {
				continue
			}
			e.Rest, e.Value = r.rest, r.values
		}
		if err := emit(e); err != nil {
			return err
		}
	}
	return nil
}

// convert sets rest and values, and reports whether the entry stays.
func (r *rewrite) convert(rule *rule, rest, value wire.Reader) (stays bool) {
	// The namespace is a zero byte, or the end of a slice.
	namespaceBytes := 1
	if rule.from.Namespace.Type.Kind == types.KindBigInt {
		namespaceBytes = 8
	}
	r.rest, r.values = append(r.rest[:0], rest.Take(namespaceBytes)...), r.values[:0]
	if rule.from.Shape == savepoint.MapShape && value.Bool() {
		wire.Refuse("migrating a NULL in the map state %q", rule.from.Name)
	}
	if rule.shape == savepoint.MapShape {
		r.values.Bool(false)
	}
	for {
		lastAccess := r.now
		if rule.hadTTL {
			lastAccess = value.Long()
		}
		if rule.hasTTL {
			r.values.Long(lastAccess)
		}
		r.reading = [2]wire.Reader{rest, value}
		stays = rule.convert(&r.reading[0], &r.reading[1], &r.rest, &r.values)
		if rest, value = r.reading[0], r.reading[1]; rule.shape != savepoint.ListShape || !savepoint.NextElement(&value) {
			break
		}
		r.values.Raw(',')
	}
	rest.End("a key")
	value.End("a value")
	return stays
}
