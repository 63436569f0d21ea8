package savepoint

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// ReaderState is the list in which the readers of a source keep their splits.
const ReaderState = "SourceReaderState"

// coordinatorVersion is that of what wraps the state of a source's coordinator.
const coordinatorVersion = 1

// Source is the state of a source with one subtask.
type Source struct {
	Coordinator *Stream
	Readers     *Lists
}

// versioned appends bytes after their version, as connectors store all that is theirs.
func versioned(out wire.Writer, version int, data []byte) wire.Writer {
	out.Int(version)
	out.Bytes(data)
	return out
}

func newSource(version int, coordinator []byte, splitVersion int, splits [][]byte) Source {
	var head wire.Writer
	head.Int(coordinatorVersion)
	elements := make([][]byte, len(splits))
	for i, split := range splits {
		(*wire.Writer)(&elements[i]).Bytes(versioned(nil, splitVersion, split))
	}
	return Source{inlineStream(versioned(head, version, coordinator)), newLists(ReaderState, splitMode, serializer.NewScalar(types.Bytes), elements)}
}

// eachVersioned calls visit with each element of a list that a connector keeps.
func (s *Savepoint) eachVersioned(o *Operator, name string, visit func(version int, in wire.Reader)) error {
	return s.eachElement(o, name, func(in wire.Reader) {
		in = in.Bytes()
		visit(in.Int(), in.Bytes())
	})
}

// readCoordinator calls visit with the state of a source's coordinator, if it has any.
func (s *Savepoint) readCoordinator(o *Operator, visit func(version int, in wire.Reader)) error {
	if o.Coordinator == nil || o.Coordinator.Size == 0 {
		return nil
	}
	return s.readWhole(o.Coordinator, func(in wire.Reader) {
		in.Expect(coordinatorVersion, "the version of a source's coordinator")
		visit(in.Int(), in.Bytes())
	})
}
