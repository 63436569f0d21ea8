package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

const anyString = "text STRING | bytes BYTES"

func encodingFunctions() []*Definition {
	return []*Definition{{
		Name: "BIN", Signature: "n INTEGER", Returns: strict(types.String),
		Bind: eachRow(func(c *cursor) { c.setAppended(strconv.AppendUint(c.buffer(), uint64(c.int(0)), 2)) }),
		Doc:  "The binary digits of n as a BIGINT.", Example: Example{"BIN(5)", "101"},
	}, {
		Name: "HEX", Signature: "n INTEGER | text STRING", Returns: strict(types.String),
		Bind: prepared(func(call Call) func(*cursor) {
			if call.Arguments[0].Type.IsInteger() {
				return func(c *cursor) { c.setAppended(fmt.Appendf(c.buffer(), "%X", uint64(c.int(0)))) }
			}
			return func(c *cursor) { c.setAppended(fmt.Appendf(c.buffer(), "%X", c.text(0))) }
		}),
		Doc: "The hexadecimal digits of n as a BIGINT, or of the text's UTF-8.", Example: Example{"HEX(255)", "FF"},
	}, {
		Name: "UNHEX", Flink: since22, TakesBareNull: true, Signature: "digits STRING", Returns: exactly(types.Bytes), Bind: eachRow(unhex),
		Doc:     "The bytes of hexadecimal digits, or NULL. An odd first digit becomes a zero byte.",
		Example: Example{"UNHEX('6869')", "hi"},
	}, {
		Name: "TO_BASE64", Signature: anyString, Returns: strict(types.String),
		Bind: eachRow(func(c *cursor) { c.setAppended(base64.StdEncoding.AppendEncode(c.buffer(), c.bytes(0))) }),
		Doc:  "The Base64 encoding.", Example: Example{"TO_BASE64('hi')", "aGk="},
	}, {
		Name: "FROM_BASE64", Signature: anyString, Returns: strict(types.String),
		Bind: eachRow(func(c *cursor) {
			data, err := base64.RawStdEncoding.AppendDecode(c.buffer(), bytes.TrimRight(c.bytes(0), "="))
			if c.setAppended(data); err != nil {
				c.failf("%s is not Base64", excerpt(c.text(0)))
			}
		}),
		Doc: "The text that Base64 encodes. Anything else fails the job.", Example: Example{"FROM_BASE64('aGk=')", "hi"},
	}, {
		Name: "ENCODE", Signature: "text STRING, charset STRING", Returns: strict(types.Bytes), Bind: withCharset(encodeText),
		Doc:     "The text's bytes in a character set, with `?` for what that lacks.",
		Example: Example{"ENCODE('café', 'US-ASCII')", "caf?"},
	}, {
		Name: "DECODE", Signature: "bytes BYTES, charset STRING", Returns: strict(types.String),
		Bind: withCharset(decodeText),
		Doc:  "The text of bytes in a character set.", Example: Example{"DECODE(x'e9', 'ISO-8859-1')", "é"},
	}}
}

func unhex(c *cursor) {
	data, digits := c.buffer(), c.bytes(0)
	if len(digits)%2 == 1 {
		if _, err := strconv.ParseUint(c.text(0)[:1], 16, 8); err != nil {
			c.setNull()
			return
		}
		data, digits = append(data, 0), digits[1:]
	}
	data, err := hex.AppendDecode(data, digits)
	c.setAppendedIf(data, err == nil)
}

var errCharset = errors.New("unknown character set")

// charset belongs to one goroutine.
type charset struct {
	encoder *encoding.Encoder
	decoder *encoding.Decoder
	isUTF8  bool
}

func findCharset(name string) (*charset, error) {
	javaNames := strings.NewReplacer("UTF8", "UTF-8", "UTF16", "UTF-16", "ISO8859", "ISO-8859", "US-ASCII", "US-ASCII", "ASCII", "US-ASCII")
	found, err := ianaindex.IANA.Encoding(javaNames.Replace(strings.ToUpper(name)))
	if err != nil || found == nil {
		return nil, errCharset
	}
	return &charset{encoder: found.NewEncoder(), decoder: found.NewDecoder(), isUTF8: found == unicode.UTF8}, nil
}

// withCharset binds a function whose second argument names a character set. An unknown one gives NULL.
func withCharset(compute func(*cursor, *charset)) binder {
	return prepared(func(Call) func(*cursor) {
		charsets := cached(findCharset)
		return func(c *cursor) {
			if charset, err := charsets.get(c.text(1)); err == nil {
				compute(c, charset)
			} else {
				c.setNull()
			}
		}
	})
}

// needsNoCoding also holds for an empty text, for which Java writes no byte-order mark.
func (s *charset) needsNoCoding(text string) bool {
	return text == "" || s.isUTF8 && utf8.ValidString(text)
}

func encodeText(c *cursor, s *charset) {
	if s.needsNoCoding(c.text(0)) {
		c.setText(c.text(0))
		return
	}
	encoded, err := appendTransformed(c.buffer(), c.bytes(0), s.encoder)
	if err != nil {
		encoded, _ = appendTransformed(c.buffer(), bytes.Map(func(r rune) rune {
			if _, err := s.encoder.String(string(r)); err != nil {
				return '?'
			}
			return r
		}, c.bytes(0)), s.encoder)
	}
	c.setAppended(encoded)
}

func decodeText(c *cursor, s *charset) {
	if s.needsNoCoding(c.text(0)) {
		c.setText(c.text(0))
		return
	}
	decoded, _ := appendTransformed(c.buffer(), c.bytes(0), s.decoder) // A decoder replaces what it cannot read.
	if start := len(c.buffer()); !utf8.Valid(decoded[start:]) {
		decoded = javatext.AppendValidUTF8(decoded[:start], string(decoded[start:]))
	}
	c.setAppended(decoded)
}

// appendTransformed makes room first, since the library would copy a full buffer again for each text.
func appendTransformed(dst, text []byte, t transform.Transformer) ([]byte, error) {
	dst, _, err := transform.Append(t, slices.Grow(dst, 2*len(text)), text)
	return dst, err
}
