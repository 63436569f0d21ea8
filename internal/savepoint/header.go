package savepoint

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/twmb/murmur3"

	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

const (
	headerVersion   = 6
	snapshotVersion = 2
	valueRole       = "VALUE_SERIALIZER"
	namespaceRole   = "NAMESPACE_SERIALIZER"
	shapeOption     = "KEYED_STATE_TYPE"
	// The kinds of state.
	keyedKind, timersKind = 0, 3
)

// Shape says how the entries of a state are laid out.
type Shape string

// The shapes. Flink has two more that hold one value, REDUCING and AGGREGATING.
const (
	ValueShape  Shape = "VALUE"
	ListShape   Shape = "LIST"
	MapShape    Shape = "MAP"
	TimersShape Shape = "TIMERS"
)

// Header describes the keyed states of one subtask.
type Header struct {
	Compressed bool
	// Key is the serializer of a row.
	Key    *serializer.Serializer
	States []*State
}

// State describes one keyed state.
type State struct {
	Name      string
	Shape     Shape
	Namespace *serializer.Serializer
	// Value is the serializer of a whole list or map, for those shapes, and of a key and a namespace for timers.
	Value *serializer.Serializer

	// roles and options keep their order, which is that of a Java map.
	roles   []string
	options [][2]string
}

// NewState returns a state. The namespace of timers is a part of their serializer too.
func NewState(name string, shape Shape, namespace, value *serializer.Serializer) *State {
	s := &State{Name: name, Shape: shape, Namespace: namespace, Value: value, roles: []string{valueRole}}
	if shape != TimersShape {
		s.roles, s.options = append(s.roles, namespaceRole), [][2]string{{shapeOption, string(shape)}}
	}
	return s
}

// State returns the number of the state with a name, or -1.
func (h *Header) State(name string) int {
	return slices.IndexFunc(h.States, func(s *State) bool { return s.Name == name })
}

func readSnapshot(in *wire.Reader) *serializer.Serializer {
	in.Expect(snapshotVersion, "the version of a serializer's snapshot")
	return serializer.Read(in)
}

func writeSnapshot(out *wire.Writer, s *serializer.Serializer) {
	out.Int(snapshotVersion)
	s.Write(out)
}

func readHeader(in wire.Reader) *Header {
	if version := in.Int(); version != headerVersion {
		wire.Refuse("version %d of keyed state", version)
	}
	h := &Header{Compressed: in.Bool(), Key: readSnapshot(&in)}
	if h.Key.Class != serializer.RowClass {
		wire.Refuse("keys that are not the rows of a SQL job")
	}
	seen := map[string]bool{}
	for range in.Short() {
		s := readState(&in)
		if seen[s.Name] {
			wire.Fail("two states are named %q", s.Name)
		}
		h.States, seen[s.Name] = append(h.States, s), true
	}
	in.End("the header of keyed state")
	return h
}

func readState(in *wire.Reader) *State {
	s, kind := &State{Name: in.Text()}, in.Int()
	if kind != keyedKind && kind != timersKind {
		wire.Refuse("asynchronous state, such as %q", s.Name)
	}
	for range in.Count() {
		option := [2]string{in.Text(), in.Text()}
		if s.options = append(s.options, option); option[0] == shapeOption {
			s.Shape = Shape(option[1])
		}
	}
	for range in.Count() {
		switch role := in.Text(); role {
		case valueRole:
			s.roles, s.Value = append(s.roles, role), readSnapshot(in)
		case namespaceRole:
			s.roles, s.Namespace = append(s.roles, role), readSnapshot(in)
		default:
			wire.Refuse("a %q of the state %q", role, s.Name)
		}
	}
	switch {
	case s.Value == nil:
	case kind == timersKind && s.Value.Class == serializer.TimerClass:
		s.Shape, s.Namespace = TimersShape, s.Value.Parts[1]
		return s
	case kind == timersKind || s.Namespace == nil:
	case s.Shape == ValueShape || s.Shape == "REDUCING" || s.Shape == "AGGREGATING",
		s.Shape == ListShape && s.Value.Class == serializer.ListClass, s.Shape == MapShape && s.Value.Class == serializer.MapClass:
		return s
	}
	wire.Fail("the state %q lacks the serializers of its kind", s.Name)
	return nil
}

func (h *Header) encode() []byte {
	var out wire.Writer
	out.Int(headerVersion)
	out.Bool(h.Compressed)
	writeSnapshot(&out, h.Key)
	out.Short(len(h.States))
	for _, s := range h.States {
		if s.Shape == TimersShape {
			s.write(&out, timersKind)
		} else {
			s.write(&out, keyedKind)
		}
	}
	return out
}

func (s *State) write(out *wire.Writer, kind int) {
	out.Text(s.Name)
	out.Int(kind)
	out.Int(len(s.options))
	for _, option := range s.options {
		out.Text(option[0])
		out.Text(option[1])
	}
	out.Int(len(s.roles))
	for _, role := range s.roles {
		if out.Text(role); role == valueRole {
			writeSnapshot(out, s.Value)
		} else {
			writeSnapshot(out, s.Namespace)
		}
	}
}

// KeyGroup returns the group of a key, which is a binary row. Flink finds no entry that lies in another.
func KeyGroup(key []byte, groups int) int {
	var word [4]byte
	binary.LittleEndian.PutUint32(word[:], murmur3.SeedSum32(42, key))
	hash := int(int32(murmur3.Sum32(word[:])))
	if hash == math.MinInt32 {
		return 0
	}
	return max(hash, -hash) % groups
}
