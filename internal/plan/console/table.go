package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/english"
)

// Null is how a table shows NULL.
const Null = "<NULL>"

// grid is the column widths of a table in the style of Flink's SQL client.
type grid []int

func (g grid) border() string {
	var line strings.Builder
	for _, width := range g {
		line.WriteString("+" + strings.Repeat("-", width+2))
	}
	return line.String() + "+\n"
}

// appendCell right-aligns a cell. One that is too wide pushes the border out, so that nothing is cut.
func appendCell[Text string | []byte](line []byte, cell Text, width int) []byte {
	for i := range len(cell) {
		if cell[i] < ' ' || cell[i] > '~' {
			return append(append(append(line, "| "...), runewidth.FillLeft(Printable(string(cell)), width)...), ' ')
		}
	}
	const spaces = "                                "
	line = append(line, "| "...)
	for gap := width - len(cell); gap > 0; gap -= len(spaces) {
		line = append(line, spaces[:min(gap, len(spaces))]...)
	}
	return append(append(line, cell...), ' ')
}

const rowEnd = "|\n"

func (g grid) row(cells []string) string {
	var line []byte
	for i, cell := range cells {
		line = appendCell(line, cell, g[i])
	}
	return string(line) + rowEnd
}

func (g grid) header(names []string) string { return g.border() + g.row(names) + g.border() }

// Table writes a result whose rows are all known.
func Table(w io.Writer, names []string, rows [][]string) error {
	if len(rows) == 0 {
		_, err := fmt.Fprintln(w, "Empty set")
		return err
	}
	g := make(grid, len(names))
	for _, cells := range append([][]string{names}, rows...) {
		for i, cell := range cells {
			g[i] = max(g[i], runewidth.StringWidth(cell))
		}
	}
	var text strings.Builder
	text.WriteString(g.header(names))
	for _, cells := range rows {
		text.WriteString(g.row(cells))
	}
	_, err := fmt.Fprintf(w, "%s%s%s in set\n", text.String(), g.border(), english.Count(len(rows), "row"))
	return err
}

// Stream writes the rows of a query as they come, in columns as wide as their types suggest.
type Stream struct {
	w     io.Writer
	grid  grid
	names []string
	// changelog adds a first column with each row's kind.
	changelog bool
	rows      int
	lines     []byte
}

// NewStream returns a table that has written nothing yet.
func NewStream(w io.Writer, columns types.Schema, changelog bool) *Stream {
	s := &Stream{w: w, changelog: changelog}
	if changelog {
		s.names, s.grid = []string{"op"}, grid{len("op")}
	}
	for _, column := range columns {
		s.names = append(s.names, column.Name)
		s.grid = append(s.grid, max(runewidth.StringWidth(column.Name), typeWidth(column.Type), len(Null)))
	}
	return s
}

// Row writes one change, and the header before the first.
func (s *Stream) Row(kind types.RowKind, cells []string) error {
	if s.changelog {
		cells = append([]string{kind.String()}, cells...)
	}
	return s.write([]byte(s.grid.row(cells)), 1)
}

// Batch is Row for each row of a batch.
func (s *Stream) Batch(batch *vec.Batch, cells *Cells) error {
	s.lines = s.lines[:0]
	widths := s.grid[len(s.grid)-len(batch.Columns):]
	for _, row := range batch.Rows {
		if s.changelog {
			s.lines = appendCell(s.lines, batch.Kinds[row].String(), s.grid[0])
		}
		for i, width := range widths {
			s.lines = appendCell(s.lines, cells.Text(batch, i, int(row)), width)
		}
		s.lines = append(s.lines, rowEnd...)
	}
	return s.write(s.lines, len(batch.Rows))
}

func (s *Stream) write(lines []byte, rows int) error {
	if rows == 0 {
		return nil
	}
	if s.rows == 0 {
		lines = append([]byte(s.grid.header(s.names)), lines...)
	}
	s.rows += rows
	_, err := s.w.Write(lines)
	return err
}

// Close ends the table.
func (s *Stream) Close() error {
	if s.rows == 0 {
		return Table(s.w, nil, nil)
	}
	_, err := fmt.Fprintf(s.w, "%s%s in set\n", s.grid.border(), english.Count(s.rows, "row"))
	return err
}

func typeWidth(t types.Type) int {
	fraction := min(t.Precision, 1) + t.Precision
	switch t.Kind {
	case types.KindBoolean, types.KindTinyInt, types.KindSmallInt:
		return len("-32768")
	case types.KindInt:
		return len("-2147483648")
	case types.KindBigInt:
		return len("-9223372036854775808")
	case types.KindDecimal:
		return t.Precision + len("-.")
	case types.KindDate:
		return len("2024-03-01")
	case types.KindTime:
		return len("10:00:00") + fraction
	case types.KindTimestamp, types.KindTimestampLTZ:
		return len("2024-03-01 10:00:00") + fraction
	}
	return 30
}
