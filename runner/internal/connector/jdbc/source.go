package jdbc

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
)

// source scans a table with one query, or one for each range of a column.
type source struct {
	*database
	query
	env   connector.Env
	limit int64
	// rangeColumn is -1 where one query reads all.
	rangeColumn int
	splits      []split
	// resumable says that rows come in an order, so that a checkpoint can say how far they are read.
	resumable bool
}

// split is one query, and how far it is read. A checkpoint is a list of these.
type split struct {
	Low  int64 `json:"low"`
	High int64 `json:"high"`
	Rows int64 `json:"rows,omitempty"`
	// LastKey is the text of the last row's primary key, if the table has one.
	LastKey [][]byte `json:"lastKey,omitempty"`
	// Sum is the checksum of the rows of a table that has none. It is 0 where a checkpoint does not say.
	Sum  uint32 `json:"sum,omitempty"`
	Done bool   `json:"done,omitempty"`
}

func newSource(spec connector.SourceSpec) (connector.Source, error) {
	d := newDatabase(spec.Table, spec.Env)
	s := &source{
		database: d, query: newQuery(spec, d), env: spec.Env, limit: math.MaxInt64,
		rangeColumn: -1, splits: []split{{}}, resumable: spec.Checkpointing,
	}
	if limit := connector.Ability[*relplan.LimitPushDown](spec); limit != nil {
		s.limit = limit.Limit
	}
	if s.resumable {
		s.used = append(s.used, d.keys...)
	}
	if specs.JDBCRangeColumn.IsSet(d.options) {
		s.readRanges(d.options)
	}
	return s, d.options.Err()
}

// readRanges cuts the values from the lower to the upper bound into even ranges. As in Flink, rows
// outside the bounds are not read.
func (s *source) readRanges(options format.Options) {
	low, high, count := specs.JDBCRangeLow.Get(options), specs.JDBCRangeHigh.Get(options), specs.JDBCRangeCount.Get(options)
	s.rangeColumn = s.physical.Index(specs.JDBCRangeColumn.Get(options))
	s.used, s.splits = append(s.used, s.rangeColumn), nil
	for width := uint64(high-low) / uint64(count); uint64(high-low) > width; low += int64(width) + 1 {
		s.splits = append(s.splits, split{Low: low, High: low + int64(width)})
	}
	s.splits = append(s.splits, split{Low: low, High: high})
}

func (*source) Bounded() bool { return true }

func (s *source) Open(ctx context.Context, parallelism int, restored [][]byte) ([]connector.Reader, error) {
	if restored != nil {
		s.splits = nil
	}
	for _, snapshot := range restored {
		var splits []split
		if err := json.Unmarshal(snapshot, &splits); err != nil {
			return nil, fmt.Errorf("reading the position of a scan from the checkpoint: %w", err)
		}
		s.splits = append(s.splits, splits...)
	}
	if err := s.open(ctx, s.used); err != nil {
		return nil, s.failure(errors.Join(err, s.Close()))
	}
	readers := make([]connector.Reader, parallelism)
	for i := range readers {
		r := &reader{source: s, rowReader: s.newRowReader(s.query)}
		for own := i; own < len(s.splits); own += parallelism {
			r.own = append(r.own, s.splits[own])
		}
		readers[i] = r
	}
	return readers, nil
}

func (s *source) statement(at split) *statement {
	var keys []int
	if s.resumable {
		keys = s.keys
	}
	q := s.selecting(s.query, keys)
	if s.rangeColumn >= 0 {
		q.where(s.rangeCondition(q, at))
	}
	if len(keys) > 0 && len(at.LastKey) == len(keys) {
		q.where("(" + strings.Join(s.names(keys), ", ") + ") > " + q.tuple(s.keyArguments(at.LastKey)))
	} else {
		at.Rows = 0 // The reader passes over them.
	}
	if len(keys) > 0 {
		q.sql.WriteString(" ORDER BY " + strings.Join(s.names(keys), ", "))
	} else if s.resumable && len(s.ordinals) > 0 {
		q.sql.WriteString(" ORDER BY " + s.sortKey(s.names(s.ordinals)))
	}
	if s.limit != math.MaxInt64 {
		fmt.Fprintf(&q.sql, " LIMIT %d", max(s.limit-at.Rows, 0))
	}
	return q
}

// rangeCondition leaves no gap between two ranges for a fraction to fall into.
func (s *source) rangeCondition(q *statement, at split) string {
	bounds, upTo := vec.New(types.BigInt), "<="
	bounds.Reset(2)
	bounds.Ints[0], bounds.Ints[1] = at.Low, at.High
	if slices.ContainsFunc(s.splits, func(other split) bool { return other.Low > at.High }) {
		bounds.Ints[1], upTo = at.High+1, "<"
	}
	return fmt.Sprintf("%s >= %s AND %[1]s %[3]s %s", s.columns[s.rangeColumn], q.comparable(bounds, 0, asItIs), upTo, q.comparable(bounds, 1, asItIs))
}

func (s *source) keyArguments(texts [][]byte) []any {
	arguments := make([]any, len(texts))
	for i, text := range texts {
		t := s.physical[s.keys[i]].Type
		if number, err := strconv.ParseInt(string(text), 10, 64); err == nil && t.IsNumeric() {
			arguments[i] = number
		} else if arguments[i] = string(text); t.IsBinary() {
			arguments[i] = text
		}
	}
	return arguments
}

type reader struct {
	*source
	*rowReader
	own     []split
	current int
	rows    cursor
	// conn is the reader's own connection to PostgreSQL.
	conn *stdlib.Conn
}

func (r *reader) Read(ctx context.Context) (connector.Input, error) {
	if r.current == len(r.own) {
		return connector.Input{End: true}, nil
	}
	at := &r.own[r.current]
	if at.Done {
		r.current++
		return connector.Input{}, nil
	}
	if err := r.fill(ctx, at); err != nil || r.Len() == 0 {
		return connector.Input{}, r.failure(err)
	}
	at.Rows, at.LastKey = at.Rows+int64(r.Len()), nil
	for i, ordinal := range r.keys {
		if t := r.physical[ordinal].Type; r.resumable {
			if r.readZone(ordinal) == withOffset {
				t = types.TimestampLTZ(9) // A wall clock shows one hour twice a year.
			}
			at.LastKey = append(at.LastKey, slices.Clone(r.spell(len(r.ordinals)+i, t)))
		}
	}
	return connector.Input{Batch: r.Take()}, nil
}

func (r *reader) fill(ctx context.Context, at *split) (err error) {
	const maxBatchBytes = 4 << 20
	if r.rows == nil {
		if r.rows, err = r.scan(ctx, r.statement(*at)); err != nil {
			return err
		}
		if len(r.keys) == 0 || len(at.LastKey) != len(r.keys) {
			if err := r.passOverRead(at); err != nil {
				return err
			}
		}
	}
	for r.Len() < vec.BatchRows && (r.Len() == 0 || len(r.Data) < maxBatchBytes) {
		if !r.rows.Next() {
			err, r.rows, at.Done = r.rows.Err(), nil, true
			return err
		}
		if err := r.read(r.rows); err != nil {
			return err
		}
		if r.resumable && len(r.keys) == 0 {
			at.Sum = r.addToSum(at.Sum)
		}
	}
	return nil
}

func (r *reader) scan(ctx context.Context, q *statement) (cursor, error) {
	if r.address.Postgres != nil {
		return r.scanPostgres(ctx, q)
	}
	// MySQL sends only six digits of a FLOAT, unless the query is prepared.
	prepared, err := r.pool.PrepareContext(ctx, q.sql.String())
	if err != nil {
		return nil, err
	}
	defer prepared.Close()
	rows, err := prepared.QueryContext(ctx, q.arguments...)
	if err != nil {
		return nil, err
	}
	return rows, r.start(rows)
}

// passOverRead resumes by the count of rows, which is right only if they are still the same.
func (r *reader) passOverRead(at *split) error {
	var sum uint32
	for passed := int64(0); passed < at.Rows && r.rows.Next(); passed++ {
		if err := r.rows.Scan(r.targets...); err != nil {
			return err
		}
		sum = r.addToSum(sum)
	}
	if err := r.rows.Err(); err != nil {
		return err
	}
	expected := at.Sum
	if at.Sum = sum; expected == sum || expected == 0 {
		return nil
	}
	return r.env.Refuse(r.definition, codeChanged, r.name+" has changed among the rows that were already read",
		"start afresh with an empty --checkpoint-dir and an empty output, and declare a PRIMARY KEY if the table has one",
		"goes on after as many rows as it had read")
}

// addToSum goes on with a checksum over the last row.
func (r *reader) addToSum(sum uint32) uint32 {
	for i, v := range r.Columns {
		length := int64(-1)
		if r.values[i] != nil {
			text := r.spell(i, v.Type)
			sum, length = crc32.Update(sum, crc32.IEEETable, text), int64(len(text))
		}
		r.text = binary.AppendVarint(r.text[:0], length)
		sum = crc32.Update(sum, crc32.IEEETable, r.text)
	}
	return sum
}

func (r *reader) Snapshot() ([]byte, error) { return json.Marshal(r.own) }

func (r *reader) Close() error {
	if r.rows != nil {
		_ = r.rows.Close() // What went wrong with rows that nobody reads is of no interest.
	}
	if r.conn != nil {
		_ = r.conn.Close()
	}
	return r.database.Close()
}
