package serializer

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// The values that MATCH_RECOGNIZE keeps: its partial matches, and the graph of the rows that they share.
var (
	versionType = types.Array(types.Int)
	eventType   = rowOf("id", types.Int, "time", types.BigInt)
	nodeIDType  = rowOf("event", eventType, "variable", types.String)
	edgeType    = rowOf("target", nodeIDType, "version", versionType)
	matchesType = types.Array(rowOf("state", types.String, "previous", nodeIDType, "version", versionType,
		"start_time", types.BigInt, "previous_time", types.BigInt, "start_event", eventType))

	patternTypes = map[string]types.Type{
		nodeIDClass: nodeIDType, edgeClass: edgeType, nodeClass: types.Array(rowOf("locks", types.Int, "edge", edgeType)),
		automataClass: rowOf("partial", matchesType, "completed", matchesType),
	}
)

func (s *Serializer) decodePattern(in *wire.Reader, out *vec.Vector, row int) {
	switch s.Class {
	case deweyClass:
		decodeVersion(in, out, row)
	case eventIDClass:
		decodeEvent(in, out, row)
	case nodeIDClass:
		decodeNodeID(in, out, row)
	case edgeClass:
		decodeEdge(in, out, row)
	case nodeClass:
		locked := out.Children[0].Children
		decodeList(in.Count(), out, row, func(_, at int) {
			locked[0].Ints[at] = int64(in.Int())
			decodeEdge(in, locked[1], at)
		})
	case automataClass:
		for _, matches := range out.Children {
			decodeList(in.Count(), matches, row, func(_, at int) { s.decodeMatch(in, matches.Children[0].Children, at) })
		}
	default:
		wire.Fail("%q stands for a value", s.Class)
	}
}

func (s *Serializer) decodeMatch(in *wire.Reader, fields []*vec.Vector, row int) {
	decodeChars(in, fields[0], row)
	decodeNodeID(in, fields[1], row)
	decodeVersion(in, fields[2], row)
	if fields[3].Ints[row] = in.Long(); s.extended {
		fields[4].Ints[row] = in.Long()
	} else {
		fields[4].SetNull(row)
	}
	if in.Bool() {
		decodeEvent(in, fields[5], row)
	} else {
		fields[5].SetNull(row)
	}
}

func decodeVersion(in *wire.Reader, out *vec.Vector, row int) {
	decodeList(in.Count(), out, row, func(_, at int) { out.Children[0].Ints[at] = int64(in.Int()) })
}

func decodeEvent(in *wire.Reader, out *vec.Vector, row int) {
	out.Children[0].Ints[row], out.Children[1].Ints[row] = int64(in.Int()), in.Long()
}

func decodeNodeID(in *wire.Reader, out *vec.Vector, row int) {
	if !in.Bool() {
		out.SetNull(row)
		return
	}
	decodeEvent(in, out.Children[0], row)
	decodeChars(in, out.Children[1], row)
}

func decodeEdge(in *wire.Reader, out *vec.Vector, row int) {
	decodeNodeID(in, out.Children[0], row)
	decodeVersion(in, out.Children[1], row)
}

func decodeChars(in *wire.Reader, out *vec.Vector, row int) {
	if text, ok := in.Chars(); ok {
		out.SetText(row, text)
	} else {
		out.SetNull(row)
	}
}
