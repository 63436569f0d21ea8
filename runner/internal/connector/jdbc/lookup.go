package jdbc

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// lookup asks the database for the rows of many keys at a time.
type lookup struct {
	*database
	query
	// by holds the key columns' ordinals among the produced ones.
	by      []int
	retries int64
	cache   *cache
	readers sync.Pool
}

func newLookup(spec connector.LookupSpec) (connector.Lookup, error) {
	d := newDatabase(spec.Table, spec.Env)
	l := &lookup{database: d, query: newQuery(spec.SourceSpec, d), by: spec.Keys, cache: newCache(d.options)}
	l.retries = specs.JDBCLookupRetries.Get(d.options)
	l.readers.New = func() any { return d.newRowReader(l.query) }
	return l, d.options.Err()
}

// question is a key, at a row that has it, and the rows of a batch that answer it.
type question struct {
	row      int
	identity string
	from     *vec.Batch
	rows     []int32
}

// mostSelects keeps a union of queries quick to plan.
const mostSelects = 64

func (l *lookup) Find(ctx context.Context, keys []*connector.Vector, row int, found *connector.Batch) error {
	_, err := l.FindAll(ctx, keys, []int32{int32(row)}, found)
	return err
}

func (l *lookup) FindAll(ctx context.Context, keys []*connector.Vector, rows []int32, found *connector.Batch) (askers []int32, _ error) {
	byRow, open := l.questionsOf(keys, rows)
	most := mostSelects
	if l.hasIntegerKey() {
		most = maxStatementRows
	}
	for questions := range slices.Chunk(open, most) {
		if err := l.retry(ctx, l.retries, func() error { return l.fetch(ctx, keys, questions) }); err != nil {
			return nil, err
		}
		for _, q := range questions {
			l.remember(q)
		}
	}
	for i, q := range byRow {
		if q != nil && len(q.rows) > 0 {
			found.AppendRows(q.from, q.rows)
			for range q.rows {
				askers = append(askers, rows[i])
			}
		}
	}
	return askers, nil
}

// questionsOf returns the question of each row, or nil where its key has a NULL, and once each those that the cache cannot answer.
func (l *lookup) questionsOf(keys []*connector.Vector, rows []int32) (byRow, open []*question) {
	byRow = make([]*question, len(rows))
	known := make(map[string]*question, len(rows))
	var identity []byte
	for i, row := range rows {
		if slices.ContainsFunc(keys, func(key *connector.Vector) bool { return key.IsNull(int(row)) }) {
			continue
		}
		identity = identity[:0]
		for _, key := range keys {
			identity = l.appendKey(identity, key, int(row))
		}
		if byRow[i] = known[string(identity)]; byRow[i] != nil {
			continue
		}
		q := &question{row: int(row), identity: string(identity)}
		byRow[i], known[q.identity] = q, q
		if cached, ok := l.cache.get(q.identity); !ok {
			open = append(open, q)
		} else if cached != nil {
			q.from, q.rows = cached, cached.Rows
		}
	}
	return byRow, open
}

// remember gives the cache a copy of an answer, so that it holds no other rows in memory.
func (l *lookup) remember(q *question) {
	if l.cache == nil {
		return
	}
	var own *vec.Batch
	if len(q.rows) > 0 {
		own = connector.NewBatch(l.physical.Select(l.ordinals))
		own.AppendRows(q.from, q.rows)
	}
	l.cache.put(q.identity, own)
}

// appendKey adds a value to text that tells keys apart.
func (d *database) appendKey(dst []byte, v *vec.Vector, row int) []byte {
	start := len(dst)
	if v.IsNull(row) {
		return append(dst, "|null;"...)
	}
	dst = d.appendText(dst, v, row, asItIs)
	return append(strconv.AppendInt(append(dst, '|'), int64(len(dst)-start), 10), ';')
}

// fetch answers some questions with one query.
func (l *lookup) fetch(ctx context.Context, keys []*connector.Vector, questions []*question) error {
	if err := l.open(ctx, l.used); err != nil {
		return err
	}
	ask := l.askEach
	if l.hasIntegerKey() {
		ask = l.askAmong
	}
	q, placeOf := ask(keys, questions)
	rows, err := l.pool.QueryContext(ctx, q.sql.String(), q.arguments...)
	if err != nil {
		return err
	}
	reader := l.readers.Get().(*rowReader)
	defer l.readers.Put(reader)
	answers := make([][]int32, len(questions))
	for err = reader.start(rows); err == nil && rows.Next(); {
		if err = reader.read(rows); err != nil {
			break
		}
		if place, ok := placeOf(reader); ok {
			answers[place] = append(answers[place], int32(reader.Len()-1))
		}
	}
	read := reader.Take()
	if err = errors.Join(err, rows.Err(), rows.Close()); err != nil {
		return err
	}
	kept := connector.NewBatch(reader.fields)
	kept.AppendRows(read, read.Rows)
	for i, q := range questions {
		q.from, q.rows = kept, answers[i]
	}
	return nil
}

// placer says which of some questions the row that was read last answers.
type placer func(*rowReader) (place int, ok bool)

func (l *lookup) hasIntegerKey() bool {
	return len(l.by) == 1 && l.physical[l.ordinals[l.by[0]]].Type.IsInteger()
}

func (l *lookup) askAmong(keys []*connector.Vector, questions []*question) (*statement, placer) {
	key := keys[0]
	q, places, marks := l.selecting(l.query, nil), map[int64]int{}, make([]string, len(questions))
	for i, asked := range questions {
		places[key.Ints[asked.row]], marks[i] = i, q.comparable(key, asked.row, asItIs)
	}
	q.where(l.asRead(l.ordinals[l.by[0]]) + " IN (" + strings.Join(marks, ", ") + ")")
	return q, func(r *rowReader) (int, bool) {
		place, ok := places[r.Columns[l.by[0]].Ints[r.Len()-1]]
		return place, ok
	}
}

// askEach numbers a query for each question. Only the database knows which texts its collation takes for equal.
func (l *lookup) askEach(keys []*connector.Vector, questions []*question) (*statement, placer) {
	q := &statement{database: l.database}
	for place, asked := range questions {
		if place > 0 {
			q.sql.WriteString(" UNION ALL ")
		}
		q.addSelect(l.query, strconv.Itoa(place))
		for i, index := range l.by {
			if keys[i].Type.IsText() && !l.canHold(l.ordinals[index], keys[i].Text(asked.row)) {
				q.where("FALSE")
				continue
			}
			q.where(l.asRead(l.ordinals[index]) + " = " + q.comparable(keys[i], asked.row, l.readZone(l.ordinals[index])))
		}
	}
	return q, func(r *rowReader) (int, bool) {
		place, err := strconv.Atoi(string(r.spell(len(l.ordinals), types.Int)))
		return place, err == nil
	}
}

// canHold is false for text that is no value of a column's type, for which PostgreSQL would fail the whole query.
func (d *database) canHold(ordinal int, text string) bool {
	typeName := d.stored[ordinal].typeName
	if bits := map[string]int{"INT2": 16, "INT4": 32, "INT8": 64}[typeName]; bits > 0 {
		_, err := strconv.ParseInt(strings.TrimSpace(text), 10, bits)
		return err == nil
	}
	return typeName != "UUID" || uuid.Validate(text) == nil
}
