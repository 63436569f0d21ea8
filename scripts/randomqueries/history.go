package main

import (
	"maps"
	"slices"
	"strings"
)

// A table is one that the search reads.
type table struct {
	name, constraint string
	changes          changeForm
}

// A changeForm is how a table tells that a row has changed.
type changeForm int

const (
	inserts changeForm = iota
	retractions
	// upserts have no old row, and their deletes hold only the key.
	upserts
)

var searchTables = []table{
	{"sales", watermark, inserts},
	{"visits", watermark, inserts},
	{"items", primaryKey, inserts},
	{"accounts", primaryKey, retractions},
	{"orders", primaryKey, retractions},
	{"moves", "", retractions},
	{"stock", primaryKey, upserts},
}

func (t table) isReadBy(query relation) bool { return strings.Contains(query.sql, "FROM "+t.name) }

func (t table) definition(name string) string {
	options := "'connector' = 'filesystem', 'path' = '" + name + "', 'format' = '" + t.format() + "'"
	if t.changes == upserts {
		options = upsertOptions
	}
	return "CREATE TABLE " + name + " (" + strings.TrimSuffix(baseSchema+", "+t.constraint, ", ") + ") WITH (" + options + ");\n"
}

func (t table) format() string {
	if t.changes == inserts {
		return "json"
	}
	return "debezium-json"
}

// upsertOptions are those of a table that sends and takes no -U. No broker is ever asked.
const upsertOptions = "'connector' = 'upsert-kafka', 'topic' = 't', 'properties.bootstrap.servers' = '127.0.0.1:1', 'key.format' = 'json', 'value.format' = 'json'"

// A write sets a row of a table or, with no row, deletes it.
type write struct {
	table table
	id    int
	row   record
}

// A history is the writes to all tables, in their order. Any part of one is a history too.
type history []write

func (g *generator) history(query relation) history {
	var pending []history
	for _, t := range searchTables {
		if t.isReadBy(query) {
			pending = append(pending, g.writes(t))
		}
	}
	var merged history
	for len(pending) > 0 {
		i := g.IntN(len(pending))
		count := g.between(1, len(pending[i]))
		if merged, pending[i] = append(merged, pending[i][:count]...), pending[i][count:]; len(pending[i]) == 0 {
			pending = slices.Delete(pending, i, i+1)
		}
	}
	return merged
}

func (g *generator) writes(t table) (writes history) {
	inserted, written, ids := g.between(4, 12), g.between(6, 18), 5
	if g.crowded {
		inserted, written, ids = 90, 200, 110
	}
	if t.changes == inserts {
		for id, row := range g.rows(inserted) {
			writes = append(writes, write{t, id, row})
		}
		return writes
	}
	for range written {
		w := write{table: t, id: g.IntN(ids)}
		if g.chance(78) {
			w.row = g.row(w.id, firstTime)
		}
		if w.row != nil && t.constraint == "" {
			w.row["id"] = w.id / 2
		}
		writes = append(writes, w)
	}
	return writes
}

// A change is a write beside the row that it replaces.
type change struct {
	write
	before record
}

// replay returns the writes that change something, and the rows that they leave in each table.
func (h history) replay() (changes []change, final map[string][]record) {
	current := map[string]map[int]record{}
	for _, w := range h {
		if current[w.table.name] == nil {
			current[w.table.name] = map[int]record{}
		}
		rows := current[w.table.name]
		if w.row != nil || rows[w.id] != nil {
			changes = append(changes, change{w, rows[w.id]})
		}
		if rows[w.id] = w.row; w.row == nil {
			delete(rows, w.id)
		}
	}
	final = map[string][]record{}
	for name, rows := range current {
		for _, id := range slices.Sorted(maps.Keys(rows)) {
			final[name] = append(final[name], rows[id])
		}
	}
	return changes, final
}

// fixtures returns the change as the rows of a test file.
func (c change) fixtures() []record {
	switch upserting := c.table.changes == upserts; {
	case upserting && c.row == nil:
		return []record{{"-D": record{"id": c.id}}}
	case upserting:
		return []record{{"+U": c.row}}
	case c.row == nil:
		return []record{{"-D": c.before}}
	case c.before == nil:
		return []record{c.row}
	}
	return []record{{"-U": c.before}, {"+U": c.row}}
}

// line returns the change as a line of a file in the table's format. Debezium has no upsert, so an insert stands for one.
func (c change) line() record {
	switch {
	case c.table.changes == inserts:
		return c.row
	case c.row == nil && c.table.changes == upserts:
		return record{"op": "d", "before": record{"id": c.id}}
	case c.row == nil:
		return record{"op": "d", "before": c.before}
	case c.before == nil || c.table.changes == upserts:
		return record{"op": "c", "after": c.row}
	}
	return record{"op": "u", "before": c.before, "after": c.row}
}
