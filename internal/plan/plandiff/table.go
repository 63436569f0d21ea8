package plandiff

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/relplan"
)

// verdictOn returns what the specs say of a table in either role.
func verdictOn(table *relplan.Table) catalog.Verdict {
	if source := table.SourceTraits(); !source.Unchecked {
		return source.Verdict
	}
	return table.SinkTraits().Verdict
}

func options(table *relplan.Table, keys ...string) fact {
	var set []fact
	for _, key := range keys {
		if value, ok := table.Options[key]; ok {
			set = append(set, plain("'%s' = '%s'", key, catalog.Shown(key, value)))
		}
	}
	return list(set)
}

// renamedTables gives, for each table that only the new plan names, the old name of the same place.
func renamedTables(before, after *execnode.Plan) map[catalog.Identifier]catalog.Identifier {
	if slices.EqualFunc(before.Tables(), after.Tables(), func(old, table **relplan.Table) bool { return (*old).ID == (*table).ID }) {
		return nil
	}
	olds, news := placesOf(before), placesOf(after)
	gone := map[string][]catalog.Identifier{}
	for id, place := range olds {
		if _, kept := news[id]; !kept && place != "" {
			gone[place] = append(gone[place], id)
		}
	}
	renamed := map[catalog.Identifier]catalog.Identifier{}
	for id, place := range news {
		if _, known := olds[id]; !known && len(gone[place]) == 1 {
			renamed[id] = gone[place][0]
		}
	}
	return renamed
}

func placesOf(plan *execnode.Plan) map[catalog.Identifier]string {
	places := map[catalog.Identifier]string{}
	for _, table := range plan.Tables() {
		places[(*table).ID] = ""
		if v := verdictOn(*table); len(v.Place) > 0 {
			places[(*table).ID] = options(*table, slices.Concat(v.Place, []string{catalog.ConnectorOption}, v.Servers)...).hash
		}
	}
	return places
}

func place(table *relplan.Table) []facet {
	return []facet{
		form("connector", plain("%s", table.Connector())),
		meaning("place", placeOf(table)),
	}
}

// placeOf is the same for a list of topics in any order.
func placeOf(table *relplan.Table) fact {
	keys := verdictOn(table).Place
	var parts []any
	for _, key := range keys {
		if value, ok := table.Options[key]; ok {
			parts = append(parts, key, slices.Sorted(strings.SplitSeq(catalog.Shown(key, value), ";")))
		}
	}
	return newFact(options(table, keys...).text, parts...)
}

// mayShareRows reports whether two sources may read some of the same rows. Places are apart only where
// an option shows it, as two topics or two folders do of which neither holds the other.
func mayShareRows(a, b *operator) bool {
	x, y := a.Table(), b.Table()
	switch {
	case x == nil || y == nil:
		return a.identity == b.identity
	case x.Connector() != y.Connector():
		return false
	case len(verdictOn(x).Place) == 0 || verdictOn(x).Unchecked:
		return a.table == b.table || verdictOn(x).Unchecked
	}
	return !slices.ContainsFunc(verdictOn(x).Place, func(key string) bool { return areApart(x.Options[key], y.Options[key]) })
}

func areApart(first, second string) bool {
	// A pattern, a placeholder, a way up or a server's address may stand for anything.
	if first == "" || second == "" || strings.ContainsAny(first+second, `*+?[({|\$^`) || strings.Contains(first+second, "..") ||
		strings.HasPrefix(first, "jdbc:") {
		return false
	}
	segments := func(name string) string {
		if _, rest, hasScheme := strings.Cut(name, ":/"); hasScheme {
			name = rest
		}
		return strings.TrimSuffix(path.Clean("/"+strings.ToLower(strings.TrimSpace(name))), "/") + "/"
	}
	for x := range strings.SplitSeq(first, ";") {
		for y := range strings.SplitSeq(second, ";") {
			if x, y := segments(x), segments(y); strings.Contains(x, y) || strings.Contains(y, x) {
				return false
			}
		}
	}
	return true
}

// storage lists the facets of a table that decide how its rows are read or stored, beside its place and columns.
func storage(table *relplan.Table, role catalog.Role, keys []string) []facet {
	var facets []facet
	for _, key := range keys {
		value := "unset"
		if text, set := table.Options[key]; set {
			value = "'" + catalog.Shown(key, text) + "'"
		}
		facets = append(facets, meaning("option '"+key+"'", plain("%s", value)))
	}
	facets = append(facets, meaning("partition keys", plain("%v", table.PartitionKeys)))
	if buckets := cmp.Or(table.Distribution, &relplan.Bucketing{}); role == catalog.Writing {
		return append(facets, meaning("buckets", plain("%d by %s %v", buckets.Count, buckets.Kind, buckets.Keys)))
	}
	// Upserts mean nothing without their key.
	if mode := table.SourceTraits().Changelog; mode.Updates() && !mode.Has(types.UpdateBefore) {
		facets = append(facets, meaning("primary key", plain("%v", table.Use(role).PrimaryKey)))
	}
	return facets
}

// storageDoubts objects to each difference in how two versions of a table hold their rows.
func storageDoubts(before, after *relplan.Table, role catalog.Role, moreKeys ...string) (doubts []objection) {
	keys := slices.Sorted(slices.Values(union(union(before.Encoding(role).Options, after.Encoding(role).Options...), moreKeys...)))
	olds, news := storage(before, role, keys), storage(after, role, keys)
	for i, old := range olds[:min(len(olds), len(news))] {
		if old.hash != news[i].hash {
			doubts = append(doubts, doubt(Unproven, difference(old, news[i]), old.fact, news[i].fact))
		}
	}
	return doubts
}

// dependent lists the facets of the place, and of what else a source's or a sink's state depends on.
func dependent(table *relplan.Table, dependencies []catalog.Dependency) []facet {
	facets := place(table)
	for _, d := range dependencies {
		value, kind := options(table, d.Options...), meaning
		if d.Text != "" {
			value = plain("%s", d.Text)
		}
		if d.Shape {
			kind = form
		}
		facets = append(facets, kind(d.Name, value))
	}
	return facets
}

// position lists the facets of how far a source has read.
func (o *operator) position(source execnode.TableSource) []facet {
	facets := dependent(source.Table, source.Table.SourceTraits().Position)
	facets[1].remedy = newPlaceRemedy
	partitions, limit := plain("all"), plain("none")
	for _, ability := range source.Abilities {
		switch a := ability.(type) {
		case *relplan.PartitionPushDown:
			partitions = plain("%v", a.Partitions)
		case *relplan.LimitPushDown:
			limit = plain("%d", a.Limit)
		}
	}
	return append(facets, meaning("partitions", partitions), meaning("limit", limit))
}

// commits reports whether the operator is a sink that may hold files or transactions open across a savepoint.
func (o *operator) commits() bool {
	return o.isSink() && o.Table() != nil && !o.Table().SinkTraits().Immediate
}

// delivery lists the facets of what a sink has yet to commit.
func (o *operator) delivery() []facet {
	if !o.commits() {
		return nil
	}
	return dependent(o.Table(), o.Table().SinkTraits().Pending)
}

// otherServers objects where a table is reached by addresses of which none is as it was.
func otherServers(before, after *relplan.Table) []objection {
	keys := verdictOn(after).Servers
	addresses := func(table *relplan.Table) (all []string) {
		for _, key := range keys {
			value := strings.ToLower(catalog.Shown(key, table.Options[key]))
			all = append(all, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })...)
		}
		return all
	}
	olds, news := addresses(before), addresses(after)
	if olds == nil && news == nil || slices.ContainsFunc(news, func(address string) bool { return slices.Contains(olds, address) }) {
		return nil
	}
	was, is := meaning("servers", options(before, keys...)), meaning("servers", options(after, keys...))
	return []objection{doubt(Unproven, difference(was, is)+", which may be another cluster", was.fact, is.fact).onFlink()}
}
