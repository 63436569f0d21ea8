package flinkstate

import (
	"cmp"
	"context"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/savepoint/binaryrow"
	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

var largeBytes = flag.Int("bytes", 200e6, "the size of the savepoint that BenchmarkMigrate rewrites")

const recorded = "../../savepoint/testdata/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func recordedPlan(edits ...string) *execnode.Plan {
	script := strings.NewReplacer(edits...).Replace(string(must(os.ReadFile(recorded + "job.sql"))))
	return must(must(fsqlc.NewSession(fsqlc.Config{})).Load(source.NewFile("job.sql", script))).Jobs()[0].Plan
}

// enlarge copies the recorded savepoint, with 16 right rows of about 120 bytes for each key of its join.
func enlarge(folder string, size int) *savepoint.Savepoint {
	const rowsOfKey, entryBytes = 16, 122
	from := must(savepoint.Open(vfs.Local(), recorded+"canonical"))
	out := must(savepoint.NewOutput(vfs.Local(), folder, from.Metadata))
	keyOf := func(n int) []byte {
		return binaryrow.Append(nil, types.Insert, []types.Type{types.BigInt}, []binaryrow.Value{{Int: int64(n)}}, binaryrow.AsKey)
	}
	var groups [128][]int
	for n := range size / entryBytes / rowsOfKey {
		group := savepoint.KeyGroup(keyOf(n), len(groups))
		groups[group] = append(groups[group], n)
	}
	fields, row := []types.Type{types.BigInt, types.Array(types.String)}, []byte(nil)
	for _, o := range from.Operators {
		var keyed func(*savepoint.Subtask) (*savepoint.Keyed, error)
		if o.UID == "10_join" {
			h := must(from.Header(o.Subtasks[0].Keyed))
			keyed = func(*savepoint.Subtask) (*savepoint.Keyed, error) {
				return out.WriteKeyed(o, 0, h, func(w *savepoint.KeyedWriter) (err error) {
					e := savepoint.Entry{State: h.State("right-records"), Value: []byte{0, 0, 0, 0, 1}}
					for group, keys := range groups {
						for _, n := range keys {
							e.Group, e.Key = group, keyOf(n)
							for i := range rowsOfKey {
								tags := [64]byte{63: byte(i)}
								row = binaryrow.Append(row[:0], types.Insert, fields, []binaryrow.Value{{Int: int64(n)}, {Bytes: tags[:]}}, binaryrow.AsRow)
								e.Rest = append(e.Rest[:0], 0)
								(*wire.Writer)(&e.Rest).Bytes(row)
								err = cmp.Or(err, w.Add(&e))
							}
						}
					}
					return err
				})
			}
		}
		must(0, out.Add(from, o, "", keyed))
	}
	must(0, out.Finish())
	return must(savepoint.Open(vfs.Local(), folder))
}

func migrateTo(ctx context.Context, from *savepoint.Savepoint, folder string, memory int, edits ...string) *Job {
	before, after := recordedPlan(), recordedPlan(edits...)
	diff := plandiff.Compare(before, after)
	diff.KeepIDs()
	old := must(Tie(from, Match{Plan: before, HasIDs: true}))
	must(0, old.Migrate(ctx, Target{Files: vfs.Local(), Folder: folder, Plan: after, Diff: diff, Now: time.Now(), Memory: memory}))
	return must(Tie(must(savepoint.Open(vfs.Local(), folder)), Match{Plan: after, HasIDs: true}))
}

var (
	dropTags  = []string{"b.tags FROM", "CAST(NULL AS ARRAY<STRING>) FROM"}
	tagsFirst = []string{"  id BIGINT, customer", "  tags ARRAY<STRING>, id BIGINT, customer", "tags ARRAY<STRING>, ts", "ts"}
)

func TestRowsThatBecomeEqualAreCounted(t *testing.T) {
	migrated, keys := migrateTo(t.Context(), enlarge(t.TempDir(), 122*16*300), t.TempDir(), 10000, dropTags...), 0
	for _, o := range migrated.Operators {
		must(0, migrated.eachKeyed(o, func(k *savepoint.Keyed, h *savepoint.Header) error {
			return migrated.Entries(o, k, h, func(e *savepoint.Entry) error {
				if e.State == h.State("right-records") && string(e.Value) == "\x00\x00\x00\x00\x10" {
					keys++
				}
				return nil
			})
		}))
	}
	if keys != 300 {
		t.Errorf("%d keys have one row 16 times", keys)
	}
}

func BenchmarkMigrate(b *testing.B) {
	from := enlarge(b.TempDir(), *largeBytes)
	plan, options := recordedPlan(), runner.Options{Variables: map[string]string{"BROKERS": "127.0.0.1:9092", "OUT": b.TempDir()}}
	toRunner := func(b *testing.B, folder string) {
		same := recordedPlan()
		state := must(Tie(from, Match{Plan: plan, HasIDs: true})).State(same, plandiff.CompareEngines(plan, same), time.Now())
		must(0, must(runner.NewJob(same, options)).WriteSavepoint(b.Context(), folder, state))
	}
	for name, rewrite := range map[string]func(b *testing.B, folder string){
		"streamed": func(b *testing.B, folder string) { migrateTo(b.Context(), from, folder, 0, tagsFirst...) },
		"sorted":   func(b *testing.B, folder string) { migrateTo(b.Context(), from, folder, 0, dropTags...) },
		"moved":    toRunner,
		"returned": func(b *testing.B, folder string) {
			toRunner(b, folder)
			state := must(runner.NewJob(plan, options)).ReadState(must(runner.LoadCheckpoint(vfs.Local(), folder)), nil)
			must(0, Write(b.Context(), state, Target{Files: vfs.Local(), Folder: b.TempDir(), Plan: plan}))
		},
	} {
		b.Run(name, func(b *testing.B) {
			for _, o := range from.Operators {
				if o.UID == "10_join" {
					b.SetBytes(o.Bytes())
				}
			}
			for b.Loop() {
				rewrite(b, b.TempDir())
			}
		})
	}
}

func TestTheGreatestShortTextIsStoredAsAString(t *testing.T) {
	for _, site := range recordedPlan("COUNT(*) AS orders", "CHAR_LENGTH(MAX(CAST(customer AS VARCHAR(9))))").Sites() {
		if site.Class().Family == execnode.Aggregates {
			if got := site.States()[0].Stores[0].Value.Type.Fields[0].Type; !got.Equal(types.String) {
				t.Error(got)
			}
		}
	}
}
