//go:build integration

package jdbc_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/vfs"
)

func journaled(table *relplan.Table, folder string, checkpoint int64) connector.SinkSpec {
	return connector.SinkSpec{Env: connector.Env{Checkpointing: true}, Table: table, Identity: rand.Text(), Journal: &connector.Journal{Files: vfs.Local(), Folder: folder, Checkpoint: checkpoint}}
}

func TestARestartPutsTheTableBackAsItWasAtTheCheckpoint(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.createEveryType("PRIMARY KEY")
		table, folder := s.table(ct.EveryType, []string{"id"}, "sink.buffer-flush.max-rows=2"), t.TempDir()
		crashed := ct.OpenInsert(t, journaled(table, folder, 0), 2, nil)
		defer crashed.Close()
		crashed.Write(0, ct.EveryTypeRows()...)
		crashed.Write(1, `{"id":100,"s":"","bin":""}`)
		crashed.Checkpoint(connector.Barrier{})
		crashed.Write(1, `{"id":101}`)
		crashed.Prepare(connector.Barrier{})
		want := ct.Rows(t, table)

		for id := range 105 {
			crashed.Write(id%2, fmt.Sprintf(`+U{"id":%d,"s":"later"}`, id), fmt.Sprintf(`+U{"id":%d,"s":"last"}`, id+2))
		}
		crashed.Write(0, `-D{"id":100}`, `-D{"id":2}`)
		crashed.Prepare(connector.Barrier{})
		for range 2 {
			ct.OpenInsert(t, journaled(table, folder, 2), 1, nil).Close()
			ct.SameSet(t, ct.Rows(t, table), want...)
		}
		if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
			t.Errorf("the journal still has %v: %v", left, err)
		}
	})
}

// The journal fails at each of its operations in turn, before or after that has taken effect.
func TestATableWithoutAKeyGetsEachRowOnceWhereverACommitFails(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.createEveryType("")
		table := s.table(ct.EveryType, nil, "sink.buffer-flush.max-rows=2")
		for failing, committed := 0, false; !committed; failing++ {
			s.exec("DELETE FROM @")
			spec, left := journaled(table, t.TempDir(), 0), -1
			spec.Journal.Files = vfs.Intercept(vfs.Local(), func(vfs.Operation, string) error {
				if left--; left == -1 {
					return syscall.EIO
				}
				return nil
			})
			crashed := ct.OpenInsert(t, spec, 2, nil)
			crashed.Write(0, ct.EveryTypeRows()...)
			crashed.Write(1, ct.EveryTypeRows()...)
			prepared := crashed.Prepare(connector.Barrier{})
			crashed.Write(1, `{"id":100}`, `{"id":101}`)
			crashed.Prepare(connector.Barrier{})
			ct.Equal(t, ct.Rows(t, table))
			if left = failing - 1; failing > 0 {
				committed = crashed.Sink.Commit(t.Context(), prepared) == nil
			}
			crashed.Close()

			spec.Journal = &connector.Journal{Files: vfs.Local(), Folder: spec.Journal.Folder, Checkpoint: 1}
			for range 2 {
				ct.Check(t, reopen(t, spec, prepared))
			}
			ct.SameSet(t, ct.Rows(t, table), ct.Lines(ct.Batch(t, ct.Schema(t, ct.EveryType), slices.Repeat(ct.EveryTypeRows(), 2)...))...)
			spec.Journal.Folder = t.TempDir()
			ct.Fails(t, reopen(t, spec, prepared), "not yet committed", "--allow-non-restored-state")
		}
	})
}

// reopen tries again after a passing fault, as the runner does.
func reopen(t *testing.T, spec connector.SinkSpec, restored [][]byte) error {
	for {
		sink, err := builtin.Registry().NewSink(spec)
		ct.Check(t, err)
		_, err = sink.Open(t.Context(), 1, restored)
		if ct.Check(t, sink.Close()); !connector.IsPassing(err) {
			return err
		}
	}
}

func TestABoundedJobThatFailsLeavesNoRowInATableWithoutAKey(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (n INT)")
		spec := connector.SinkSpec{Table: s.table("n INT", nil, "sink.buffer-flush.max-rows=1"), Bounded: true}
		failed := ct.OpenInsert(t, spec, 1, nil)
		failed.Write(0, `{"n":1}`, `{"n":2}`)
		failed.Close()
		again := ct.OpenInsert(t, spec, 1, nil)
		again.Write(0, `{"n":1}`)
		prepared := again.Checkpoint(connector.Barrier{EndOfInput: true})
		again.Close()
		ct.Equal(t, ct.Rows(t, spec.Table), "+I[1]")
		for _, want := range []bool{true, false} {
			sink, err := builtin.Registry().NewSink(spec)
			ct.Check(t, err)
			if holds, err := sink.(connector.Appender).StillHolds(t.Context(), prepared); holds != want || err != nil {
				t.Errorf("the table holds the rows: %v, %v", holds, err)
			}
			s.exec("DELETE FROM @")
		}
	})
}

func TestAnUpsertIntoMySQLNeedsAKeyThere(t *testing.T) {
	for columns, refused := range map[string]bool{
		"k INT": true, "id INT AUTO_INCREMENT PRIMARY KEY, k INT": true, "id INT AUTO_INCREMENT PRIMARY KEY, k INT UNIQUE": false,
	} {
		s := onMariaDB(t)
		s.exec("CREATE TABLE @ (" + columns + ")")
		if err := reopen(t, connector.SinkSpec{Table: s.table("k INT", []string{"k"})}, nil); refused {
			ct.Fails(t, err, "each update would add a row")
		} else {
			ct.Check(t, err)
		}
	}
}

func TestChangesThatCannotBeTakenBackAreRefusedWithAWayOn(t *testing.T) {
	s := onPostgres(t)
	s.exec("CREATE TABLE @ (id INT PRIMARY KEY); CREATE TABLE @_child (id INT REFERENCES @)")
	spec := journaled(s.table("id INT", []string{"id"}), t.TempDir(), 0)
	crashed := ct.OpenInsert(t, spec, 1, nil)
	crashed.Write(0, `{"id":1}`)
	crashed.Prepare(connector.Barrier{})
	crashed.Close()
	s.exec("INSERT INTO @_child VALUES (1)")

	sink, err := builtin.Registry().NewSink(spec)
	ct.Check(t, err)
	defer sink.Close()
	_, err = sink.Open(t.Context(), 1, nil)
	ct.Fails(t, err, "cannot be taken back", "foreign key", "--allow-non-restored-state")
	spec.AcceptsLoss = true
	ct.OpenInsert(t, spec, 1, nil).Close()
	ct.Equal(t, ct.Rows(t, spec.Table), "+I[1]")
}

func TestKeysThatAreEqualOnlyInTheDatabase(t *testing.T) {
	s := onPostgres(t)
	s.exec("CREATE TABLE @ (k CHAR(3) PRIMARY KEY, v INT)")
	table := s.table("k STRING, v INT", []string{"k"})
	ct.WriteAll(t, table, `{"k":"a","v":1}`, `{"k":"a ","v":2}`)
	ct.Equal(t, ct.Rows(t, table), "+I[a  , 2]")
}

func TestOnlyAnOutageIsAPassingFault(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (n INT)")
		closed := strings.NewReplacer(":15432", ":1", ":13306", ":1").Replace(s.url)
		for option, want := range map[string]bool{"url=" + closed: true, "password=wrong": false, "table-name=absent": false} {
			if _, err := ct.ReadAll(t, connector.SourceSpec{Table: s.table("n INT", nil, option)}); err == nil || connector.IsPassing(err) != want {
				t.Errorf("%s: %v: want passing to be %v", option, err, want)
			}
		}
	})
	s := onPostgres(t)
	s.exec("CREATE VIEW @ AS SELECT 1 AS n FROM pg_sleep(5)")
	_, err := ct.ReadAll(t, connector.SourceSpec{Table: s.table("n INT", nil, "url="+s.url+"?socketTimeout=1")})
	if ct.Fails(t, err, "socketTimeout"); !connector.IsPassing(err) {
		t.Errorf("%v is not passing", err)
	}
}

// equalTo returns the rows of a table whose first column has the value that it has in a row.
func equalTo(t *testing.T, env connector.Env, table *relplan.Table, row string) []string {
	columns := table.Schema(relplan.Column.IsPhysical)
	constant, _ := ct.Batch(t, columns, row).Columns[0].Value(0)
	value := &rex.Literal{Value: constant, Result: columns[0].Type}
	filter := rex.Predicate(function.Equals, &rex.InputRef{Result: columns[0].Type}, value)
	lines, err := ct.ReadAll(t, connector.SourceSpec{
		Env: env, Table: table, Abilities: []relplan.SourceAbility{&relplan.FilterPushDown{Predicates: []rex.Expr{filter}}},
	})
	ct.Check(t, err)
	return lines
}

func TestEachTimeHasTheOffsetOfItsOwnDay(t *testing.T) {
	s := onPostgres(t)
	zone, err := time.LoadLocation("CET")
	ct.Check(t, err)
	s.exec("CREATE TABLE @ (z TIMESTAMPTZ, zs TIMESTAMPTZ[], plain TIMESTAMP)")
	env, table := connector.Env{Zone: zone}, s.table("z TIMESTAMP(3), zs ARRAY<TIMESTAMP(3)>, plain TIMESTAMP(3)", nil)
	insert := ct.OpenInsert(t, connector.SinkSpec{Env: env, Table: table}, 1, nil)
	noons := []string{"2024-01-01", "2024-07-01"}
	for _, day := range noons {
		insert.Write(0, fmt.Sprintf(`{"z":"%s 12:00:00","zs":["%[1]s 12:00:00"],"plain":"%[1]s 12:00:00"}`, day))
	}
	insert.Finish()
	ct.SameSet(t, ct.Rows(t, table),
		"+I[2024-01-01T11:00, [2024-01-01T11:00], 2024-01-01T12:00]", "+I[2024-07-01T10:00, [2024-07-01T10:00], 2024-07-01T12:00]")
	for _, day := range noons {
		ct.Equal(t, equalTo(t, env, table, `{"z":"`+day+` 12:00:00"}`), fmt.Sprintf("+I[%sT12:00, [%[1]sT12:00], %[1]sT12:00]", day))
	}
}

func TestTheZoneOfAMySQLURL(t *testing.T) {
	s := onMariaDB(t)
	s.exec("CREATE TABLE @ (ts TIMESTAMP NULL, dt DATETIME)")
	const columns, noon = "ts TIMESTAMP(0), dt TIMESTAMP(0)", `{"ts":"2024-07-01 12:00:00","dt":"2024-07-01 12:00:00"}`
	zoned := s.table(columns, nil, "url="+s.url+"&serverTimezone=GMT%2B8")
	ct.WriteAll(t, zoned, noon)
	ct.Equal(t, ct.Rows(t, s.table(columns, nil)), "+I[2024-07-01T20:00, 2024-07-01T20:00]")
	ct.Equal(t, equalTo(t, connector.Env{}, zoned, noon), "+I[2024-07-01T12:00, 2024-07-01T20:00]")
}

func TestMySQLTypesAreReadAsJavaReadsThem(t *testing.T) {
	s := onMariaDB(t)
	s.exec("CREATE TABLE @ (b TINYINT(1), y YEAR, d DATETIME, big BIGINT UNSIGNED)")
	s.exec("INSERT IGNORE INTO @ VALUES (2, 2024, '0000-00-00', 18446744073709551615), (0, 2023, NULL, 0)")
	table := func(columns, zero string) *relplan.Table {
		return s.table(columns, nil, "url="+s.url+"&zeroDateTimeBehavior="+zero)
	}
	ct.Equal(t, equalTo(t, connector.Env{}, table("b BOOLEAN, d TIMESTAMP(0), big DECIMAL(20, 0)", "convertToNull"), `{"b":true}`),
		"+I[true, null, 18446744073709551615]")
	ct.Equal(t, equalTo(t, connector.Env{}, table("y DATE, d TIMESTAMP(0)", "ROUND"), `{"y":"2024-01-01"}`), "+I[2024-01-01, 0001-01-01T00:00]")
	_, err := ct.ReadAll(t, connector.SourceSpec{Table: table("d TIMESTAMP(0)", "EXCEPTION")})
	ct.Fails(t, err, "0000-00-00", types.Timestamp(0).String())
}

func TestABoundedJobWithoutCheckpointsWritesOnlyItsFinalRows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.createEveryType("PRIMARY KEY")
		table := s.table(ct.EveryType, []string{"id"}, "sink.buffer-flush.max-rows=2")
		insert := ct.OpenInsert(t, connector.SinkSpec{Table: table, Bounded: true, Changelog: types.Upsert}, 1, nil)
		insert.Write(0, `{"id":100}`)
		insert.Write(0, ct.EveryTypeRows()...)
		ct.Check(t, insert.Writers[0].Flush(t.Context()))
		ct.Equal(t, ct.Rows(t, table))
		insert.Write(0, `-D{"id":100}`)
		insert.Finish()
		ct.SameSet(t, ct.Rows(t, table), ct.Lines(ct.Batch(t, ct.Schema(t, ct.EveryType), ct.EveryTypeRows()...))...)
	})
}

func TestAScanWithoutAKeyResumesOnlyOverTheSameRows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (n INT, s TEXT)")
		spec := connector.SourceSpec{Env: connector.Env{Checkpointing: true}, Table: s.table("n INT, s STRING", nil)}
		var rows []string
		for n := range 2000 {
			rows = append(rows, fmt.Sprintf(`{"n":%d}`, 1000+n))
		}
		ct.WriteAll(t, spec.Table, rows...)
		scan, err := ct.OpenScan(t, spec, 1, nil)
		ct.Check(t, err)
		first, err := scan.Read(1)
		ct.Check(t, err)
		resume := func() ([]string, error) {
			resumed, err := ct.OpenScan(t, spec, 1, scan.Snapshot())
			ct.Check(t, err)
			return resumed.Read(ct.All)
		}
		s.exec("INSERT INTO @ VALUES (9999, 'unread')")
		if rest, err := resume(); err != nil || len(first)+len(rest) != 2001 {
			t.Errorf("read %d and %d rows: %v", len(first), len(rest), err)
		}
		s.exec("DELETE FROM @ WHERE n = 1001")
		_, err = resume()
		ct.Fails(t, err, "has changed among the rows", "--allow-non-restored-state")
	})
}

func TestAnOldCopyOfACheckpointIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (n INT)")
		spec := journaled(s.table("n INT", nil), t.TempDir(), 0)
		spec.Journal.Witness, spec.Committed = filepath.Join(t.TempDir(), "witness"), true
		first := ct.OpenInsert(t, spec, 1, nil)
		first.Write(0, `{"n":1}`)
		old := first.Checkpoint(connector.Barrier{})
		first.Write(0, `{"n":2}`)
		newest := first.Checkpoint(connector.Barrier{})
		first.Close()
		spec.Journal.Checkpoint = 2
		ct.Check(t, reopen(t, spec, newest))
		spec.Journal.Checkpoint = 1
		ct.Fails(t, reopen(t, spec, old), "an old copy", "--allow-non-restored-state")
		for _, spec.AcceptsLoss = range []bool{true, false} {
			ct.Check(t, reopen(t, spec, old))
		}
	})
}
