package savepoint

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/vfs"
)

// Output is a canonical savepoint that is being written. Its folder is no savepoint until Finish.
type Output struct {
	Metadata
	files   vfs.FS
	folder  string
	written []string
}

// MetadataFor returns that of the first savepoint of a job, with no operators, in a version that a Flink reads.
func MetadataFor(flink settings.FlinkVersion) *Metadata {
	m := &Metadata{Version: namesVersion, Checkpoint: 1, Stopped: true}
	if flink.OrDefault() < settings.Flink22 {
		m.Version = tailVersion
	}
	return m
}

// NewOutput begins a savepoint with the version and number of another, in a folder that is missing or empty.
func NewOutput(files vfs.FS, folder string, like *Metadata) (*Output, error) {
	if entries, err := files.List(folder); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty", vfs.Location(folder))
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	out := &Output{Metadata: Metadata{Version: like.Version, Checkpoint: like.Checkpoint}, files: files, folder: folder}
	if out.Version >= tailVersion {
		out.tail = savepointTail(like.Stopped)
	}
	// Flink's processes often run as another user, so the umask decides who reads it.
	return out, files.MakeFolder(folder, vfs.Shared)
}

// Put writes a file into the savepoint's folder.
func (o *Output) Put(name string, fill func(io.Writer) error) error {
	path := filepath.Join(o.folder, name)
	o.written = append(o.written, path)
	return o.files.Put(path, vfs.Shared, fill)
}

func (o *Output) newStream() *Stream {
	return &Stream{tag: tagRelative, Path: fmt.Sprintf("state-%d", len(o.written))}
}

// WriteKeyed writes the keyed state of a subtask of an operator.
func (o *Output) WriteKeyed(operator *Operator, subtask int, h *Header, fill func(*KeyedWriter) error) (*Keyed, error) {
	first, end := operator.GroupsOf(subtask)
	k := &Keyed{tag: tagCanonical, FirstGroup: first, Groups: end - first, Stream: o.newStream()}
	return k, o.Put(k.Stream.Path, func(out io.Writer) (err error) {
		k.Stream.Size, err = writeKeyed(out, operator, k, h, fill)
		return err
	})
}

// Add adds an operator of another savepoint under a uid, or with its own id for "". keyed gives the keyed state of each
// subtask that has not finished, in order. Where that is nil, the keyed state stays as it is, like all else.
func (o *Output) Add(from *Savepoint, old *Operator, uid string, keyed func(*Subtask) (*Keyed, error)) (err error) {
	added := *old
	if added.Subtasks = nil; uid != "" {
		added.UID, added.ID = uid, IDOf(uid)
	}
	if keyed == nil {
		keyed = func(s *Subtask) (*Keyed, error) { return o.copyKeyed(from, old, s) }
	}
	if added.Coordinator, err = o.copyStream(from, old.Coordinator); err != nil {
		return err
	}
	for _, s := range old.inOrder() {
		c := &Subtask{Index: s.Index, Finished: s.Finished}
		if added.Subtasks = append(added.Subtasks, c); s.Finished {
			continue
		}
		var errs [4]error
		c.Lists, errs[0] = o.copyLists(from, s.Lists)
		c.RawLists, errs[1] = o.copyLists(from, s.RawLists)
		c.RawKeyed, errs[2] = o.copyGroups(from, s.RawKeyed)
		c.Keyed, errs[3] = keyed(s)
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
	}
	o.Operators = append(o.Operators, &added)
	return nil
}

func (o *Output) copyStream(from *Savepoint, s *Stream) (*Stream, error) {
	if s == nil || s.tag == tagInline {
		return s, nil
	}
	c, err := from.open(s)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	copied := o.newStream()
	copied.Size = s.Size
	return copied, o.Put(copied.Path, func(out io.Writer) error {
		_, err := io.CopyBuffer(struct{ io.Writer }{out}, c, make([]byte, bufferBytes))
		return err
	})
}

func (o *Output) copyLists(from *Savepoint, l *Lists) (*Lists, error) {
	if l == nil {
		return nil, nil
	}
	stream, err := o.copyStream(from, l.Stream)
	return &Lists{l.States, stream}, err
}

func (o *Output) copyGroups(from *Savepoint, k *Keyed) (_ *Keyed, err error) {
	if k == nil {
		return nil, nil
	}
	copied := *k
	copied.Stream, err = o.copyStream(from, k.Stream)
	return &copied, err
}

// copyKeyed turns RocksDB's own files into the canonical format, and copies any other as it is.
func (o *Output) copyKeyed(from *Savepoint, operator *Operator, s *Subtask) (*Keyed, error) {
	if s.Keyed == nil || s.Keyed.tag != tagRocksDB {
		return o.copyGroups(from, s.Keyed)
	}
	h, err := from.Header(s.Keyed)
	if err != nil {
		return nil, err
	}
	return o.WriteKeyed(operator, s.Index, h, func(w *KeyedWriter) error { return from.Entries(operator, s.Keyed, h, w.Add) })
}

// Finish writes _metadata.
func (o *Output) Finish() error {
	return o.Put(MetadataFile, func(out io.Writer) error {
		_, err := out.Write(o.encode())
		return err
	})
}

// Discard removes what was written.
func (o *Output) Discard() error { return o.files.Remove(o.written...) }
