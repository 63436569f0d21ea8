package validate

import (
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
)

// Define executes a script without its jobs, and returns what it defined and what is wrong with the rest.
// CREATE TABLE AS defines its table.
func (s *Session) Define(file *source.File) (defined []catalog.Definition, diagnostics source.Diagnostics) {
	s.skipsJobs = true
	defer func() { s.skipsJobs = false }()
	var unparsed source.Diagnostics
	defined = s.Catalogs.Record(func() {
		for step := range s.Script(file) {
			if diagnostics = append(diagnostics, step.Diagnostics...); step.Statement == nil {
				unparsed = append(unparsed, step.Diagnostics...)
			}
		}
	})
	if unparsed != nil {
		jobs := jobsIn(file.Text)
		diagnostics = slices.DeleteFunc(diagnostics, func(d *source.Diagnostic) bool {
			return slices.Contains(unparsed, d) && slices.ContainsFunc(jobs, func(job flink.Piece) bool {
				return int(d.Span.Start) >= job.Offset && int(d.Span.Start) <= job.Offset+len(job.Text)
			})
		})
	}
	return defined, diagnostics
}

// HasJobs reports whether a script has a statement that starts as a job does, or a CREATE TABLE AS.
func HasJobs(file *source.File) bool {
	if len(jobsIn(file.Text)) > 0 {
		return true
	}
	for token := range flink.Tokens(file.Text) {
		if slices.Contains([]string{"MATERIALIZED", "AS"}, token.Key) {
			statements, _ := flink.Parse(file)
			return slices.ContainsFunc(statements, NeedsPlan)
		}
	}
	return false
}

// jobsIn goes by the first word, so that it finds a job with a syntax error too.
func jobsIn(text string) []flink.Piece {
	pieces, rest := flink.Split(text)
	return slices.DeleteFunc(append(pieces, rest), func(piece flink.Piece) bool {
		return !slices.ContainsFunc([]string{"INSERT", "SELECT", "WITH", "VALUES", "(", "EXECUTE", "EXPLAIN", "COMPILE", "BEGIN"},
			func(word string) bool { return flink.StartsWith(piece.Text, word) })
	})
}

func (s *Session) skips(statement ast.Statement) bool {
	switch statement.(type) {
	case ast.Query, *ast.ExecutePlan, *ast.Insert, *ast.StatementSet, *ast.Explain, *ast.CompilePlan:
		return s.skipsJobs
	}
	return false
}

// loadDDL loads a catalog in SQL. One with jobs is some job's own script: its SETs are not for others, and that
// script or another may CREATE the same again.
func (s *Session) loadDDL(file *source.File) source.Diagnostics {
	if !HasJobs(file) {
		_, diagnostics := s.Define(file)
		return diagnostics
	}
	inForce, badSettings := s.settings, s.badSettings
	s.badSettings, s.tentative = map[string]*source.Diagnostic{}, true
	_, diagnostics := s.Define(file)
	s.settings, s.badSettings, s.tentative = inForce, badSettings, false
	return diagnostics
}

// settle notes that a statement has created a catalog, a database or a function.
func (s *Session) settle(id catalog.Identifier) {
	if s.tentative {
		s.provisional[id] = true
	} else {
		delete(s.provisional, id)
	}
}
