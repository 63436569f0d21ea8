package jsonpath

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// Select returns what the path leads to, or null where it leads nowhere. A path that can lead to several
// values gives an array of them.
func (p *Path) Select(v Value) Value { return p.selectBy(p.steps, v) }

// Trail is a path whose first steps, those that are each one name, have been taken through a document.
type Trail struct {
	path *Path
	// raw is empty where a member is missing.
	raw  string
	rest []step
}

// Follow starts a Select in a document whose outline is not empty.
func (p *Path) Follow(text string, outline Outline) Trail {
	steps := p.steps
	for ; len(steps) > 0 && len(steps[0].names) == 1 && !steps[0].deep; steps = steps[1:] {
		if outline = outline.member(text, steps[0].names[0]); outline == nil {
			return Trail{p, "", steps}
		}
	}
	return Trail{p, text[outline.number(valueStartAt):outline.number(valueEndAt)], steps}
}

// Raw returns the text of Value, where names alone lead to that. It is empty otherwise.
func (t *Trail) Raw() string {
	if len(t.rest) > 0 {
		return ""
	}
	return t.raw
}

// Value returns what the whole path selects.
func (t *Trail) Value() Value {
	var v Value
	if t.raw != "" {
		v = valueOf(t.raw)
	}
	return t.path.selectBy(t.rest, v)
}

func (p *Path) selectBy(steps []step, v Value) Value {
	for ; len(steps) > 0 && steps[0].isDefinite(); steps = steps[1:] {
		v = steps[0].one(v)
	}
	if len(steps) == 0 {
		return v
	}
	if s := &steps[0]; !p.Lax && !v.IsArray() && (!v.IsObject() || !s.deep && (s.slice != nil || s.indexes != nil)) {
		return Value{}
	}
	list := []byte{'['}
	collect(steps, v, func(found Value) {
		if len(list) > 1 {
			list = append(list, ',')
		}
		list = append(list, found.Raw...)
	})
	return gjson.Parse(string(append(list, ']')))
}

func collect(steps []step, v Value, emit func(Value)) {
	if !v.Exists() {
		return
	}
	if len(steps) == 0 {
		emit(v)
		return
	}
	steps[0].each(v, func(found Value) { collect(steps[1:], found, emit) })
	if steps[0].deep {
		eachChild(v, func(_, child Value) { collect(steps, child, emit) })
	}
}

func eachChild(v Value, visit func(key, child Value)) {
	if v.Type == gjson.JSON {
		v.ForEach(func(key, child Value) bool {
			visit(key, child)
			return true
		})
	}
}

func count(v Value) (n int) {
	eachChild(v, func(_, _ Value) { n++ })
	return n
}

// eachElement visits an array from one index up to another. A negative index counts from the end.
func eachElement(v Value, start, end int, visit func(Value)) {
	if !v.IsArray() {
		return
	}
	if start < 0 {
		start += count(v)
	}
	if end < 0 {
		end += count(v)
	}
	i := 0
	v.ForEach(func(_, element Value) bool {
		if i >= start && i < end {
			visit(element)
		}
		i++
		return i < end
	})
}

func element(v Value, index int) (found Value) {
	if index < 0 {
		index += count(v)
	}
	if index >= 0 {
		eachElement(v, index, index+1, func(e Value) { found = e })
	}
	return found
}

func (s *step) one(v Value) Value {
	switch {
	case v.Type != gjson.JSON:
		return Value{}
	case s.length:
		return gjson.Parse(strconv.Itoa(count(v)))
	case s.indexes != nil:
		return element(v, s.indexes[0])
	case len(s.names) == 1 || !v.IsObject():
		return gjson.Parse(member(v.Raw, s.names[0]))
	}
	object := []byte{'{'}
	eachChild(v, func(key, child Value) {
		if slices.Contains(s.names, key.Str) {
			if len(object) > 1 {
				object = append(object, ',')
			}
			object = append(object, key.Raw+":"+child.Raw...)
		}
	})
	return gjson.Parse(string(append(object, '}')))
}

func (s *step) each(v Value, visit func(Value)) {
	switch {
	case s.filter != nil && v.IsObject():
		if s.filter.holds(v) {
			visit(v)
		}
	case s.wildcard || s.filter != nil:
		eachChild(v, func(_, child Value) {
			if s.wildcard || s.filter.holds(child) {
				visit(child)
			}
		})
	case s.slice != nil:
		eachElement(v, s.slice[0], s.slice[1], visit)
	case len(s.indexes) > 1:
		for _, index := range s.indexes {
			visit(element(v, index))
		}
	default:
		visit(s.one(v))
	}
}
