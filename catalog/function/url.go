package function

import (
	"net/url"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

func urlFunctions() []*Definition {
	asJava := strings.NewReplacer("%2A", "*", "~", "%7E")
	return []*Definition{{
		Name: "URL_ENCODE", Flink: since22, TakesBareNull: true, Signature: "text STRING", Returns: exactly(types.String),
		Bind: eachRow(func(c *cursor) {
			text := url.QueryEscape(c.text(0))
			if strings.Contains(c.text(0), "*") || strings.Contains(text, "~") {
				text = asJava.Replace(text)
			}
			c.setText(text)
		}),
		Doc: "The text as a web form encodes it.", Example: Example{"URL_ENCODE('a b&c')", "a+b%26c"},
	}, {
		Name: "URL_DECODE", Flink: since22, TakesBareNull: true, Signature: "text STRING", Returns: exactly(types.String),
		Bind: eachRow(func(c *cursor) {
			text, err := url.QueryUnescape(c.text(0))
			c.setAppendedIf(javatext.AppendValidUTF8(c.buffer(), text), err == nil)
		}),
		Doc: "The reverse of URL_ENCODE, or NULL.", Example: Example{"URL_DECODE('caf%C3%A9')", "café"},
	}, {
		Name: "PARSE_URL", Signature: "url STRING, part STRING, key STRING?", Returns: exactly(types.String),
		Bind: eachRow(func(c *cursor) {
			part, ok := urlPart(c.text(0), c.text(1))
			if ok && c.has(2) {
				part, ok = queryValue(part, c.text(2))
				ok = ok && c.text(1) == "QUERY"
			}
			c.setTextIf(part, ok)
		}),
		Doc:     "The PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF of a URL, or one key of its QUERY, undecoded.",
		Example: Example{"PARSE_URL('https://example.com/a?k=1', 'QUERY', 'k')", "1"},
	}}
}

// urlProtocols are those that Java knows. It reads no part of any other URL.
var urlProtocols = []string{"http", "https", "ftp", "file", "mailto", "jar"}

// urlPart cuts a URL as java.net.URL does. Unlike net/url, that takes spaces and stray percent signs.
func urlPart(text, part string) (string, bool) {
	text, ref, hasRef := strings.Cut(javatext.Trim(text), "#")
	scheme, file, hasScheme := strings.Cut(text, ":")
	protocol := slices.IndexFunc(urlProtocols, func(known string) bool { return len(known) == len(scheme) && strings.EqualFold(known, scheme) })
	authority, hasAuthority := strings.CutPrefix(file, "//")
	if !hasAuthority {
		authority = ""
	} else {
		end := 0
		for end < len(authority) && authority[end] != '/' && authority[end] != '?' {
			end++
		}
		authority, file = authority[:end], authority[end:]
	}
	at := strings.LastIndexByte(authority, '@')
	host, ok := withoutPort(authority[at+1:])
	ok = ok && hasScheme && protocol >= 0
	switch path, query, hasQuery := strings.Cut(file, "?"); part {
	case "PROTOCOL":
		return urlProtocols[max(protocol, 0)], ok
	case "AUTHORITY":
		return authority, ok && hasAuthority
	case "USERINFO":
		return authority[:max(at, 0)], ok && at >= 0
	case "HOST":
		return host, ok
	case "FILE":
		return file, ok
	case "PATH":
		return path, ok
	case "QUERY":
		return query, ok && hasQuery
	case "REF":
		return ref, ok && hasRef
	}
	return "", false
}

func withoutPort(address string) (host string, ok bool) {
	literal := strings.IndexByte(address, ']') + 1
	name, port, _ := strings.Cut(address[literal:], ":")
	return address[:literal+len(name)], port == "" || strings.Trim(port, "0123456789") == ""
}

func queryValue(query, key string) (string, bool) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, ok := strings.Cut(pair, "="); ok && name == key {
			return value, true
		}
	}
	return "", false
}
