package checkpoint

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/vfs"
)

// table is a store with one value for each key.
type table struct {
	store *state.Store
	keys  *state.Keys
	value *state.Value
}

func newTable() table {
	store := state.NewStore()
	keys := store.Keys(state.Spec{})
	t := table{store, keys, keys.Value(state.Spec{})}
	store.KeepJournal(state.Journal{EndGroup: state.KeyGroups})
	return t
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func hasCode(err error, code source.Code) bool {
	found := source.DiagnosticsOf(err)
	return len(found) == 1 && found[0].Code == code
}

// fill takes checkpoints of random changes, and returns what the last one holds.
func fill(t *testing.T, f *Folder, checkpoints int) map[string]string {
	r, tab, log, want := rand.New(rand.NewPCG(5, 6)), newTable(), f.NewLog("1"), map[string]string{}
	for round := range checkpoints {
		for range 100 {
			name := fmt.Sprint(r.IntN(300))
			if key := tab.keys.Lookup([]byte(name), 0); r.IntN(3) == 0 {
				tab.value.Clear(key)
				delete(want, name)
			} else {
				want[name] = strings.Repeat("x", round)
				tab.value.Set(key, []byte(want[name]))
			}
		}
		check(t, tab.store.Settle())
		runs := must(log.Append([]*state.Changes{tab.store.TakeChanges()}))
		check(t, f.Save(&Manifest{Plan: []byte("{}"), Nodes: []Node{{ID: "1", Runs: runs}}}))
		check(t, f.Tidy())
		if round < checkpoints-1 {
			log.Compact()
			f.workers.Wait()
		}
	}
	return want
}

func restore(t *testing.T, path string, parallelism int) (map[string]string, error) {
	m, err := Load(vfs.Local(), path)
	if err != nil {
		return nil, err
	}
	got := map[string]string{}
	for subtask := range parallelism {
		tab := newTable()
		first, end := state.GroupsOf(subtask, parallelism)
		if err := m.Records(t.Context(), &m.Nodes[0], first, end, func(key, value []byte) error { return tab.store.Restore(key, value, 1) }); err != nil {
			return nil, err
		}
		for key := range tab.keys.All() {
			if owner := state.Owner(state.KeyGroup(tab.keys.Bytes(key)), parallelism); owner != subtask {
				t.Errorf("subtask %d restores a key of subtask %d", subtask, owner)
			}
			got[string(tab.keys.Bytes(key))] = string(tab.value.Get(key))
		}
	}
	return got, nil
}

func open(t *testing.T, retain int) *Folder {
	f := must(Open(vfs.Local(), t.TempDir(), retain))
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func TestManyCheckpointsLeaveFewFilesAndRestoreAtAnyParallelism(t *testing.T) {
	f := open(t, 2)
	want := fill(t, f, 40)
	for _, parallelism := range []int{1, 3, 128} {
		if got := must(restore(t, f.Path(), parallelism)); !maps.Equal(got, want) {
			t.Errorf("parallelism %d restores %d keys that differ from the %d written", parallelism, len(got), len(want))
		}
	}
	manifests, runs := must(Manifests(vfs.Local(), f.Path())), must(os.ReadDir(filepath.Join(f.Path(), runFolder)))
	if len(manifests) != 2 || len(runs) > 14 {
		t.Errorf("the folder holds %d manifests and %d runs", len(manifests), len(runs))
	}
}

func TestChangesThatAreSpilledByKeyGroupMakeOneRun(t *testing.T) {
	f, tab, want := open(t, 1), newTable(), map[string]string{}
	log := f.NewLog("1")
	tab.store.KeepJournal(state.Journal{EndGroup: state.KeyGroups, Spill: log.Spiller()})
	// The second round also has a run of its removals.
	for round, wantedRuns := range []int{1, 3} {
		for i := range 100_000 {
			name := fmt.Sprint(i)
			if key := tab.keys.Lookup([]byte(name), 0); round > 0 && i%10 == 0 {
				tab.value.Clear(key)
				delete(want, name)
			} else {
				want[name] = fmt.Sprint(round)
				tab.value.Set(key, []byte(want[name]))
			}
		}
		check(t, tab.store.Settle())
		runs := must(log.Append([]*state.Changes{tab.store.TakeChanges()}))
		check(t, f.Save(&Manifest{Plan: []byte("{}"), Nodes: []Node{{ID: "1", Runs: runs}}}))
		if got := must(restore(t, f.Path(), 3)); len(runs) != wantedRuns || !maps.Equal(got, want) {
			t.Errorf("%d runs restore %d keys, of %d written", len(runs), len(got), len(want))
		}
	}
}

func TestASavepointOutlivesItsFolder(t *testing.T) {
	f := open(t, 1)
	want := fill(t, f, 3)
	path := must(f.Latest.CopyTo(filepath.Join(t.TempDir(), "new", "parent")))
	check(t, os.RemoveAll(f.Path()))
	if got := must(restore(t, path, 2)); !maps.Equal(got, want) {
		t.Errorf("restored %v, want %v", got, want)
	}
}

func TestTwoRunsCannotShareAFolder(t *testing.T) {
	f := open(t, 1)
	if _, err := Open(vfs.Local(), f.Path(), 1); !hasCode(err, "folder-in-use") {
		t.Fatalf("a second Open gives %v", err)
	}
	check(t, f.Close())
	again := must(Open(vfs.Local(), f.Path(), 1))
	if again.Job != f.Job {
		t.Errorf("the job was %s and is now %s", f.Job, again.Job)
	}
	check(t, again.Close())
}

func TestDamageIsNamedAndNoOlderCheckpointIsTaken(t *testing.T) {
	f := open(t, 2)
	fill(t, f, 2)
	runs := f.Latest.Nodes[0].Runs
	for _, path := range []string{f.Latest.Path, f.runPath(runs[0])} {
		good := must(os.ReadFile(path))
		damages := map[string][]byte{"empty": {}, "cut": good[:len(good)-2], "another file": must(os.ReadFile(f.runPath(runs[1]))), "missing": nil}
		for at := 0; at < len(good)-1; at += 1 + len(good)/100 {
			flipped := append([]byte{}, good...)
			flipped[at] ^= 0x10
			damages[fmt.Sprint("bit flipped in byte ", at)] = flipped
		}
		for name, content := range damages {
			if check(t, os.Remove(path)); content != nil {
				check(t, os.WriteFile(path, content, 0o600))
			}
			if _, err := restore(t, f.Path(), 1); !hasCode(err, CodeDamaged) || !strings.Contains(err.Error(), path) {
				t.Errorf("%s, %s: got %v", filepath.Base(path), name, err)
			}
			check(t, os.WriteFile(path, good, 0o600))
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint-00000001.json")
	check(t, os.WriteFile(path, []byte(`{"format": 2}`), 0o600))
	if _, err := Load(vfs.Local(), filepath.Dir(path)); !hasCode(err, "newer-checkpoint") {
		t.Errorf("got %v", err)
	}
}
