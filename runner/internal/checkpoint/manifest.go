// Package checkpoint stores checkpoints and savepoints in folders. docs/checkpoints.md gives the format.
//
// A checkpoint is a manifest that names immutable, sorted runs of state records. Each checkpoint adds
// a run of what has changed, and runs are merged in the background.
package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/vfs"
)

// Format is the version of the manifest, the runs, the encoding of rows and keys, and the key hash.
const Format = 1

// Manifest is one checkpoint.
type Manifest struct {
	// Job is the identity of the folder in which the checkpoint was taken.
	Job string `json:"job"`
	// Number rises with each checkpoint of a job.
	Number int64     `json:"number"`
	Time   time.Time `json:"time"`
	// Finished says that all input had been read and all output prepared.
	Finished bool `json:"finished,omitzero"`
	// Origin is the Name of the savepoint from which the job started, if any.
	Origin string `json:"origin,omitzero"`
	Launch
	// Plan is the job's compiled plan, without its secrets.
	Plan  json.RawMessage `json:"plan"`
	Nodes []Node          `json:"nodes"`

	// Path is the file that the manifest was read from or written to.
	Path  string `json:"-"`
	files vfs.FS
}

// Launch tells one job from another of the same name. The first release did not store it.
type Launch struct {
	// Script is the absolute path of the script or plan, if it was a file.
	Script string `json:"script,omitzero"`
	// Places and Options are checksums of where the tables are and of all their options, with variables filled in.
	Places  string `json:"places,omitzero"`
	Options string `json:"options,omitzero"`
	// Sources and Sinks have a checksum for each place that the job reads and writes.
	Sources []string `json:"sources,omitempty"`
	Sinks   []string `json:"sinks,omitempty"`
}

// Node is what a checkpoint holds of one source, operator or sink.
type Node struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Parallelism int    `json:"parallelism"`
	// Data has, for each subtask, a source's position or what a sink is to commit.
	Data      [][]byte `json:"data,omitempty"`
	Watermark int64    `json:"watermark"`
	Finished  bool     `json:"finished,omitzero"`
	// Schema describes an operator's states, and Runs hold them, the oldest first.
	Schema []string `json:"schema,omitempty"`
	Runs   []Run    `json:"runs,omitempty"`
}

// Name tells the checkpoint from every other of any job.
func (m *Manifest) Name() string { return fmt.Sprintf("%s/%d", m.Job, m.Number) }

// Committed reports whether the sinks are known to have committed the checkpoint. A savepoint is made
// only after that, and a folder gets its marker then.
func (m *Manifest) Committed() (bool, error) {
	folder := filepath.Dir(m.Path)
	reached, err := numbers(m.files, folder, reachedPrefix, "")
	if err != nil || len(reached) > 0 {
		return err == nil && slices.Max(reached) >= m.Number, err
	}
	_, err = m.files.Stat(filepath.Join(folder, identityFile))
	return errors.Is(err, fs.ErrNotExist), vfs.IgnoreMissing(err)
}

// Bytes returns the size of the checkpoint's runs.
func (m *Manifest) Bytes() (bytes int64) {
	for _, n := range m.Nodes {
		bytes += n.Bytes()
	}
	return bytes
}

// Bytes returns the size of the node's runs.
func (n *Node) Bytes() (bytes int64) {
	for _, run := range n.Runs {
		bytes += run.Bytes
	}
	return bytes
}

func (m *Manifest) runFolder() string { return filepath.Join(filepath.Dir(m.Path), runFolder) }

// envelope is a manifest's file. The checksum covers the bytes of Checkpoint as they stand.
type envelope struct {
	Format     int             `json:"format"`
	Checksum   string          `json:"checksum"`
	Checkpoint json.RawMessage `json:"checkpoint"`
}

func checksum(data []byte) string { return fmt.Sprintf("%016x", xxhash.Sum64(data)) }

// writeIn stores the manifest in a folder that has its runs, and sets its Path.
func (m *Manifest) writeIn(folder string) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	m.Path = filepath.Join(folder, numbered(manifestPrefix, m.Number, manifestSuffix))
	return vfs.WriteFile(m.files, m.Path, vfs.Private, fmt.Appendf(nil, `{"format":%d,"checksum":%q,"checkpoint":%s}`+"\n", Format, checksum(body), body))
}

// ReadManifest reads and verifies a manifest's file.
func ReadManifest(files vfs.FS, path string) (*Manifest, error) {
	data, err := vfs.ReadFile(files, path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil || e.Format < 1 {
		return nil, damaged(path, "it is not a whole manifest")
	}
	if e.Format > Format {
		return nil, source.Errorf(source.Span{}, "newer-checkpoint", "%s has format %d, and this fsqlc reads up to %d", path, e.Format, Format).
			WithHelp("use the fsqlc that wrote it, or a later one")
	}
	m := &Manifest{Path: path, files: files}
	if checksum(e.Checkpoint) != e.Checksum || json.Unmarshal(e.Checkpoint, m) != nil {
		return nil, damaged(path, "its checksum does not match")
	}
	for _, n := range m.Nodes {
		for _, run := range n.Runs {
			if filepath.Base(run.File) != run.File || !filepath.IsLocal(run.File) {
				return nil, damaged(path, "it names a file outside its folder")
			}
		}
	}
	return m, nil
}

// CodeDamaged marks a checkpoint that cannot be read as it was written.
const CodeDamaged source.Code = "damaged-checkpoint"

// unreadable passes on the refusal of a path and a passing fault, and takes any other failure for damage.
func unreadable(path string, err error) error {
	if source.DiagnosticsOf(err) != nil {
		return err
	}
	if connector.IsPassing(err) {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return damaged(path, "%v", err)
}

func damaged(path, format string, args ...any) error {
	return source.Errorf(source.Span{}, CodeDamaged, "%s is damaged: %s", path, fmt.Sprintf(format, args...)).
		WithHelp("put the file back from a copy, or start from a savepoint with --from and an empty --checkpoint-dir;\n" +
			"an earlier checkpoint is not taken by itself, since the output after it would be written twice")
}
