package plandiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// fact is something about a plan, such as how a column derives from the tables. Facts with one hash
// are the same. The text is for people, and may leave much out.
type fact struct {
	hash, text string
	// container stands for a stored row whose fields are found by name, whatever other fields it has.
	container string
	// uncast is, for a value that was only cast to a wider type, the hash of what it was before.
	uncast string
	// attribute is, for an event time that was cast to an ordinary timestamp, the hash of that event time.
	attribute string
}

// longestText keeps the texts of nested expressions from doubling at each level.
const longestText = 120

func newFact(text string, parts ...any) fact {
	return fact{hash: digest(parts...), text: shortened(text)}
}

func shortened(text string) string {
	if len(text) > longestText {
		return strings.ToValidUTF8(text[:longestText], "") + "..."
	}
	return text
}

// plain returns a fact that its text says in full.
func plain(format string, args ...any) fact {
	text := fmt.Sprintf(format, args...)
	return newFact(text, text)
}

func texts(facts []fact) []string {
	texts := make([]string, len(facts))
	for i, f := range facts {
		texts[i] = f.text
	}
	return texts
}

func list(facts []fact) fact { return newFact("("+strings.Join(texts(facts), ", ")+")", facts) }

func sameFacts(a, b []fact) bool {
	return slices.EqualFunc(a, b, func(x, y fact) bool { return x.hash == y.hash })
}

func pick[T any](columns []T, ordinals ...int) []T {
	var picked []T
	for _, ordinal := range ordinals {
		if ordinal >= 0 && ordinal < len(columns) {
			picked = append(picked, columns[ordinal])
		}
	}
	return picked
}

// derive returns the fact of an expression over columns with the given facts.
func (o *operator) derive(e rex.Expr, in []fact) fact {
	if ref, ok := widened(e).(*rex.InputRef); ok && ref.Index < len(in) {
		return in[ref.Index]
	}
	words := []string{rex.Format(e, texts(in), rex.Infix)}
	for part := range rex.All(e) {
		if call, ok := part.(*rex.Call); ok {
			words = union(words, sessionOf(call, o.Node.Config)...)
		}
	}
	derived := fact{hash: o.digest(in, e), text: shortened(strings.Join(words, " ")), uncast: o.widenedFrom(e, in)}
	if cast, ok := rex.AsCall(e, function.Cast); ok {
		if from := cast.Args[0].Type(); from.TimeAttribute == types.Rowtime && from.Materialized().SameValues(cast.Result) {
			derived.attribute = o.derive(cast.Args[0], in).hash
		}
	}
	return derived
}

func (o *operator) deriveAll(exprs []rex.Expr, in []fact) []fact {
	facts := make([]fact, len(exprs))
	for i, e := range exprs {
		facts[i] = o.derive(e, in)
	}
	return facts
}

func byHash(x, y fact) int { return cmp.Compare(x.hash, y.hash) }
