package savepoint

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"math/rand/v2"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/serializer"
	"github.com/fsqlc/fsqlc/vfs"
	"github.com/google/go-cmp/cmp"
)

var plannerTests = flag.String("planner-tests", "", "the tests jar of flink-table-planner, for make savepoint-test")

func TestUpstreamSavepointsAreWrittenBackTheSame(t *testing.T) {
	if *plannerTests == "" {
		t.Skip("make savepoint-test fetches them")
	}
	jar, err := zip.OpenReader(*plannerTests)
	if err != nil {
		t.Fatal(err)
	}
	defer jar.Close()
	restoreTests, _ := fs.Sub(jar, "restore-tests")
	folder := t.TempDir()
	if err := os.CopyFS(folder, restoreTests); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*", "savepoint", MetadataFile))
	deeper, _ := filepath.Glob(filepath.Join(folder, "*", "*", "*", "*", MetadataFile))
	paths = append(paths, deeper...)
	entries := 0
	for _, path := range paths {
		entries += checkRoundTrip(t, path)
	}
	if t.Logf("%d savepoints, %d entries", len(paths), entries); len(paths) != 233 {
		t.Errorf("found %d savepoints", len(paths))
	}
}

// checkRoundTrip decodes every entry, and writes each key, each stream and the metadata again.
func checkRoundTrip(t *testing.T, path string) (entries int) {
	t.Helper()
	s, err := Open(vfs.Local(), path)
	if err != nil {
		t.Error(err)
		return 0
	}
	if original, _ := os.ReadFile(filepath.Join(s.Folder, MetadataFile)); !bytes.Equal(s.encode(), original) {
		t.Errorf("%s: the metadata differs", path)
	}
	for _, o := range s.Operators {
		if o.UID != "" && IDOf(o.UID) != o.ID {
			t.Errorf("%s: %s has the id %x", path, o.UID, o.ID)
		}
		for _, subtask := range o.Subtasks {
			if subtask.Keyed != nil {
				entries += checkKeyed(t, s, o, subtask.Keyed)
			}
		}
	}
	return entries
}

func checkKeyed(t *testing.T, s *Savepoint, o *Operator, k *Keyed) (entries int) {
	t.Helper()
	h, err := s.Header(k)
	if err != nil {
		t.Error(err)
		return 0
	}
	keyTypes := types.Schema(h.Key.Type.Fields).Types()
	var again bytes.Buffer
	copied := *k
	_, err = writeKeyed(&again, o, &copied, h, func(w *KeyedWriter) error {
		return s.Entries(o, k, h, func(e *Entry) error {
			entries++
			h.NewDecoded(e.State).Add(e)
			row, values := binaryrow.Open(e.Key, len(keyTypes)), make([]binaryrow.Value, len(keyTypes))
			for i := range values {
				row.Field(i, &keyTypes[i], &values[i])
			}
			rewritten := *e
			rewritten.Key = binaryrow.Append(nil, row.Kind(), keyTypes, values, binaryrow.AsKey)
			return w.Add(&rewritten)
		})
	})
	if err != nil {
		t.Error(err)
		return entries
	}
	c, err := s.open(k.Stream)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if original, _ := c.part(0, c.Size()); !h.Compressed && (!bytes.Equal(again.Bytes(), original) || !slices.Equal(copied.Offsets, k.Offsets)) {
		t.Errorf("%s: the keyed state of %x differs", s.Folder, o.ID)
	}
	return entries
}

func TestRecordedSavepointsAreWrittenBackTheSame(t *testing.T) {
	for _, name := range []string{"canonical", "bare"} {
		if entries := checkRoundTrip(t, filepath.Join("testdata", name)); entries != len(entriesIn(t, "testdata/canonical")) {
			t.Errorf("%s has %d entries", name, entries)
		}
	}
}

// entriesIn spells every entry, without the time of last access that a TTL adds.
func entriesIn(t *testing.T, path string) (entries []string) {
	t.Helper()
	err := readAll(vfs.Local(), path, func(h *Header, e *Entry) {
		state, value := h.States[e.State], e.Value
		if state.Value.Class == serializer.TTLClass {
			value = value[8:]
		} else if state.Shape == MapShape && state.Value.Parts[1].Class == serializer.TTLClass {
			value = value[9:]
		}
		entries = append(entries, fmt.Sprintf("%s %d %x %x %x %d", state.Name, e.Group, e.Key, e.Rest, value, e.Time))
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(entries)
	return entries
}

func readAll(files vfs.FS, path string, visit func(*Header, *Entry)) error {
	s, err := Open(files, path)
	if err != nil {
		return err
	}
	for _, o := range s.Operators {
		if _, err := s.KafkaOffsets(o); err != nil {
			return err
		}
		// Each of these fails for the state of another kind of operator, and none may panic.
		_, _ = s.KafkaPartitions(o)
		_, _, _ = s.FileSplits(o)
		_, _ = s.GrowingFolders(o)
		_, _ = s.Watermark(o)
		for _, subtask := range o.Subtasks {
			if subtask.Keyed == nil {
				continue
			}
			h, err := s.Header(subtask.Keyed)
			if err == nil {
				err = s.Entries(o, subtask.Keyed, h, func(e *Entry) error {
					h.NewDecoded(e.State).Add(e)
					visit(h, e)
					return nil
				})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func TestEveryFormatHoldsTheSameEntries(t *testing.T) {
	want := entriesIn(t, "testdata/canonical")
	for _, name := range []string{"bare", "native"} {
		from, err := Open(vfs.Local(), filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		folder := t.TempDir()
		out, err := NewOutput(vfs.Local(), folder, from.Metadata)
		for _, o := range from.Operators {
			err = errors.Join(err, out.Add(from, o, "", nil))
		}
		if err = errors.Join(err, out.Finish()); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{from.Folder, folder} {
			if diff := cmp.Diff(want, entriesIn(t, path)); diff != "" || len(want) < 40 {
				t.Errorf("%s, at %s: %s", name, path, diff)
			}
		}
	}
}

func TestEveryCutAndChangedByteIsReadOrNamed(t *testing.T) {
	original, err := os.ReadFile("testdata/canonical/_metadata")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		changed := slices.Clone(original)
		changed[random.IntN(len(changed))] ^= 1 << random.IntN(8)
		_ = readOrName(t, changed)
		if cut := original[:random.IntN(len(original))]; readOrName(t, cut) == nil {
			t.Fatalf("the first %d bytes were read as a savepoint", len(cut))
		}
	}
}

func TestADamagedTableOfRocksDBIsNamed(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/native")); err != nil {
		t.Fatal(err)
	}
	s, err := Open(vfs.Local(), folder)
	if err != nil {
		t.Fatal(err)
	}
	var table *Stream
	for _, o := range s.Operators {
		if isNative := len(o.Subtasks) > 0 && o.Subtasks[0].Keyed != nil; isNative {
			for name, file := range o.Subtasks[0].Keyed.Files {
				if strings.HasSuffix(name, ".sst") {
					table = file
				}
			}
		}
	}
	table.inline[10] ^= 1
	metadata, _ := os.ReadFile(filepath.Join(folder, MetadataFile))
	at := bytes.Index(metadata, table.inline[11:]) - 1
	metadata[at] ^= 1
	if err := readOrName(t, metadata); err == nil || !strings.Contains(err.Error(), "_metadata is damaged: the checksum of the block at byte 0") {
		t.Errorf("got %v", err)
	}
}

// oneFile is a file system whose every file has the same bytes.
type oneFile struct {
	vfs.FS
	fstest.MapFS
}

func (f oneFile) Stat(string) (fs.FileInfo, error) { return f.MapFS.Stat("file") }

func (f oneFile) Open(string) (vfs.File, error) {
	file, err := f.MapFS.Open("file")
	return file.(vfs.File), err
}

func readOrName(t *testing.T, metadata []byte) error {
	err := readAll(oneFile{MapFS: fstest.MapFS{"file": {Data: metadata}}}, "stopped", func(*Header, *Entry) {})
	if err != nil && (source.DiagnosticsOf(err) == nil || !strings.Contains(err.Error(), "stopped")) {
		t.Errorf("an error names no file: %v", err)
	}
	return err
}

func FuzzSavepoint(f *testing.F) {
	for _, name := range []string{"canonical", "bare", "native"} {
		metadata, err := os.ReadFile(filepath.Join("testdata", name, MetadataFile))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(metadata)
	}
	f.Fuzz(func(t *testing.T, metadata []byte) { _ = readOrName(t, metadata) })
}
