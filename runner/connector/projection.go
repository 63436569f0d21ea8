package connector

import (
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/format"
)

// CodeLenientInput marks input that fsqlc reads as its author meant, and Flink would not.
const CodeLenientInput source.Code = "lenient-input"

// PhysicalNeeds returns, for each of the table's physical columns, how much of it the job reads.
func (s SourceSpec) PhysicalNeeds() []Need {
	physical := s.Table.Schema(relplan.Column.IsPhysical)
	all := needAt(physical.Row(), nil, Need{Unread: true})
	for _, column := range s.Columns() {
		if column.Path != nil {
			all = all.Union(needAt(physical.Row(), column.Path, column.Need))
		}
	}
	needs := make([]Need, len(physical))
	for i := range needs {
		needs[i] = all.Field(i)
	}
	return needs
}

// needAt returns the need for a ROW of which only the field at path is read.
func needAt(row types.Type, path []int, need Need) Need {
	if len(path) == 0 || need.Unread {
		return need
	}
	fields := make([]Need, len(row.Fields))
	for i := range fields {
		fields[i].Unread = true
	}
	fields[path[0]] = needAt(row.Fields[path[0]].Type, path[1:], need)
	return Need{Fields: fields}
}

// DecodeSpec returns the spec for a format whose records hold the physical columns with these ordinals.
func (s SourceSpec) DecodeSpec(options format.Options, ordinals []int) format.DecodeSpec {
	spec := format.DecodeSpec{Options: options, Columns: s.Table.Schema(relplan.Column.IsPhysical).Select(ordinals), Zone: s.Zone, Skipped: s.Skipped}
	needs := s.PhysicalNeeds()
	for _, ordinal := range ordinals {
		spec.Need.Fields = append(spec.Need.Fields, needs[ordinal])
	}
	spec.Filters = s.filtersOn(ordinals)
	if s.KeepsLastRows && s.Table.PrimaryKey != nil {
		spec.RetractionKey = s.Table.PrimaryKey.Columns
	}
	var noted sync.Map
	spec.Note = func(text string) {
		if _, repeated := noted.LoadOrStore(text, true); !repeated {
			s.WarnOf(s.Table, CodeLenientInput, text, "Flink may reject this input or read it otherwise")
		}
	}
	return spec
}

// filtersOn returns the pushed filters that read only whole physical columns among some, as conditions on those.
func (s SourceSpec) filtersOn(ordinals []int) (filters []rex.Expr) {
	for step, ability := range s.Abilities {
		pushed, ok := ability.(*relplan.FilterPushDown)
		if !ok {
			continue
		}
		var mapping rex.Mapping
		for _, column := range (SourceSpec{Table: s.Table, Abilities: s.Abilities[:step]}).Columns() {
			mapping = append(mapping, slices.IndexFunc(ordinals, func(ordinal int) bool { return slices.Equal(column.Path, []int{ordinal}) }))
		}
		for _, predicate := range pushed.Predicates {
			if mapping.Covers(predicate) {
				filters = append(filters, mapping.Expr(predicate))
			}
		}
	}
	return filters
}

// Within returns the column's vector, given that of the physical column at the start of its path.
func (c Column) Within(physical *Vector) *Vector {
	for _, field := range c.Path[1:] {
		physical = physical.Children[field]
	}
	return physical
}
