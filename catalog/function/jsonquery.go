package function

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/jsonpath"
)

const pathSignature = "json STRING, path STRING"

// The functions that follow a path. Their clauses come as keywords, and a RETURNING is the type of the call.
var (
	JSONExists = &Definition{
		Name: "JSON_EXISTS", Signature: pathSignature + ", onError KEYWORD?", Returns: exactly(types.Boolean),
		Digest: jsonOutline, Bind: bindJSONExists,
		Usage:   "JSON_EXISTS(json, path [TRUE or FALSE or UNKNOWN or ERROR ON ERROR])",
		Example: Example{`JSON_EXISTS('{"a": 1}', '$.b')`, "FALSE"},
		Doc:     "Whether a path leads to a value other than null.",
	}
	JSONValue = &Definition{
		Name: "JSON_VALUE", SeesNulls: true, Signature: pathSignature + ", clause CLAUSE...", Returns: exactly(types.String),
		Changes: jsonNumberChanges,
		Coerce:  defaultsAsResult, Digest: jsonOutline, Bind: bindJSONValue, Example: Example{`JSON_VALUE('{"a": [1, 2]}', '$.a[1]')`, "2"},
		Usage: "JSON_VALUE(json, path [RETURNING type] [NULL or ERROR or DEFAULT value ON EMPTY] [... ON ERROR])",
		Doc:   "The scalar at a path. A missing one is an error, or is empty where the path starts with `lax`. One of another type is an error.",
	}
	JSONQuery = &Definition{
		Name: "JSON_QUERY", Signature: pathSignature + ", wrapper KEYWORD, onEmpty KEYWORD, onError KEYWORD",
		Returns: exactly(types.String),
		Changes: jsonNumberChanges,
		Digest:  jsonOutline, Bind: bindJSONQuery, Doc: "The object or array at a path.",
		Example: Example{`JSON_QUERY('{"a": [{"b": 1}, {"b": 2}]}', '$.a[*].b')`, "[1,2]"},
		Usage: "JSON_QUERY(json, path [RETURNING ARRAY<STRING>] [WITH [CONDITIONAL] ARRAY WRAPPER] " +
			"[NULL or ERROR or EMPTY ARRAY or EMPTY OBJECT ON EMPTY] [... ON ERROR])",
	}
)

var jsonOutline = &Definition{
	Name: "JSON_OUTLINE", Bind: eachRow(func(c *cursor) { c.setAppended(jsonpath.AppendOutline(c.buffer(), c.text(0))) }),
}

var jsonNumberChanges = []Change{{
	Flink: settings.Before22, What: "reads a number with a fraction as a DOUBLE, so that 1.50 is 1.5",
	Affects: func(_ []Argument, result types.Type) bool { return result.IsText() || result.IsCollection() },
}}

// partWriter returns the writer of what a path has found.
func (call Call) partWriter() *jsonpath.Writer {
	return &jsonpath.Writer{Doubles: jsonNumberChanges[0].Flink.Has(call.Env.Flink)}
}

func jsonQueryFunctions() []*Definition {
	all := []*Definition{JSONExists, JSONValue, JSONQuery}
	for _, test := range []struct {
		kind, noun, sample string
		is                 func(jsonpath.Value) bool
	}{
		{"VALUE", "valid JSON", "null", func(jsonpath.Value) bool { return true }},
		{"SCALAR", "a JSON scalar", "1", func(v jsonpath.Value) bool { return v.Type != gjson.JSON }},
		{"ARRAY", "a JSON array", "[]", jsonpath.Value.IsArray},
		{"OBJECT", "a JSON object", "{}", jsonpath.Value.IsObject},
	} {
		all = append(all,
			jsonTest("IS JSON "+test.kind, true, test.is, "Whether the text is "+test.noun+".", test.sample),
			jsonTest("IS NOT JSON "+test.kind, false, test.is, "Whether the text is NULL or not "+test.noun+".", "{"))
	}
	return all
}

func jsonTest(name string, wanted bool, is func(jsonpath.Value) bool, doc, passing string) *Definition {
	return &Definition{
		Name: name, Syntax: SyntaxPostfix, SeesNulls: true, Signature: "text STRING", Returns: exactly(types.Boolean.AsNotNull()),
		Bind: eachRow(func(c *cursor) {
			if c.isNull(0) {
				c.setBool(!wanted)
				return
			}
			v, ok := jsonpath.Parse(c.text(0))
			c.setBool((ok && is(v)) == wanted)
		}),
		Doc: doc, Example: Example{"'" + passing + "' " + name, "TRUE"},
	}
}

// What a path can come to, beside a value. The ON EMPTY clause handles errEmpty, and ON ERROR the others.
var (
	errEmpty     = errors.New("the path leads to no value")
	errMissing   = errors.New("the strict path leads to no value")
	errNotJSON   = errors.New("the text is not JSON")
	errWrongKind = errors.New("the path leads to the wrong kind of value")
)

// pathReader follows the second argument of a call through the first.
type pathReader struct {
	paths    *compiled[*jsonpath.Path]
	outlines *vec.Vector

	// The row in hand.
	lax   bool
	trail jsonpath.Trail
	err   error
}

func newPathReader() *pathReader { return &pathReader{paths: cached(jsonpath.Compile)} }

// kernel is rowKernel for a function whose digest is jsonOutline.
func (r *pathReader) kernel(compute func(c *cursor)) Kernel {
	kernel := rowKernel(compute)
	return func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
		r.outlines = args[len(args)-1]
		return kernel(out, args[:len(args)-1], rows)
	}
}

func (r *pathReader) read(c *cursor) (jsonpath.Value, error) {
	r.follow(c)
	return r.value()
}

func (r *pathReader) follow(c *cursor) {
	path, err := r.paths.get(c.text(1))
	outline := r.outlines.Bytes(c.row)
	switch r.lax, r.trail, r.err = path.Lax, (jsonpath.Trail{}), err; {
	case len(outline) == 0:
		r.err = r.absent(errNotJSON)
	case err == nil:
		r.trail = path.Follow(c.text(0), outline)
	}
}

// value returns what follow has led to.
func (r *pathReader) value() (v jsonpath.Value, err error) {
	if r.err != nil {
		return v, r.err
	}
	if v = r.trail.Value(); v.Type == gjson.Null {
		return jsonpath.Value{}, r.absent(errMissing)
	}
	return v, nil
}

func (r *pathReader) absent(reason error) error {
	if r.lax {
		return errEmpty
	}
	return reason
}

func (c *cursor) failOnPath(name string, reason error) {
	c.failf("%s of %s in %s: %w", name, excerpt(c.text(1)), excerpt(c.text(0)), reason)
}

func bindJSONExists(Call) (Kernel, error) {
	reader := newPathReader()
	return reader.kernel(func(c *cursor) {
		_, err := reader.read(c)
		switch onError := c.textOr(2, "FALSE"); {
		case err == nil || errors.Is(err, errEmpty):
			c.setBool(err == nil)
		case onError == "ERROR":
			c.failOnPath("JSON_EXISTS", err)
		default:
			c.setIntIf(bit(onError == "TRUE"), onError != "UNKNOWN")
		}
	}), nil
}

func defaultsAsResult(call Call) []types.Type {
	ts := typesOf(call.Arguments)
	for i := 2; i < len(ts); i++ {
		if ts[i].Kind != types.KindSymbol {
			ts[i] = call.Result
		}
	}
	return ts
}

// behaviours returns, by EMPTY and ERROR, the argument that says what to do then: NULL, ERROR, or DEFAULT and a value.
func behaviours(args []Argument) map[string]int {
	byEvent := map[string]int{}
	for at := 2; at+1 < len(args); {
		event := at + 1
		if args[at].keyword() == "DEFAULT" && event+1 < len(args) {
			event++
		}
		byEvent[args[event].keyword()], at = at, event+1
	}
	return byEvent
}

func bindJSONValue(call Call) (Kernel, error) {
	if kind := call.Result.Kind; !call.Result.IsText() && kind != types.KindBoolean && kind != types.KindInt && kind != types.KindDouble {
		return nil, fmt.Errorf("JSON_VALUE returns STRING, BOOLEAN, INT or DOUBLE, not %s", call.Result.AsNullable())
	}
	reader, byEvent := newPathReader(), behaviours(call.Arguments)
	onEmpty, onError := byEvent["EMPTY"], byEvent["ERROR"]
	return reader.kernel(func(c *cursor) {
		if c.isNull(0) || c.isNull(1) {
			c.setNull()
			return
		}
		if reader.follow(c); c.setPlainScalar(reader.trail.Raw(), call.Result.Kind) {
			return
		}
		v, err := reader.value()
		if err == nil && v.Type == gjson.JSON {
			err = reader.absent(errWrongKind)
		}
		if err == nil {
			err = c.setJSONScalar(&v, &call)
		}
		behaviour := onError
		if errors.Is(err, errEmpty) {
			behaviour = onEmpty
		}
		switch {
		case err == nil:
		case behaviour == 0 || c.text(behaviour) == "NULL":
			c.setNull()
		case c.text(behaviour) == "DEFAULT":
			c.out.Set(c.row, c.args[behaviour+1], c.row)
		default:
			c.failOnPath("JSON_VALUE", err)
		}
	}), nil
}

func (call *Call) appendJSONScalar(dst []byte, v *jsonpath.Value) []byte {
	if v.Type == gjson.String {
		return append(dst, v.Str...)
	}
	return call.partWriter().Append(dst, *v)
}

// setPlainScalar is setJSONScalar for a string without escapes and for an INT, and reports whether the text is one.
func (c *cursor) setPlainScalar(raw string, kind types.Kind) bool {
	switch {
	case raw == "":
	case raw[0] == '"' && kind.IsText() && strings.IndexByte(raw, '\\') < 0:
		c.setText(raw[1 : len(raw)-1])
		return true
	case raw[0]-'0' <= 9 && kind == types.KindInt:
		n, err := strconv.Atoi(raw)
		c.setInt(int64(n))
		return err == nil && n <= math.MaxInt32
	}
	return false
}

func (c *cursor) setJSONScalar(v *jsonpath.Value, call *Call) error {
	switch t := &call.Result; {
	case t.IsText():
		c.setAppended(call.appendJSONScalar(c.buffer(), v))
	case t.Kind == types.KindBoolean && v.IsBool():
		c.setBool(v.Bool())
	case t.Kind == types.KindDouble && v.Type == gjson.Number:
		c.setFloat(v.Num)
	default:
		n, err := strconv.ParseInt(v.Raw, 10, 32)
		if err != nil || t.Kind != types.KindInt {
			return fmt.Errorf("%s is not of type %s", excerpt(v.Raw), t.AsNullable())
		}
		c.setInt(n)
	}
	return nil
}

func bindJSONQuery(call Call) (Kernel, error) {
	asArray := call.Result.Kind == types.KindArray && call.Result.Element().IsText()
	if !asArray && !call.Result.IsText() {
		return nil, fmt.Errorf("JSON_QUERY returns STRING or ARRAY<STRING>, not %s", call.Result.AsNullable())
	}
	reader, wrapper := newPathReader(), call.Arguments[2].keyword()
	always, unlessArray := strings.Contains(wrapper, "UNCONDITIONAL"), strings.Contains(wrapper, "CONDITIONAL")
	return reader.kernel(func(c *cursor) {
		v, err := reader.read(c)
		if err == nil && (always || unlessArray && !v.IsArray()) {
			v = gjson.Parse("[" + v.Raw + "]")
		}
		switch {
		case err == nil && v.Type != gjson.JSON:
			err = reader.absent(errWrongKind)
		case err == nil && asArray && !v.IsArray():
			err = errWrongKind
		}
		if err != nil {
			v = c.queryFallback(err)
		}
		switch {
		case v.Type == gjson.Null || asArray && !v.IsArray():
			c.setNull()
		case asArray:
			c.buildArray(func(out *vec.Vector) { call.appendJSONElements(out, v) })
		default:
			c.setAppended(call.partWriter().Append(c.buffer(), v))
		}
	}), nil
}

func (c *cursor) queryFallback(reason error) jsonpath.Value {
	behaviour := c.text(4)
	if errors.Is(reason, errEmpty) {
		behaviour = c.text(3)
	}
	switch behaviour {
	case "EMPTY_ARRAY":
		return gjson.Parse("[]")
	case "EMPTY_OBJECT":
		return gjson.Parse("{}")
	case "ERROR":
		c.failOnPath("JSON_QUERY", reason)
	}
	return jsonpath.Value{}
}

func (call Call) appendJSONElements(out *vec.Vector, array jsonpath.Value) {
	array.ForEach(func(_, element jsonpath.Value) bool {
		if row := out.Grow(); element.Type == gjson.Null {
			out.SetNull(row)
		} else {
			out.SetAppended(row, call.appendJSONScalar(out.Data, &element))
		}
		return true
	})
}
