package gateway

import (
	"bytes"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/plan/console"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	"github.com/fsqlc/fsqlc/runner/format"
)

// rowEncoder spells the rows of a page, as the elements of a JSON array of rest.Row.
type rowEncoder func(*vec.Batch) ([]byte, error)

func newRowEncoder(columns types.Schema, inForce settings.Settings, rowFormat rest.RowFormat) (rowEncoder, error) {
	if rowFormat == rest.PlainText {
		return textEncoder(console.NewCells(columns, inForce)), nil
	}
	for _, column := range columns {
		if holds(column.Type, hasOtherKeys) {
			return nil, source.Errorf(source.Span{}, "not-json", "JSON cannot hold the column `%s`, whose keys are not strings", column.Name).
				WithHelp("fetch with rowFormat=PLAIN_TEXT, or cast the column to STRING")
		}
	}
	return jsonEncoder(settings.TimeZone.Get(inForce)), nil
}

// holds reports whether a type or any part of it passes a test.
func holds(t types.Type, test func(types.Type) bool) bool {
	return test(t) || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return holds(f.Type, test) })
}

func hasOtherKeys(t types.Type) bool { return !specs.HasTextKeys(t) }

func isInstant(t types.Type) bool { return t.Kind == types.KindTimestampLTZ }

func encodeRows(batch *vec.Batch, appendField func(dst []byte, column, row int) ([]byte, error)) (text []byte, err error) {
	const rowsToMeasure = 16
	for row, kind := range batch.Kinds {
		if row == rowsToMeasure {
			text = slices.Grow(text, min(len(text)*batch.Len()/(rowsToMeasure-2), 4*pageBytes))
		}
		text = append(append(append(text, `{"kind":"`...), kind.Name()...), `","fields":[`...)
		for column := range batch.Columns {
			if column > 0 {
				text = append(text, ',')
			}
			if text, err = appendField(text, column, row); err != nil {
				return nil, err
			}
		}
		text = append(text, "]},"...)
	}
	return bytes.TrimSuffix(text, []byte(",")), nil
}

func textEncoder(cells *console.Cells) rowEncoder {
	return func(batch *vec.Batch) ([]byte, error) {
		return encodeRows(batch, func(dst []byte, column, row int) ([]byte, error) {
			if batch.Columns[column].IsNull(row) {
				return append(dst, "null"...), nil
			}
			return jsonpath.AppendString(dst, string(cells.Text(batch, column, row))), nil
		})
	}
}

// jsonEncoder writes each value as the one field, with no name, of a record in the json format.
func jsonEncoder(zone *time.Location) rowEncoder {
	const opening = len(`{"":`)
	json := builtin.Registry().Formats.Find(specs.JSON.Name)
	options := format.NewOptions("result", source.Span{},
		map[string]string{specs.JSONTimestamps.Name: specs.ISOTimestamps, specs.JSONNullKeys.Name: specs.LiteralNullKeys})
	return func(batch *vec.Batch) ([]byte, error) {
		var encoders []format.Encoder
		values := slices.Clone(batch.Columns)
		for i, column := range batch.Columns {
			spec := format.EncodeSpec{Options: options, Columns: types.Schema{{Type: column.Type}}, Zone: zone}
			if encoders = append(encoders, json.Encoding(spec).NewEncoder()); holds(column.Type, isInstant) {
				values[i] = vec.New(column.Type)
				values[i].AppendRows(column, batch.Rows)
				toWallClock(values[i], zone)
			}
		}
		var record []byte
		return encodeRows(batch, func(dst []byte, column, row int) (_ []byte, err error) {
			if record, err = encoders[column](record[:0], values[column:column+1], row, types.Insert); err != nil {
				return nil, err
			}
			return append(dst, record[opening:len(record)-1]...), nil
		})
	}
}

// toWallClock moves instants into the session's zone. Flink sends them so, and its JDBC driver counts on it.
func toWallClock(v *vec.Vector, zone *time.Location) {
	for _, child := range v.Children {
		toWallClock(child, zone)
	}
	for row := 0; isInstant(v.Type) && row < v.Len(); row++ {
		if !v.IsNull(row) {
			millis, nanos := v.Timestamp(row)
			_, offset := time.UnixMilli(millis).In(zone).Zone()
			v.SetTimestamp(row, millis+1000*int64(offset), nanos)
		}
	}
}
