// Package jdbc is the connector 'jdbc', for PostgreSQL, MySQL and MariaDB. It quotes every name and
// binds every value.
package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

// Factory returns the connector 'jdbc'.
func Factory() connector.Factory {
	return connector.Factory{Name: specs.JDBC.Name, Spec: specs.JDBC, Source: newSource, Sink: newSink, Lookup: newLookup}
}

// dialect is what sets a database apart.
type dialect interface {
	receipts
	// connector prepares to connect.
	connector(a specs.Address, zone *time.Location, files vfs.FS) (driver.Connector, error)
	quote(name string) string
	// fold returns what a name means where it is not quoted.
	fold(name string) string
	placeholder(number int) string
	// onConflict ends an INSERT so that it replaces the rows with the same keys. Names are quoted.
	onConflict(keys, others []string) string
	// sortKey returns an ORDER BY list for columns of any types.
	sortKey(columns []string) string
	// exactly selects a column in a form that can be written back with no change.
	exactly(column string) string
	// asText spells a value of any type.
	asText(value string) string
	// mayPass reports whether an error is the database's answer, and if so whether another try may get a better one.
	mayPass(err error) (answered, passes bool)
}

// database is one table's connections, and its names as the database spells them.
type database struct {
	dialect
	definition *relplan.Table
	options    format.Options
	physical   types.Schema
	// keys are the primary key's ordinals among the physical columns.
	keys    []int
	zone    *time.Location
	address specs.Address

	mutex  sync.Mutex
	dialer driver.Connector
	pool   *sql.DB
	// name and columns are quoted. A column that the database lacks is empty.
	name    string
	columns []string
	stored  []storedColumn
	// bulk is found only for a sink.
	bulk bulk
}

// storedColumn is what the database says of a column.
type storedColumn struct{ name, typeName string }

func newDatabase(definition *relplan.Table, env connector.Env) *database {
	options := env.OptionsOf(definition)
	d := &database{definition: definition, options: options, zone: cmp.Or(env.Zone, time.UTC)}
	d.physical = definition.Schema(relplan.Column.IsPhysical)
	if definition.PrimaryKey != nil {
		for _, name := range definition.PrimaryKey.Columns {
			d.keys = append(d.keys, d.physical.Index(name))
		}
	}
	if d.address, d.dialect = specs.JDBCAddress(options), (mySQL{}); d.address.Postgres != nil {
		d.dialect = postgres{}
	}
	return d
}

// open connects, unless it has, and checks that the database has the columns with these ordinals.
func (d *database) open(ctx context.Context, used []int) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.pool == nil {
		source, err := d.connector(d.address, d.zone, d.options.Files)
		if err != nil {
			return err
		}
		d.dialer, d.pool = source, sql.OpenDB(source)
		d.pool.SetMaxIdleConns(64)
	}
	if d.columns == nil {
		if err := d.pool.PingContext(ctx); err != nil {
			return err
		}
		if err := d.findNames(ctx); err != nil {
			return err
		}
	}
	for _, ordinal := range used {
		if d.columns[ordinal] == "" {
			return fmt.Errorf("%s has no column `%s`", d.name, d.physical[ordinal].Name)
		}
	}
	return nil
}

// findNames takes a name as the database would without quotes, which is how Flink sends it to
// PostgreSQL, or else exactly as it is written.
func (d *database) findNames(ctx context.Context) (firstErr error) {
	written := specs.JDBCTable.Get(d.options)
	for _, name := range slices.Compact([]string{d.quoteTable(written, d.fold), d.quoteTable(written, strings.Clone)}) {
		actual, err := d.columnsOf(ctx, name)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		d.name, d.columns, d.stored = name, make([]string, len(d.physical)), make([]storedColumn, len(d.physical))
		for i, column := range d.physical {
			at := slices.IndexFunc(actual, func(c *sql.ColumnType) bool { return c.Name() == column.Name })
			if at < 0 {
				at = slices.IndexFunc(actual, func(c *sql.ColumnType) bool { return strings.EqualFold(c.Name(), column.Name) })
			}
			if at >= 0 {
				d.columns[i], d.stored[i] = d.quote(actual[at].Name()), storedColumn{actual[at].Name(), actual[at].DatabaseTypeName()}
			}
		}
		return nil
	}
	return firstErr
}

func (d *database) columnsOf(ctx context.Context, table string) ([]*sql.ColumnType, error) {
	rows, err := d.pool.QueryContext(ctx, "SELECT * FROM "+table+" WHERE 1 = 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.ColumnTypes()
}

// quoteTable quotes each part of a name such as sales."Orders". spell gets the parts that have no quotes.
func (d *database) quoteTable(name string, spell func(string) string) string {
	var parts []string
	for _, part := range regexp.MustCompile("\"(?:[^\"]|\"\")+\"|`(?:[^`]|``)+`|[^.]+").FindAllString(name, -1) {
		if mark := part[:1]; len(part) > 2 && (mark == `"` || mark == "`") && strings.HasSuffix(part, mark) {
			part = strings.ReplaceAll(part[1:len(part)-1], mark+mark, mark)
		} else {
			part = spell(part)
		}
		parts = append(parts, d.quote(part))
	}
	return strings.Join(parts, ".")
}

func (d *database) names(ordinals []int) []string {
	names := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		names[i] = d.columns[ordinal]
	}
	return names
}

// retry repeats work that a lost connection or a deadlock has failed, after ever longer waits.
func (d *database) retry(ctx context.Context, retries int64, work func() error) error {
	for attempt := int64(1); ; attempt++ {
		err := work()
		if err == nil || attempt > retries || !d.isPassing(err) {
			return d.failure(err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(attempt) * time.Second):
		}
	}
}

func (d *database) isPassing(err error) bool {
	if answered, passes := d.mayPass(err); answered {
		return passes
	}
	lost := []error{driver.ErrBadConn, io.EOF, io.ErrUnexpectedEOF, net.ErrClosed}
	return connector.IsPassing(err) || slices.ContainsFunc(lost, func(target error) bool { return errors.Is(err, target) })
}

// refusal is an error that a failed rollback or another address beside it does not make a passing one.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }
func (refusal) Passing() bool   { return false }

func (d *database) failure(err error) error {
	switch {
	case err == nil:
		return nil
	case d.isPassing(err):
		return connector.Failure(d.definition, connector.Passing(err))
	}
	return connector.Failure(d.definition, refusal{err})
}

// Close may be called more than once.
func (d *database) Close() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.pool == nil {
		return nil
	}
	return d.pool.Close()
}
