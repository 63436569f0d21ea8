package plandiff

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/physical"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// digest hashes values as a plan's JSON spells them, so that no name in Go's source reaches a waiver
// token.
func digest(parts ...any) string { return speller{}.digest(parts) }

// digest is that of parts of the operator. in has the facts of the columns that expressions read.
func (o *operator) digest(in []fact, parts ...any) string {
	return speller{in, o.Node.Config}.digest(parts)
}

func (s speller) digest(parts []any) string { return hashOf(s.all(parts)) }

func hashOf(spelled any) string {
	// Only a value that no plan can hold fails, and jobs with such values are never compared.
	text, err := json.Marshal(spelled, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Errorf("spelling a part of a plan: %w", err))
	}
	hash := sha256.Sum256(text)
	return hex.EncodeToString(hash[:16])
}

// speller turns parts of a plan into plain JSON, with the fact of a column in the place of a reference
// to it. It leaves out what changes no value: names, spans and nullability.
type speller struct {
	input  []fact
	config settings.Settings
}

func spellEach[T any](s speller, values []T) []any {
	spelled := make([]any, len(values))
	for i, value := range values {
		spelled[i] = s.spell(value)
	}
	return spelled
}

func (s speller) all(values []any) []any { return spellEach(s, values) }

func (s speller) spell(value any) any {
	switch value := value.(type) {
	case nil, bool, int, string, []string:
		return value
	case fact:
		return value.hash
	case []fact:
		return spellEach(s, value)
	case []any:
		return s.all(value)
	case *function.Definition:
		if value.User != nil {
			return []any{value.Name, value.User.Class}
		}
		return []any{value.PlanName(), value.Syntax.String()}
	case rex.Expr:
		return s.expr(value)
	case types.Type:
		return []any{value.Kind.String(), value.Precision, value.Scale, value.Class, s.spell(types.Schema(value.Fields))}
	case types.Schema:
		return spellEach(s, value.Types())
	}
	return planned{s, value}
}

func (s speller) expr(e rex.Expr) any {
	switch e := widened(e).(type) {
	case *rex.InputRef:
		return s.column(e.Index)
	case *rex.FieldAccess:
		if _, outer := e.Row.(*rex.CorrelVariable); outer {
			return s.column(e.Index)
		}
		if path := s.namedPath(e); path != nil {
			return []any{"FIELD_ACCESS", path, s.spell(valueKind(e.Type()))}
		}
		return []any{"FIELD_ACCESS", e.Index, s.expr(e.Row)}
	case *rex.Call:
		called, args := s.canonical(e)
		parts := []any{"CALL", s.spell(called), s.spell(e.Result), args, sessionOf(e, s.config)}
		// Facts leave out an integer's width, which a function such as HASH_CODE may go by.
		for _, arg := range e.Args {
			if e.Function != function.Cast && e.Function.Syntax != function.SyntaxBinary && arg.Type().IsInteger() {
				parts = append(parts, arg.Type().Kind.String())
			}
		}
		return parts
	case *rex.PatternRef:
		return []any{"PATTERN_INPUT_REF", e.Variable, s.column(e.Index)}
	case *rex.Literal:
		return rex.Format(&rex.Literal{Value: e.Value, Result: e.Result, SymbolKind: e.SymbolKind}, nil, rex.Digest)
	}
	return rex.Format(e, nil, rex.Digest)
}

// namedPath spells a stored value that is found by names alone, or returns nil.
func (s speller) namedPath(e rex.Expr) []any {
	switch e := e.(type) {
	case *rex.InputRef:
		if e.Index < len(s.input) && s.input[e.Index].container != "" {
			return []any{s.input[e.Index].container}
		}
	case *rex.FieldAccess:
		if path := s.namedPath(e.Row); path != nil {
			return append(path, e.Field().Name)
		}
	}
	return nil
}

// canonical spells a + b as b + a, and a > b as b < a.
func (s speller) canonical(call *rex.Call) (*function.Definition, []any) {
	args := spellEach(s, withoutDefaults(call.Function, withCastsShown(call)))
	switch call.Function {
	case function.Greater:
		return function.Less, []any{args[1], args[0]}
	case function.GreaterOrEqual:
		return function.LessOrEqual, []any{args[1], args[0]}
	case function.Plus, function.Times, function.Equals, function.NotEquals, function.And, function.Or:
		hashes := make([]string, len(args))
		for i, arg := range args {
			hashes[i] = hashOf(arg)
		}
		slices.Sort(hashes)
		return call.Function, []any{hashes}
	}
	return call.Function, args
}

// withoutDefaults leaves out each ON EMPTY and ON ERROR that only says what holds without it.
func withoutDefaults(f *function.Definition, args []rex.Expr) []rex.Expr {
	find := func(keyword string) int {
		return slices.IndexFunc(args, func(arg rex.Expr) bool {
			symbol, ok := arg.(*rex.Literal)
			return ok && symbol.Result.Kind == types.KindSymbol && symbol.Value.Text == keyword
		})
	}
	switch f {
	case function.JSONExists:
		if at := find("FALSE"); at >= 0 {
			return args[:at]
		}
	case function.JSONValue:
		if at := find("NULL"); at >= 0 && at+2 <= len(args) {
			return withoutDefaults(f, slices.Concat(args[:at], args[at+2:]))
		}
	}
	return args
}

// withCastsShown returns a call's arguments, with the casts that the evaluator makes to equate two columns of numbers.
func withCastsShown(call *rex.Call) []rex.Expr {
	if call.Function != function.Equals || slices.ContainsFunc(call.Args, func(arg rex.Expr) bool {
		_, isColumn := arg.(*rex.InputRef)
		return !isColumn || !arg.Type().IsNumeric()
	}) {
		return call.Args
	}
	args := slices.Clone(call.Args)
	for i, to := range call.Function.Coerce(function.Call{Arguments: rex.Arguments(args)}) {
		if !args[i].Type().SameValues(to) {
			args[i] = rex.Cast(args[i], to)
		}
	}
	return args
}

// widened returns what is under the casts that change no value: to a wider integer, or to a longer VARCHAR.
func widened(e rex.Expr) rex.Expr {
	cast, ok := rex.AsCall(e, function.Cast)
	if !ok {
		return e
	}
	from, to := cast.Args[0].Type(), cast.Result
	if from.IsInteger() && to.IsInteger() && from.Kind.MaxInteger() <= to.Kind.MaxInteger() ||
		from.Kind == types.KindVarChar && to.Kind == types.KindVarChar && from.Precision <= to.Precision {
		return widened(cast.Args[0])
	}
	return e
}

func (s speller) column(index int) any {
	if index < len(s.input) {
		return s.input[index].hash
	}
	return []any{"INPUT_REF", index}
}

// over leaves out the constants that no call reads, since a plan file adds the frames' offsets to them.
func (s speller) over(spec execnode.OverSpec) any {
	parts := []any{spec.PartitionKeys}
	for _, group := range spec.Groups {
		parts = append(parts, group.Order, physical.FrameText(group.Frame), group.Calls)
		for _, call := range group.Calls {
			for _, arg := range call.Args {
				parts = append(parts, pick(spec.Constants, arg-spec.InputColumns))
			}
		}
	}
	return s.all(parts)
}

// planned is a value that jsonplan spells, with its members in the order of their names.
type planned struct {
	speller
	value any
}

func (p planned) MarshalJSON() ([]byte, error) {
	text, err := jsonplan.Marshal(p.value,
		spelledAs(p.expr), spelledAs(p.over),
		spelledAs(func(t types.Type) any { return p.spell(t) }),
		spelledAs(func(row types.Schema) any { return p.spell(row) }),
		json.MarshalToFunc(withoutName))
	if _, isOperator := p.value.(execnode.Operator); isOperator && err == nil {
		text, err = withoutUpdateBefore(text)
	}
	if err != nil {
		return nil, err
	}
	err = text.Format(jsontext.ReorderRawObjects(true), jsontext.AllowInvalidUTF8(true))
	return text, err
}

func spelledAs[T any](spell func(T) any) *json.Marshalers {
	return json.MarshalToFunc(func(out *jsontext.Encoder, value T) error { return json.MarshalEncode(out, spell(value)) })
}

func withoutName(out *jsontext.Encoder, call relplan.AggCall) error {
	if call.Name == "" {
		return errors.ErrUnsupported
	}
	call.Name = ""
	return json.MarshalEncode(out, call)
}

// withoutUpdateBefore drops whether -U rows go out, which does not change what is kept.
func withoutUpdateBefore(operator jsontext.Value) (jsontext.Value, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(operator, &members); err != nil {
		return nil, err
	}
	delete(members, "generateUpdateBefore")
	return json.Marshal(members)
}
