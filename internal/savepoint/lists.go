package savepoint

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
	"github.com/klauspost/compress/snappy"
)

// snappyStart is the first frame of a stream. The elements of a compressed list each start at a later one.
const snappyStart = "\xff\x06\x00\x00sNaPpY"

// eachElement calls visit with each element that any subtask of an operator has in a list. visit may report damage.
func (s *Savepoint) eachElement(o *Operator, name string, visit func(wire.Reader)) error {
	for _, subtask := range o.inOrder() {
		if subtask.Lists == nil {
			continue
		}
		if i := slices.IndexFunc(subtask.Lists.States, func(l List) bool { return l.Name == name }); i >= 0 {
			if err := s.readElements(subtask.Lists.Stream, subtask.Lists.States[i], visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Savepoint) readElements(stream *Stream, list List, visit func(wire.Reader)) error {
	return s.readWhole(stream, func(data wire.Reader) {
		head := data
		compressed := head.Int() >= headerVersion && head.Bool()
		offsets := append(slices.Clone(list.Offsets), int64(len(data)))
		for n, offset := range list.Offsets {
			if offset < 0 || offset > offsets[n+1] || offsets[n+1] > int64(len(data)) {
				wire.Fail("an element of %q lies at byte %d", list.Name, offset)
			}
			in := data[offset:offsets[n+1]]
			if compressed {
				// visit checks what was read.
				in, _ = io.ReadAll(io.LimitReader(snappy.NewReader(bytes.NewReader(append([]byte(snappyStart), in...))), maxPartBytes))
			}
			visit(in)
		}
	})
}

// readWhole hands a small stream to a decoder, whose errors then name its file.
func (s *Savepoint) readWhole(stream *Stream, decode func(wire.Reader)) (err error) {
	c, err := s.open(stream)
	if err != nil {
		return err
	}
	defer c.Close()
	defer wire.Catch(&err, c.name)
	data, err := c.part(0, c.Size())
	if err == nil {
		decode(data)
	}
	return err
}

// FilledLists returns the names of the operator's lists that have elements.
func (o *Operator) FilledLists() []string {
	return o.listNames(func(l List) bool { return len(l.Offsets) > 0 })
}

// The ways in which Flink deals the elements of a list out to subtasks, by their numbers.
const (
	splitMode = iota
	unionMode
)

// newLists returns a single list, as the state of a subtask.
func newLists(name string, mode byte, element *serializer.Serializer, elements [][]byte) *Lists {
	const listKind = 1
	var out wire.Writer
	out.Int(headerVersion)
	out.Bool(false)
	out.Short(1)
	state := State{
		Name: name, Value: element, roles: []string{valueRole},
		options: [][2]string{{"OPERATOR_STATE_DISTRIBUTION_MODE", [...]string{splitMode: "SPLIT_DISTRIBUTE", unionMode: "UNION"}[mode]}},
	}
	state.write(&out, listKind)
	// There are no broadcast states.
	out.Short(0)
	list := List{Name: name, Mode: mode}
	for _, element := range elements {
		list.Offsets = append(list.Offsets, int64(len(out)))
		out.Raw(element...)
	}
	return &Lists{States: []List{list}, Stream: inlineStream(out)}
}

// inlineStream returns bytes for _metadata itself. Flink takes two such streams with one name for the same.
func inlineStream(data []byte) *Stream {
	return &Stream{tag: tagInline, Path: fmt.Sprintf("inline-%016x", xxhash.Sum64(data)), Size: int64(len(data)), inline: data}
}

// WatermarkState is the list in which each subtask of a window aggregate keeps its watermark.
const WatermarkState = "watermark"

// Watermark returns the one that a window aggregate would go on from, or the least number where it has none.
func (s *Savepoint) Watermark(o *Operator) (int64, error) {
	least := int64(math.MaxInt64)
	err := s.eachElement(o, WatermarkState, func(in wire.Reader) { least = min(least, in.Long()) })
	if least == math.MaxInt64 {
		return math.MinInt64, err
	}
	return least, err
}

// WatermarkLists returns the state in which a subtask keeps a watermark.
func WatermarkLists(watermark int64) *Lists {
	var element wire.Writer
	element.Long(watermark)
	return newLists(WatermarkState, unionMode, serializer.NewScalar(types.BigInt), [][]byte{element})
}
