package flink

import (
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
)

// Hive is Flink's Hive dialect: its DDL, and those of its queries that mean the same in Flink's own.
// It shares that dialect's grammar, with Hive's strings, reserved words and names in lower case.
type Hive struct{}

// Statement implements ast.Parser.
func (Hive) Statement(in *ast.Input, offset int) (ast.Statement, int, error) {
	p := newParser(in, offset)
	p.lexer.hive = true
	statement, next, err := p.wholeStatement(p.hiveStatement)
	if p.readsQuery {
		// Hive's queries have more syntax than this grammar, so what it cannot read may well be valid.
		for _, d := range source.DiagnosticsOf(err) {
			if d.Code == codeSyntax {
				d.Code, d.Message = source.CodeUnsupported, "fsqlc cannot read this query in the Hive dialect: "+d.Message
			}
		}
	}
	return statement, next, err
}

func (p *parser) notInHive(at source.Span, feature string) *source.Diagnostic {
	return source.Unsupportedf(at, "%s in the Hive dialect", feature)
}

func (p *parser) hiveStatement() ast.Statement {
	switch second := p.peek(1).key; {
	case second == "CATALOG", second == "MODULE", second == "MODULES":
		// These names are Flink's, and keep their letter case.
		p.lexer.hive = false
	case p.atAny("FROM", "MSCK", "ANALYZE", "TRUNCATE", "LOAD"), p.peek(2).key == "MACRO", p.atAny("DESC", "DESCRIBE") && second == "FORMATTED":
		p.fail(p.notInHive(p.here(), "this statement"))
	}
	statement := p.statement()
	ast.Inspect(statement, p.keepHiveMeaning)
	return statement
}

// hiveCommand parses a statement whose grammar is Hive's own, or returns nil.
func (p *parser) hiveCommand() locatable {
	switch {
	case p.at("CREATE", "TEMPORARY", "TABLE"), p.at("CREATE", "TEMPORARY", "EXTERNAL"):
		p.fail(p.notInHive(p.here(), "temporary tables"))
	case p.at("CREATE", "TABLE"), p.at("CREATE", "EXTERNAL"):
		return p.hiveTable()
	case p.accept("CREATE", "VIEW"):
		return p.hiveView()
	case p.accept("CREATE", "DATABASE"), p.accept("CREATE", "SCHEMA"):
		return p.hiveDatabase()
	case p.accept("ALTER", "TABLE"):
		return p.hiveAlter(ast.TableObject, p.hiveTableChange)
	case p.accept("ALTER", "DATABASE"), p.accept("ALTER", "SCHEMA"):
		return p.hiveAlter(ast.DatabaseObject, p.hiveDatabaseChange)
	case p.at("DROP", "SCHEMA"):
		p.tokens[p.position+1].key = "DATABASE"
	case p.at("DROP", "TABLE"):
		p.next()
		drop := p.drop()
		p.accept("PURGE")
		return drop
	}
	return nil
}

func (p *parser) hiveInsert() *ast.Insert {
	mark := p.mark()
	p.expect("INSERT")
	insert := &ast.Insert{Overwrite: p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"}
	if insert.Overwrite && p.atAny("LOCAL", "DIRECTORY") {
		p.fail(p.notInHive(p.here(), "writing to a directory"))
	}
	if !p.accept("TABLE") && insert.Overwrite {
		p.expect("TABLE")
	}
	if insert.Table = p.path(); p.accept("PARTITION") {
		// A column with no value is a dynamic partition, which the query's last columns fill, as in Flink.
		for _, value := range parenthesized(p, p.hivePartitionValue) {
			if value.Value != nil {
				insert.Partition = append(insert.Partition, value)
			}
		}
	}
	if p.at("IF", "NOT") {
		p.fail(p.notInHive(p.here(), "INSERT with IF NOT EXISTS"))
	}
	if p.at("(") && p.peek(1).isName() {
		insert.Columns = parenthesized(p, p.path)
	}
	insert.Query = p.query()
	insert.Loc = p.since(mark)
	return insert
}

func (p *parser) hivePartitionValue() ast.PartitionValue {
	if p.peek(1).key != "=" {
		return ast.PartitionValue{Column: p.name()}
	}
	return p.partitionValue()
}

// hiveReserved holds the words that Flink reserves and that cannot be a name in the Hive dialect either.
var hiveReserved = sync.OnceValue(func() map[string]bool {
	return setOf(`ALL ALTER AND ARRAY AS BETWEEN BIGINT BINARY BOOLEAN BOTH BY CASE CAST CHAR COLUMN CONSTRAINT CREATE CROSS CUBE CURRENT
		CURRENT_DATE CURRENT_TIMESTAMP DATE DECIMAL DELETE DESCRIBE DISTINCT DOUBLE DROP ELSE END EXCEPT EXISTS EXTERNAL FALSE FETCH FLOAT FOR
		FROM FULL FUNCTION GROUP GROUPING HAVING IN INNER INSERT INT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT LOCAL MINUS NOT
		NULL OF ON OR ORDER OUTER OVER PARTITION PRIMARY RANGE RIGHT RLIKE ROLLUP ROW ROWS SELECT SET SMALLINT TABLE TABLESAMPLE THEN TIMESTAMP
		TO TRUE UNION UPDATE USER USING VALUES VARCHAR WHEN WHERE WINDOW WITH`)
})

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// hiveToken reads what Hive spells in its own way, if that comes next.
func (l *lexer) hiveToken(rest string) (token, bool) {
	switch {
	case strings.HasPrefix(rest, "'"), strings.HasPrefix(rest, `"`):
		return l.hiveString(rest), true
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "!="):
		t := l.take(symbol, 2)
		t.key = map[string]string{"==": "=", "!=": "<>"}[t.key]
		return t, true
	case isDigit(rest, 0):
		// The letter of 1L gives the number a type, and would be taken for an alias.
		if length := numberLength(rest); length < len(rest) && isLetter(rune(rest[length])) {
			return l.take(symbol, length+1), true
		}
	}
	return token{}, false
}

// likeEscapes keeps the backslash before % and _, as Hive does for LIKE.
var likeEscapes = strings.NewReplacer(`\\`, `\\`, `\%`, `\\%`, `\_`, `\\_`)

func (l *lexer) hiveString(rest string) token {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			t := l.take(stringLiteral, i+1)
			t.prefix, t.value = "E", likeEscapes.Replace(rest[1:i])
			return t
		}
	}
	return l.take(unclosedString, len(rest))
}
