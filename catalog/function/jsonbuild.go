package function

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
)

// The functions that make JSON. The first argument of JSONObject and JSONArray is the keyword NULL or ABSENT.
var (
	JSONString = &Definition{
		Name: "JSON_STRING", Signature: "value ANY/NULL", Returns: writable(0, strict(types.String)),
		Changes: builtJSONChanges,
		Bind:    withJSONWriters(func(c *cursor, writers []jsonWriter) { c.setAppended(writers[0](c.buffer(), c.args[0], c.row)) }),
		Doc:     "The value as JSON, with keys sorted.", Example: Example{"JSON_STRING(MAP['a', ARRAY[1]])", `{"a":[1]}`},
	}
	JSONObject = &Definition{
		Name: "JSON_OBJECT", SeesNulls: true, MakesJSON: true, Signature: "onNull KEYWORD, part ANY/NULL...",
		Returns: writable(1, jsonObjectType), Bind: bindJSONObject, Changes: builtJSONChanges,
		Usage: "JSON_OBJECT([KEY] key VALUE value, ... [NULL or ABSENT ON NULL])", Doc: "A JSON object, with keys sorted.",
		Example: Example{"JSON_OBJECT('b' VALUE 1, 'a' VALUE JSON_ARRAY())", `{"a":[],"b":1}`},
	}
	JSONArray = &Definition{
		Name: "JSON_ARRAY", SeesNulls: true, MakesJSON: true, Signature: "onNull KEYWORD, value ANY/NULL...",
		Returns: writable(1, exactly(types.String.AsNotNull())), Bind: withJSONWriters(jsonArray), Changes: builtJSONChanges,
		Usage: "JSON_ARRAY(value, ... [ABSENT or NULL ON NULL])", Doc: "A JSON array, by default without NULLs.",
		Example: Example{"JSON_ARRAY(1, 'a', CAST(NULL AS INT))", `[1,"a"]`},
	}
	JSON = &Definition{
		Name: "JSON", Flink: since22, MakesJSON: true, TakesBareNull: true, Signature: "text STRING", Returns: strict(types.String),
		Bind: eachRow(func(c *cursor) {
			if v, ok := jsonpath.Parse(c.text(0)); ok {
				c.setAppended(new(jsonpath.Writer).Append(c.buffer(), v))
			} else if c.setNull(); strings.TrimSpace(c.text(0)) != "" {
				c.failf("%s is not JSON", excerpt(c.text(0)))
			}
		}),
		Doc:     "Embeds JSON text in JSON_OBJECT or JSON_ARRAY, and is allowed only there.",
		Example: Example{"JSON_ARRAY(JSON('[1, 2]'))", "[[1,2]]"},
	}
)

func jsonBuildFunctions() []*Definition {
	const variantSignature = "text STRING, allowRepeatedKeys BOOLEAN?"
	return []*Definition{JSONString, JSONObject, JSONArray, JSON, {
		Name: "JSON_QUOTE", Flink: since22, TakesBareNull: true, Signature: "text STRING", Returns: strict(types.String),
		Instead: "write JSON_STRING(text)",
		Bind:    eachRow(func(c *cursor) { c.setAppended(jsonpath.AppendASCIIString(c.buffer(), c.text(0))) }),
		Doc:     "The text as a JSON string, in ASCII.", Example: Example{"JSON_QUOTE('é/')", `"\u00e9\/"`},
	}, {
		Name: "JSON_UNQUOTE", Flink: since22, TakesBareNull: true, Signature: "text STRING", Returns: strict(types.String),
		Instead: "write JSON_VALUE(text, '$')",
		Bind: eachRow(func(c *cursor) {
			quoted := withInnerQuotesEscaped(c.text(0))
			if v, _ := jsonpath.Parse(quoted); v.Type == gjson.String && v.Raw == quoted {
				c.setText(v.Str)
			} else {
				copyFirst(c)
			}
		}),
		Doc: "The content of a JSON string, in which quotes may be bare. Any other text stays as it is.", Example: Example{`JSON_UNQUOTE('"\u00e9"')`, "é"},
	}, {
		Name: "PARSE_JSON", Flink: since22, TakesBareNull: true, Signature: variantSignature, Returns: strict(types.Variant),
		Instead: "keep the JSON in a STRING, and read it with JSON_VALUE",
		Bind: eachRow(func(c *cursor) {
			if !parseVariant(c) {
				c.failf("%s is not JSON with distinct keys; TRY_PARSE_JSON gives NULL instead", excerpt(c.text(0)))
			}
		}),
		Doc: "JSON text as a VARIANT. Anything else fails the job.", Example: Example{"PARSE_JSON('[1]') IS NULL", "FALSE"},
	}, {
		Name: "TRY_PARSE_JSON", Flink: since22, TakesBareNull: true, Signature: variantSignature, Returns: exactly(types.Variant),
		Instead: "keep the JSON in a STRING, and test it with IS JSON",
		Bind:    eachRow(func(c *cursor) { parseVariant(c) }),
		Doc:     "Like PARSE_JSON, but NULL where that would fail.", Example: Example{"TRY_PARSE_JSON('[1') IS NULL", "TRUE"},
	}}
}

// parseVariant writes a VARIANT, or NULL where it reports false.
func parseVariant(c *cursor) bool {
	writer := jsonpath.Writer{Variant: true}
	v, ok := jsonpath.Parse(c.text(0))
	data := writer.Append(c.buffer(), v)
	ok = ok && (!writer.RepeatedKey || c.intOr(1, 0) != 0)
	c.setAppendedIf(data, ok)
	return ok
}

// writable refuses a call where an argument, from a given one on, has no form in JSON.
func writable(from int, rule typeRule) typeRule {
	return func(args []Argument) (Inference, error) {
		for _, arg := range args[from:] {
			if _, err := (jsonStyle{}).newJSONWriter(arg.Type); err != nil {
				return Inference{}, err
			}
		}
		return rule(args)
	}
}

func jsonObjectType(args []Argument) (Inference, error) {
	for i := 1; i < len(args); i += 2 {
		switch key := args[i].Type; {
		case i+1 == len(args) || !key.IsText():
			return Inference{}, errMismatch
		case key.Nullable():
			return Inference{}, refusef("a key of JSON_OBJECT must be a string that cannot be NULL").WithHelp("write COALESCE(key, '')")
		}
	}
	return Inference{Result: types.String.AsNotNull()}, nil
}

// withJSONWriters binds a function that has a writer for each argument.
func withJSONWriters(compute func(c *cursor, writers []jsonWriter)) binder {
	return func(call Call) (Kernel, error) {
		writers, err := call.jsonWriters()
		return rowKernel(func(c *cursor) { compute(c, writers) }), err
	}
}

func (call Call) jsonWriters() (_ []jsonWriter, err error) {
	writers, style := make([]jsonWriter, len(call.Arguments)), jsonStyle{builtJSONChanges[0].Flink.Has(call.Env.Flink)}
	for i, arg := range call.Arguments {
		if arg.IsJSON {
			arg.Type = types.Variant
		}
		if writers[i], err = style.newJSONWriter(arg.Type); err != nil {
			return nil, err
		}
	}
	return writers, nil
}

func bindJSONObject(call Call) (Kernel, error) {
	writers, err := call.jsonWriters()
	if err != nil {
		return nil, err
	}
	var members []fixedMember
	for i := 1; i+1 < len(call.Arguments); i += 2 {
		key := call.Arguments[i].Constant
		if key == nil || key.Null {
			return withJSONWriters(jsonObject)(call)
		}
		members = append(members, fixedMember{key: key.Text, column: i + 1, write: writers[i+1]})
	}
	object, omitsNulls := newFixedObject(members), strings.HasPrefix(call.Arguments[0].keyword(), "ABSENT")
	return rowKernel(func(c *cursor) { c.setAppended(object.append(c.buffer(), c.args, c.row, omitsNulls)) }), nil
}

func (c *cursor) isAbsent(arg int) bool {
	return c.isNull(arg) && strings.HasPrefix(c.text(0), "ABSENT")
}

func jsonArray(c *cursor, writers []jsonWriter) {
	data := append(c.buffer(), '[')
	for i := 1; i < len(c.args); i++ {
		if !c.isAbsent(i) {
			data = append(writers[i](data, c.args[i], c.row), ',')
		}
	}
	c.setAppended(jsonpath.Close(data, ']'))
}

func jsonObject(c *cursor, writers []jsonWriter) {
	members := make([]jsonMember, 0, fewMembers)
	for i := 1; i+1 < len(c.args); i += 2 {
		if !c.isNull(i) && !c.isAbsent(i+1) {
			members = append(members, jsonMember{c.text(i), writers[i+1], c.args[i+1], c.row})
		}
	}
	c.setAppended(appendJSONObject(c.buffer(), members))
}

// quoteEscaper leaves the escapes that a text has as they are.
var quoteEscaper = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`)

func withInnerQuotesEscaped(text string) string {
	if len(text) < 2 || text[0] != '"' {
		return text
	}
	return `"` + quoteEscaper.Replace(text[1:len(text)-1]) + text[len(text)-1:]
}
