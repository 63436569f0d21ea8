package validate

import (
	"cmp"
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
)

const (
	including   = "INCLUDING"
	excluding   = "EXCLUDING"
	overwriting = "OVERWRITING"
)

// likeStrategies says, for each feature that LIKE names, what to do with the other table's.
type likeStrategies map[string]string

var overwritable = []string{"GENERATED", "METADATA", "OPTIONS", "WATERMARKS"}

func readLikeOptions(options []ast.LikeOption) (likeStrategies, error) {
	strategies := likeStrategies{}
	for _, option := range options {
		if strategies[option.Feature] != "" {
			return nil, source.Errorf(option.At, codeDuplicate, "LIKE names %s twice", option.Feature)
		}
		if option.Strategy == overwriting && !slices.Contains(overwritable, option.Feature) {
			return nil, source.Errorf(option.At, codeBadTable, "%s can be included or excluded, but not overwritten", option.Feature)
		}
		strategies[option.Feature] = option.Strategy
	}
	return strategies, nil
}

func (l likeStrategies) of(feature string) string {
	if feature == "OPTIONS" {
		return cmp.Or(l[feature], l["ALL"], overwriting)
	}
	return cmp.Or(l[feature], l["ALL"], including)
}

// heir is a table while it takes over the features of the one that it is LIKE.
type heir struct {
	strategies likeStrategies
	like       *ast.Like
	errors     source.Diagnostics
}

// takes reports whether a feature is to be the other table's, given which of the two tables have one.
func (h *heir) takes(feature, what string, theirs, ours bool) bool {
	strategy := h.strategies.of(feature)
	if theirs && ours && strategy == including {
		instead := excluding
		if slices.Contains(overwritable, feature) {
			instead = overwriting
		}
		h.errors.Add(source.Errorf(h.like.At, codeBadTable, "both tables have %s", what).
			WithHelp("write LIKE %s (%s %s)", h.like.Table, instead, feature))
	}
	return theirs && !ours && strategy != excluding
}

func (s *Session) inherit(table *catalog.Table, like *ast.Like) error {
	strategies, err := readLikeOptions(like.Options)
	if err != nil {
		return err
	}
	relation, err := s.Catalogs.Relation(s.Catalogs.Scope(), like.Table)
	if err != nil {
		return err
	}
	base, ok := relation.(*catalog.Table)
	if !ok || base.Materialized != nil {
		return wrongKind(relation, like.Table, "LIKE takes a table; for a view's columns and rows, write CREATE TABLE ... AS SELECT")
	}
	h := &heir{strategies: strategies, like: like}
	if key := table.PrimaryKey; key != nil {
		for _, name := range key.Columns {
			if i := base.ColumnIndex(name.Name); i >= 0 && base.Columns[i].IsPhysical() && base.Columns[i].Type.Nullable() {
				h.errors.Add(source.Errorf(name.At, codeBadTable, "`%s` may be NULL in `%s`, so it cannot be in the primary key",
					name.Name, like.Table))
			}
		}
	}
	table.Columns = h.columns(base.Columns, table.Columns)
	if h.takes("WATERMARKS", "a watermark", base.Watermark != nil, table.Watermark != nil) {
		table.Watermark = base.Watermark
	}
	if h.takes("CONSTRAINTS", "a primary key", base.PrimaryKey != nil, table.PrimaryKey != nil) {
		table.PrimaryKey = base.PrimaryKey
	}
	// In Flink, to exclude these two only lets the new table have its own.
	if h.takes("PARTITIONS", "partitions", base.PartitionKeys != nil, table.PartitionKeys != nil); table.PartitionKeys == nil {
		table.PartitionKeys = base.PartitionKeys
	}
	if h.takes("DISTRIBUTION", "a distribution", base.Distribution != nil, table.Distribution != nil); table.Distribution == nil {
		table.Distribution = base.Distribution
	}
	var options ast.Options
	own := table.Options.Map()
	for _, option := range base.Options {
		_, ours := own[option.Key.Value]
		if h.takes("OPTIONS", "the option '"+option.Key.Value+"'", true, ours) {
			options = append(options, option)
		}
	}
	table.Options = append(options, table.Options...)
	return h.errors.Err()
}

// columns returns the other table's columns, then ours. One that is overwritten keeps its place.
func (h *heir) columns(theirs, ours []ast.ColumnDef) []ast.ColumnDef {
	featureOf := func(c ast.ColumnDef) string {
		switch {
		case c.Computed != nil:
			return "GENERATED"
		case c.Metadata:
			return "METADATA"
		}
		return ""
	}
	var merged []ast.ColumnDef
	inherited := map[string]int{}
	for _, c := range theirs {
		if c.IsPhysical() || h.strategies.of(featureOf(c)) != excluding {
			inherited[c.Name.Name] = len(merged)
			merged = append(merged, c)
		}
	}
	for _, c := range ours {
		i, clashes := inherited[c.Name.Name]
		if clashes && !c.IsPhysical() && featureOf(c) == featureOf(merged[i]) {
			h.takes(featureOf(c), "a column `"+c.Name.Name+"`", true, true)
			merged[i] = c
			delete(inherited, c.Name.Name)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}
