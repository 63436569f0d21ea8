package javastream

import "strings"

// Array is one to be written. Of is the name of a class, or the letter of a primitive.
type Array struct {
	Of       string
	Elements []any
}

// New returns an object to be written, with no members but those of super, which is its superclass's part or nil.
// The methods that add members return the object. Primitives must come first.
func New(class string, version int64, super *Object) *Object {
	o := &Object{Class: &Class{Name: class, Version: version, Flags: Serializable}, Fields: map[string]any{}}
	if super != nil {
		o.Class.Super, o.Fields = super.Class, super.Fields
	}
	return o
}

func (o *Object) with(name, signature string, value any) *Object {
	o.Class.Fields, o.Fields[name] = append(o.Class.Fields, Field{name, signature}), value
	return o
}

// Bool adds a boolean.
func (o *Object) Bool(name string, value bool) *Object { return o.with(name, "Z", value) }

// Int adds an int.
func (o *Object) Int(name string, value int) *Object { return o.with(name, "I", int64(value)) }

// Member adds a value that is declared with a class.
func (o *Object) Member(name, class string, value any) *Object {
	return o.with(name, "L"+strings.ReplaceAll(class, ".", "/")+";", value)
}

// Text adds a String.
func (o *Object) Text(name, value string) *Object { return o.Member(name, "java.lang.String", value) }

// Enum adds a constant.
func (o *Object) Enum(name, class, constant string) *Object {
	return o.Member(name, class, Enum{class, constant})
}

// ClassName adds a Class. Its description claims nothing, so Java checks none of it.
func (o *Object) ClassName(name, class string) *Object {
	return o.Member(name, "java.lang.Class", &Class{Name: class})
}

// Array adds an array.
func (o *Object) Array(name string, value *Array) *Object {
	return o.with(name, strings.ReplaceAll(value.class(), ".", "/"), value)
}

func (a *Array) class() string {
	if len(a.Of) == 1 {
		return "[" + a.Of
	}
	return "[L" + a.Of + ";"
}
