package csv

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// byRecord takes every record the long way.
type byRecord struct{ *decoder }

func (d byRecord) Load(buffer []byte) { d.Builder.Load(buffer) }

func TestUsualLinesReadAsAnyRecordDoes(t *testing.T) {
	texts := []string{",", `"`, `""`, `"a,""b"" and more than sixteen ""c"`, "a", "é", " ", "\t", "\r", "\xff", "#", "\n"}
	numbers := []string{"0", "7", "12", "345", "99999", ".", ".5", "-", "e", `"8"`, "/"}
	random, rows := rand.New(rand.NewPCG(1, 2)), 0
	for _, row := range []string{"ROW<a STRING, b STRING>", "ROW<a SMALLINT NOT NULL, b STRING>", "ROW<a DECIMAL(6, 2), b DOUBLE>", "ROW<a BIGINT, b DECIMAL(30, 3)>"} {
		rowType, err := flink.ParseType(row)
		if err != nil {
			t.Fatal(err)
		}
		for range 1500 {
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
			usual := decoding(format.DecodeSpec{Options: format.NewOptions("t", source.Span{}, options), Columns: rowType.Fields})
			got, ending := readAll(usual, file)
			want, wantedEnding := readAll(format.Decoding{NewDecoder: func() format.Decoder { return byRecord{usual.NewDecoder().(*decoder)} }}, file)
			if fmt.Sprint(got, ending) != fmt.Sprint(want, wantedEnding) {
				t.Fatalf("%s, %v, %q gives\n%q, %v\nand not\n%q, %v", row, options, file, got, ending, want, wantedEnding)
			}
			rows += len(got)
		}
	}
	if rows < 10_000 {
		t.Errorf("only %d rows were read", rows)
	}
}

func readAll(decoding format.Decoding, file []byte) (rows [][]byte, _ error) {
	size := int64(len(file))
	reader, err := decoding.ParallelFileOpener(1)(format.Split{Path: "f", Content: io.NewSectionReader(bytes.NewReader(file), 0, size), End: size})
	for err == nil {
		batch, problem := reader.Read()
		for i := 0; problem == nil && i < batch.Len(); i++ {
			rows = append(rows, state.AppendRow(nil, batch.Columns, i))
		}
		err = problem
	}
	return rows, err
}
