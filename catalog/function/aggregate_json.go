package function

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
)

var jsonAggregateType = exactly(types.VarChar(2000).AsNotNull())

// The aggregates that make JSON. The planner turns their values into JSON text first.
var (
	JSONObjectAggNullOnNull = &Definition{
		Name: "JSON_OBJECTAGG_NULL_ON_NULL", Kind: KindAggregate, Signature: "key STRING, value ANY", Returns: jsonAggregateType,
		Usage: "JSON_OBJECTAGG([KEY] key VALUE value [NULL ON NULL])", Doc: "A JSON object. A key that comes twice fails the job.",
		Aggregate: jsonObjectAggregate(true),
	}
	JSONObjectAggAbsentOnNull = &Definition{
		Name: "JSON_OBJECTAGG_ABSENT_ON_NULL", Kind: KindAggregate, Signature: "key STRING, value ANY", Returns: jsonAggregateType,
		Usage: "JSON_OBJECTAGG([KEY] key VALUE value ABSENT ON NULL)", Doc: "A JSON object of the values that are not NULL.",
		Aggregate: jsonObjectAggregate(false),
	}
	JSONArrayAggAbsentOnNull = &Definition{
		Name: "JSON_ARRAYAGG_ABSENT_ON_NULL", Kind: KindAggregate, Signature: "value ANY", Returns: jsonAggregateType,
		Usage: "JSON_ARRAYAGG(value [ABSENT ON NULL])", Doc: "A JSON array of the values that are not NULL.",
		Aggregate: jsonArrayAggregate(false),
	}
	JSONArrayAggNullOnNull = &Definition{
		Name: "JSON_ARRAYAGG_NULL_ON_NULL", Kind: KindAggregate, Signature: "value ANY", Returns: jsonAggregateType,
		Usage: "JSON_ARRAYAGG(value NULL ON NULL)", Doc: "A JSON array of the values.",
		Aggregate: jsonArrayAggregate(true),
	}
)

func jsonAggregates() []*Definition {
	return []*Definition{JSONObjectAggNullOnNull, JSONObjectAggAbsentOnNull, JSONArrayAggAbsentOnNull, JSONArrayAggNullOnNull}
}

func appendEncodedJSON(dst []byte, values *vec.Vector) []byte {
	if values.IsNull(0) {
		return append(dst, "null"...)
	}
	return append(dst, values.Bytes(0)...)
}

func jsonArrayAggregate(keepsNulls bool) Aggregate {
	return Aggregate{
		SeesNulls: keepsNulls,
		Layout: func(AggregateCall) types.Schema {
			return javaObject("JsonArrayAggFunction$Accumulator", field("list", listView(types.String)))
		},
		Bind: func(call AggregateCall, storage Storage) Aggregator {
			if !call.isAllText() {
				return nil
			}
			return &jsonElements{storage.Sequence(), vec.New(types.String)}
		},
	}
}

type jsonElements struct {
	Sequence
	decoded *vec.Vector
}

func (a *jsonElements) Result(group Group, out *vec.Vector, row int) {
	text, first := append(out.Data, '['), a.First(group)
	for entry := first; entry != 0; entry = a.Next(entry) {
		if entry != first {
			text = append(text, ',')
		}
		a.decoded.Reset(1)
		a.Read(entry, a.decoded, 0)
		text = appendEncodedJSON(text, a.decoded)
	}
	out.SetAppended(row, append(text, ']'))
}

func jsonObjectAggregate(keepsNulls bool) Aggregate {
	return Aggregate{
		Merges: true, SeesNulls: true,
		Layout: func(AggregateCall) types.Schema {
			return javaObject("JsonObjectAggFunction$Accumulator", field("map", MapView(types.String.AsNotNull(), types.String)))
		},
		Bind: func(call AggregateCall, storage Storage) Aggregator {
			if !call.isAllText() {
				return nil
			}
			member := types.Row(field("name", types.String), field("value", types.String))
			return &jsonMembers{members: storage.Bag(member), keepsNulls: keepsNulls, storage: storage, member: vec.New(member)}
		},
	}
}

// jsonMembers keeps the members of an object in the order of their names.
type jsonMembers struct {
	members    Bag
	keepsNulls bool
	storage    Storage
	member     *vec.Vector
	previous   []byte
}

func (o *jsonMembers) Update(group Group, args []*vec.Vector, row int, sign int64) {
	switch {
	case args[0].IsNull(row):
		o.storage.Fail(errors.New("a key of JSON_OBJECTAGG is NULL"))
	case o.keepsNulls || !args[1].IsNull(row):
		o.member.Reset(1)
		for i, arg := range args {
			o.member.Children[i].Set(0, arg, row)
		}
		o.members.Add(group, o.member, 0, sign)
	}
}

func (o *jsonMembers) Result(group Group, out *vec.Vector, row int) {
	text, first := append(out.Data, '{'), true
	for entry, count := o.members.First(group); entry != 0; entry, count = o.members.Next(entry) {
		o.member.Reset(1)
		o.members.Read(entry, o.member, 0)
		names := o.member.Children[0]
		if count > 1 || !first && bytes.Equal(names.Bytes(0), o.previous) {
			o.storage.Fail(fmt.Errorf("JSON_OBJECTAGG was given the key %q twice", names.Text(0)))
		}
		if !first {
			text = append(text, ',')
		}
		text = appendEncodedJSON(append(jsonpath.AppendQuoted(text, names.Bytes(0)), ':'), o.member.Children[1])
		o.previous, first = append(o.previous[:0], names.Bytes(0)...), false
	}
	out.SetAppended(row, append(text, '}'))
}
