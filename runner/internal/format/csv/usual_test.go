package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// byRecord takes every record the long way.
type byRecord struct{ *decoder }

func (d byRecord) StartFile(head []byte) (format.Framing, error) {
	framing, err := d.decoder.StartFile(head)
	framing.DecodeLines, framing.SkipLines = nil, nil
	return framing, err
}

func TestUsualLinesReadAsAnyRecordDoes(t *testing.T) {
	texts := []string{",", `"`, `""`, `"a,""b"" and more than sixteen ""c"`, "\"two\r\nlines\"", "a", "é", " ", "\t", "\r", "\xff", "#", "\n", "^"}
	numbers := []string{"0", "7", "12", "345", "99999", ".", ".5", "-", "e", `"8"`, "/"}
	random, rows := rand.New(rand.NewPCG(1, 2)), 0
	for _, row := range []string{"ROW<a STRING, b STRING>", "ROW<a SMALLINT NOT NULL, b STRING>", "ROW<a DECIMAL(6, 2), b DOUBLE>", "ROW<a BIGINT, b DECIMAL(30, 3)>"} {
		rowType, err := flink.ParseType(row)
		if err != nil {
			t.Fatal(err)
		}
		for range 1000 {
			var file []byte
			for cell := range 2 * random.IntN(1<<random.IntN(8)) {
				pieces := numbers
				if rowType.Fields[cell%2].Type.IsText() {
					pieces = texts
				}
				for range 1 + random.IntN(1+random.IntN(3)) {
					file = append(file, pieces[random.IntN(len(pieces))]...)
				}
				file = append(file, []string{",", "\n", ",", "\r\n"}[cell%4]...)
			}
			options := map[string]string{"ignore-parse-errors": fmt.Sprint(random.IntN(4) > 0), "allow-comments": fmt.Sprint(random.IntN(2) > 0)}
			options[specs.CSVDropExtra.Name], options[specs.CSVTrailingComma.Name] = fmt.Sprint(random.IntN(4) == 0), fmt.Sprint(random.IntN(2) == 0)
			if random.IntN(3) == 0 {
				options[specs.CSVEscape.Name] = "^"
			}
			usual := decoding(format.DecodeSpec{Options: format.NewOptions("t", source.Span{}, options), Columns: rowType.Fields})
			got, ending := readFrom(usual, file, 0)
			slow := format.Decoding{NewDecoder: func() format.Decoder { return byRecord{usual.NewDecoder().(*decoder)} }}
			want, wantedEnding := readFrom(slow, file, 0)
			if fmt.Sprint(got, ending) != fmt.Sprint(want, wantedEnding) {
				t.Fatalf("%s, %v, %q gives\n%q, %v\nand not\n%q, %v", row, options, file, got, ending, want, wantedEnding)
			}
			cut := random.Int64N(int64(len(file)) + 1)
			rest, _ := readFrom(usual, file, cut)
			if wantedRest, _ := readFrom(slow, file, cut); fmt.Sprint(rest) != fmt.Sprint(wantedRest) {
				t.Fatalf("%s, %v, %q from %d gives\n%q\nand not\n%q", row, options, file, cut, rest, wantedRest)
			}
			rows += len(got)
		}
	}
	if rows < 5000 {
		t.Errorf("only %d rows were read", rows)
	}
}

func TestABadRecordWithAQuotedLineBreakIsIgnoredLikeAnyOther(t *testing.T) {
	options := format.NewOptions("t", source.Span{}, map[string]string{"ignore-parse-errors": "true"})
	columns := types.Schema{{Name: "id", Type: types.Int.AsNotNull()}, {Name: "note", Type: types.String}}
	rows, err := readFrom(decoding(format.DecodeSpec{Options: options, Columns: columns}), []byte("1,\"a\nb\"\n,\"no\nid\"\n3,c\n"), 0)
	if len(rows) != 2 || !errors.Is(err, io.EOF) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func readFrom(decoding format.Decoding, file []byte, start int64) (rows [][]byte, _ error) {
	size := int64(len(file))
	reader, err := decoding.ParallelFileOpener(1)(format.Split{Path: "f", Content: io.NewSectionReader(bytes.NewReader(file), 0, size), Start: start, End: size})
	for err == nil {
		batch, problem := reader.Read()
		for i := 0; problem == nil && i < batch.Len(); i++ {
			rows = append(rows, state.AppendRow(nil, batch.Columns, i))
		}
		err = problem
	}
	return rows, err
}
