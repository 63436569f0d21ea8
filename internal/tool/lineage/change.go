package lineage

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
)

// OutputChange is a change to the bytes that a job writes to a place.
type OutputChange struct {
	// Table and Place name where they go, and Span is where the new job writes them.
	Table, Place string
	Span         source.Span
	// Changes lists what a reader of the old output would no longer get, and Added the new fields.
	Changes, Added []string
	// Refused says why a schema registry, under its default rule BACKWARD, refuses the new schema.
	Refused []string
}

// OutputChanges compares what two versions of a job write to the places that the older one writes.
func OutputChanges(before, after *Job) (changes []OutputChange) {
	for _, place := range Link([]*Job{before, after}).Places {
		olds, news := endsOf(before, place.Writers), endsOf(after, place.Writers)
		if len(olds) > 0 && len(news) == 0 {
			changes = append(changes, OutputChange{Table: olds[0].Table.ID.Name, Place: place.Name, Span: after.Span, Changes: []string{abandoned}})
		}
		for _, end := range news {
			if len(olds) == 0 {
				break
			}
			old := olds[max(slices.IndexFunc(olds, func(e *End) bool { return e.Table.ID == end.Table.ID }), 0)]
			if change := outputChange(old, end); change.Changes != nil || change.Added != nil || change.Refused != nil {
				change.Table, change.Place, change.Span = end.Table.ID.Name, place.Name, end.Span
				changes = append(changes, change)
			}
		}
	}
	return changes
}

const abandoned = "the job no longer writes there"

func endsOf(job *Job, ends []*End) []*End {
	return slices.DeleteFunc(slices.Clone(ends), func(e *End) bool { return e.Job != job })
}

func outputChange(before, after *End) (change OutputChange) {
	old, now := before.encoding, after.encoding
	if old.value.format == "" && now.value.format == "" {
		return change
	}
	add := func(format string, args ...any) {
		change.Changes = append(change.Changes, fmt.Sprintf(format, args...))
	}
	if old.upserts != now.upserts {
		add("the connector was '%s', and is '%s'", before.Table.Connector(), after.Table.Connector())
	} else if now.upserts && after.updates && !before.updates {
		add("its rows are now updated by key")
	}
	for i, pair := range [][2]part{{old.key, now.key}, {old.value, now.value}} {
		was, is, of := pair[0], pair[1], [...]string{" of the key", ""}[i]
		if was.format != is.format {
			add("the format%s was '%s', and is '%s'", of, was.format, is.format)
			continue
		}
		if a, b := was.spelling(), is.spelling(); a[1] != b[1] {
			add("'%s' was '%s', and is '%s'", b[0], a[1], b[1])
		}
		for j, field := range was.fields {
			switch k := is.fields.Index(field.Name); {
			case k < 0:
				add("`%s`%s is no longer written", field.Name, of)
			case !field.Type.Materialized().Equal(is.fields[k].Type.Materialized()):
				add("`%s`%s was %s, and is %s", field.Name, of, field.Type.Materialized(), is.fields[k].Type.Materialized())
			case j != k && (is.family() == csvFamily || is.format == "avro"):
				add("`%s`%s was column %d, and is column %d", field.Name, of, j+1, k+1)
			}
		}
		for _, field := range is.fields {
			if was.fields.Index(field.Name) < 0 {
				change.Added = append(change.Added, "`"+field.Name+"`"+of)
			}
		}
		if is.isRegistered() {
			// BACKWARD asks that the new schema can read what the old one wrote.
			for _, m := range partMisfits(is, was, false) {
				if !m.absent {
					change.Refused = append(change.Refused, "with the new schema as the reader's, "+m.text)
				}
			}
		}
	}
	return change
}

// NewBreaches returns the readers among other jobs that break when one job takes the place of another.
func NewBreaches(before, after *Job, others []*Job) (breaches []Breach) {
	type problem struct {
		reader *End
		text   string
	}
	known := map[problem]bool{}
	// The job comes first, so that it is the writer that a breach names.
	then := Link(append([]*Job{before}, others...))
	for _, breach := range then.Breaches() {
		for _, text := range breach.Problems {
			known[problem{breach.Reader, text}] = known[problem{breach.Reader, text}] || breach.Writer.Job == before
		}
	}
	now := Link(append([]*Job{after}, others...))
	for _, breach := range now.Breaches() {
		breach.Problems = slices.DeleteFunc(breach.Problems, func(text string) bool { return known[problem{breach.Reader, text}] })
		if breach.Writer.Job == after && breach.Reader.Job != after && len(breach.Problems) > 0 {
			breaches = append(breaches, breach)
		}
	}
	for _, writer := range before.Writes {
		for _, place := range writer.Places {
			for _, reader := range place.Readers {
				if reader.Job != before && !slices.ContainsFunc(reader.Places, func(p *Place) bool { return p.Writers != nil }) {
					breaches = append(breaches, Breach{reader, writer, place, []string{"no job writes there any more"}})
				}
			}
		}
	}
	return breaches
}
