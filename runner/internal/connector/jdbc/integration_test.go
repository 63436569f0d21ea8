//go:build integration

package jdbc_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
)

// server is a database of scripts/services.sh, with one table for a test.
type server struct {
	t         *testing.T
	url, name string
	db        *sql.DB
}

func onPostgres(t *testing.T) *server {
	return connect(t, "jdbc:postgresql://127.0.0.1:15432/fsqlc", "pgx", "postgres://fsqlc:fsqlc@127.0.0.1:15432/fsqlc")
}

func onMariaDB(t *testing.T) *server {
	return connect(t, "jdbc:mysql://127.0.0.1:13306/fsqlc?useSSL=false", "mysql", "fsqlc:fsqlc@tcp(127.0.0.1:13306)/fsqlc")
}

func connect(t *testing.T, url, driver, source string) *server {
	db, err := sql.Open(driver, source)
	ct.Check(t, err)
	t.Cleanup(func() { db.Close() })
	return &server{t: t, url: url, name: "T" + rand.Text(), db: db}
}

func onBoth(t *testing.T, test func(t *testing.T, s *server)) {
	t.Run("postgres", func(t *testing.T) { test(t, onPostgres(t)) })
	t.Run("mariadb", func(t *testing.T) { test(t, onMariaDB(t)) })
}

// exec runs a statement in which @ stands for the table.
func (s *server) exec(statement string) {
	s.t.Helper()
	_, err := s.db.Exec(strings.ReplaceAll(statement, "@", s.name))
	ct.Check(s.t, err)
}

func (s *server) table(columns string, key []string, options ...string) *relplan.Table {
	table := ct.Table(s.t, columns, append([]string{"connector=jdbc", "url=" + s.url, "table-name=" + s.name, "username=fsqlc", "password=fsqlc"}, options...)...)
	if key != nil {
		table.PrimaryKey = &relplan.PrimaryKey{Columns: key}
	}
	return table
}

func (s *server) createEveryType(key string) {
	timestamp, binary := "TIMESTAMP", "BYTEA"
	if strings.Contains(s.url, "mysql") {
		timestamp, binary = "DATETIME", "BLOB"
	}
	s.exec(fmt.Sprintf("CREATE TABLE @ (id INT "+key+", b BOOLEAN, i8 SMALLINT, i16 SMALLINT, i64 BIGINT, f FLOAT(24), g DOUBLE PRECISION, "+
		"m DECIMAL(10, 2), wide DECIMAL(30, 9), s TEXT, d DATE, t TIME, ts %s(3), fine %[1]s(6), bin %s)", timestamp, binary))
}

func TestEveryType(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.createEveryType("")
		table := s.table(ct.EveryType, nil)
		ct.WriteAll(t, table, ct.EveryTypeRows()...)
		ct.SameSet(t, ct.Rows(t, table), ct.Lines(ct.Batch(t, ct.Schema(t, ct.EveryType), ct.EveryTypeRows()...))...)
	})
}

func TestPostgresTypesAndNames(t *testing.T) {
	s := onPostgres(t)
	s.exec(`CREATE TABLE "@; --" (userid UUID, "a""b" TEXT[], at TIMESTAMPTZ, doc JSONB, n TEXT)`)
	table := s.table("userId STRING, `a\"b` ARRAY<STRING>, `at` TIMESTAMP_LTZ(3), doc STRING, n INT", nil, "table-name=public."+s.name+"; --")
	ct.WriteAll(t, table, `{"userId":"00000000-0000-0000-0000-000000000001","a\"b":["x,\"\\'",null,"NULL",""],"at":"2024-03-01 10:00:00Z","doc":"[1]","n":7}`)
	ct.Equal(t, ct.Rows(t, table), `+I[00000000-0000-0000-0000-000000000001, [x,"\', null, NULL, ], 2024-03-01T10:00:00Z, [1], 7]`)

	local := s.table("`at` TIMESTAMP(3)", nil, "table-name="+s.name+"; --")
	lines, err := ct.ReadAll(t, connector.SourceSpec{Env: connector.Env{Zone: time.FixedZone("", 5400)}, Table: local})
	ct.Check(t, err)
	ct.Equal(t, lines, "+I[2024-03-01T11:30]")
}

func TestUpsertIsRepeatable(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (a INT, b VARCHAR(9), n BIGINT, PRIMARY KEY (a, b))")
		for _, flush := range []string{"1", "100"} {
			table := s.table("a INT, b STRING, n BIGINT", []string{"a", "b"}, "sink.buffer-flush.max-rows="+flush)
			ct.WriteAll(t, table, `{"a":1,"b":"');--","n":1}`, `{"a":2,"b":"y","n":2}`, `+U{"a":1,"b":"');--","n":3}`, `-D{"a":2,"b":"y"}`, `-D{"a":3,"b":"z"}`)
			ct.Equal(t, ct.Rows(t, table), "+I[1, ');--, 3]")
		}
	})
}

func TestScanResumes(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (id INT PRIMARY KEY, share DOUBLE PRECISION)")
		var rows, want []string
		for id := range 5000 {
			rows, want = append(rows, fmt.Sprintf(`{"id":%d,"share":%d.5}`, id, id%10)), append(want, fmt.Sprintf("+I[%d, %d.5]", id, id%10))
		}
		const columns = "id INT, share DOUBLE"
		ct.WriteAll(t, s.table(columns, nil), rows...)
		for _, key := range [][]string{nil, {"id"}} {
			spec := connector.SourceSpec{Env: connector.Env{Checkpointing: true}, Table: s.table(columns, key,
				"scan.partition.column=share", "scan.partition.num=3", "scan.partition.lower-bound=0", "scan.partition.upper-bound=10")}
			var got []string
			var snapshots [][]byte
			for parallelism, count := range []int{1, 1, ct.All} {
				scan, err := ct.OpenScan(t, spec, parallelism+1, snapshots)
				ct.Check(t, err)
				lines, err := scan.Read(count)
				ct.Check(t, err)
				got, snapshots = append(got, lines...), scan.Snapshot()
			}
			ct.SameSet(t, got, want...)
		}
	})
}

func TestLookupWithFilterAndCache(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (id INT, name TEXT, age INT)")
		s.exec("INSERT INTO @ VALUES (1, 'a', 2), (1, 'b', 1), (2, 'c', 2)")
		older := rex.Predicate(function.Greater, &rex.InputRef{Index: 2, Result: types.Int}, &rex.Literal{Value: vec.Value{Int: 15}, Result: types.Decimal(2, 1)})
		produced := ct.Schema(t, "name STRING, id INT")
		lookup, err := builtin.Registry().NewLookup(connector.LookupSpec{Keys: []int{1}, SourceSpec: connector.SourceSpec{
			Table: s.table("id INT, name STRING, age INT", nil, "lookup.cache=PARTIAL", "lookup.partial-cache.max-rows=1"),
			Abilities: []relplan.SourceAbility{
				&relplan.FilterPushDown{Predicates: []rex.Expr{older}}, &relplan.ProjectPushDown{Paths: [][]int{{1}, {0}}, Produced: produced},
			},
		}})
		ct.Check(t, err)
		defer lookup.Close()
		find := func(key string) []string {
			found := connector.NewBatch(produced)
			ct.Check(t, lookup.Find(t.Context(), ct.Batch(t, ct.Schema(t, "id INT"), `{"id":`+key+`}`).Columns, 0, found))
			return ct.Lines(found)
		}
		ct.Equal(t, find("1"), "+I[a, 1]")
		s.exec("UPDATE @ SET name = 'z'")
		ct.Equal(t, find("null"))
		ct.Equal(t, find("1"), "+I[a, 1]")
		ct.Equal(t, find("3"))
		ct.Equal(t, find("1"), "+I[z, 1]")
	})
}

func TestALookupOfManyRowsFindsWhatEachWould(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (id INT, name VARCHAR(9), b BOOLEAN, d DATE)")
		s.exec("INSERT INTO @ VALUES (1, 'n1', true, '2024-03-01'), (1, 'N2', false, NULL), (2, 'n2', NULL, '2024-03-02'), (1400, 'n1400', true, NULL)")
		const columns = "id INT, name STRING, b BOOLEAN, d DATE"
		lines := []string{`{}`}
		for i := range 1500 {
			lines = append(lines, fmt.Sprintf(`{"id":%d,"name":"%c%[1]d"}`, i%1450, "nN"[i/1450]))
		}
		asking := ct.Batch(t, ct.Schema(t, "id INT, name STRING"), lines...)
		for _, by := range [][]int{{0}, {1}, {0, 1}} {
			lookup, err := builtin.Registry().NewLookup(connector.LookupSpec{Keys: by, SourceSpec: connector.SourceSpec{Table: s.table(columns, nil)}})
			ct.Check(t, err)
			defer lookup.Close()
			keys, all, each := asking.Columns[by[0]:by[len(by)-1]+1], connector.NewBatch(ct.Schema(t, columns)), connector.NewBatch(ct.Schema(t, columns))
			askers, err := lookup.(connector.BatchLookup).FindAll(t.Context(), keys, asking.Rows, all)
			ct.Check(t, err)
			var wantAskers []int32
			for _, row := range []int32{0, 1, 2, 3, 4, 1401, 1452, 1453} {
				for ct.Check(t, lookup.Find(t.Context(), keys, int(row), each)); len(wantAskers) < each.Len(); {
					wantAskers = append(wantAskers, row)
				}
			}
			if ct.Equal(t, ct.Lines(all), ct.Lines(each)...); !slices.Equal(askers, wantAskers) || ct.Lines(all)[0] != "+I[1, n1, true, 2024-03-01]" {
				t.Errorf("by %v, the rows %v found %v, and alone %v", by, askers, ct.Lines(all), wantAskers)
			}
		}
	})
}

func TestFailuresNameTheirCauseAndNoSecret(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (n BIGINT)")
		s.exec("INSERT INTO @ VALUES (3000000000)")
		for phrase, table := range map[string]*relplan.Table{
			"column `n`: '3000000000' does not fit INT": s.table("n INT", nil),
			"has no column `other`":                     s.table("other INT", nil),
			"exist":                                     s.table("n INT", nil, "table-name=absent"),
			"fsqlc":                                     s.table("n INT", nil, "password=hunter2"),
		} {
			_, err := ct.ReadAll(t, connector.SourceSpec{Table: table})
			if ct.Fails(t, err, phrase); strings.Contains(err.Error(), "hunter2") {
				t.Error(err)
			}
		}
	})
}

func TestManyUpsertsOfNewAndOldKeys(t *testing.T) {
	const columns = "k STRING, n INT, s STRING, list ARRAY<STRING>, bin BYTES"
	for _, definition := range []string{
		"CREATE TABLE @ (k TEXT, n INT, s VARCHAR(20), list TEXT[], bin BYTEA, PRIMARY KEY (k, n))",
		"CREATE TABLE @_rows (k TEXT, n INT, s TEXT, list TEXT[], bin BYTEA, PRIMARY KEY (k, n)); CREATE VIEW @ AS SELECT * FROM @_rows",
	} {
		s := onPostgres(t)
		s.exec(definition)
		var rows []string
		for n := range 1500 {
			text := []string{`"a\tb\r\n\\."`, `"\\N"`, `"NULL"`, `""`, `null`, `"{\",é}"`}[n%6]
			rows = append(rows, fmt.Sprintf(`{"k":"a\\,\"","n":%d,"s":%s,"list":[%[2]s],"bin":"AFwJ"}`, n, text))
		}
		table := s.table(columns, []string{"k", "n"}, "sink.buffer-flush.max-rows=250")
		ct.WriteAll(t, table, slices.Concat(rows[:1000], []string{`{"k":"a\\,\"","n":1400}`, `{"k":"gone","n":1}`}, rows[900:], []string{`-D{"k":"gone","n":1}`})...)
		ct.SameSet(t, ct.Rows(t, table), ct.Lines(ct.Batch(t, ct.Schema(t, columns), rows...))...)
	}
}

func TestAValueIsNotCutToItsColumn(t *testing.T) {
	for _, column := range []string{"VARCHAR(2)", "CHAR(2)", "@_short"} {
		s := onPostgres(t)
		s.exec("CREATE DOMAIN @_short AS VARCHAR(2); CREATE TABLE @ (id INT PRIMARY KEY, s " + column + ")")
		insert := ct.OpenInsert(t, connector.SinkSpec{Table: s.table("id INT, s STRING", []string{"id"})}, 1, nil)
		insert.Write(0, `{"id":1,"s":"abc"}`)
		ct.Fails(t, insert.Writers[0].Flush(t.Context()), "too long")
		insert.Close()
	}
}

func TestPostgresValuesReadAsOtherTypes(t *testing.T) {
	s := onPostgres(t)
	s.exec("CREATE TABLE @ AS SELECT true AS b, 1e10::float8 AS d, 0.5::float4 AS f, 'infinity'::timestamptz AS z, ''::bytea AS bin, '' AS s, 'NaN'::float8 AS nan")
	ct.Equal(t, ct.Rows(t, s.table("b STRING, d STRING, f DOUBLE, z STRING, bin BYTES, s STRING, nan DOUBLE", nil)), "+I[true, 1.0E10, 0.5, infinity, [], , NaN]")
}

func TestAUniqueValuePassesFromOneRowToAnother(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		s.exec("CREATE TABLE @ (id INT PRIMARY KEY, v INT UNIQUE)")
		s.exec("INSERT INTO @ VALUES (2, 2)")
		table := s.table("id INT, v INT", []string{"id"})
		ct.WriteAll(t, table, `{"id":1,"v":1}`, `+U{"id":2,"v":3}`, `+U{"id":1,"v":2}`)
		ct.SameSet(t, ct.Rows(t, table), "+I[1, 2]", "+I[2, 3]")
	})
}

func TestAFilterInTheDatabaseLosesNoRow(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		idType := "UUID"
		if strings.Contains(s.url, "mysql") {
			idType = "CHAR(36)"
		}
		s.exec("CREATE TABLE @ (s TEXT, n INT, u " + idType + ", f FLOAT(24))")
		const id = "00000000-0000-0000-0000-00000000000a"
		table := s.table("s STRING, n STRING, u STRING, f FLOAT", nil)
		ct.WriteAll(t, table, `{"s":"a\\b!","n":"10","u":"`+id+`","f":1234567.9}`)
		want := `+I[a\b!, 10, ` + id + `, 1234567.9]`
		ct.Equal(t, ct.Rows(t, table), want)
		for _, c := range []struct {
			column   int
			function *function.Definition
			text     string
		}{
			{0, function.Like, `a\b!`}, {0, function.Like, `_\%`}, {1, function.Less, "2"}, {1, function.Equals, "10"},
			{2, function.Like, "%a"}, {2, function.NotEquals, "none"}, {2, function.Equals, id},
		} {
			value, _ := ct.Batch(t, ct.Schema(t, "s STRING"), fmt.Sprintf(`{"s":%q}`, c.text)).Columns[0].Value(0)
			filter := rex.Predicate(c.function, &rex.InputRef{Index: c.column, Result: types.String}, &rex.Literal{Value: value, Result: types.String})
			lines, err := ct.ReadAll(t, connector.SourceSpec{Table: table, Abilities: []relplan.SourceAbility{&relplan.FilterPushDown{Predicates: []rex.Expr{filter}}}})
			ct.Check(t, err)
			ct.Equal(t, lines, want)
		}
	})
}

func TestALookupKeyThatIsNoValueOfItsColumnFindsNothing(t *testing.T) {
	for column, value := range map[string]string{"UUID": "00000000-0000-0000-0000-00000000000a", "INT": "7"} {
		s := onPostgres(t)
		s.exec("CREATE TABLE @ AS SELECT '" + value + "'::" + column + " AS k")
		lookup, err := builtin.Registry().NewLookup(connector.LookupSpec{Keys: []int{0}, SourceSpec: connector.SourceSpec{Table: s.table("k STRING", nil)}})
		ct.Check(t, err)
		defer lookup.Close()
		asking, found := ct.Batch(t, ct.Schema(t, "k STRING"), `{"k":""}`, `{"k":"`+value+`"}`, `{"k":"guest"}`), connector.NewBatch(ct.Schema(t, "k STRING"))
		_, err = lookup.(connector.BatchLookup).FindAll(t.Context(), asking.Columns, asking.Rows, found)
		ct.Check(t, err)
		ct.Equal(t, ct.Lines(found), "+I["+value+"]")
	}
}
