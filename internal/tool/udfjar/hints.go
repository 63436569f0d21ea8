package udfjar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// returnsTrue is the bytecode iconst_1, ireturn.
const returnsTrue = "\x04\xac"

func (f udf) signature() (s catalog.Signature, err error) {
	switch {
	case f.method == "":
		return s, fmt.Errorf("a catalog file cannot describe a %s", f.baseName)
	case len(f.named("getTypeInference")) > 0:
		return s, errors.New("its own getTypeInference computes its types")
	case len(f.named(f.method)) == 0:
		return s, fmt.Errorf("it has no public method %s", f.method)
	}
	var all []catalog.Overload
	for _, m := range f.named(f.method) {
		overloads, err := f.overloadsOf(m)
		if err != nil {
			return s, err
		}
		for _, o := range overloads {
			if !slices.ContainsFunc(all, func(other catalog.Overload) bool { return fmt.Sprint(other) == fmt.Sprint(o) }) {
				all = append(all, o)
			}
		}
	}
	s = catalog.Signature{Kind: f.kind, Async: f.async, Overload: all[0]}
	if len(all) > 1 {
		s.Overloads = all[1:]
	}
	s.Volatile = slices.ContainsFunc(f.named("isDeterministic"), func(m method) bool { return string(m.code) != returnsTrue })
	return s, nil
}

// overloadsOf gives a method one overload for each @FunctionHint that has inputs, or else its own.
func (f udf) overloadsOf(m method) (overloads []catalog.Overload, err error) {
	// A hint with only an output holds for all the others. The method's comes first.
	var output []annotation
	var withInputs []annotation
	for _, hint := range slices.Concat(functionHints(m.annotations), functionHints(f.annotations)) {
		if _, has := inputsOf(hint); has {
			withInputs = append(withInputs, hint)
		} else {
			output = append(output, nested(hint, "output")...)
		}
	}
	if withInputs == nil {
		o, err := f.reflected(m)
		if err == nil {
			o.Result, err = f.resultOf(m, output)
		}
		return []catalog.Overload{o}, err
	}
	for _, hint := range withInputs {
		inputs, _ := inputsOf(hint)
		o := catalog.Overload{Variadic: hint.values["isVarArgs"] == 1 && len(inputs) > 0, Parameters: make([]types.Type, len(inputs))}
		for i, input := range inputs {
			if o.Parameters[i], err = hinted([]annotation{input}, javaType{name: "java.lang.Object"}.sql); err != nil {
				return nil, err
			}
		}
		if o.Result, err = f.resultOf(m, append(nested(hint, "output"), output...)); err != nil {
			return nil, err
		}
		overloads = append(overloads, o)
	}
	return overloads, nil
}

func (f udf) reflected(m method) (o catalog.Overload, err error) {
	o.Variadic = m.flags&flagVarargs != 0 && len(m.takes) > f.skipped
	for i := f.skipped; i < len(m.takes); i++ {
		var hints []annotation
		if i < len(m.parameters) {
			hints = ofKind(m.parameters[i], "DataTypeHint")
			for _, argument := range ofKind(m.parameters[i], "ArgumentHint") {
				hints = append(hints, nested(argument, "type")...)
			}
		}
		t, err := hinted(hints, m.takes[i].sql)
		if err != nil {
			return o, err
		}
		if o.Variadic && i == len(m.takes)-1 && t.Kind == types.KindArray {
			t = t.Element()
		} else if o.Variadic && i == len(m.takes)-1 && t.IsBinary() && hints == nil {
			t = types.TinyInt.AsNotNull()
		}
		o.Parameters = append(o.Parameters, t)
	}
	return o, nil
}

func (f udf) resultOf(m method, output []annotation) (result types.Type, err error) {
	hints, derive := slices.Concat(output, ofKind(m.annotations, "DataTypeHint")), m.returns.sql
	switch f.kind {
	case function.KindScalar:
		if f.async && len(m.takes) > 0 && len(m.takes[0].args) == 1 {
			derive = m.takes[0].args[0].sql
		}
	case function.KindTable:
		hints, derive = append(hints, ofKind(f.annotations, "DataTypeHint")...), f.result.row
	case function.KindAggregate:
		hints, derive = append(slices.Clip(output), ofKind(f.annotations, "DataTypeHint")...), f.result.sql
	}
	if result, err = hinted(hints, derive); err == nil && result.IsUnknown() {
		err = errors.New("its result is of any type")
	}
	return result, err
}

// hinted returns the type of the first hint, or else the one that a class implies. It is unknown for any type.
func hinted(hints []annotation, derive func() (types.Type, error)) (types.Type, error) {
	if len(hints) == 0 {
		return derive()
	}
	text, _ := hints[0].values["value"].(string)
	switch {
	case hints[0].values["inputGroup"] == "ANY":
		return types.Unknown, nil
	case text == "":
		return types.Unknown, errors.New("one of its hints names no type")
	}
	t, err := flink.ParseType(quoteFieldNames(text))
	if err != nil {
		return t, fmt.Errorf("its hint %q is not a type of a catalog file", text)
	}
	return t, nil
}

// namedField matches two words at the start of an item, such as a field's name and its type.
var namedField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([<(,]\s*)(\w+)(\s+([A-Za-z]+))`) })

// quoteFieldNames lets a field be named by a reserved word, as a hint may and SQL may not.
func quoteFieldNames(text string) string {
	continuesType := strings.Fields("NOT NULL ARRAY MULTISET WITH WITHOUT PRECISION VARYING YEAR MONTH DAY HOUR MINUTE SECOND")
	return namedField().ReplaceAllStringFunc(text, func(item string) string {
		m := namedField().FindStringSubmatch(item)
		if slices.Contains(continuesType, strings.ToUpper(m[4])) {
			return item
		}
		return m[1] + "`" + m[2] + "`" + m[3]
	})
}

func ofKind(annotations []annotation, name string) (found []annotation) {
	for _, a := range annotations {
		if a.kind == "Lorg/apache/flink/table/annotation/"+name+";" {
			found = append(found, a)
		}
	}
	return found
}

func functionHints(annotations []annotation) []annotation {
	hints := ofKind(annotations, "FunctionHint")
	for _, several := range ofKind(annotations, "FunctionHints") {
		hints = append(hints, nested(several, "value")...)
	}
	return hints
}

// nested returns the annotation, or the list of them, that is an element of another.
func nested(a annotation, element string) (found []annotation) {
	values, isList := a.values[element].([]any)
	if !isList {
		values = []any{a.values[element]}
	}
	for _, value := range values {
		if inner, ok := value.(annotation); ok {
			found = append(found, inner)
		}
	}
	return found
}

// inputsOf returns a @DataTypeHint for each argument, and whether the hint lists them at all.
func inputsOf(hint annotation) (inputs []annotation, has bool) {
	for _, element := range []string{"arguments", "argument"} {
		if _, has := hint.values[element]; has {
			for _, argument := range nested(hint, element) {
				inputs = append(inputs, append(nested(argument, "type"), annotation{})[0])
			}
			return inputs, true
		}
	}
	_, has = hint.values["input"]
	return nested(hint, "input"), has
}
