package jdbc

import (
	"fmt"
	"strings"
)

// statement builds SQL and the values that go with it.
type statement struct {
	*database
	sql       strings.Builder
	arguments []any
	filtered  bool
	// input has the rows of a COPY.
	input []byte
	// array is where that of a column is put together.
	array []byte
}

func joinEach(names []string, layout, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf(layout, name)
	}
	return strings.Join(parts, separator)
}

// bind adds a value, and returns what stands for it in the SQL.
func (s *statement) bind(value any) string {
	s.arguments = append(s.arguments, value)
	return s.placeholder(len(s.arguments))
}

// tuple binds values, and returns them as a list in parentheses.
func (s *statement) tuple(values []any) string {
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = s.bind(value)
	}
	return "(" + strings.Join(marks, ", ") + ")"
}

func (s *statement) tuples(rows [][]any) string {
	tuples := make([]string, len(rows))
	for i, values := range rows {
		tuples[i] = s.tuple(values)
	}
	return strings.Join(tuples, ", ")
}

// among returns the condition that columns have the values of one of some rows.
func (s *statement) among(columns []string, rows [][]any) string {
	switch {
	case !s.bulk.takesArrays(columns):
		return "((" + strings.Join(columns, ", ") + ") IN (" + s.tuples(rows) + "))"
	case len(columns) == 1 && !strings.Contains(s.bulk.casts[columns[0]], `"_`):
		return fmt.Sprintf("(%s = ANY (%s::%s[]))", columns[0], s.bind(s.arrayOf(rows, 0)), s.bulk.casts[columns[0]])
	}
	return "((" + strings.Join(columns, ", ") + ") IN (" + s.unnested(columns, rows) + "))"
}

// rows returns what follows the columns of an INSERT.
func (s *statement) rows(columns []string, rows [][]any) string {
	if s.bulk.takesArrays(columns) {
		return s.unnested(columns, rows)
	}
	return "VALUES " + s.tuples(rows)
}

func (s *statement) where(condition string) {
	if s.filtered {
		s.sql.WriteString(" AND " + condition)
	} else {
		s.sql.WriteString(" WHERE " + condition)
	}
	s.filtered = true
}
