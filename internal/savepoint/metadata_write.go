package savepoint

import (
	"github.com/fsqlc/fsqlc/internal/savepoint/javastream"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// encode returns the file _metadata. No handle is one of RocksDB's.
func (m *Metadata) encode() []byte {
	var out wire.Writer
	out.Int(metadataMagic)
	out.Int(m.Version)
	out.Long(m.Checkpoint)
	out.Int(0)
	out.Int(len(m.Operators))
	for _, o := range m.Operators {
		if m.Version >= namesVersion {
			out.Text(o.Name)
			out.Text(o.UID)
		}
		o.write(&out)
	}
	return append(out, m.tail...)
}

func (o *Operator) write(out *wire.Writer) {
	out.Raw(o.ID[:]...)
	out.Int(o.Parallelism)
	out.Int(o.MaxParallelism)
	if o.Coordinator.write(out); o.Finished {
		out.Int(-1)
		return
	}
	out.Int(len(o.Subtasks))
	for _, s := range o.Subtasks {
		if s.Finished {
			out.Int(^s.Index)
			continue
		}
		out.Int(s.Index)
		s.Lists.write(out)
		s.RawLists.write(out)
		s.Keyed.write(out)
		s.RawKeyed.write(out)
		// No rows are in flight, into the subtask or out of it.
		out.Int(0)
		out.Int(0)
	}
}

func (s *Stream) write(out *wire.Writer) {
	if s == nil {
		out.Raw(tagNone)
		return
	}
	switch out.Raw(s.tag); s.tag {
	case tagInline:
		out.Text(s.Path)
		out.Bytes(s.inline)
	case tagAbsolute:
		out.Long(s.Size)
		out.Text(s.Path)
	case tagRelative:
		out.Text(s.Path)
		out.Long(s.Size)
	}
}

func writeOffsets(out *wire.Writer, offsets []int64) {
	out.Int(len(offsets))
	for _, offset := range offsets {
		out.Long(offset)
	}
}

func (l *Lists) write(out *wire.Writer) {
	if l == nil {
		out.Int(0)
		return
	}
	out.Int(1)
	out.Raw(tagLists)
	out.Int(len(l.States))
	for _, list := range l.States {
		out.Text(list.Name)
		out.Raw(list.Mode)
		writeOffsets(out, list.Offsets)
	}
	l.Stream.write(out)
}

func (k *Keyed) write(out *wire.Writer) {
	if k == nil {
		out.Raw(tagNone)
		return
	}
	out.Raw(k.tag)
	out.Int(k.FirstGroup)
	writeOffsets(out, k.Offsets)
	if k.Stream.write(out); k.tag == tagGroupsWithID {
		out.Text(k.handleID)
	}
}

const checkpointPackage = "org.apache.flink.runtime.checkpoint."

// savepointTail says that a checkpoint is a canonical savepoint, which Flink never discards by itself, and whether its job stopped.
func savepointTail(stopped bool) []byte {
	action := "NONE"
	if stopped {
		action = "SUSPEND"
	}
	kind := javastream.New(checkpointPackage+"SavepointType", -6879297871714708296, nil).
		Enum("formatType", "org.apache.flink.core.execution.SavepointFormatType", "CANONICAL").Text("name", "Savepoint").
		Enum("postCheckpointAction", checkpointPackage+"SavepointType$PostCheckpointAction", action)
	properties := javastream.New(checkpointPackage+"CheckpointProperties", 2, nil)
	for _, flag := range []string{"discardCancelled", "discardFailed", "discardFinished", "discardSubsumed", "discardSuspended", "forced", "unclaimed"} {
		properties.Bool(flag, false)
	}
	return javastream.Write(properties.Member("checkpointType", checkpointPackage+"SnapshotType", kind))
}
