package flinkstate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
)

// table is one keyed state of an operator, with a row for each entry.
type table struct {
	name     string
	operator *savepoint.Operator
	// header is that of the first subtask which has the state.
	header *savepoint.Header
	state  *savepoint.State
	// owner is nil where no plan names the columns.
	owner *Owner
}

const timersPrefix = "_timer_state/"

var wordStart, notInName = regexp.MustCompile(`([a-z])([A-Z])`), regexp.MustCompile(`[^a-z0-9]+`)

// plainName spells "GroupAggregate[4] accState" as group_aggregate_4_acc_state.
func plainName(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(text, "$1 $2")), "_"), "_")
}

// unused returns a name, with a number after it if it is taken.
func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

func (j *Job) tablesOf(o *savepoint.Operator) (tables []*table, err error) {
	label, seen, taken := j.label(o), map[string]bool{}, map[string]bool{}
	if slices.ContainsFunc(j.Operators, func(other *savepoint.Operator) bool { return other != o && other.Name != "" && other.Name == o.Name }) {
		label += fmt.Sprintf(" %x", o.ID[:4])
	}
	err = j.eachKeyed(o, func(_ *savepoint.Keyed, h *savepoint.Header) error {
		for _, state := range h.States {
			if !seen[state.Name] {
				name := unused(plainName(label+" "+strings.TrimPrefix(state.Name, timersPrefix)), func(name string) bool { return taken[name] })
				tables, seen[state.Name], taken[name] = append(tables, &table{name, o, h, state, j.owners[o]}), true, true
			}
		}
		return nil
	})
	slices.SortFunc(tables, func(a, b *table) int { return cmp.Compare(a.name, b.name) })
	return tables, err
}

// rows are decoded entries, and the columns that a table makes of them.
type rows struct {
	*savepoint.Decoded
	times, sizes *vec.Vector
	schema       types.Schema
	columns      []*vec.Vector
}

func (t *table) schema() types.Schema { return t.newRows().schema }

func (t *table) newRows() *rows {
	r := &rows{Decoded: t.header.NewDecoded(t.header.State(t.state.Name)), times: vec.New(types.Timestamp(3)), sizes: vec.New(types.BigInt)}
	var key execnode.Content
	var store execnode.Store
	if t.owner != nil && t.owner.Site.States() != nil {
		stores, _ := storesOf(t.owner.Site)
		key, store = execnode.Content{Type: t.owner.Site.Key().Row()}, *cmp.Or(storeNamed(stores, t.state.Name), &store)
	}
	r.add("key", r.Key, t.header.Key, key)
	if t.state.Namespace.Class != serializer.VoidClass {
		if r.add("window_end", r.Namespace, t.state.Namespace, execnode.Content{}); r.Namespace.Type.Kind == types.KindBigInt {
			r.schema[len(r.schema)-1].Type = types.Timestamp(3)
		}
	}
	switch t.state.Shape {
	case savepoint.TimersShape:
		r.addColumn("due", r.times)
	case savepoint.MapShape:
		r.add("entry", r.MapKey, t.state.Value.Parts[0], store.MapKey)
		r.add("stored", r.Value, t.state.Value.Parts[1], store.Value)
	case savepoint.ListShape:
		r.add("stored", r.Value, t.state.Value, execnode.Content{Parts: []execnode.Content{store.Value}})
	default:
		r.add("stored", r.Value, t.state.Value, store.Value)
	}
	r.addColumn("entry_bytes", r.sizes)
	return r
}

// add adds the columns of a value. The fields of a row or a tuple are columns of their own.
func (r *rows) add(name string, v *vec.Vector, s *serializer.Serializer, c execnode.Content) {
	switch {
	case s.Class == serializer.TTLClass:
		r.add(name, v.Children[1], s.Parts[1], c)
		r.addColumn("last_access", v.Children[0])
	case s.Class == serializer.TupleClass:
		for i, part := range s.Parts {
			r.add(name+"_"+strconv.Itoa(i+1), v.Children[i], part, partOf(c, i))
		}
	case v.Type.IsComposite():
		for i, field := range named(v.Type, c).Fields {
			if field.Type.Class != serializer.Opaque.Class {
				r.addColumn(cmp.Or(field.Name, name+"_"+strconv.Itoa(i+1)), v.Children[i])
			}
		}
	case s.Class == serializer.ListClass:
		r.addColumn("elements", v)
		r.schema[len(r.schema)-1].Type = inSQL(types.Array(named(v.Type.Element(), partOf(c, 0))))
	default:
		r.addColumn(cmp.Or(plainName(c.Name), name), v)
	}
}

func partOf(c execnode.Content, i int) execnode.Content {
	if i < len(c.Parts) {
		return c.Parts[i]
	}
	return execnode.Content{}
}

func (r *rows) addColumn(name string, v *vec.Vector) {
	name = unused(name, func(name string) bool { return r.schema.Index(name) >= 0 })
	r.schema, r.columns = append(r.schema, types.Field{Name: name, Type: inSQL(v.Type)}), append(r.columns, v)
}

// named gives the fields of a row the names that the plan has for them.
func named(stored types.Type, c execnode.Content) types.Type {
	names := types.Schema(c.Type.Fields).Names()
	if c.Accumulators != nil {
		names = nil
		for _, call := range c.Accumulators.Calls {
			for _, column := range call.Columns {
				name := cmp.Or(call.Name, "row_count")
				if word, _, _ := strings.Cut(column.Name, "$"); len(call.Columns) > 1 {
					name += "_" + word
				}
				names = append(names, name)
			}
		}
	}
	stored.Fields = slices.Clone(stored.Fields)
	for i := range min(len(names), len(stored.Fields)) {
		stored.Fields[i].Name = names[i]
	}
	return stored
}

// inSQL returns a type that a table can declare: nullable, and with a name for each field.
func inSQL(t types.Type) types.Type {
	if t.Kind == types.KindNull {
		return types.Int
	}
	if t.IsText() || t.IsBinary() {
		t.Precision = max(t.Precision, 1)
	}
	t.Class, t.Fields = "", slices.Clone(t.Fields)
	for i, field := range t.Fields {
		if t.Fields[i].Type = inSQL(field.Type); t.IsComposite() && field.Name == "" {
			t.Fields[i].Name = "f" + strconv.Itoa(i)
		}
	}
	return t.AsNullable()
}
