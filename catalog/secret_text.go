package catalog

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/ast/source"
)

const quotes = "'\"`‘’“”"

// gap matches the spaces and comments between two tokens.
const gap = `(?:\s|/\*[^+][^*]*\*/|--[ \t][^\n]*\n)*`

var (
	// A syntax error quotes its line, so an option counts even where its quotes or its equals sign are missing or mistyped.
	writtenKey = lazyPattern(`([\w.-]+)(?:[` + quotes + `]?` + gap + `(?:==|=>|:=|=)` + gap + `|[` + quotes + `]?[ \t]*:[ \t]*|'(?:\s+|\s*,\s*)(['"]))`)
	// endOfString matches a quote that is followed by what may follow an option.
	endOfString = lazyPattern(`['"’”][ \t\r]*(?:$|\n|,\s*(?:$|['"‘“\n]|--|/\*|[\w.-]+['"]?\s*[:=])|[)}](?:$|[\s;)*,}])|;(?:$|\s)|--|#\s)`)
	hint        = lazyPattern(`(?s)/\*\+.*?\*/`)
	quotedWord  = lazyPattern("`[^`]+`|'[^']+'")
)

// Redact returns SQL, YAML or a message with a star for each character of a secret, so that columns keep their places.
func Redact(text string) string { return SecretKeys{}.redact(text) }

// RedactHints is Redact for a query that must keep its meaning: only the options of its hints can be secrets.
func (k SecretKeys) RedactHints(query string) string {
	return hint().ReplaceAllStringFunc(query, k.redact)
}

// Redacted returns a copy of a file that may be quoted.
func Redacted(file *source.File) *source.File {
	return source.NewFile(file.Name, SecretKeys(file.SecretKeys()).redact(file.Text))
}

// SecretHider returns a function that takes out of syntax errors what they quote of a file's secrets. A stray
// quote can turn a part of a password into a word of the SQL or the YAML.
func SecretHider(file *source.File) func(source.Diagnostics) {
	places := sync.OnceValue(func() []place { return SecretKeys(file.SecretKeys()).writtenIn(file.Text) })
	return func(diagnostics source.Diagnostics) {
		for _, d := range diagnostics {
			for _, p := range places() {
				hideIn(d, p.in(file.Text), d.Span.File == file && int(d.Span.Start) < p.end && int(d.Span.End) > p.start)
			}
		}
	}
}

// hideIn leaves a short word that is in the secret by chance, such as the `=` that was expected.
func hideIn(d *source.Diagnostic, secret string, pointsAtIt bool) {
	if pointsAtIt && d.Help != "" {
		d.Help = "put the value in single quotes, and write a quote inside it twice: 'it''s'"
	}
	d.Message = quotedWord().ReplaceAllStringFunc(d.Message, func(quoted string) string {
		word := quoted[1 : len(quoted)-1]
		if pointsAtIt && word == d.Span.Text() || len(word) > 3 && strings.Contains(secret, word) {
			return Hidden
		}
		return quoted
	})
}

func (k SecretKeys) redact(text string) string {
	return replaced(text, k.writtenIn(text), func(secret string) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return '*'
		}, secret)
	})
}

// writtenIn finds the values of secret options, and the credentials within others.
func (k SecretKeys) writtenIn(text string) []place {
	places, done := credentialsIn(text), 0
	if !hasKey(text, k.has) {
		return places
	}
	for _, m := range writtenKey().FindAllStringSubmatchIndex(text, -1) {
		key, start := text[m[2]:m[3]], m[1]
		if m[4] >= 0 {
			start = m[4]
		}
		// A parameter of a URL or a connection string has ends of its own.
		isParameter := m[2] > 0 && text[m[3]] == '=' && strings.Contains("?&;:", text[m[2]-1:m[2]])
		isValue := m[4] >= 0 && strings.HasSuffix(strings.TrimRight(text[:m[2]], "' "), "=")
		if start < done || isParameter || isValue || !k.has(key) {
			continue
		}
		if value := writtenValue(text, m[2], start); k.IsWhole(key, value.in(text)) {
			places, done = append(places, value), value.end
		}
	}
	return merged(places)
}

// writtenValue returns the value of the option whose key is at an offset. In doubt it takes more.
func writtenValue(text string, key, start int) place {
	rest := text[start:]
	line, _, _ := strings.Cut(rest, "\n")
	if opening, size := utf8.DecodeRuneInString(rest); strings.ContainsRune(quotes, opening) {
		// A string may have several lines, but one that never ends takes only its own.
		for from := size; ; {
			end := endOfString().FindStringIndex(rest[from:])
			if end == nil {
				return place{start + size, start + len(line)}
			}
			closing, width := utf8.DecodeRuneInString(rest[from+end[0]:])
			if from += end[0]; closing != '"' || opening != '\'' {
				return place{start + size, start + from}
			}
			from += width
		}
	}
	before := text[max(key-maxIndent, 0):key]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if !strings.Contains(text[key:start], ":") || strings.Trim(before, " -'\"") != "" {
		return place{start, start + len(strings.TrimRight(line[:strings.IndexAny(line+",", ",}")], ");' \r"))}
	}
	// A YAML value goes on for as long as lines are indented more than its key. A mapping has keys of its own.
	end := start + len(line)
	for next := range strings.Lines(text[min(end+1, len(text)):]) {
		indent := len(next) - len(strings.TrimLeft(next, " "))
		if indent <= len(before) || strings.TrimSpace(line) == "" && slices.ContainsFunc([]string{": ", ":\n", ":\r"}, func(colon string) bool {
			return strings.Contains(next, colon)
		}) {
			break
		}
		end += 1 + len(strings.TrimSuffix(next, "\n"))
	}
	if value, _, _ := strings.Cut(line, " #"); !isLiteral(strings.TrimSpace(value)) && end == start+len(line) {
		return place{start, start}
	}
	return place{start, end}
}

// maxIndent keeps the search for a line's start from growing with a file that has one long line.
const maxIndent = 200
