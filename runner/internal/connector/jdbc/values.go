package jdbc

import (
	"database/sql"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
)

const wallClockLayout = "2006-01-02 15:04:05.999999999"

// argument returns a value as a driver takes it. It shares no memory with the vector.
func (d *database) argument(v *vec.Vector, row int, zoned zoning) any {
	_, isMySQL := d.dialect.(mySQL)
	switch t := v.Type; {
	case v.IsNull(row):
		return nil
	case t.IsBinary():
		return append([]byte{}, v.Bytes(row)...)
	case t.IsInteger(), t.Kind == types.KindBoolean && isMySQL:
		return v.Ints[row]
	case t.IsApproximate() && isMySQL:
		return v.Floats[row]
	}
	if v.Type.IsText() {
		return string(v.Bytes(row))
	}
	return string(d.appendText(make([]byte, 0, 32), v, row, zoned))
}

func (d *database) appendText(dst []byte, v *vec.Vector, row int, zoned zoning) []byte {
	switch v.Type.Kind {
	case types.KindTimestamp:
		if millis, nanos := v.Timestamp(row); zoned == withOffset {
			return instantOf(millis, nanos, d.zone).UTC().AppendFormat(dst, wallClockLayout+"Z")
		} else if zoned == inConnectionZone {
			return instantOf(millis, nanos, d.zone).In(d.connectionZone()).AppendFormat(dst, wallClockLayout)
		}
	case types.KindTimestampLTZ:
		// A column without a zone drops the offset, and keeps the session's wall clock.
		millis, nanos := v.Timestamp(row)
		return time.UnixMilli(millis).Add(time.Duration(nanos)).In(d.zone).AppendFormat(dst, wallClockLayout+"-07:00:00")
	case types.KindArray:
		dst = append(dst, '{')
		start, end := v.List(row)
		for at := start; at < end; at++ {
			if at > start {
				dst = append(dst, ',')
			}
			if v.Children[0].IsNull(at) {
				dst = append(dst, "NULL"...)
			} else {
				dst = appendArrayElement(dst, string(d.appendText(nil, v.Children[0], at, zoned)))
			}
		}
		return append(dst, '}')
	}
	return scalar.Style{PlainDecimals: true}.Append(dst, v, row)
}

// cursor is at one of a query's rows.
type cursor interface {
	Next() bool
	Scan(targets ...any) error
	Err() error
	Close() error
}

// rowReader turns a query's rows into batches.
type rowReader struct {
	*format.Builder
	scalars *scalar.Parser
	fields  types.Schema
	zone    *time.Location
	// mySQL is nil for PostgreSQL.
	mySQL *specs.MySQLParameters
	// values holds the last row as the driver gave it, and typeNames the database's types.
	values, targets []any
	typeNames       []string
	text            []byte
}

func (d *database) newRowReader(q query) *rowReader {
	spec := format.DecodeSpec{Columns: d.physical.Select(q.ordinals), Zone: d.zone}
	r := &rowReader{Builder: format.NewBuilder(spec), fields: spec.Columns, zone: d.zone, mySQL: d.address.MySQL}
	r.scalars = scalar.NewParser(r.Builder, spec)
	return r
}

func (r *rowReader) start(rows *sql.Rows) error {
	columns, err := rows.ColumnTypes()
	typeNames := make([]string, len(columns))
	for i, column := range columns {
		typeNames[i] = column.DatabaseTypeName()
	}
	r.expect(typeNames)
	return err
}

func (r *rowReader) expect(typeNames []string) {
	r.values, r.targets, r.typeNames = make([]any, len(typeNames)), make([]any, len(typeNames)), typeNames
	for i := range r.targets {
		r.targets[i] = &r.values[i]
	}
}

// read adds the row that rows is at.
func (r *rowReader) read(rows cursor) error {
	if err := rows.Scan(r.targets...); err != nil {
		return err
	}
	if r.Len() == 0 {
		r.Load(r.Data[:0])
	}
	row := r.AddRow(types.Insert)
	for i, v := range r.Columns {
		if r.values[i] == nil {
			continue
		}
		text := r.spell(i, v.Type)
		if r.mySQL != nil && len(text) > 0 {
			if text = r.respell(text, r.typeNames[i], v.Type); text == nil {
				continue
			}
		}
		if problem := r.set(v, row, text); problem != nil {
			return problem.In(r.fields[i].Name)
		}
	}
	if problem := r.CheckRequired(row); problem != nil {
		return problem
	}
	return nil
}

// spell returns the text of one of the last row's values, for a column of some type.
func (r *rowReader) spell(i int, t types.Type) []byte {
	r.text = r.text[:0]
	switch value := r.values[i].(type) {
	case *serverText:
		return *value
	case []byte:
		if r.typeNames[i] != "BIT" || t.IsBinary() {
			return value
		}
		r.text = new(big.Int).SetBytes(value).Append(r.text, 10)
	case string:
		r.text = append(r.text, value...)
	case int64:
		r.text = strconv.AppendInt(r.text, value, 10)
	case float64:
		r.text = javatext.AppendDouble(r.text, value)
	case time.Time:
		switch r.typeNames[i] {
		case "TIMESTAMPTZ":
			r.text = r.appendInstant(r.text, value, t)
		case "DATE":
			r.text = value.AppendFormat(r.text, time.DateOnly)
		default:
			r.text = value.AppendFormat(r.text, wallClockLayout)
		}
	default:
		r.text = fmt.Append(r.text, value)
	}
	return r.text
}

func (r *rowReader) set(v *vec.Vector, row int, text []byte) *format.DataError {
	switch {
	case v.Type.IsBinary():
		r.SetAppended(v, row, append(r.Data, text...))
		return nil
	case !utf8.Valid(text):
		return format.NotUTF8(text).WithHelp("declare the column as BYTES")
	case v.Type.Kind != types.KindArray:
		return r.scalars.Set(v, row, text)
	}
	elements, ok := arrayElements(string(text))
	if !ok {
		return format.Problemf("%s is not an array of one dimension", format.Quote(text))
	}
	first := v.Children[0].Len()
	for _, element := range elements {
		if at := format.AddElement(v); element != nil {
			if t := v.Children[0].Type; t.IsTimestamp() {
				element = r.respellInstant(element, t)
			}
			if problem := r.scalars.Set(v.Children[0], at, element); problem != nil {
				return problem
			}
		}
	}
	v.EndList(row, first)
	v.ClearNull(row)
	return nil
}

// respellInstant takes an element of a TIMESTAMPTZ array, whose offset PostgreSQL writes as short as it can.
func (r *rowReader) respellInstant(text []byte, t types.Type) []byte {
	for _, offset := range []string{"-07", "-07:00", "-07:00:00"} {
		if instant, err := time.Parse(wallClockLayout+offset, string(text)); err == nil {
			return r.appendInstant(nil, instant, t)
		}
	}
	return text
}

func (r *rowReader) appendInstant(dst []byte, instant time.Time, t types.Type) []byte {
	if t.Kind == types.KindTimestampLTZ {
		return instant.UTC().AppendFormat(dst, wallClockLayout+"Z")
	}
	return instant.In(r.zone).AppendFormat(dst, wallClockLayout)
}
