package json

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

func newDecoder(t testing.TB, row string) format.Decoder {
	rowType, err := flink.ParseType(row)
	if err != nil {
		t.Fatal(err)
	}
	return decoding(format.DecodeSpec{Options: format.NewOptions("t", source.Span{}, nil), Columns: rowType.Fields}).NewDecoder()
}

func padded(records []byte) []byte {
	return slices.Concat(records, []byte("\n"), bytes.Repeat([]byte(`"}`), format.Padding/2))
}

var seeds = []string{
	`{"n":12345678,"s":"plain","x":[1.5e3,true,null,{"y":"é"}]}`,
	`{"s":"a\u00e9\ud83d\ude00\n", "n": -7, "a key that is longer than sixteen bytes": 0.25}`,
	`{"n":123456789012345678,"n":null,"x":{},"s":"` + strings.Repeat("long ", 30) + `"}`,
	`{"x": [{"a": "q\"\\\"r", "b": [[], -0.5, false]}, {"a": null}], "d": -453.8, "r": {"i": 2147483647, "t": "2024-03-01 10:00:05.250"}}`,
	`{"r": {"t": "2024-03-01 10:00:59.999", "z": [0]}, "d": 9999.99, "n": 1234567890123456, "l": [{"d": 0.1}, {"d": 7}]}`,
}

// agreesWithStandard checks one record on a decoder that has learned others.
func agreesWithStandard(t *testing.T, d format.Decoder, record []byte) {
	d.Load(padded(record))
	err := d.Decode(0, len(record))
	batch := d.Take()
	var members map[string]stdjson.RawMessage
	if !utf8.Valid(record) || stdjson.Unmarshal(record, &members) != nil || members == nil {
		// A record may also be blank, an array of objects, or several values.
		if err == nil && !isValueSequence(record) {
			t.Fatalf("%q is accepted", record)
		}
		return
	}
	if err != nil {
		if problem := err.(*format.DataError); problem.Column == "" && !strings.Contains(problem.Problem, "nested") { //nolint:errorlint // It is never wrapped.
			t.Fatalf("%q is refused: %v", record, err)
		}
		return
	}
	var n *int64
	if raw := members["n"]; raw == nil || stdjson.Unmarshal(raw, &n) == nil {
		if column := batch.Columns[0]; column.IsNull(0) != (n == nil) || n != nil && column.Ints[0] != *n {
			t.Fatalf("%q gives n = %d, NULL %t", record, column.Ints[0], column.IsNull(0))
		}
	}
	var s *string
	if raw := members["s"]; raw == nil || stdjson.Unmarshal(raw, &s) == nil {
		if column := batch.Columns[1]; column.IsNull(0) != (s == nil) || s != nil && column.Text(0) != *s {
			t.Fatalf("%q gives a wrong s", record)
		}
	}
}

func isValueSequence(record []byte) bool {
	for rest := bytes.TrimPrefix(record, []byte("\uFEFF")); len(bytes.Trim(rest, " \t\r\n")) > 0; {
		values := stdjson.NewDecoder(bytes.NewReader(rest))
		if values.Decode(new(stdjson.RawMessage)) != nil {
			return false
		}
		rest = bytes.TrimPrefix(rest[values.InputOffset():], []byte(","))
	}
	return utf8.Valid(record)
}

func FuzzDecode(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		d := newDecoder(t, "ROW<n BIGINT, s STRING>")
		for _, seed := range seeds {
			agreesWithStandard(t, d, []byte(seed))
		}
		agreesWithStandard(t, d, record)
		agreesWithStandard(t, d, record)
	})
}

func TestMutatedRecordsAgreeWithStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := newDecoder(t, "ROW<n BIGINT, s STRING>")
	for range 60000 {
		agreesWithStandard(t, d, mutated(random))
	}
}

func mutated(random *rand.Rand) []byte {
	const alphabet = "{}[]\",:\\ \n\t0123456789.eE+-untrfsxd\x00\x80\xc3"
	record := []byte(seeds[random.IntN(len(seeds))])
	for range random.IntN(3) {
		at := random.IntN(len(record))
		record = slices.Replace(record, at, at+random.IntN(2), []byte{alphabet[random.IntN(len(alphabet))]}[:random.IntN(2)]...)
	}
	if random.IntN(10) == 0 {
		record = record[:random.IntN(len(record))]
	}
	return record
}

// twins returns a check that a record gives the same on decoders that have learned others, with vector instructions
// and without, as on a new one.
func twins(t *testing.T) func(record []byte) {
	rowType, err := flink.ParseType("ROW<n BIGINT, s STRING, d DECIMAL(6, 2), r ROW<i INT, t TIMESTAMP(3)>, l ARRAY<ROW<d DECIMAL(18, 17)>>>")
	if err != nil {
		t.Fatal(err)
	}
	options := format.NewOptions("t", source.Span{}, nil)
	decoders, encode := decoding(format.DecodeSpec{Options: options, Columns: rowType.Fields}), RowEncoder(format.EncodeSpec{Options: options, Columns: rowType.Fields})
	outcome := func(d *decoder, record []byte, asLine bool) (text []byte) {
		if d.Load(padded(record)); !asLine || d.decodeLines(0, len(record)) == 0 {
			text = fmt.Append(nil, d.Decode(0, len(record)))
		} else {
			text = fmt.Append(nil, nil)
		}
		batch := d.Take()
		for _, row := range batch.Rows {
			text, _ = encode(text, batch.Columns, int(row), 0)
		}
		return text
	}
	usual, portable := decoders.NewDecoder().(*decoder), decoders.NewDecoder().(*decoder)
	portable.parser.vectorized = false
	return func(record []byte) {
		want := outcome(decoders.NewDecoder().(*decoder), record, false)
		if bytes.Contains(want, []byte("the record has no key")) {
			return // That depends on what earlier records had.
		}
		for _, d := range []*decoder{usual, portable} {
			for _, asLine := range []bool{false, !bytes.Contains(record, []byte("\n"))} {
				if got := outcome(d, record, asLine); !bytes.Equal(got, want) {
					t.Fatalf("%q gives\n%s\nand not\n%s", record, got, want)
				}
			}
		}
	}
}

func TestWhatWasLearnedChangesNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		check := twins(t)
		for range 500 {
			check(mutated(random))
		}
	}
}

func TestLinesInARowGiveWhatEachDoesAlone(t *testing.T) {
	const rowType = "ROW<n BIGINT, s STRING, d DECIMAL(6, 2), r ROW<i INT, t TIMESTAMP(3)>>"
	random := rand.New(rand.NewPCG(7, 8))
	var lines []byte
	for i := range 20_000 {
		record := fmt.Appendf(nil, `{"n":%d,"s":"%s","r":{"i":%d}}`, random.Int64()>>random.IntN(64), strings.Repeat("s", random.IntN(130)), i)
		if i > 3000 && random.IntN(20) == 0 {
			record = bytes.ReplaceAll(mutated(random), []byte("\n"), nil)
		}
		lines = append(append(lines, record...), '\n')
	}
	read := func(inARow bool) (rows []byte) {
		d := newDecoder(t, rowType).(*decoder)
		d.Load(padded(lines))
		for start := 0; start < len(lines); {
			if next := start; inARow {
				if start = d.decodeLines(start, len(lines)-1); d.Len() > vec.BatchRows {
					t.Fatalf("the lines from %d make a batch of %d rows", next, d.Len())
				}
			}
			if end := start + bytes.IndexByte(lines[start:], '\n'); end >= start && d.Len() < vec.BatchRows {
				_, start = d.Decode(start, end), end+1
			}
			batch := d.Take()
			for row := range batch.Len() {
				rows = state.AppendRow(rows, batch.Columns, row)
			}
		}
		return rows
	}
	if !bytes.Equal(read(true), read(false)) {
		t.Error("the rows differ")
	}
}

func FuzzTwins(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		check := twins(t)
		for _, seed := range seeds {
			check([]byte(seed))
		}
		check(record)
	})
}

// orders returns a function that decodes a buffer of typical events, and the buffer's size.
func orders(t testing.TB) (decode func(), size int) {
	d := newDecoder(t, "ROW<kind INT, refund ROW<id BIGINT>, sale ROW<item BIGINT, buyer BIGINT, cents BIGINT, placed TIMESTAMP(3), note STRING>>")
	random := rand.New(rand.NewPCG(5, 6))
	var records []byte
	for i := range 900 {
		records = fmt.Appendf(records, `{"kind":2,"sale":{"item":%d,"buyer":%d,"cents":%d,"shop":"shop-%d","link":"https://shop.example/%s",`+
			`"placed":"2024-03-01 10:00:%02d.%03d","note":"%s"}}`+"\n", random.IntN(3e5), random.IntN(1e5), random.IntN(1e8)>>random.IntN(20),
			random.IntN(1e4), strings.Repeat("p", 30+random.IntN(16)), i/100, i, strings.Repeat("n", 60))
	}
	buffer := padded(records)
	return func() {
		d.Load(buffer)
		if next := d.(*decoder).decodeLines(0, len(records)-1); next != len(records) {
			t.Fatalf("the line at %d is left", next)
		}
		d.Take()
	}, len(records)
}

func TestDecodingAllocatesNothing(t *testing.T) {
	decode, _ := orders(t)
	if allocations := testing.AllocsPerRun(5, decode); allocations != 0 {
		t.Errorf("%v allocations a batch", allocations)
	}
}

func BenchmarkDecode(b *testing.B) {
	decode, size := orders(b)
	b.SetBytes(int64(size))
	for b.Loop() {
		decode()
	}
}
