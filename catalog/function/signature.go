package function

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// The codes of the diagnostics that Infer gives.
const (
	CodeArguments source.Code = "wrong-arguments"
	CodeBareNull  source.Code = "untyped-null"
)

// errMismatch is how Returns refuses arguments where there is no more to say than the usage.
var errMismatch = errors.New("the arguments do not fit")

// family is a set of types that a signature can name.
type family struct {
	has func(types.Type) bool
	// typical is the type that a bare NULL gets, if it can stand there.
	typical types.Type
}

func kindIs(kinds ...types.Kind) func(types.Type) bool {
	return func(t types.Type) bool { return slices.Contains(kinds, t.Kind) }
}

var families = map[string]family{
	"ANY":       {has: func(t types.Type) bool { return t.Kind != types.KindNull && t.Kind != types.KindSymbol }},
	"ANY/NULL":  {has: func(t types.Type) bool { return t.Kind != types.KindSymbol }},
	"KEYWORD":   {has: kindIs(types.KindSymbol)},
	"CLAUSE":    {has: func(types.Type) bool { return true }},
	"BOOLEAN":   {kindIs(types.KindBoolean), types.Boolean},
	"INT":       {kindIs(types.KindTinyInt, types.KindSmallInt, types.KindInt), types.Int},
	"INTEGER":   {types.Type.IsInteger, types.TinyInt},
	"EXACT":     {types.Type.IsExactNumeric, types.Int},
	"NUMERIC":   {types.Type.IsNumeric, types.Int},
	"STRING":    {types.Type.IsText, types.VarChar(1)},
	"BYTES":     {types.Type.IsBinary, types.VarBinary(1)},
	"TIME":      {has: kindIs(types.KindTime)},
	"TIMESTAMP": {has: types.Type.IsTimestamp},
	"DATETIME":  {has: types.Type.IsDatetime},
	"INTERVAL":  {has: types.Type.IsInterval},
	"BITMAP":    {kindIs(types.KindBitmap), types.Bitmap},
	"VARIANT":   {has: kindIs(types.KindVariant)},
	"ARRAY":     {has: kindIs(types.KindArray)},
	"MAP":       {has: kindIs(types.KindMap)},
	"MULTISET":  {has: kindIs(types.KindMultiset)},
	"ROW":       {has: types.Type.IsComposite},
	"OBJECT":    {has: kindIs(types.KindStructured)},
}

// parameter is one entry of a signature.
type parameter struct {
	name, family       string
	optional, repeated bool
}

// overloads reads the alternatives of a signature.
func overloads(signature string) (all [][]parameter) {
	for alternative := range strings.SplitSeq(signature, " | ") {
		var parameters []parameter
		for entry := range strings.SplitSeq(alternative, ", ") {
			var p parameter
			entry, p.optional = strings.CutSuffix(entry, "?")
			entry, p.repeated = strings.CutSuffix(entry, "...")
			if p.name, p.family, _ = strings.Cut(entry, " "); entry != "" {
				parameters = append(parameters, p)
			}
		}
		all = append(all, parameters)
	}
	return all
}

// fit returns the arguments with a type for each bare NULL, or false where they do not fit.
func fit(parameters []parameter, args []Argument, takesBareNull bool) ([]Argument, bool) {
	typed := slices.Clone(args)
	for i, arg := range args {
		if len(parameters) == 0 {
			return nil, false
		}
		switch f := families[parameters[0].family]; {
		case f.has(arg.Type):
		case arg.Type.Kind == types.KindNull && takesBareNull && !f.typical.IsUnknown():
			typed[i].Type = f.typical
		default:
			return nil, false
		}
		if !parameters[0].repeated {
			parameters = parameters[1:]
		}
	}
	return typed, len(parameters) == 0 || parameters[0].optional || parameters[0].repeated
}

// Infer checks the arguments of a call, and gives the type of its result. An error is a diagnostic with
// no span. An argument of unknown type makes the result unknown.
func (d *Definition) Infer(args []Argument) (Inference, error) {
	if slices.ContainsFunc(args, func(arg Argument) bool { return arg.Type.IsUnknown() }) {
		return Inference{}, nil
	}
	for _, parameters := range overloads(d.Signature) {
		typed, ok := fit(parameters, args, d.TakesBareNull)
		if !ok {
			continue
		}
		inference, err := d.Returns(typed)
		if errors.Is(err, errMismatch) {
			continue
		}
		if inference.Arguments == nil && slices.ContainsFunc(args, isBareNull) {
			inference.Arguments = typesOf(typed)
		}
		return inference, err
	}
	return Inference{}, d.mismatch(args)
}

func isBareNull(arg Argument) bool { return arg.Type.Kind == types.KindNull }

func (d *Definition) mismatch(args []Argument) error {
	var given []string
	for _, arg := range args {
		if arg.Type.Kind != types.KindSymbol {
			given = append(given, arg.Type.Materialized().AsNullable().String())
		}
	}
	found := refusef("`%s` does not take (%s)", d.Name, strings.Join(given, ", "))
	if slices.ContainsFunc(args, isBareNull) {
		found.Code = CodeBareNull
		return found.WithHelp("give NULL a type, as in CAST(NULL AS STRING)")
	}
	return found.WithHelp("write %s", strings.Join(d.Forms(), "\n   or "))
}

// refusef is how Returns refuses arguments for a reason of its own.
func refusef(format string, args ...any) *source.Diagnostic {
	return source.Errorf(source.Span{}, CodeArguments, format, args...)
}

// Forms returns each way to write a call.
func (d *Definition) Forms() (forms []string) {
	if d.Usage != "" {
		return strings.Split(d.Usage, " | ")
	}
	for _, parameters := range overloads(d.Signature) {
		forms = append(forms, d.form(parameters))
	}
	return forms
}

func (d *Definition) form(parameters []parameter) string {
	word := func(i int) string {
		return parameters[i].name + " " + strings.TrimSuffix(parameters[i].family, "/NULL")
	}
	switch d.Syntax {
	case SyntaxBinary:
		return fmt.Sprintf("%s %s %s", word(0), d.Name, word(1))
	case SyntaxPrefix:
		return d.Name + " " + word(0)
	case SyntaxPostfix:
		return word(0) + " " + d.Name
	case SyntaxFunctionID:
		return d.Name
	}
	list, separator := "", ""
	for i, p := range parameters {
		switch {
		case p.repeated:
			list += " [" + separator + word(i) + " ...]"
		case p.optional:
			list += " [" + separator + word(i) + "]"
		default:
			list += separator + word(i)
		}
		separator = ", "
	}
	return d.Name + "(" + strings.TrimSpace(list) + ")"
}
