// Package savepoint reads Flink's savepoints and retained checkpoints, and writes canonical savepoints.
// docs/savepoints.md gives the layout. Nothing in it is trusted: sizes are bounded, and damage names its file.
package savepoint

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/murmur3"

	"github.com/fsqlc/fsqlc/internal/savepoint/javastream"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

const (
	metadataMagic = 0x4960672d
	// The versions of _metadata: the oldest and newest that are read, and the first with a tail and with names.
	oldestVersion, newestVersion = 3, 6
	tailVersion, namesVersion    = 4, 5
	maxKeyGroups                 = 1 << 15
)

// Metadata is the file _metadata.
type Metadata struct {
	Version    int
	Checkpoint int64
	Operators  []*Operator
	// Stopped says that the job stopped with this savepoint, and so committed all that its sinks had prepared.
	Stopped bool
	// tail is a Java stream that says how the checkpoint was taken.
	tail []byte
}

// ID is how Flink knows an operator.
type ID [16]byte

// IDOf returns the id of the operator with a uid.
func IDOf(uid string) (id ID) {
	first, second := murmur3.StringSum128(uid)
	binary.LittleEndian.PutUint64(id[:], first)
	binary.LittleEndian.PutUint64(id[8:], second)
	return id
}

// Operator is what is kept of one operator.
type Operator struct {
	// Name and UID are empty before Flink 2.0, and UID in a job that was started from bare SQL.
	Name, UID                   string
	ID                          ID
	Parallelism, MaxParallelism int
	Coordinator                 *Stream
	// Finished says that every subtask had reached the end of its input. There are then no Subtasks.
	Finished bool
	Subtasks []*Subtask
}

// Subtask is what is kept of one instance of an operator. Any part may be nil.
type Subtask struct {
	Index           int
	Finished        bool
	Lists, RawLists *Lists
	Keyed, RawKeyed *Keyed
}

// Lists is state that belongs to no key, such as a source's splits.
type Lists struct {
	States []List
	Stream *Stream
}

// List is one state of Lists. Offsets say where its elements start in the stream.
type List struct {
	Name    string
	Mode    byte
	Offsets []int64
}

// Keyed is the keyed state of a range of key groups.
type Keyed struct {
	FirstGroup, Groups int
	// Stream has the header and, at the Offsets, the key groups. For RocksDB's own files it has only the header.
	Stream  *Stream
	Offsets []int64
	// Files are RocksDB's, by their names in its folder.
	Files map[string]*Stream

	tag      byte
	handleID string
}

// Stream is a file, or bytes that lie in _metadata itself.
type Stream struct {
	// Path is a name beside _metadata or an absolute URI. For inline bytes, it means nothing.
	Path   string
	Size   int64
	inline []byte
	tag    byte
}

// The tags of handles.
const (
	tagNone           = 0
	tagInline         = 1
	tagAbsolute       = 2
	tagGroups         = 3
	tagLists          = 4
	tagRelative       = 6
	tagCanonical      = 7
	tagRocksDB        = 11
	tagGroupsWithID   = 12
	firstMergedFile   = 15
	lastMergedFileTag = 17
)

// Streams returns all the streams of the operator.
func (o *Operator) Streams() []*Stream {
	streams := []*Stream{o.Coordinator}
	for _, subtask := range o.Subtasks {
		for _, lists := range []*Lists{subtask.Lists, subtask.RawLists} {
			if lists != nil {
				streams = append(streams, lists.Stream)
			}
		}
		for _, keyed := range []*Keyed{subtask.Keyed, subtask.RawKeyed} {
			if keyed != nil {
				streams = append(streams, keyed.Stream)
				for _, file := range keyed.Files {
					streams = append(streams, file)
				}
			}
		}
	}
	return slices.DeleteFunc(streams, func(s *Stream) bool { return s == nil })
}

// Bytes returns the size of all that is kept of the operator.
func (o *Operator) Bytes() (size int64) {
	for _, stream := range o.Streams() {
		size += stream.Size
	}
	return size
}

// ListNames returns the names of the operator's states that belong to no key, in order.
func (o *Operator) ListNames() []string { return o.listNames(func(List) bool { return true }) }

func (o *Operator) listNames(wanted func(List) bool) (names []string) {
	for _, subtask := range o.Subtasks {
		if subtask.Lists != nil {
			for _, list := range subtask.Lists.States {
				if wanted(list) {
					names = append(names, list.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func readMetadata(in wire.Reader) *Metadata {
	in.Expect(metadataMagic, "its first word")
	m := &Metadata{Version: in.Int(), Checkpoint: in.Long()}
	if m.Version < oldestVersion || m.Version > newestVersion {
		wire.Refuse("version %d of a savepoint's metadata", m.Version)
	}
	if in.Count() > 0 {
		wire.Refuse("the state of checkpoint hooks")
	}
	seen := map[ID]bool{}
	for range in.Count() {
		o := readOperator(&in, m.Version)
		if seen[o.ID] {
			wire.Fail("two operators have the id %x", o.ID)
		}
		m.Operators, seen[o.ID] = append(m.Operators, o), true
	}
	if m.tail = in; m.Version >= tailVersion {
		m.Stopped = saysStopped(javastream.Read(&in))
	}
	in.End("the last operator")
	return m
}

func saysStopped(properties any) bool {
	member := func(of any, name string) any {
		if o, ok := of.(*javastream.Object); ok {
			return o.Fields[name]
		}
		return nil
	}
	action, ok := member(member(properties, "checkpointType"), "postCheckpointAction").(javastream.Enum)
	return ok && action.Name != "NONE"
}

func readOperator(in *wire.Reader, version int) *Operator {
	o := &Operator{}
	if version >= namesVersion {
		o.Name, o.UID = in.Text(), in.Text()
	}
	o.ID, o.Parallelism, o.MaxParallelism, o.Coordinator = ID(in.Take(len(o.ID))), in.Int(), in.Int(), readStream(in)
	if o.Parallelism < 1 || o.Parallelism > o.MaxParallelism || o.MaxParallelism > maxKeyGroups {
		wire.Fail("an operator has the parallelism %d of at most %d", o.Parallelism, o.MaxParallelism)
	}
	subtasks, seen := in.Int(), map[int]bool{}
	o.Finished = subtasks < 0
	for range subtasks {
		s := &Subtask{Index: in.Int()}
		if s.Finished = s.Index < 0; s.Finished {
			s.Index = ^s.Index
		} else {
			s.Lists, s.RawLists, s.Keyed, s.RawKeyed = readLists(in), readLists(in), readKeyed(in, o), readKeyed(in, o)
			if first, end := o.GroupsOf(s.Index); s.Keyed != nil && (s.Keyed.FirstGroup != first || s.Keyed.Groups != end-first) {
				wire.Fail("the subtask %d has the key groups of another", s.Index)
			}
			if inputs := in.Count(); inputs > 0 || in.Count() > 0 {
				wire.Refuse("the rows in flight of an unaligned checkpoint")
			}
		}
		if s.Index >= o.Parallelism || seen[s.Index] {
			wire.Fail("an operator has no room for the subtask %d", s.Index)
		}
		o.Subtasks, seen[s.Index] = append(o.Subtasks, s), true
	}
	return o
}

func refuseTag(tag byte) {
	switch {
	case tag >= firstMergedFile && tag <= lastMergedFileTag:
		wire.Refuse("checkpoints with merged files")
	case tag > tagCanonical && tag < firstMergedFile:
		wire.Refuse("checkpoints of the changelog backend")
	}
	wire.Refuse("state handles of the kind %d", tag)
}

func readStream(in *wire.Reader) *Stream {
	s := &Stream{tag: in.Byte()}
	switch s.tag {
	case tagNone:
		return nil
	case tagInline:
		s.Path, s.inline = in.Text(), in.Bytes()
		s.Size = int64(len(s.inline))
	case tagAbsolute:
		s.Size, s.Path = in.Long(), in.Text()
	case tagRelative:
		s.Path, s.Size = in.Text(), in.Long()
	default:
		refuseTag(s.tag)
	}
	if s.Size < 0 {
		wire.Fail("a file has the size %d", s.Size)
	}
	return s
}

func requireStream(in *wire.Reader) *Stream {
	s := readStream(in)
	if s == nil {
		wire.Fail("a state has no stream")
	}
	return s
}

func readOffsets(in *wire.Reader, count int) []int64 {
	words := wire.Reader(in.Take(8 * count))
	offsets := make([]int64, count)
	for i := range offsets {
		offsets[i] = words.Long()
	}
	return offsets
}

func readLists(in *wire.Reader) *Lists {
	if in.Int() == 0 {
		return nil
	}
	if tag := in.Byte(); tag != tagLists {
		refuseTag(tag)
	}
	lists := &Lists{}
	for range in.Count() {
		lists.States = append(lists.States, List{Name: in.Text(), Mode: in.Byte(), Offsets: readOffsets(in, in.Count())})
	}
	lists.Stream = requireStream(in)
	return lists
}

func readKeyed(in *wire.Reader, o *Operator) *Keyed {
	k := &Keyed{tag: in.Byte()}
	switch k.tag {
	case tagNone:
		return nil
	case tagCanonical, tagGroups, tagGroupsWithID:
		k.FirstGroup, k.Groups = in.Int(), in.Count()
		if k.Offsets, k.Stream = readOffsets(in, k.Groups), requireStream(in); k.tag == tagGroupsWithID {
			k.handleID = in.Text()
		}
	case tagRocksDB:
		_, _, k.FirstGroup, k.Groups, _ = in.Long(), in.Text(), in.Int(), in.Int(), in.Long()
		k.Stream, k.Files = requireStream(in), map[string]*Stream{}
		// The files that checkpoints share come first, and then this one's own.
		for range 2 {
			for range in.Count() {
				name := in.Text()
				k.Files[name] = requireStream(in)
			}
		}
		k.handleID = in.Text()
	default:
		refuseTag(k.tag)
	}
	if k.FirstGroup < 0 || k.Groups < 0 || k.FirstGroup+k.Groups > o.MaxParallelism {
		wire.Fail("a subtask has %d key groups from %d on, of %d", k.Groups, k.FirstGroup, o.MaxParallelism)
	}
	return k
}

func (o *Operator) inOrder() []*Subtask {
	return slices.SortedFunc(slices.Values(o.Subtasks), func(a, b *Subtask) int { return a.Index - b.Index })
}
