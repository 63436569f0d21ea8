package jdbc

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	diagnostic "github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/vfs"
)

// journal lets a resumed job put a keyed table back as it was at the checkpoint. The job may not write
// again what it wrote after that, since its inputs may meet in another order, and then would never delete it.
//
// Before a writer first changes a key after a barrier, the key's row goes into a file, which is named for the
// next checkpoint and removed by it.
type journal struct {
	connector.Journal
	files atomic.Int64
}

const codeChanged diagnostic.Code = "table-changed"

// maxNotedKeys bounds the keys that a writer knows to be in the journal. Noting one twice does no harm.
const maxNotedKeys = 1 << 18

// formerRows is a file of the journal.
type formerRows struct {
	Place string
	// Columns has the names of the key's columns first.
	Columns []string
	// Keys were about to change, and Rows are what the table had for them.
	Keys, Rows [][]any
}

func (s *sink) place() string { return s.address.Hosts + "/" + s.address.Database + "/" + s.name }

// note makes the present rows of the buffered keys durable.
func (w *writer) note(ctx context.Context) error {
	if len(w.unnoted) == 0 {
		return nil
	}
	former := formerRows{Place: w.place(), Keys: w.unnoted}
	var selected []string
	for _, ordinal := range slices.Concat(w.keys, w.others) {
		former.Columns, selected = append(former.Columns, w.stored[ordinal].name), append(selected, w.exactly(w.columns[ordinal]))
	}
	if err := w.retry(ctx, w.retries, func() (err error) {
		former.Rows, err = w.rowsOf(ctx, selected, w.unnoted)
		return err
	}); err != nil {
		return err
	}
	w.unnoted = nil
	path := filepath.Join(w.journal.Folder, fmt.Sprintf("%012d-%012d", w.nextCheckpoint, w.journal.files.Add(1)))
	return connector.Failure(w.definition, w.journal.Files.Put(path, vfs.Private, func(to io.Writer) error { return gob.NewEncoder(to).Encode(former) }))
}

func (s *sink) rowsOf(ctx context.Context, selected []string, keys [][]any) (found [][]any, _ error) {
	for chunk := range slices.Chunk(keys, maxStatementRows) {
		q := &statement{database: s.database}
		fmt.Fprintf(&q.sql, "SELECT %s FROM %s WHERE %s", strings.Join(selected, ", "), s.name, q.among(s.names(s.keys), chunk))
		rows, err := s.pool.QueryContext(ctx, q.sql.String(), q.arguments...)
		if err != nil {
			return nil, err
		}
		for rows.Next() {
			row, targets := make([]any, len(selected)), make([]any, len(selected))
			for i := range row {
				targets[i] = &row[i]
			}
			if err := rows.Scan(targets...); err != nil {
				_ = rows.Close() // The first error says more.
				return nil, err
			}
			found = append(found, row)
		}
		if err := rows.Err(); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// list returns, in order, the paths of the files that are wanted by their checkpoint and the rest of their name.
func (j *journal) list(wanted func(checkpoint int64, name string) bool) (paths []string, _ error) {
	entries, err := j.Files.List(j.Folder)
	for _, entry := range entries {
		number, name, _ := strings.Cut(entry.Name(), "-")
		if checkpoint, err := strconv.ParseInt(number, 10, 64); err == nil && wanted(checkpoint, name) {
			paths = append(paths, filepath.Join(j.Folder, entry.Name()))
		}
	}
	return paths, err
}

// forget removes the files that the latest checkpoint has made needless.
func (j *journal) forget() error {
	stale, err := j.list(func(checkpoint int64, _ string) bool { return checkpoint <= j.Checkpoint })
	if err != nil {
		return err
	}
	return j.Files.Remove(stale...)
}

// undo takes back the changes after the checkpoint, the last first, so that it can be repeated after a crash.
func (s *sink) undo(ctx context.Context) error {
	if err := s.journal.Files.MakeFolder(s.journal.Folder, vfs.Private); err != nil {
		return err
	}
	paths, err := s.journal.list(func(checkpoint int64, _ string) bool { return checkpoint > s.journal.Checkpoint })
	if err == nil {
		err = s.journal.forget()
	}
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(paths) {
		content, err := vfs.ReadFile(s.journal.Files, path)
		if err != nil {
			return err
		}
		var former formerRows
		if err := gob.NewDecoder(bytes.NewReader(content)).Decode(&former); err != nil {
			if err := s.acceptStale(path + " is damaged"); err != nil {
				return err
			}
		} else if err := s.putBack(ctx, former); err != nil {
			return err
		}
		if err := s.journal.Files.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) putBack(ctx context.Context, former formerRows) error {
	if former.Place != s.place() {
		return s.acceptStale("they are in " + former.Place)
	}
	restoreEmptyBytes(slices.Concat(former.Keys, former.Rows))
	width := len(former.Keys[0])
	var columns []string
	var kept [][]any
	for _, name := range former.Columns {
		columns = append(columns, s.quote(name))
	}
	for _, row := range former.Rows {
		kept = append(kept, row[:width])
	}
	keys := columns[:width]
	err := s.execute(ctx, func(rowsEach int, run runStatements) error {
		var statements []*statement
		for chunk := range slices.Chunk(former.Keys, rowsEach) {
			q := s.deleting(keys, chunk)
			// Only the database knows which keys are equal.
			for some := range slices.Chunk(kept, maxStatementRows) {
				q.sql.WriteString(" AND NOT " + q.among(keys, some))
			}
			statements = append(statements, q)
		}
		return run(append(statements, s.inserting(columns, s.onConflict(keys, columns[width:]), former.Rows, rowsEach)...))
	})
	if diagnostic.DiagnosticsOf(err) != nil && !connector.IsPassing(err) {
		return s.acceptStale(s.causeOf(err))
	}
	return err
}

// causeOf returns the text of a failure without the table's name.
func (s *sink) causeOf(err error) string {
	if found := diagnostic.DiagnosticsOf(err); found != nil {
		return strings.TrimPrefix(found[0].Message, "table `"+s.definition.ID.Name+"`: ")
	}
	return err.Error()
}

// restoreEmptyBytes follows gob, which decodes no bytes as nil. A driver takes that for NULL.
func restoreEmptyBytes(rows [][]any) {
	for _, row := range rows {
		for i, value := range row {
			if binary, ok := value.([]byte); ok && binary == nil {
				row[i] = []byte{}
			}
		}
	}
}

func (s *sink) acceptStale(cause string) error {
	return s.env.Refuse(s.definition, codeChanged, "the changes after the checkpoint cannot be taken back: "+cause,
		"remove that cause and run the job again", "leaves them in the table")
}
