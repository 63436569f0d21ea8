package csv_test

import (
	"strings"
	"testing"

	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
)

const stock = "id INT, name STRING, qty INT"

func TestDecode(t *testing.T) {
	ct.RunFileCases(t, "csv", []ct.FileCase{
		{Name: "quotes", Columns: stock, Content: "1,\"a,\"\"b\"\"\r\nc\" ,2\r\n\"3\",5\" disk,4,\r\n", Want: "+I[1, a,\"b\"\r\nc, 2]\n+I[3, 5\" disk, 4]"},
		{Name: "escapes", Columns: stock, Options: []string{`escape-character=\`, `field-delimiter=\t`}, Content: "1\ta\\\tb\\n\\\\\t2", Want: "+I[1, a\tb\n\\, 2]"},
		{Name: "wide delimiter", Columns: stock, Options: []string{"field-delimiter=¦"}, Content: "1¦\"¦\n©\"¦2", Want: "+I[1, ¦\n©, 2]"},
		{Name: "no quotes", Columns: stock, Options: []string{"disable-quote-character=true"}, Content: "1,\"a,2\n", Want: "+I[1, \"a, 2]"},
		{Name: "comments and NULL", Columns: stock, Options: []string{"allow-comments=true", "null-literal=n/a"},
			Content: "# it's \"so\n1,n/a,n/a\n2,#,3", Want: "+I[1, null, null]\n+I[2, #, 3]"},
		{Name: "nested", Columns: "xs ARRAY<INT>, r ROW<a STRING, b INT>", Content: "1;2,x;3\n\"\",\n", Want: "+I[[1, 2], +I[x, 3]]\n+I[[], null]"},
		{Name: "one column keeps blank lines", Columns: "s STRING", Content: "a\n\nb\n", Want: "+I[a]\n+I[]\n+I[b]"},
		{Name: "errors ignored", Columns: stock, Options: []string{"ignore-parse-errors=true"}, Content: "1,a,x\n2,b\n3,c,4,5\n",
			Want: "+I[1, a, null]\n+I[2, b, null]"},
		{Name: "trimmed", Columns: "a STRING, b STRING, xs ARRAY<STRING>", Options: []string{"trim-spaces=true", "empty-string-as-null=true"},
			Content: " a ,  \" q,\n \" ,x; y ;;z\n\"\",\t,\n", Want: "+I[a,  q,\n , [x, y, null, z]]\n+I[null, null, []]"},
		{Name: "extra cells dropped", Columns: stock, Options: []string{"ignore-trailing-unmappable=true"}, Content: "1,a,2,x,y\n", Want: "+I[1, a, 2]"},
		{Name: "no trailing comma", Columns: stock, Options: []string{"allow-trailing-comma=false"}, Content: "1,a,2,\n", Error: []string{"found 4"}},
		{Name: "all cells needed", Columns: stock, Options: []string{"fail-on-missing-columns=true", "ignore-parse-errors=true"},
			Content: "1,a\n2,b,3\n", Want: "+I[2, b, 3]"},
		{Name: "short row", Columns: stock, Content: "1,a,2\n2,b\n", Error: []string{"data:2: expected 3 cells, found 2"}},
		{Name: "long row", Columns: stock, Content: "1,\"a\n\",2\n2,b,3,4\n", Error: []string{"data:3: expected 3 cells, found 4"}},
		{Name: "open quote", Columns: stock, Content: "1,\"a,2\n2,b,3\n", Error: []string{"data:1:", "never closed"}},
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "+I[1, a, 2]"
	ct.RunFileCases(t, "csv", []ct.FileCase{
		{Name: "byte-order mark and spaces", Columns: stock, Content: "\uFEFF 1,a, 2 \r\n", Want: clean},
		{Name: "carriage returns", Columns: stock, Content: "1,a,2\r1,a,2\r", Want: clean + "\n" + clean},
		{Name: "header", Columns: stock, Content: "id,name,qty\n1,a,2\n", Want: clean, Warning: "header"},
		{Name: "data that repeats most names", Columns: "a STRING, n INT, b STRING", Content: "a,1,b\n", Want: "+I[a, 1, b]"},
		{Name: "header in another order", Columns: stock, Content: "\" Qty\",spare,ID,Name\n2,x,1,a\n", Want: clean, Warning: "header"},
		{Name: "space after each comma", Columns: stock, Content: "id, name, qty\n1, \"a\", 2\n1,a,2\n", Want: clean + "\n" + clean, Warning: "header"},
		{Name: "title", Columns: stock, Content: "Stock,,\n\nMarch\nid,name,qty\n1,a,2\n", Want: clean, Warning: "title"},
		{Name: "empty rows", Columns: stock, Content: "\n1,a,2\n,,\n \n", Want: clean, Warning: "empty row"},
		{Name: "empty cells", Columns: "n INT, s STRING, d DATE", Content: ",,2024-03-01\n1,,\n", Want: "+I[null, , 2024-03-01]\n+I[1, , null]", Warning: "NULL"},
		{Name: "dates", Columns: "d DATE, ts TIMESTAMP(3)", Content: "2024/03/01,2024-03-01T10:00\n", Want: "+I[2024-03-01, 2024-03-01T10:00]", Warning: "year"},
		{Name: "semicolons", Columns: stock, Content: "1;a;2\n", Error: []string{"data:1:", "'csv.field-delimiter' = ';'"}},
		{Name: "header with tabs", Columns: stock, Content: "id\tname\tqty\n", Options: []string{"ignore-parse-errors=true"}, Error: []string{`'\t'`}},
		{Name: "header lacks a column", Columns: stock, Content: "qty,id\n1,2\n", Error: []string{"column `name`", "header"}},
		{Name: "header with other names", Columns: stock, Content: "key,label,count\n", Error: []string{"'key' is not a valid INT", "header"}},
		{Name: "decimal comma", Columns: "m DECIMAL(5, 2)", Content: `"2,50"`, Error: []string{"'2,50'", "decimal point"}},
		{Name: "thousands", Columns: "n INT", Content: "1.000", Error: []string{"'1.000'"}},
		{Name: "word for NULL", Columns: stock, Content: "1,a,N/A", Error: []string{"column `qty`", "'csv.null-literal' = 'N/A'"}},
		{Name: "another encoding", Columns: stock, Content: "1,caf\xe9,2", Error: []string{"not UTF-8"}},
	})
}

func TestEncode(t *testing.T) {
	content, lines := ct.RoundTrip(t, ct.EveryType, []string{"format=csv", "csv.null-literal=n/a"}, ct.EveryTypeRows()...)
	ct.Equal(t, lines, ct.Lines(ct.Batch(t, ct.Schema(t, ct.EveryType), ct.EveryTypeRows()...))...)
	ct.Equal(t, strings.Split(content, "\n")[:1], `1,true,7,300,9000000000,1.1,1.0E10,1E+2,12345678901234567890.123456789,`+
		`"naïve, ""☕""",2024-02-29,13:45:30,"2024-02-29 13:45:30.123","2024-02-29 13:45:30.123456",Af8=`)
}

func TestRowOfNullsIsNoEmptyRow(t *testing.T) {
	_, lines := ct.RoundTrip(t, "a INT, b INT", []string{"format=csv"}, `{}`)
	ct.Equal(t, lines, "+I[null, null]")
}

func TestTextCannotBreakOutOfItsCell(t *testing.T) {
	options := []string{"format=csv", "csv.disable-quote-character=true", "csv.escape-character=^"}
	_, lines := ct.RoundTrip(t, stock, options, `{"id":1,"name":"a,^\n2","qty":3}`)
	ct.Equal(t, lines, "+I[1, a,^\n2, 3]")
}
