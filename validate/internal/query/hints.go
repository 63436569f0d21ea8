package query

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/relplan"
)

var multiJoinHint = settings.Feature{
	Name: "the hint " + relplan.MultiJoinHint, Since: settings.Flink23,
	Instead: "leave it out; on Flink 2.2, '" + settings.MultiJoin.Name + "' merges all the joins of a job",
}

// queryHints is the hints of one SELECT, one for each table that they name.
type queryHints struct {
	targets []hintTarget
	// offered says that the query has a join or an aggregate that a hint could be about.
	offered bool
}

type hintTarget struct {
	hint    relplan.Hint
	table   ast.Text
	matched bool
}

func (b *builder) queryHints(hints []ast.Hint) *queryHints {
	resolved := &queryHints{}
	for _, hint := range hints {
		add := func(table ast.Text, options map[string]string) {
			target := hintTarget{hint: relplan.Hint{Name: hint.Name, Options: options, Span: hint.Span()}, table: table}
			resolved.targets = append(resolved.targets, target)
		}
		switch {
		case hint.Name == relplan.StateTTLHint:
			if hint.Options == nil {
				b.errorf(hint, codeBadHint, "STATE_TTL takes tables and durations, as in STATE_TTL('orders' = '1d')")
			}
			for _, option := range hint.Options {
				if _, err := settings.ParseDuration(option.Value.Value); err != nil {
					b.errorf(option.Value, codeBadHint, "%v", err)
				}
				add(option.Key, map[string]string{"ttl": option.Value.Value})
			}
		case hint.Name == relplan.LookupHint:
			b.checkLookupOptions(hint)
			if table, ok := hint.Options.Find("table"); ok {
				add(table.Value, hint.Options.Map())
			} else {
				b.errorf(hint, codeBadHint, "LOOKUP has to name its table, as in LOOKUP('table' = 'customers', 'async' = 'false')")
			}
		case hint.Name == relplan.MultiJoinHint && !multiJoinHint.In(b.Functions.Flink()):
			b.report(multiJoinHint.Refusal(b.Functions.Flink(), hint.Span()))
		case hint.Name == relplan.MultiJoinHint && b.Settings.IsBatch():
			b.errorf(hint, codeBadHint, "Flink takes %s only in streaming mode", hint.Name)
		case hint.Name == relplan.MultiJoinHint, slices.Contains(relplan.BatchJoinHints(), hint.Name):
			if hint.List == nil {
				b.errorf(hint, codeBadHint, "%s has to name a table, as in %[1]s(customers)", hint.Name)
			}
			for _, table := range hint.List {
				add(table, nil)
			}
		default:
			b.report(ignoredHint(hint, "after SELECT", append(relplan.BatchJoinHints(), relplan.StateTTLHint, relplan.LookupHint)))
		}
	}
	return resolved
}

func (b *builder) checkLookupOptions(hint ast.Hint) {
	options := settings.Settings(hint.Options.Map())
	for _, err := range []error{
		valueError(settings.Bool("async", ""), options), valueError(settings.Bool("shuffle", ""), options),
		valueError(settings.Enum("output-mode", "ordered", "allow_unordered"), options),
		valueError(settings.Int("capacity", ""), options), valueError(settings.Duration("timeout", ""), options),
		valueError(settings.Enum("retry-predicate", "lookup_miss"), options),
		valueError(settings.Enum("retry-strategy", "fixed_delay"), options),
		valueError(settings.Duration("fixed-delay", ""), options), valueError(settings.Int("max-attempts", ""), options),
	} {
		if err != nil {
			b.errorf(hint, codeBadHint, "%v", err)
		}
	}
	retry := []string{"retry-predicate", "retry-strategy", "fixed-delay", "max-attempts"}
	missing := slices.DeleteFunc(slices.Clone(retry), func(key string) bool { return options[key] != "" })
	if len(missing) > 0 && len(missing) < len(retry) {
		b.errorf(hint, codeBadHint, "to retry a lookup, LOOKUP also needs %s", listed(missing))
	}
}

func valueError[T any](key settings.Key[T], options settings.Settings) error {
	_, err := key.Read(options)
	return err
}

func ignoredHint(hint ast.Hint, place string, known []string) *source.Diagnostic {
	return source.Warningf(hint.Span(), codeBadHint, "the hint %s has no effect %s", hint.Name, place).Suggest(hint.Name, known)
}

// forJoin returns the hints that name a table which is by itself one side of a join.
func (h *queryHints) forJoin(left, right *relation) []relplan.Hint {
	h.offered = true
	return h.matching(func(relplan.Hint) bool { return true }, left, right)
}

// forAggregate returns the hints that name the only table of a grouped query.
func (h *queryHints) forAggregate(input *relation) []relplan.Hint {
	isTTL := func(hint relplan.Hint) bool { return hint.Name == relplan.StateTTLHint }
	h.offered = h.offered || slices.ContainsFunc(h.targets, func(t hintTarget) bool { return isTTL(t.hint) })
	return h.matching(isTTL, input)
}

func (h *queryHints) matching(applies func(relplan.Hint) bool, inputs ...*relation) []relplan.Hint {
	var hints []relplan.Hint
	for i := range h.targets {
		target := &h.targets[i]
		for input, side := range inputs {
			if len(side.tables) == 1 && applies(target.hint) && side.tables[0].isCalled(target.table.Value) {
				target.matched, target.hint.Input = true, input
				hints = append(hints, target.hint)
			}
		}
	}
	return hints
}

// isCalled reports whether a hint's name for a table, which may have dots, names this one.
func (t fromTable) isCalled(name string) bool {
	for start := range t.path {
		if strings.Join(t.path[start:], ".") == name {
			return true
		}
	}
	return false
}

func (b *builder) reportUnmatched(hints *queryHints) {
	for _, target := range hints.targets {
		if target.matched {
			continue
		}
		d := source.Errorf(target.table.Span().Or(target.hint.Span), codeBadHint,
			"%s names `%s`, which no join or aggregate of this SELECT reads",
			target.hint.Name, target.table.Value).WithHelp("a table that has an alias goes by that alias")
		if !hints.offered {
			d.Severity = source.Warning
		}
		b.report(d)
	}
}

// optionsHint returns the options of the OPTIONS hints on a table, or nil.
func (b *builder) optionsHint(hints []ast.Hint) ast.Options {
	var options ast.Options
	for _, hint := range hints {
		switch {
		case hint.Name != relplan.OptionsHint:
			b.report(ignoredHint(hint, "on a table", []string{relplan.OptionsHint}))
		case !settings.OptionHints.Get(b.Settings):
			b.errorf(hint, codeBadHint, "OPTIONS hints are switched off by '%s'", settings.OptionHints.Name)
		case hint.Options == nil:
			b.errorf(hint, codeBadHint, "OPTIONS takes keys and values, as in OPTIONS('csv.ignore-parse-errors' = 'true')")
		default:
			options = append(options, hint.Options...)
		}
	}
	return options
}
