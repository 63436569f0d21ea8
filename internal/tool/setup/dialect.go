package setup

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/validate"
)

type kind uint8

const (
	unmarked kind = iota
	flinkSQL
	otherSQL
	template
	flinkTemplate
	buildOutput
)

// script is a file of SQL in some dialect.
type script struct {
	name string
	file *source.File
	kind kind
	// words is its tokens with a space between, in upper case and with no comments.
	words string
	// creates and uses hold the last parts of the names of tables and views.
	creates, uses []string
}

func pattern(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(" (?:" + strings.Join(alternatives, "|") + ") ") })
}

// The patterns match a script's words. Each mark is one that the usual other engines do not share.
var (
	flinkMarks = pattern(`'CONNECTOR(?:\.TYPE)?' =`, `NOT ENFORCED`, `WATERMARK FOR`, `SET '[\w.-]+' =`, `USE CATALOG`, `STATEMENT SET`,
		`CREATE CATALOG (?:IF NOT EXISTS )?\S+ WITH`, `PROCTIME \(`, `DESCRIPTOR \(`, `(?:TUMBLE|HOP|SESSION)_(?:START|END) \(`, `FOR SYSTEM_TIME AS OF`,
		`LATERAL TABLE`, `TIMESTAMP_LTZ`, `TO_TIMESTAMP_LTZ`, `METADATA (?:FROM|VIRTUAL)`, `INTO \d+ BUCKETS`, `TEMPORARY SYSTEM FUNCTION`,
		`SET (?:TABLE|EXECUTION|PIPELINE|PARALLELISM) \.`, `/\*\+ OPTIONS`, `\$ROWTIME`, `'CHANGELOG\.MODE'`, `'(?:KEY|VALUE)\.FORMAT' =`)
	otherMarks = pattern(`ENGINE =`, `AUTO_INCREMENT`, `(?:TBL)?PROPERTIES \(`, `(?:DUPLICATE|AGGREGATE|UNIQUE) KEY`, `PRIMARY KEY`,
		`FOREIGN KEY`, `; (?:GRANT|REVOKE|COPY|FLUSH|LOCK|COMMIT|DECLARE|EXEC|DO|VACUUM|LOAD DATA|\\)`, `GO (?:;|CREATE|INSERT|USE|ALTER|DROP|EXEC)`, `EMIT CHANGES`, `KAFKA_TOPIC`,
		`CREATE (?:OR REPLACE )?(?:UNIQUE |EXTERNAL )?(?:INDEX|USER|ROLE|PUBLICATION|EXTENSION|SEQUENCE|TRIGGER|STREAM|SCHEMA|PROCEDURE|SOURCE|SINK|ROUTINE)`,
		`CREATE EXTERNAL`, `CREATE OR REPLACE (?:TEMP|TEMPORARY|GLOBAL|FUNCTION)`, `STORED (?:AS|BY)`, `USING (?:DELTA|PARQUET|ICEBERG|CSV|HUDI|PAIMON)`,
		`REPLICA IDENTITY`, `: : \w+`, `LATERAL VIEW`, `INSERT OVERWRITE TABLE`, `SET (?:HIVE|SPARK|MAPRED|MAPREDUCE) \.`, `SET (?:@|NAMES|SEARCH_PATH|GLOBAL)`,
		`ON CONFLICT \(`, `ALTER SYSTEM`, `ENV \{`, `CREATE (?:FOREIGN|SERVER)`, `- > >`,
		`TABLE [^;]*[(,] \S+ (?:DATETIME|TEXT|(?:BIG)?SERIAL|TIMESTAMPTZ|JSONB|VARCHAR2|NVARCHAR) (?:[(),]|NOT|NULL|DEFAULT|PRIMARY|UNIQUE|COMMENT)`,
		`SHOW SCHEMAS`, `INFORMATION_SCHEMA \.`, `CREATE NAMESPACE`)
	// rivalMarks are those of engines whose tables look like Flink's.
	rivalMarks = pattern(`CREATE TABLE \S+ WITH \( [^;]*'TYPE' = '(?:SOURCE|SINK)'`, `FORMAT \w+ ENCODE \w+`, `CREATE (?:SOURCE|SINK)`, `USING (?:ICEBERG|HUDI|PAIMON|DELTA)`)
	// queryEngine names those that read the tables that Flink writes.
	queryEngine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[^a-z])(?:duckdb|trino|presto|dremio|spark|athena|snowflake|bigquery|ksql|ksqldb)[^/]*(?:/[^/]*)?$`)
	})
	confluentMarks = pattern(`\$ROWTIME`, `'CHANGELOG\.MODE' =`, `'(?:KEY|VALUE)\.FORMAT' = '\w+-REGISTRY'`, `'KAFKA\.(?:RETENTION\.TIME|CLEANUP-POLICY)'`)
	createdName    = pattern(`(?:TABLE|VIEW) (?:IF NOT EXISTS )?(?:\S+ \. )*(\S+) (?:\(|AS|WITH|LIKE)`)
	usedName       = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(` (?:FROM|JOIN|INTO|OVERWRITE|UPDATE) (?:\S+ \. )*(\w+)`)
	})
	createdTable = pattern(`CREATE TABLE (?:IF NOT EXISTS )?(?:\S+ \. )?\S+ \([^;]*;`)
)

func (r *repository) newScript(name string) *script {
	s := &script{name: name, file: r.read(name)}
	if r.isBuildOutput(name) {
		s.kind = buildOutput
		return s
	}
	if s.file == nil {
		s.kind = otherSQL
		return s
	}
	s.words = wordsOf(s.file.Text)
	for _, m := range createdName().FindAllStringSubmatch(s.words, -1) {
		s.creates = append(s.creates, m[1])
	}
	for _, m := range usedName().FindAllStringSubmatch(s.words, -1) {
		s.uses = append(s.uses, m[1])
	}
	switch _, isTemplate := validate.JinjaTag(s.file); {
	case isTemplate && flinkMarks().MatchString(s.words):
		s.kind = flinkTemplate
	case isTemplate:
		s.kind = template
	case rivalMarks().MatchString(s.words):
		s.kind = otherSQL
	case flinkMarks().MatchString(s.words):
		s.kind = flinkSQL
	case otherMarks().MatchString(s.words), queryEngine().MatchString(name) && !strings.Contains(strings.ToLower(path.Base(name)), "flink"):
		s.kind = otherSQL
	}
	return s
}

// wordsOf keeps of a string only what could be an option's key or a format's name.
func wordsOf(text string) string {
	var words strings.Builder
	words.WriteString(" ; ")
	for token := range flink.Tokens(text) {
		word := text[token.Start:token.End]
		if _, rest, _ := strings.Cut(word, "\n"); strings.HasPrefix(word, "/*") && token.End == len(text) && rest != "" {
			// A comment that is never closed would hide the dialect.
			return words.String() + wordsOf(strings.ReplaceAll(rest, "/*", ""))
		} else if token.Name != "" {
			word = token.Name
		} else if len(word) > 60 || strings.ContainsAny(word, " ;\n") && word != ";" {
			word = "''"
		}
		words.WriteString(strings.ToUpper(strings.ReplaceAll(word, " ", "_")) + " ")
	}
	return words.String() + "; "
}

func (s *script) isOfConfluent() bool {
	return confluentMarks().MatchString(s.words) && !strings.Contains(s.words, " 'CONNECTOR' = ")
}

func (s *script) opensCatalog() bool {
	return strings.Contains(s.words, " USE CATALOG ") || strings.Contains(s.words, " CREATE CATALOG ")
}

// needsCatalog reports whether a script creates a table that has no connector, and does not say in which catalog.
func (s *script) needsCatalog() bool {
	for _, statement := range createdTable().FindAllString(s.words, -1) {
		if !strings.Contains(statement, " 'CONNECTOR") && !strings.Contains(statement, " LIKE ") {
			return !s.opensCatalog()
		}
	}
	return false
}

// isMostlyUnparsed tells another dialect from a few slips: Flink parses at most half of several statements.
func (s *script) isMostlyUnparsed() bool {
	statements, faults := flink.Parse(s.file)
	unparsed := len(slices.DeleteFunc(source.DiagnosticsOf(faults), func(d *source.Diagnostic) bool { return d.Code != "syntax" }))
	return unparsed >= 3 && unparsed >= len(statements) && !strings.Contains(s.file.Text, "${")
}

// settleUnmarked gives a script with no mark the dialect of the nearest that create the tables that it uses, or else
// that of most of its nearest neighbours. In doubt it is Flink's, since an excluded script is never checked.
func (r *repository) settleUnmarked() {
	type key struct{ folder, table string }
	votes := map[key]int{}
	for _, s := range r.scripts {
		vote := map[kind]int{flinkSQL: 1, flinkTemplate: 1, otherSQL: -1, template: -1}[s.kind]
		if vote == 0 {
			continue
		}
		for folder := range foldersOf(s.name) {
			for _, table := range append([]string{""}, s.creates...) {
				votes[key{folder, table}] += vote
			}
		}
	}
	nearest := func(s *script, tables []string) (sum int, found bool) {
		for folder := range foldersOf(s.name) {
			for _, table := range tables {
				vote, ok := votes[key{folder, table}]
				sum, found = sum+vote, found || ok
			}
			if found {
				break
			}
		}
		return sum, found
	}
	for _, s := range r.ofKind(unmarked) {
		sum, found := nearest(s, s.uses)
		if !found && s.isMostlyUnparsed() {
			sum = -1
		} else if !found {
			sum, _ = nearest(s, []string{""})
		}
		if s.kind = flinkSQL; sum < 0 {
			s.kind = otherSQL
		}
	}
}
