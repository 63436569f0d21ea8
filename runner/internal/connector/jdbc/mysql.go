package jdbc

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/vfs"
)

type mySQL struct{}

func (mySQL) connector(a specs.Address, _ *time.Location, _ vfs.FS) (driver.Connector, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DBName = "tcp", a.Hosts, a.Database
	config.User, config.Passwd, config.Logger = a.User, a.Password, &mysql.NopLogger{}
	config.TLSConfig, config.Timeout, config.ReadTimeout = a.MySQL.TLS, a.MySQL.ConnectTimeout, a.ReadTimeout
	return mysql.NewConnector(config)
}

func (mySQL) quote(name string) string { return types.QuoteName(name) }

func (mySQL) fold(name string) string { return name }

func (mySQL) placeholder(int) string { return "?" }

func (mySQL) onConflict(keys, others []string) string {
	return " ON DUPLICATE KEY UPDATE " + joinEach(slices.Concat(keys, others), "%[1]s = VALUES(%[1]s)", ", ")
}

// sortKey goes by bytes, since collations take different strings for equal.
func (mySQL) sortKey(columns []string) string { return joinEach(columns, "CAST(%s AS BINARY)", ", ") }

func (mySQL) exactly(column string) string { return column }

func (mySQL) asText(value string) string { return "CAST(" + value + " AS CHAR)" }

func (mySQL) mayPass(err error) (answered, passes bool) {
	answer, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return errors.Is(err, mysql.ErrInvalidConn), true
	}
	// These are too many connections, a shutdown, a lock wait, a deadlock, a former primary and a killed or idle connection.
	return true, slices.Contains([]uint16{1040, 1053, 1205, 1213, 1290, 1836, 1927, 4031}, answer.Number)
}

// xa spells a statement of a distributed transaction, which outlives its connection once it is prepared.
func xa(verb, name string) string { return fmt.Sprintf("XA %s X'%x'", verb, name) }

func (mySQL) transactionStatements(name string) (begin, commit, rollback string) {
	return xa("START", name), xa("COMMIT", name), xa("ROLLBACK", name)
}

func (mySQL) prepare(ctx context.Context, conn *sql.Conn, name string) (receipt string, err error) {
	if _, err = conn.ExecContext(ctx, xa("END", name)); err == nil {
		_, err = conn.ExecContext(ctx, xa("PREPARE", name))
	}
	return name, err
}

func (mySQL) settle(ctx context.Context, conn *sql.Conn, receipt string) (outcome, error) {
	return wasCommitted, endPrepared(ctx, conn, "COMMIT", receipt)
}

func (mySQL) abandon(ctx context.Context, conn *sql.Conn, name string) error {
	return endPrepared(ctx, conn, "ROLLBACK", name)
}

// endPrepared commits or rolls back a transaction, unless that is over. The server calls one unknown also while
// its connection lasts, so the name is tried too.
func endPrepared(ctx context.Context, conn *sql.Conn, verb, name string) error {
	const unknownName, rolledBackAsEmpty, nameInUse = 1397, 1402, 1440
	for _, verb := range []string{verb, "START", "END", "ROLLBACK"} {
		_, err := conn.ExecContext(ctx, xa(verb, name))
		answer, answered := errors.AsType[*mysql.MySQLError](err)
		switch {
		case answered && answer.Number == nameInUse:
			return errStillOpen
		case answered && (answer.Number == unknownName || answer.Number == rolledBackAsEmpty):
		case err != nil:
			return err
		}
	}
	return nil
}

// checkUniqueKey refuses a MySQL table in which an upsert would only ever insert. PostgreSQL refuses such an upsert itself.
func (s *sink) checkUniqueKey(ctx context.Context) error {
	if s.address.MySQL == nil || len(s.keys) == 0 {
		return nil
	}
	var name, definition string
	// A view gives more columns, and does not tell its keys.
	if s.pool.QueryRowContext(ctx, "SHOW CREATE TABLE "+s.name).Scan(&name, &definition) != nil {
		return nil
	}
	// A column that is not written may be generated or have a default, but one that counts up never repeats.
	countsUp := func(column string) bool {
		return !slices.Contains(s.columns, column) && regexp.MustCompile(`(?m)^\s*`+regexp.QuoteMeta(column)+` .*AUTO_INCREMENT`).MatchString(definition)
	}
	for _, key := range regexp.MustCompile(`(?m)^\s*(?:PRIMARY|UNIQUE) KEY[^(]*(\(.*)`).FindAllStringSubmatch(definition, -1) {
		if !slices.ContainsFunc(regexp.MustCompile("`(?:[^`]|``)+`").FindAllString(key[1], -1), countsUp) {
			return nil
		}
	}
	return fmt.Errorf("%s has no primary key or unique index on the columns that are written, so each update would add a row: "+
		"give it one on %s, or leave out the PRIMARY KEY here", s.name, strings.Join(s.names(s.keys), ", "))
}

// respell gives the text of a MySQL value the meaning that Java's driver gives it. It returns nil for a NULL.
func (r *rowReader) respell(text []byte, typeName string, t types.Type) []byte {
	switch {
	case t.Kind == types.KindBoolean && (strings.HasSuffix(typeName, "TINYINT") || typeName == "BIT") && string(text) != "0":
		return []byte("true")
	case typeName == "YEAR" && t.Kind == types.KindDate:
		text = fmt.Appendf(nil, "%04s-01-01", text)
	case typeName != "DATE" && typeName != "DATETIME" && typeName != "TIMESTAMP":
		return text
	}
	if bytes.HasPrefix(text, []byte("0000-0")) && (typeName == "YEAR" || bytes.HasPrefix(text, []byte("0000-00-00"))) {
		switch r.mySQL.ZeroDates {
		case specs.ZeroDateIsNull:
			return nil
		case specs.ZeroDateIsFirstDay:
			return append([]byte("0001-01-01"), text[len(time.DateOnly):]...)
		}
	}
	if typeName == "TIMESTAMP" && r.mySQL.Zone != nil && t.Kind == types.KindTimestamp {
		if millis, nanos, ok := datetime.ParseTimestamp(string(text)); ok {
			return instantOf(millis, nanos, r.mySQL.Zone).In(r.zone).AppendFormat(nil, wallClockLayout)
		}
	}
	return text
}

// asRead returns a MySQL column with the meaning that respell gives it, for a filter or a lookup.
func (d *database) asRead(ordinal int) string {
	column, typeName, kind := d.columns[ordinal], d.stored[ordinal].typeName, d.physical[ordinal].Type.Kind
	switch p := d.address.MySQL; {
	case p == nil:
	case kind == types.KindBoolean && (strings.HasSuffix(typeName, "TINYINT") || typeName == "BIT"):
		return "(" + column + " <> 0)"
	case kind == types.KindDate && typeName == "YEAR":
		return "MAKEDATE(NULLIF(" + column + ", 0), 1)"
	}
	return column
}
