package jsonpath

import (
	"encoding/json"
	"strings"
	"testing"
)

// A document is valid where Go's library says so, and its outline leads where its text does.
func FuzzOutline(f *testing.F) {
	for _, text := range []string{
		``, ` `, `null`, ` -0.5e+3 `, `01`, `1.`, `1e`, `-`, `tru`, `"a`, `"\u12g4"`, `"\u00e9\/"`, "\"\n\"", `"\`, `[1,]`, `[1 2]`, `{"a"}`, `{a":1}`, `{`, `{"a":`,
		`{"a":1,}`, `{} {}`, `{"a": {"b": [1, {"b": 2}], "b": "a long text with \"quotes\""}, "\u0061b": 3}`, `{"b":{"a":1},"\u0061":{"b":true}}`,
		`[{"a":{"b":1}}]`, `{"a":[{"b":1}]}`, strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth), strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, valid := Parse(text)
		outline := AppendOutline(nil, text)
		if valid != json.Valid([]byte(text)) || valid != (len(outline) > 0) {
			t.Fatalf("%q is valid: %v, and has an outline of %d bytes", text, valid, len(outline))
		}
		for _, source := range []string{"$", "$.a", "$.ab", "$.a.b", "$.a[0].b", "$.a.*", "lax $.c[*]"} {
			if !valid {
				break
			}
			path, _ := Compile(source)
			if trail := path.Follow(text, outline); trail.Value().Raw != path.Select(root).Raw {
				t.Errorf("%s in %q is %q, want %q", source, text, trail.Value().Raw, path.Select(root).Raw)
			}
		}
	})
}
