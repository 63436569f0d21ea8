package flink

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	word
	quotedName
	stringLiteral
	numberLiteral
	symbol
	// These are mistakes.
	strayCharacter
	unsetVariable
	unclosedString
	unclosedName
	unclosedComment
)

type token struct {
	kind  tokenKind
	class wordClass
	// key is what the grammar matches: a word in upper case, or a symbol. Other tokens have none.
	key string
	// value is a name or a literal with its quotes removed.
	value string
	// prefix is the X, E, N, U& or _UTF8 before a string, in upper case.
	prefix     string
	start, end int
}

func (t token) isName() bool { return t.kind == quotedName || t.kind == word && t.class == plainWord }

func (t token) isMistake() bool { return t.kind >= strayCharacter }

type lexer struct {
	text         string
	offset       int
	inHint       bool
	hashComments bool
	hive         bool
	flink        settings.FlinkVersion
}

// symbols has each before any that it starts with.
var symbols = [...]string{
	"/*+", "<=>", "<=", ">=", "<>", "!=", "||", "=>", "{-", "-}",
	"(", ")", ",", ".", ";", "=", "<", ">", "+", "-", "*", "/", "%", "[", "]", "{", "}", "?", ":", "|", "^", `"`,
}

func (l *lexer) next() token {
	if !l.skipBlanks() {
		return l.take(unclosedComment, len(l.text)-l.offset)
	}
	rest := l.text[l.offset:]
	if l.hive {
		if t, ok := l.hiveToken(rest); ok {
			return t
		}
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return l.take(endOfInput, 0)
	case first == '\'':
		return l.quoted(0, stringLiteral, unclosedString)
	case first == '`':
		return l.quoted(0, quotedName, unclosedName)
	case isDigit(rest, 0), first == '.' && isDigit(rest, 1):
		return l.take(numberLiteral, numberLength(rest))
	case isLetter(first):
		return l.word(rest)
	case l.inHint && strings.HasPrefix(rest, "*/"):
		l.inHint = false
		return l.take(symbol, 2)
	}
	for _, s := range symbols {
		if s[0] == rest[0] && strings.HasPrefix(rest, s) {
			l.inHint = l.inHint && s != ";" || s == "/*+"
			return l.take(symbol, len(s))
		}
	}
	return l.take(strayCharacter, size)
}

func (l *lexer) take(kind tokenKind, length int) token {
	t := token{kind: kind, value: l.text[l.offset : l.offset+length], start: l.offset, end: l.offset + length}
	if kind == symbol {
		t.key = t.value
	}
	l.offset = t.end
	return t
}

// skipBlanks passes spaces and comments, and reports whether every comment was closed.
func (l *lexer) skipBlanks() bool {
	for {
		rest := strings.TrimLeft(l.text[l.offset:], " \t\n\r\f")
		l.offset = len(l.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"), l.hashComments && strings.HasPrefix(rest, "#"):
			if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
				rest = rest[:end]
			}
			l.offset += len(rest)
		case strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*+"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return false
			}
			l.offset += end + len("/**/")
		default:
			return true
		}
	}
}

func (l *lexer) word(rest string) token {
	if variable, ok := ast.VariableAt(rest); ok {
		return l.take(unsetVariable, variable.Length)
	}
	length := len(rest)
	for i, r := range rest {
		if !isLetter(r) && !unicode.IsDigit(r) || i > 0 && strings.HasPrefix(rest[i:], "${") {
			length = i
			break
		}
	}
	key := strings.ToUpper(rest[:length])
	switch after := rest[length:]; {
	case key == "U" && strings.HasPrefix(after, "&'"):
		return l.quoted(2, stringLiteral, unclosedString)
	case strings.HasPrefix(after, "'") && (key == "X" || key == "E" || key == "N" || key[0] == '_'):
		return l.quoted(length, stringLiteral, unclosedString)
	}
	t := l.take(word, length)
	t.key, t.class = key, classOf(key, l.flink)
	if l.hive && !hiveReserved()[key] {
		t.class = plainWord
	}
	return t
}

// quoted reads the text between quotes that follow a prefix. A doubled quote stands for one.
func (l *lexer) quoted(prefixLength int, kind, unclosed tokenKind) token {
	rest := l.text[l.offset:]
	prefix, quote := strings.ToUpper(rest[:prefixLength]), rest[prefixLength:prefixLength+1]
	for i := prefixLength + 1; i < len(rest); i++ {
		switch {
		case kind == quotedName && rest[i] == '\n':
			return l.take(unclosed, i)
		case prefix == "E" && rest[i] == '\\', rest[i] == quote[0] && strings.HasPrefix(rest[i+1:], quote):
			i++
		case rest[i] == quote[0]:
			t := l.take(kind, i+1)
			t.prefix, t.value = prefix, strings.ReplaceAll(rest[prefixLength+1:i], quote+quote, quote)
			return t
		}
	}
	return l.take(unclosed, len(rest))
}

func numberLength(text string) int {
	digitsEnd := func(i int) int {
		for isDigit(text, i) {
			i++
		}
		return i
	}
	end := digitsEnd(0)
	if strings.HasPrefix(text[end:], ".") {
		end = digitsEnd(end + 1)
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		exponent := end + 1
		if exponent < len(text) && (text[exponent] == '+' || text[exponent] == '-') {
			exponent++
		}
		if isDigit(text, exponent) {
			end = digitsEnd(exponent)
		}
	}
	return end
}

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func isLetter(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}
