// Package cdc reads and writes the changelog formats that wrap rows in a JSON envelope:
// 'debezium-json', 'canal-json' and 'maxwell-json'.
package cdc

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/json"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

// protocol is what sets one changelog format apart.
type protocol struct {
	// metadata maps each metadata key to the place of its value in a message.
	metadata map[string]metadataField
	// readChange adds the rows of the change whose members the decoder has found.
	readChange func(d *decoder) bool
	// wrapper, if set, is the key of the object that holds the change.
	wrapper string
	// rowKeys are the members that hold one whole row each, as a rule in the order in which a change adds them.
	rowKeys []string
	// notesTables says that what a message means depends on the tables of those before it.
	notesTables bool
}

type metadataField struct {
	// path is the keys that lead to the value, with slashes between. A leading one starts outside the wrapper.
	path string
	// millis is the unit of a timestamp that is written as a number.
	millis int64
}

func (p protocol) decoding(spec format.DecodeSpec) format.Decoding {
	settings := json.ReadSettings(spec.Options)
	return format.Decoding{Changelog: true, Sequential: p.notesTables, NewDecoder: func() format.Decoder {
		d := &decoder{Builder: format.NewBuilder(spec), protocol: p, spec: spec, number: vec.New(types.BigInt)}
		d.scalars, d.bySchema, d.tables = scalar.NewParser(d.Builder, spec), map[string]valueReader{}, map[string]bool{}
		d.parser = json.NewParser(d.Builder, spec, settings)
		d.change = d.parser.Envelope(p.rowKeys, d.readEarly)
		d.number.ExtendNull(1)
		for i, key := range spec.Metadata.Names() {
			field := p.metadata[key]
			column := metadataColumn{vector: d.Columns[len(spec.Columns)+i], millis: field.millis}
			column.path = strings.FieldsFunc(field.path, func(r rune) bool { return r == '/' })
			column.outside = strings.HasPrefix(field.path, "/")
			if column.reader = json.NewValue(key, column.vector, format.Need{}); field.millis != 0 {
				column.reader = json.NewValue(key, d.number, format.Need{})
			}
			d.metadataColumns = append(d.metadataColumns, column)
		}
		return d
	}}
}

type metadataColumn struct {
	path    []string
	outside bool
	millis  int64
	vector  *vec.Vector
	reader  *json.Value
}

// decoder first finds where a message's members are, since their order is free, and then adds its rows. It
// reads the likely rows as it passes them, and takes back those that turn out not to be wanted.
type decoder struct {
	*format.Builder
	protocol
	spec            format.DecodeSpec
	parser          *json.Parser
	scalars         *scalar.Parser
	metadataColumns []metadataColumn
	number          *vec.Vector

	// readRow is nil unless the message's schema says how its values are encoded.
	readRow  valueReader
	bySchema map[string]valueReader
	// tables holds those that have given rows, by qualifiedTable.
	tables    map[string]bool
	tableName []byte

	// message is where the message starts. change has the members of the change within it.
	message int
	change  *json.Envelope
	// early holds where the objects start that were read in passing, into the builder's last rows.
	early []int
}

// missing stands for a member that is absent or null, and for the end of a value that cannot be read.
const missing = -1

func (d *decoder) Load(buffer []byte) { d.parser.Load(buffer) }

func (d *decoder) Decode(start, end int) error { return d.parser.Record(start, end, d.readMessage) }

func (d *decoder) readMessage(i int) int {
	if d.parser.IsNull(i) {
		return d.parser.Skip(i) // A tombstone.
	}
	d.message, d.early = i, d.early[:0]
	end := d.change.Read(i)
	if end >= 0 && d.wrapper != "" {
		change := d.member(d.wrapper)
		if change == missing && d.descend(i, []string{d.wrapper}) != missing {
			return end // A tombstone in its wrapper.
		}
		if change == missing && !d.lacks(d.wrapper) || d.change.Read(change) < 0 {
			return missing
		}
		d.readRow = d.describedRows()
	}
	if end < 0 || !d.readChange(d) {
		return missing
	}
	d.dropEarlyRows()
	return end
}

func (d *decoder) readEarly(value int) int {
	if d.Data[value] == '{' && d.wrapper == "" {
		row := d.AddRow(types.Insert)
		if end := d.parser.ReadRow(row, value); end >= 0 {
			d.early = append(d.early, value)
			return end
		}
		d.DropRows(row)
	}
	return d.parser.Skip(value)
}

func (d *decoder) dropEarlyRows() {
	d.DropRows(d.Len() - len(d.early))
	d.early = d.early[:0]
}

// member returns where the value of one of the change's members starts.
func (d *decoder) member(key string) int {
	if at := d.change.Find(key); at >= 0 && !d.parser.IsNull(at) {
		return at
	}
	return missing
}

// text returns a member's text, valid until the parser reads on.
func (d *decoder) text(key string) []byte {
	at := d.member(key)
	if at == missing {
		return nil
	}
	text, _ := d.parser.Text(at)
	return text
}

func (d *decoder) fail(problem *format.DataError) bool {
	d.parser.Fail(problem)
	return false
}

func (d *decoder) lacks(key string) bool {
	return d.fail(format.Problemf("the change has no \"%s\"", key))
}

func (d *decoder) unknown(key string) bool {
	if d.member(key) == missing {
		return d.lacks(key)
	}
	return d.fail(format.Problemf("%s is not a known \"%s\" of a change", format.Quote(d.text(key)), key))
}

// addRow reads a row from the objects at these places, each over the one before.
func (d *decoder) addRow(kind types.RowKind, objects ...int) bool {
	row := d.Len() - len(d.early)
	if len(objects) == 1 && len(d.early) > 0 && d.early[0] == objects[0] {
		d.SetKind(row, kind)
		d.early, objects = slices.Delete(d.early, 0, 1), nil
	} else {
		d.dropEarlyRows()
		row = d.AddRow(kind)
	}
	for _, at := range objects {
		if at != missing && !d.readObject(row, at) {
			return false
		}
	}
	for _, column := range d.metadataColumns {
		if !d.readMetadata(column, row) {
			return false
		}
	}
	return true
}

func (d *decoder) readObject(row, at int) bool {
	if d.readRow == nil || d.Data[at] != '{' {
		return d.parser.ReadRow(row, at) >= 0
	}
	if d.readRow(row, at) < 0 {
		return false
	}
	problem := d.CheckRequired(row)
	return problem == nil || d.fail(problem)
}

func (d *decoder) qualifiedTable() []byte {
	d.tableName = append(append(d.tableName[:0], d.text("database")...), '.')
	d.tableName = append(d.tableName, d.text("table")...)
	return d.tableName
}

func (d *decoder) noteTable() {
	const maxTables = 1 << 16
	if name := d.qualifiedTable(); !d.tables[string(name)] && len(d.tables) < maxTables {
		d.tables[string(name)] = true
	}
}

// dropTable passes over the end of a table that has given no row, such as the copy that a schema change leaves.
func (d *decoder) dropTable() bool { return !d.tables[string(d.qualifiedTable())] || d.emptied() }

func (d *decoder) emptied() bool {
	return d.fail(format.Problemf("a table was truncated or dropped, and the message does not say which rows it had").
		WithHelp("start afresh from a new snapshot of the table, or keep its old rows and go on with 'ignore-parse-errors'"))
}

func (d *decoder) readMetadata(column metadataColumn, row int) bool {
	var at int
	if column.outside {
		at = d.descend(d.message, column.path)
	} else {
		at = d.descend(d.member(column.path[0]), column.path[1:])
	}
	switch {
	case at == missing:
	case column.millis == 0:
		return d.parser.Read(column.reader, row, at) >= 0
	case d.parser.Read(column.reader, 0, at) < 0:
		return false
	case !d.number.IsNull(0):
		column.vector.SetTimestamp(row, d.number.Ints[0]*column.millis, 0)
		column.vector.ClearNull(row)
	}
	return true
}

// descend follows keys down from a value that is already checked.
func (d *decoder) descend(at int, path []string) int {
	for _, name := range path {
		if at == missing || d.Data[at] != '{' {
			return missing
		}
		at = d.parser.Find(at, name)
	}
	return at
}

// envelope returns the encoding that writes a row between a prefix and a suffix. As in Flink, an
// update is written as a delete and an insert.
func envelope(spec format.EncodeSpec, adding, retracting [2]string) format.Encoding {
	rows := json.Format().Encoding(spec)
	return format.Encoding{NewEncoder: func() format.Encoder {
		encodeRow := rows.NewEncoder()
		return func(dst []byte, columns []*vec.Vector, row int, kind types.RowKind) ([]byte, error) {
			around := retracting
			if kind.Adds() {
				around = adding
			}
			dst, err := encodeRow(append(dst, around[0]...), columns, row, kind)
			return append(dst, around[1]...), err
		}
	}}
}
