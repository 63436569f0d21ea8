package function

import (
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/javaregex"
)

const regexpSignature = "text STRING, regexp STRING"

func regexpFunctions() []*Definition {
	return []*Definition{{
		Name: "REGEXP", Signature: regexpSignature, Returns: strict(types.Boolean),
		Bind:    withRegexp(func(c *cursor) { c.setBool(false) }, func(c *cursor, re *javaregex.Regexp) { c.setBool(c.find(re) != nil) }),
		Doc:     "Whether a Java regular expression matches anywhere. One that is not valid matches nothing.",
		Example: Example{`REGEXP('a12', '\d+')`, "TRUE"},
	}, {
		Name: "REGEXP_EXTRACT", Signature: regexpSignature + ", group INTEGER?", Returns: exactly(types.String),
		Bind:    withRegexp((*cursor).setNull, extractGroup),
		Doc:     "A group of the first match, by default the whole match, or NULL.",
		Example: Example{`REGEXP_EXTRACT('id=42', '=(\d+)', 1)`, "42"},
	}, {
		Name: "REGEXP_SUBSTR", Flink: since22, TakesBareNull: true, Signature: regexpSignature, Returns: exactly(types.String),
		Instead: "write REGEXP_EXTRACT(text, pattern, 0)",
		Bind:    withRegexp((*cursor).setNull, extractGroup),
		Doc:     "The first match, or NULL.", Example: Example{`REGEXP_SUBSTR('a12b3', '\d+')`, "12"},
	}, {
		Name: "REGEXP_EXTRACT_ALL", Flink: since22, TakesBareNull: true, Signature: regexpSignature + ", group INTEGER?",
		Returns: exactly(types.Array(types.String)), Bind: withRegexp((*cursor).setNull, extractAll),
		Doc: "A group of each match, by default group 1.", Example: Example{`REGEXP_EXTRACT_ALL('a12b3', '(\d+)')`, "[12, 3]"},
	}, {
		Name: "REGEXP_COUNT", Flink: since22, TakesBareNull: true, Signature: regexpSignature, Returns: exactly(types.Int),
		Bind: withRegexp((*cursor).setNull, func(c *cursor, re *javaregex.Regexp) {
			var n int64
			c.err = re.Each(c.text(0), -1, func(javaregex.Match) { n++ })
			c.setInt(n)
		}),
		Doc: "The number of matches.", Example: Example{`REGEXP_COUNT('a12b3', '\d+')`, "2"},
	}, {
		Name: "REGEXP_INSTR", Flink: since22, TakesBareNull: true, Signature: regexpSignature, Returns: exactly(types.Int),
		Bind: withRegexp((*cursor).setNull, func(c *cursor, re *javaregex.Regexp) {
			if match := c.find(re); match != nil {
				c.setPosition(c.text(0), match[0])
			} else {
				c.setInt(0)
			}
		}),
		Doc: "Where the first match starts, counted from 1, or 0.", Example: Example{`REGEXP_INSTR('a12', '\d')`, "2"},
	}, {
		Name: "REGEXP_REPLACE", Signature: regexpSignature + ", replacement STRING", Returns: strict(types.String),
		Bind: withRegexp((*cursor).setNull, replaceMatches), Example: Example{`REGEXP_REPLACE('a12b3', '\d+', '#')`, "a#b#"},
		Doc: "The text with each match replaced. The replacement is plain text: `$1` is not a group.",
	}, {
		Name: "STR_TO_MAP", Signature: "text STRING | text STRING, betweenPairs STRING, withinPair STRING",
		Returns: exactly(types.Map(types.String, types.String)), Bind: prepared(textToMap),
		Doc:     "A map of the pairs in a text. The separators are regular expressions, by default `,` and `=`.",
		Example: Example{"STR_TO_MAP('a=1,b=2')['b']", "2"},
	}}
}

// withRegexp binds a function whose second argument is a regular expression.
func withRegexp(invalid func(*cursor), compute func(*cursor, *javaregex.Regexp)) binder {
	return prepared(func(Call) func(*cursor) {
		patterns := cached(javaregex.Compile)
		return func(c *cursor) {
			if re, err := patterns.get(c.text(1)); err == nil {
				compute(c, re)
			} else {
				invalid(c)
			}
		}
	})
}

func (c *cursor) find(re *javaregex.Regexp) (match javaregex.Match) {
	match, c.err = re.Find(c.text(0))
	return match
}

func extractGroup(c *cursor, re *javaregex.Regexp) {
	c.setTextIf(c.find(re).Group(c.text(0), int(c.intOr(2, 0))))
}

func extractAll(c *cursor, re *javaregex.Regexp) {
	group := int(c.intOr(2, 1))
	if group < 0 || group > re.Groups() {
		c.setNull()
		return
	}
	c.buildArray(func(parts *vec.Vector) {
		c.err = re.Each(c.text(0), -1, func(match javaregex.Match) {
			if part, ok := match.Group(c.text(0), group); ok {
				parts.SetText(parts.Grow(), part)
			} else {
				parts.SetNull(parts.Grow())
			}
		})
	})
}

func replaceMatches(c *cursor, re *javaregex.Regexp) {
	data, text, done := c.buffer(), c.text(0), 0
	c.err = re.Each(text, -1, func(match javaregex.Match) {
		data, done = append(append(data, text[done:match[0]]...), c.text(2)...), match[1]
	})
	c.setAppended(append(data, text[done:]...))
}

// splitAround cuts a text at up to limit matches. As in Java, an empty match at its start does not count.
func (c *cursor) splitAround(parts []string, text string, re *javaregex.Regexp, limit int) []string {
	if separator := re.Literal(); separator != "" {
		for part, rest, found := strings.Cut(text, separator); found && len(parts) != limit; part, rest, found = strings.Cut(rest, separator) {
			parts, text = append(parts, part), rest
		}
		return append(parts, text)
	}
	done := 0
	err := re.Each(text, -1, func(match javaregex.Match) {
		if match[1] > 0 && len(parts) != limit {
			parts, done = append(parts, text[done:match[0]]), match[1]
		}
	})
	if err != nil {
		c.err = err
	}
	return append(parts, text[done:])
}

func textToMap(Call) func(*cursor) {
	var builder mapBuilder
	var pairs, pair []string
	outer, inner, texts := cached(javaregex.Compile), cached(javaregex.Compile), vec.New(types.String)
	return func(c *cursor) {
		betweenPairs, outerErr := outer.get(c.textOr(1, ","))
		withinPair, innerErr := inner.get(c.textOr(2, "="))
		if outerErr != nil || innerErr != nil {
			c.failf("a separator of STR_TO_MAP is not a valid regular expression")
			return
		}
		for pairs = c.splitAround(pairs[:0], c.text(0), betweenPairs, -1); len(pairs) > 0 && pairs[len(pairs)-1] == ""; {
			pairs = pairs[:len(pairs)-1]
		}
		texts.Reset(2 * len(pairs))
		for i, text := range pairs {
			pair = c.splitAround(pair[:0], text, withinPair, 1)
			if texts.SetText(2*i, pair[0]); len(pair) > 1 {
				texts.SetText(2*i+1, pair[1])
			} else {
				texts.SetNull(2*i + 1)
			}
			builder.put(texts, 2*i, texts, 2*i+1)
		}
		builder.finish(c)
	}
}
