package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/vfs"
)

type postgres struct{}

// postgresFiles are the parameters of a URL that name a file.
var postgresFiles = []string{"sslrootcert", "sslcert", "sslkey"}

func (postgres) connector(a specs.Address, zone *time.Location, files vfs.FS) (driver.Connector, error) {
	query := url.Values{}
	if files.Confined() {
		// The driver would fill these from the process's environment and home folder, and send them to any host.
		for _, name := range append([]string{"passfile", "password", "sslpassword", "options"}, postgresFiles...) {
			query.Set(name, "")
		}
	}
	maps.Copy(query, a.Postgres)
	query.Set("timezone", postgresZone(zone))
	query.Set("datestyle", "ISO")
	for _, name := range postgresFiles {
		if path := query.Get(name); path != "" {
			native, err := files.NativePath(path)
			if err != nil {
				return nil, err
			}
			query.Set(name, native)
		}
	}
	location := url.URL{Scheme: "postgres", Host: a.Hosts, Path: "/" + a.Database}
	location.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	config, err := pgx.ParseConfig(location.String())
	if err != nil {
		// The error's own text repeats the URL.
		cause := cmp.Or(errors.Unwrap(err), errors.New("check its host, port and parameters"))
		return nil, fmt.Errorf("the 'url' cannot be used: %w", cause)
	}
	config.User, config.Password = cmp.Or(a.User, config.User), cmp.Or(a.Password, config.Password)
	if files.Confined() {
		config.User, config.Password, config.Database = a.User, a.Password, a.Database
	}
	if dial := config.DialFunc; a.ReadTimeout > 0 {
		config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn, a.ReadTimeout}, nil
		}
	}
	// Values go as text, which the server converts to each column's type.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return stdlib.GetConnector(*config), nil
}

// postgresZone names a zone, or gives its present offset, whose sign is the other way round in POSIX. It is for
// the table's views and defaults: values carry their own offsets.
func postgresZone(zone *time.Location) string {
	if strings.Contains(zone.String(), "/") {
		return zone.String()
	}
	_, east := time.Now().In(zone).Zone()
	sign := "-"
	if east < 0 {
		sign, east = "+", -east
	}
	return fmt.Sprintf("UTC%s%02d:%02d", sign, east/3600, east/60%60)
}

func (postgres) quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (postgres) fold(name string) string { return strings.ToLower(name) }

func (postgres) placeholder(number int) string { return "$" + strconv.Itoa(number) }

func (postgres) onConflict(keys, others []string) string {
	target := " ON CONFLICT (" + strings.Join(keys, ", ") + ") DO "
	if len(others) == 0 {
		return target + "NOTHING"
	}
	return target + "UPDATE SET " + joinEach(others, "%[1]s = EXCLUDED.%[1]s", ", ")
}

// sortKey goes by text, since types such as json have no order.
func (postgres) sortKey(columns []string) string {
	return "ROW(" + strings.Join(columns, ", ") + `)::text COLLATE "C"`
}

func (postgres) exactly(column string) string { return column + "::text" }

func (postgres) asText(value string) string { return value + "::text" }

func (postgres) mayPass(err error) (answered, passes bool) {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return errors.Is(err, pgconn.ErrConnClosed), true
	}
	// These are lost connections, conflicts, exhausted resources, shutdowns, a lock wait, a former primary and an idle transaction.
	passing := []string{"080", "40", "53", "57P", "55P03", "25006", "25P03"}
	return true, slices.ContainsFunc(passing, func(start string) bool { return strings.HasPrefix(answer.Code, start) })
}

// transactionStatements has a constraint fail its row at once, and not a commit that a checkpoint has promised.
func (postgres) transactionStatements(string) (begin, commit, rollback string) {
	return "BEGIN; SET CONSTRAINTS ALL IMMEDIATE", "COMMIT", "ROLLBACK"
}

// prepare takes the transaction's number, and tries the question that settle will ask.
func (postgres) prepare(ctx context.Context, conn *sql.Conn, _ string) (receipt string, err error) {
	var status string
	err = conn.QueryRowContext(ctx, "SELECT txid_current()::text, txid_status(txid_current())").Scan(&receipt, &status)
	return receipt, err
}

func (postgres) settle(ctx context.Context, conn *sql.Conn, receipt string) (outcome, error) {
	var status sql.NullString
	err := conn.QueryRowContext(ctx, "SELECT txid_status($1::int8)", receipt).Scan(&status)
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok && answer.Code == "22023" {
		return unknownOutcome, nil // The server has not come to that number, so it is another, or has lost its last work.
	}
	if status.String == "in progress" {
		err = errStillOpen
	}
	return map[string]outcome{"committed": wasCommitted, "aborted": wasRolledBack}[status.String], err
}

// abandon has nothing to do, since a transaction ends with its connection.
func (postgres) abandon(context.Context, *sql.Conn, string) error { return nil }

func isRowChangedTwice(err error) bool {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	return ok && answer.Code == "21000"
}

// impatientConn gives up on a server that sends nothing for some time. The driver sets deadlines of its own.
type impatientConn struct {
	net.Conn
	timeout time.Duration
}

func (c impatientConn) Read(data []byte) (int, error) {
	timer := time.AfterFunc(c.timeout, func() { _ = c.Close() })
	n, err := c.Conn.Read(data)
	if !timer.Stop() && err != nil {
		err = fmt.Errorf("no answer within the socketTimeout of %s: %w", c.timeout, net.ErrClosed)
	}
	return n, err
}

// appendArrayElement adds an element, quoted, to the text of an array.
func appendArrayElement(dst []byte, element string) []byte {
	dst, start := append(dst, '"'), 0
	for i := range len(element) {
		if c := element[i]; c == '"' || c == '\\' {
			dst, start = append(append(dst, element[start:i]...), '\\'), i
		}
	}
	return append(append(dst, element[start:]...), '"')
}

// arrayElements splits the text of an array of one dimension, such as {1,NULL,"a b"}. A NULL is nil.
func arrayElements(text string) (elements [][]byte, ok bool) {
	if len(text) < 2 || text[0] != '{' || text[1] == '{' {
		return nil, false
	}
	for i := 1; i < len(text)-1; i++ {
		element, start := []byte{}, i
		for quoted := false; i < len(text)-1 && (quoted || text[i] != ','); i++ {
			switch text[i] {
			case '"':
				quoted = !quoted
			case '\\':
				i++
				fallthrough
			default:
				element = append(element, text[i])
			}
		}
		if text[start:i] == "NULL" {
			element = nil
		}
		elements = append(elements, element)
	}
	return elements, true
}
