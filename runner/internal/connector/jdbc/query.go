package jdbc

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// query is what a source's abilities leave to read.
type query struct {
	// ordinals are the physical columns that it produces, and used also has those that filters read.
	ordinals, used []int
	filters        []filter
}

// filter is a predicate over the physical columns with these ordinals.
type filter struct {
	predicate rex.Expr
	ordinals  []int
}

func newQuery(spec connector.SourceSpec, d *database) query {
	var q query
	for i := range d.physical {
		q.ordinals = append(q.ordinals, i)
	}
	for _, ability := range spec.Abilities {
		switch ability := ability.(type) {
		case *relplan.ProjectPushDown:
			q.ordinals = nil
			for _, path := range ability.Paths {
				q.ordinals = append(q.ordinals, path[0])
			}
		case *relplan.FilterPushDown:
			for _, predicate := range ability.Predicates {
				if read, ok := columnsRead(predicate); ok {
					q.filters = append(q.filters, filter{predicate, q.ordinals})
					for _, index := range read {
						q.used = append(q.used, q.ordinals[index])
					}
				}
			}
		}
	}
	q.used = append(q.used, q.ordinals...)
	return q
}

// columnsRead reports whether a predicate is of the kind that Flink leaves to the database alone.
// The plan itself applies any other.
func columnsRead(e rex.Expr) (indexes []int, ok bool) {
	switch e := e.(type) {
	case *rex.InputRef:
		return []int{e.Index}, true
	case *rex.Literal:
		return nil, specs.IsStorable(e.Result) || e.Value.Null
	case *rex.Call:
		ok = slices.Contains([]*function.Definition{
			function.Equals, function.NotEquals, function.Less, function.LessOrEqual, function.Greater, function.GreaterOrEqual,
			function.And, function.Or, function.Like, function.IsNull, function.IsNotNull,
		}, e.Function)
		for _, argument := range e.Args {
			more, fits := columnsRead(argument)
			indexes, ok = append(indexes, more...), ok && fits
		}
	}
	return indexes, ok
}

// selecting starts a query for the produced columns, and then some more.
func (d *database) selecting(q query, more []int) *statement {
	s := &statement{database: d}
	s.addSelect(q, d.names(more)...)
	return s
}

func (s *statement) addSelect(q query, more ...string) {
	list := strings.Join(append(s.names(q.ordinals), more...), ", ")
	fmt.Fprintf(&s.sql, "SELECT %s FROM %s", cmp.Or(list, "1"), s.name)
	s.filtered = false
	for _, f := range q.filters {
		s.where(s.condition(f.predicate, f.ordinals, asItIs))
	}
}

func (s *statement) condition(e rex.Expr, ordinals []int, zoned zoning) string {
	switch e := e.(type) {
	case *rex.InputRef:
		return s.asRead(ordinals[e.Index])
	case *rex.Literal:
		constant := vec.New(e.Result)
		constant.Fill(1, e.Value)
		return s.comparable(constant, 0, zoned)
	}
	call := e.(*rex.Call)
	operands := make([]string, len(call.Args))
	for _, argument := range call.Args {
		if column, ok := argument.(*rex.InputRef); ok {
			zoned = s.readZone(ordinals[column.Index])
		}
	}
	for i, argument := range call.Args {
		operands[i] = s.condition(argument, ordinals, zoned)
		if column, ok := argument.(*rex.InputRef); ok && s.needsSpelling(ordinals[column.Index], call) {
			operands[i] = s.asText(operands[i])
		}
	}
	switch {
	case len(operands) == 1:
		return "(" + operands[0] + " " + call.Function.Name + ")"
	case call.Function == function.Like && len(operands) == 3:
		return fmt.Sprintf("(%s LIKE %s ESCAPE %s)", operands[0], operands[1], operands[2])
	case call.Function == function.Like:
		// Both databases would take a backslash for the escape.
		return fmt.Sprintf("(%s LIKE REPLACE(%s, '!', '!!') ESCAPE '!')", operands[0], operands[1])
	}
	return "(" + strings.Join(operands, " "+call.Function.Name+" ") + ")"
}

// spelledTypes are the database's types that a STRING column reads in the database's own text. A number stands
// for a type that PostgreSQL does not have built in, such as an enum.
var spelledTypes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(INT[248]|(UNSIGNED )?(TINY|SMALL|MEDIUM|BIG)?INT|NUMERIC|DECIMAL|UUID|JSONB?|DATE|\d+)$`)
})

// needsSpelling reports whether a comparison of a STRING column would lose rows for its type in the database.
// Equality does not, and may use an index.
func (s *statement) needsSpelling(ordinal int, call *rex.Call) bool {
	return s.physical[ordinal].Type.IsText() && len(call.Args) > 1 && call.Function != function.Equals &&
		spelledTypes().MatchString(s.stored[ordinal].typeName)
}

// comparable binds a value with its own type. Left to guess, PostgreSQL would refuse 1.5 beside an
// integer column, and MySQL would compare a DECIMAL as a double.
func (s *statement) comparable(v *vec.Vector, row int, zoned zoning) string {
	mark := s.bind(s.argument(v, row, zoned))
	if v.Type.Kind == types.KindDecimal {
		return fmt.Sprintf("CAST(%s AS DECIMAL(%d, %d))", mark, v.Type.Precision, v.Type.Scale)
	}
	if _, isPostgres := s.dialect.(postgres); isPostgres {
		switch {
		case v.Type.IsInteger():
			return mark + "::int8"
		case v.Type.Kind == types.KindFloat:
			return mark + "::float4"
		case v.Type.Kind == types.KindDouble:
			return mark + "::float8"
		case v.Type.Kind == types.KindTimestamp && zoned != withOffset:
			return mark + "::timestamp"
		}
	}
	return mark
}
