package lineage

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/tool/project"
)

// CodeBrokenContract marks a reader that does not fit what a writer of its place writes.
const CodeBrokenContract source.Code = "broken-contract"

// Breach is a reader that does not fit a writer.
type Breach struct {
	Reader, Writer *End
	Place          *Place
	Problems       []string
}

// Reason names the first few problems.
func (b Breach) Reason() string {
	const shown = 3
	reason := strings.Join(b.Problems[:min(len(b.Problems), shown)], "; ")
	if len(b.Problems) > shown {
		reason += fmt.Sprintf("; and %d more", len(b.Problems)-shown)
	}
	return reason
}

// Diagnostics returns a warning at the reader, and then a note at the writer.
func (b Breach) Diagnostics() source.Diagnostics {
	return source.Diagnostics{
		source.Warningf(b.Reader.Span, CodeBrokenContract, "`%s` does not fit what %s writes to '%s': %s",
			b.Reader.Table.ID.Name, filepath.Base(b.Writer.Job.Script), b.Place.Name, b.Reason()).
			WithHelp("change one of the two tables, or define it once for both jobs"),
		{Severity: source.Note, Code: CodeBrokenContract, Span: b.Writer.Span, Message: "it is written here"},
	}
}

// output is one of the distinct ways in which a place is written.
type output struct {
	end *End
	encoding
}

// Breaches holds each reader to the writers of its places that are nearest to it in the tree of folders, since two
// examples in one repository may use a name for different things.
func (m *Map) Breaches() (breaches []Breach) {
	absolute := project.Absolutes()
	foldersOf := func(job *Job) iter.Seq[string] { return project.FoldersAbove(absolute(job.Script)) }
	for _, place := range m.Places {
		if place.Readers == nil || place.Writers == nil {
			continue
		}
		outputs := outputsByFolder(place, foldersOf)
		if len(outputs) == 0 {
			continue
		}
		for _, reader := range place.Readers {
			for folder := range foldersOf(reader.Job) {
				if near := outputs[folder]; near != nil {
					breaches = append(breaches, slices.DeleteFunc(breachesOf(reader, place, near), func(b Breach) bool {
						return project.AreApart(reader.Job.Script, b.Writer.Job.Script)
					})...)
					break
				}
			}
		}
	}
	return breaches
}

func outputsByFolder(place *Place, foldersOf func(*Job) iter.Seq[string]) map[string][]output {
	outputs, seen := map[string][]output{}, map[[2]string]bool{}
	for _, writer := range place.Writers {
		e := writer.encoding
		if e.value.format == "" {
			continue
		}
		signature := fmt.Sprint(e.signature(), writer.updates)
		for folder := range foldersOf(writer.Job) {
			if key := [2]string{folder, signature}; !seen[key] {
				seen[key], outputs[folder] = true, append(outputs[folder], output{writer, e})
			}
		}
	}
	return outputs
}

// breachesOf lets a field be absent where another writer has it, as on a topic with several kinds of event.
func breachesOf(reader *End, place *Place, outputs []output) (breaches []Breach) {
	read := reader.encoding
	found, absences := make([][]misfit, len(outputs)), map[string]int{}
	for i, o := range outputs {
		found[i] = misfits(read, o.encoding, o.end.updates)
		for _, m := range found[i] {
			if m.absent {
				absences[m.field]++
			}
		}
	}
	for i, o := range outputs {
		breach := Breach{Reader: reader, Writer: o.end, Place: place}
		for _, m := range found[i] {
			if !m.absent || i == 0 && absences[m.field] == len(outputs) && reader.uses(m.field) {
				breach.Problems = append(breach.Problems, m.text)
			}
		}
		if breach.Problems != nil {
			breaches = append(breaches, breach)
		}
	}
	return breaches
}

// ReadsBytes reports whether a job reads a place whose writers decide the layout of its rows.
func (j *Job) ReadsBytes() bool {
	return slices.ContainsFunc(j.Reads, func(e *End) bool { return e.encoding.value.family() != unknownFamily })
}

// uses reports whether a reader's job looks at the column that holds a field.
func (e *End) uses(field string) bool {
	column := field
	if i := strings.IndexAny(field, ".["); i >= 0 {
		column = field[:i]
	}
	return e.used == nil || e.used[column] || e.used[field]
}
