package javastream

import (
	"unicode/utf16"

	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// Write returns a stream for each value in turn, with no back references. Their objects have only booleans, ints and
// other objects as their fields, and write nothing by themselves.
func Write(values ...any) []byte {
	var out wire.Writer
	for _, value := range values {
		out.Raw([]byte(header)...)
		writeValue(&out, value)
	}
	return out
}

func writeValue(out *wire.Writer, value any) {
	switch value := value.(type) {
	case bool:
		out.Bool(value)
	case int64:
		out.Int(int(value))
	case string:
		writeString(out, value)
	case *Array:
		out.Raw(tagArray)
		writeClass(out, &Class{Name: value.class(), Flags: Serializable})
		out.Int(len(value.Elements))
		for _, element := range value.Elements {
			writeValue(out, element)
		}
	case Enum:
		out.Raw(tagEnum)
		writeClass(out, &Class{Name: value.Class, Flags: Serializable | isEnum, Super: &Class{Name: "java.lang.Enum", Flags: Serializable | isEnum}})
		writeValue(out, value.Name)
	case *Class:
		out.Raw(tagClass)
		writeClass(out, value)
	case *Object:
		out.Raw(tagObject)
		writeClass(out, value.Class)
		for _, class := range value.Class.lineage() {
			for _, field := range class.Fields {
				writeValue(out, value.Fields[field.Name])
			}
		}
	default:
		out.Raw(tagNull)
	}
}

// writeString uses Java's own UTF-8, which has two bytes for NUL and three for each half of a surrogate pair.
func writeString(out *wire.Writer, text string) {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit > 0 && unit < 0x80:
			encoded = append(encoded, byte(unit))
		case unit < 0x800:
			encoded = append(encoded, 0xc0|byte(unit>>6), 0x80|byte(unit&0x3f))
		default:
			encoded = append(encoded, 0xe0|byte(unit>>12), 0x80|byte(unit>>6&0x3f), 0x80|byte(unit&0x3f))
		}
	}
	out.Raw(tagLongString)
	out.Long(int64(len(encoded)))
	out.Raw(encoded...)
}

func writeClass(out *wire.Writer, class *Class) {
	for ; class != nil; class = class.Super {
		out.Raw(tagClassDescription)
		out.Text(class.Name)
		out.Long(class.Version)
		out.Raw(class.Flags)
		out.Short(len(class.Fields))
		for _, field := range class.Fields {
			out.Raw(field.Signature[0])
			if out.Text(field.Name); len(field.Signature) > 1 {
				writeValue(out, field.Signature)
			}
		}
		out.Raw(tagEndBlock)
	}
	out.Raw(tagNull)
}
