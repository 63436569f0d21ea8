package jdbc

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/stdlib"
)

// bulk is what a PostgreSQL table takes beside lists of values, which cost the server more to plan than to store.
type bulk struct {
	// casts has the type of each quoted column whose values can come in an array.
	casts map[string]string
	// copies says that COPY does to the table what INSERT does.
	copies bool
}

// findBulk leaves the lists of values to another database that speaks the protocol.
func (d *database) findBulk(ctx context.Context) error {
	if d.address.Postgres == nil {
		return nil
	}
	err := d.pool.QueryRowContext(ctx, `SELECT relkind IN ('r', 'p') AND NOT relrowsecurity AND NOT relhasrules
		AND NOT EXISTS (SELECT 1 FROM pg_attribute WHERE attrelid = c.oid AND attidentity = 'a' AND attname = ANY ($2::name[]))
		FROM pg_class c WHERE oid = $1::regclass AND version() LIKE 'PostgreSQL %'`, d.name, d.storedNames()).Scan(&d.bulk.copies)
	if err != nil && (d.isPassing(err) || ctx.Err() != nil) {
		return err
	}
	d.bulk.casts = map[string]string{}
	for i, column := range d.stored {
		// The driver gives only the number of a type that is not built in. The cast names no length, to which it would cut a value.
		if _, notNumber := strconv.Atoi(column.typeName); err == nil && notNumber != nil {
			d.bulk.casts[d.columns[i]] = "pg_catalog." + d.quote(strings.ToLower(column.typeName))
		}
	}
	return nil
}

func (d *database) storedNames() (names []string) {
	for _, column := range d.stored {
		names = append(names, column.name)
	}
	return names
}

func (b bulk) takesArrays(columns []string) bool {
	for _, column := range columns {
		if b.casts[column] == "" {
			return false
		}
	}
	return true
}

// unnested binds one array for each column, and returns a query for the rows. In FROM, the server would store each array's elements first.
func (s *statement) unnested(columns []string, rows [][]any) string {
	selected := make([]string, len(columns))
	for i, column := range columns {
		selected[i] = fmt.Sprintf("pg_catalog.unnest(%s::text[])::%s", s.bind(s.arrayOf(rows, i)), s.bulk.casts[column])
	}
	return "SELECT " + strings.Join(selected, ", ")
}

func (s *statement) arrayOf(rows [][]any, column int) string {
	array := append(s.array[:0], '{')
	for i, row := range rows {
		if i > 0 {
			array = append(array, ',')
		}
		switch value := row[column].(type) {
		case nil:
			array = append(array, "NULL"...)
		case int64:
			array = strconv.AppendInt(array, value, 10)
		case string:
			array = appendArrayElement(array, value)
		default:
			array = appendArrayElement(array, string(appendArgument(nil, value)))
		}
	}
	s.array = append(array, '}')
	return string(s.array)
}

// appendArgument adds the text of an argument that is not NULL.
func appendArgument(dst []byte, argument any) []byte {
	switch value := argument.(type) {
	case string:
		return append(dst, value...)
	case int64:
		return strconv.AppendInt(dst, value, 10)
	case []byte:
		return hex.AppendEncode(append(dst, `\x`...), value)
	}
	return fmt.Append(dst, argument)
}

// copyEscapes has the letter that stands for a byte after a backslash.
var copyEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

// copying returns the COPY of some rows of all columns.
func (d *database) copying(rows [][]any) *statement {
	q := &statement{database: d, input: make([]byte, 0, 16*len(rows)*len(d.columns))}
	q.sql.WriteString("COPY " + d.name + " (" + strings.Join(d.columns, ", ") + ") FROM STDIN")
	input, text := q.input, []byte{}
	for _, row := range rows {
		for _, value := range row {
			if value == nil {
				input = append(input, "\\N\t"...)
				continue
			}
			text = appendArgument(text[:0], value)
			for _, c := range text {
				if letter := copyEscapes[c]; letter != 0 {
					input = append(input, '\\', letter)
				} else {
					input = append(input, c)
				}
			}
			input = append(input, '\t')
		}
		input[len(input)-1] = '\n'
	}
	q.input = input
	return q
}

func (s *statement) copyOn(ctx context.Context, conn *sql.Conn) error {
	return conn.Raw(func(raw any) error {
		_, err := raw.(*stdlib.Conn).Conn().PgConn().CopyFrom(ctx, bytes.NewReader(s.input), s.sql.String())
		return err
	})
}

// minCopiedRows are worth the risk of a COPY that fails.
const minCopiedRows = 200

// newKeyGuess says when to try COPY in place of an upsert, which costs twice as much for a new key.
// After each try that meets an old key, it waits for many times more upserts.
type newKeyGuess struct {
	mutex         sync.Mutex
	upserts, wait int64
}

// isDue is false before the first upsert, which shows that the table has a unique index for the key.
func (g *newKeyGuess) isDue() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.upserts > g.wait
}

func (g *newKeyGuess) upserted() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.upserts++
}

func (g *newKeyGuess) missed() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.wait = 8 * g.upserts
}

// copyNew reports whether it has written a set of changes, which then were all rows with new keys.
func (s *sink) copyNew(ctx context.Context, set changeSet) bool {
	if !s.bulk.copies || len(s.keys) == 0 || len(set.Deleted) > 0 || len(set.Written) < minCopiedRows || !s.guess.isDue() {
		return false
	}
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	// Without a transaction, the COPY of a killed run could wait for a lock and commit after the next run has begun.
	if _, err = conn.ExecContext(ctx, "BEGIN"); err == nil {
		err = s.copying(set.Written).copyOn(ctx, conn)
	}
	if err == nil {
		_, err = conn.ExecContext(ctx, "COMMIT")
	}
	// Whatever the failure, the upsert that follows either gets past it or reports it.
	if err != nil {
		disconnect(conn)
		s.guess.missed()
	}
	return err == nil
}
