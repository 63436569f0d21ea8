package editsearch

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A table has earlyRows rows or changes before the savepoint, and lateRows after it.
const earlyRows, lateRows = 30, 20

// isEarly is true of the inserts from before the savepoint.
var isEarly = fmt.Sprintf("MOD(id, 100) < %d", earlyRows)

// Message is one stored change. Only upserts have a Key, and a delete among them has no Value.
type Message struct {
	Key, Value []byte
	// rows is how many a source makes of it.
	rows int
}

// Data is random rows for each table in each format, in parts between which savepoints are taken.
type Data struct {
	folder, prefix string
	parts          map[string]map[int][]Message
}

type record struct {
	ID     int    `json:"id"`
	Who    string `json:"who"`
	Tag    string `json:"tag"`
	Amount int    `json:"amount"`
	Price  int    `json:"price"`
	Tax    int    `json:"tax"`
	TS     string `json:"ts"`
	Paid   string `json:"paid"`
	Opened string `json:"opened"`
}

// NewData returns rows whose files go into a folder. cuts are the rows with which the parts after the first start.
func NewData(r *rand.Rand, folder string, cuts []int) *Data {
	d := &Data{folder: folder, prefix: fmt.Sprintf("edits_%08x_", rand.Uint32()), parts: map[string]map[int][]Message{}}
	var live []record
	for i := range earlyRows + lateRows {
		part, _ := slices.BinarySearch(cuts, i+1)
		for t, table := range tableNames[:2] {
			row := newRecord(r, t, i)
			line := fmt.Sprintf("%d,%s,%s,%d,%d,%s,%s,%s,x", row.ID, row.Who, row.Tag, row.Amount, row.Tax, row.TS, row.Paid, row.Opened)
			d.add(table, csvFormat, part, Message{Value: []byte(line), rows: 1})
			d.add(table, jsonFormat, part, Message{Value: encode(row), rows: 1})
		}
		live = d.change(r, part, live, newRecord(r, 2, i))
	}
	return d
}

// newRecord gives no two rows one time. Some keys get no more rows after the savepoint.
func newRecord(r *rand.Rand, table, i int) record {
	start, customers := time.Date(2024, 3, 1, 10, 0, 0, 0, time.UTC), 6-2*min(i/earlyRows, 1)
	at := func(after time.Duration) string { return start.Add(after).Format(time.DateTime) }
	return record{
		ID: 100*table + i, Who: fmt.Sprintf("c%d", r.IntN(customers)), Tag: fmt.Sprintf("t%d", r.IntN(3)),
		Amount: 1 + r.IntN(99), Price: 1 + r.IntN(99), Tax: r.IntN(12),
		TS: at(time.Duration(6*i+table) * time.Second), Paid: at(time.Duration(6*i+table+3) * time.Second),
		Opened: at(time.Duration(r.IntN(60))*time.Hour) + "Z",
	}
}

// change inserts, updates or deletes an account, and returns those that there are then.
func (d *Data) change(r *rand.Rand, part int, live []record, row record) []record {
	var before, after *record
	op, i, dice := "c", r.IntN(len(live)+1), r.IntN(10)
	switch {
	case i == len(live) || len(live) < 12 || dice < 3:
		after, live = &row, append(live, row)
	case dice < 8:
		op, row.ID = "u", live[i].ID
		before, after, live[i] = new(live[i]), &row, row
	default:
		op, row.ID = "d", live[i].ID
		before, live = new(live[i]), append(live[:i], live[i+1:]...)
	}
	d.add(accounts, debeziumFormat, part, Message{Value: encode(map[string]any{"before": before, "after": after, "op": op}), rows: 1 + strings.Count(op, "u")})
	upsert := Message{Key: encode(map[string]int{"id": row.ID}), rows: 1}
	if after != nil {
		upsert.Value = encode(after)
	}
	d.add(accounts, upsertFormat, part, upsert)
	return live
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // Numbers and strings always encode.
	return text
}

func (d *Data) name(table, format string) string { return d.prefix + table + "_" + format }

func (d *Data) add(table, format string, part int, m Message) {
	for _, place := range []string{"", copied, readOnce} {
		name := d.name(table, format) + place
		if place == readOnce && (table != refunds || part > 0) {
			continue
		}
		if d.parts[name] == nil {
			d.parts[name] = map[int][]Message{}
		}
		d.parts[name][part] = append(d.parts[name][part], m)
	}
}

// write puts one part of each table's rows into a file of its folder.
func (d *Data) write(part int) error {
	for name, parts := range d.parts {
		var text []byte
		for _, m := range parts[part] {
			text = append(append(text, m.Value...), '\n')
		}
		if err := os.MkdirAll(filepath.Join(d.folder, name), 0o755); err != nil {
			return err
		}
		file, modified := filepath.Join(d.folder, name, fmt.Sprintf("part-%d", part)), time.Unix(int64(1e9+part), 0)
		if err := os.WriteFile(file, text, 0o644); err != nil {
			return err
		}
		if err := os.Chtimes(file, modified, modified); err != nil {
			return err
		}
	}
	return nil
}

// rows counts those that a source makes of one part of a topic or a folder.
func (d *Data) rows(name string, part int) (rows int) {
	for _, m := range d.parts[name][part] {
		rows += m.rows
	}
	return rows
}
