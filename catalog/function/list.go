package function

import "github.com/fsqlc/fsqlc/catalog/vec"

// list is the elements of one array, or the keys of one map: a run of rows in a child vector.
type list struct {
	elements   *vec.Vector
	start, end int
}

func listAt(v *vec.Vector, row int) list {
	start, end := v.List(row)
	return list{v.Children[0], start, end}
}

func (c *cursor) list(arg int) list { return listAt(c.args[arg], c.row) }

func (l list) len() int { return l.end - l.start }

// find returns the row of the first element that is the same as a value, or -1.
func (l list) find(v *vec.Vector, row int) int {
	for i := l.start; i < l.end; i++ {
		if sameValue(l.elements, i, v, row) {
			return i
		}
	}
	return -1
}

func (l list) appendTo(to *vec.Vector) { to.AppendRange(l.elements, l.start, l.end) }

// buildArray writes the array of whatever fill appends to the vector that it is given.
func (c *cursor) buildArray(fill func(elements *vec.Vector)) {
	start := c.out.Children[0].Len()
	fill(c.out.Children[0])
	c.out.EndList(c.row, start)
}

// mapBuilder writes one map. A key that comes again keeps its place and takes the later value.
type mapBuilder struct {
	keys    valueSet
	entries []mapEntry
}

type mapEntry struct {
	key, value       *vec.Vector
	keyRow, valueRow int
}

func (b *mapBuilder) put(key *vec.Vector, keyRow int, value *vec.Vector, valueRow int) {
	place := b.putIfNew(key, keyRow, value, valueRow)
	b.entries[place] = mapEntry{key, value, keyRow, valueRow}
}

// putIfNew returns the place of the key's entry.
func (b *mapBuilder) putIfNew(key *vec.Vector, keyRow int, value *vec.Vector, valueRow int) int {
	place, added := b.keys.add(key, keyRow)
	if added {
		b.entries = append(b.entries, mapEntry{key, value, keyRow, valueRow})
	}
	return place
}

// finish writes the map, and leaves the builder empty.
func (b *mapBuilder) finish(c *cursor) {
	c.buildArray(func(keys *vec.Vector) {
		for _, entry := range b.entries {
			keys.Append(entry.key, entry.keyRow)
			c.out.Children[1].Append(entry.value, entry.valueRow)
		}
	})
	b.keys.reset()
	b.entries = b.entries[:0]
}
