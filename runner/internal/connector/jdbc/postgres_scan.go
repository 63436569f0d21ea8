package jdbc

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/fsqlc/fsqlc/catalog/types"
)

// serverText is a value as PostgreSQL has spelt it. It lasts until the next row.
type serverText []byte

// postgresCursor passes on the server's text. database/sql would make a Go value of each, only for that to be spelt again.
type postgresCursor struct {
	pgx.Rows
	texts []serverText
	// decoders has nil for a column whose text means the same here.
	decoders []func(text []byte) (any, error)
}

// scanPostgres starts a query on the reader's own connection.
func (r *reader) scanPostgres(ctx context.Context, q *statement) (cursor, error) {
	if r.conn == nil {
		conn, err := r.dialer.Connect(ctx)
		if err != nil {
			return nil, err
		}
		r.conn = conn.(*stdlib.Conn)
	}
	rows, err := r.conn.Conn().Query(ctx, q.sql.String(), q.arguments...)
	if err != nil {
		return nil, err
	}
	c, known := &postgresCursor{Rows: rows}, r.conn.Conn().TypeMap()
	var typeNames []string
	for i, field := range rows.FieldDescriptions() {
		name := ""
		if t, ok := known.TypeForOID(field.DataTypeOID); ok {
			name = strings.ToUpper(t.Name)
		}
		asDouble := i < len(r.fields) && r.fields[i].Type.Kind == types.KindDouble
		typeNames, c.decoders = append(typeNames, name), append(c.decoders, decoderOf(known, field.DataTypeOID, asDouble))
	}
	c.texts = make([]serverText, len(typeNames))
	r.expect(typeNames)
	return c, nil
}

func decoderOf(known *pgtype.Map, oid uint32, asDouble bool) func([]byte) (any, error) {
	switch {
	case oid == pgtype.BoolOID:
		return decoding[bool](known, oid)
	case oid == pgtype.ByteaOID:
		return decoding[[]byte](known, oid)
	case oid == pgtype.Float4OID, oid == pgtype.Float8OID && !asDouble:
		return decoding[float64](known, oid)
	case oid == pgtype.TimestamptzOID:
		decode := decoding[time.Time](known, oid)
		return func(text []byte) (any, error) {
			if bytes.HasSuffix(text, []byte("infinity")) {
				return string(text), nil
			}
			return decode(text)
		}
	}
	return nil
}

func decoding[T any](known *pgtype.Map, oid uint32) func([]byte) (any, error) {
	var value T
	plan := known.PlanScan(oid, pgtype.TextFormatCode, &value)
	return func(text []byte) (any, error) {
		err := plan.Scan(text, &value)
		return value, err
	}
}

// Scan takes only targets of the type *any.
func (c *postgresCursor) Scan(targets ...any) (err error) {
	for i, text := range c.RawValues() {
		switch target := targets[i].(*any); {
		case text == nil:
			*target = nil
		case c.decoders[i] == nil:
			c.texts[i] = append(c.texts[i][:0], text...)
			*target = &c.texts[i]
		default:
			var failure error
			if *target, failure = c.decoders[i](text); failure != nil {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

// Close leaves the rest to the end of the connection, since the driver would read all the rows first.
func (*postgresCursor) Close() error { return nil }
