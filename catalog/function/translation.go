package function

import (
	"errors"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

// Translation turns a group of a kernel into Flink's accumulator, and back.
//
// The fields are the columns of the call's Layout or, where that is one object, its fields. Each has one row.
// ViewOf gives the contents of one that is a view, and a linked list is an array, as in Unpacked.
type Translation struct {
	// Export writes fields that are unwritten.
	Export func(group Group, fields []*vec.Vector) error
	// Import fills a group that has had no row.
	Import func(group Group, fields []*vec.Vector)
}

// ViewOf returns the keys and values of a field that is a MapView, or the elements of a ListView. They have a row for each entry.
func ViewOf(field *vec.Vector) []*vec.Vector { return field.Children[0].Children }

// IsView reports whether Flink keeps a field of an accumulator in a state of its own.
func IsView(t types.Type) bool { return t.Class == MapViewClass || t.Class == ListViewClass }

// Unpacked returns the type of accumulators with an array in the place of each linked list.
func Unpacked(t types.Type) types.Type {
	if t.Class == LinkedListClass {
		return t.Fields[0].Type
	} else if t.IsComposite() {
		t.Fields = slices.Clone(t.Fields)
		for i := range t.Fields {
			t.Fields[i].Type = Unpacked(t.Fields[i].Type)
		}
	}
	return t
}

var errOverflowed = errors.New("a sum of DECIMALs that is too large for its type")

// translate is for a sum, with its count where Flink keeps one. Without that, any count above 0 stands for the true one.
func (of sumResult) translate(AggregateCall, Aggregator) Translation {
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			sum, words := fields[0], group.Words
			if len(fields) > 1 {
				fields[1].Ints[0] = words[sumCount]
			}
			switch {
			case of == total && words[sumCount] == 0 && words[sumLow] == 0:
				sum.SetNull(0)
			case sum.Type.IsApproximate():
				sum.Floats[0] = math.Float64frombits(uint64(words[sumLow]))
			case sum.Type.IsInteger():
				unusedBits := 64 - sum.Type.IntegerBits()
				sum.Ints[0] = words[sumLow] << unusedBits >> unusedBits
			default:
				digits := decimal.Int128{Hi: words[sumHigh], Lo: uint64(words[sumLow])}
				if words[sumCarry] != digits.Hi>>63 || !digits.Fits(sum.Type.Precision) {
					return errOverflowed
				}
				sum.SetDecimal(0, digits)
			}
			return nil
		},
		Import: importSum,
	}
}

func importSum(group Group, fields []*vec.Vector) {
	sum, words := fields[0], group.Words
	if len(fields) > 1 {
		words[sumCount] = fields[1].Ints[0]
	} else if !sum.IsNull(0) {
		words[sumCount] = 1
	}
	switch {
	case sum.IsNull(0) && sum.Type.Kind == types.KindDecimal && words[sumCount] != 0:
		// It has overflowed, and stays NULL.
		words[sumCarry] = 1
	case sum.IsNull(0):
	case sum.Type.IsApproximate():
		words[sumLow] = int64(math.Float64bits(sum.Floats[0]))
	case sum.Type.IsInteger():
		words[sumLow] = sum.Ints[0]
	default:
		digits := sum.Decimal(0)
		addWords(words, 0, int64(digits.Lo), digits.Hi, digits.Hi>>63)
	}
}

func translateMoments(AggregateCall, Aggregator) Translation {
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			m := momentsIn(group.Words)
			fields[0].Ints[0], fields[1].Floats[0], fields[2].Floats[0] = m.count, m.mean, m.squares
			return nil
		},
		Import: func(group Group, fields []*vec.Vector) {
			moments{fields[0].Ints[0], fields[1].Floats[0], fields[2].Floats[0]}.store(group.Words)
		},
	}
}

// translateResult is for an accumulator whose first field is the result, which is also the one value that is kept.
func translateResult(kernel Aggregator) Translation {
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			kernel.Result(group, fields[0], 0)
			return nil
		},
		Import: func(group Group, fields []*vec.Vector) {
			if !fields[0].IsNull(0) {
				kernel.Update(group, fields[:1], 0, 1)
			}
		},
	}
}

// translateBag is for an accumulator whose last field maps values to their counts.
func translateBag(values Counts) Translation {
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			view := ViewOf(fields[len(fields)-1])
			for entry, count := range values.All(group) {
				values.Read(entry, view[0], view[0].Grow())
				appendInt(view[1], count)
			}
			return nil
		},
		Import: func(group Group, fields []*vec.Vector) {
			view := ViewOf(fields[len(fields)-1])
			for row := range view[0].Len() {
				values.Add(group, view[0], row, view[1].Ints[row])
			}
		},
	}
}

func appendInt(v *vec.Vector, n int64) {
	row := v.Grow()
	v.Ints[row] = n
}

func translateCollect(_ AggregateCall, kernel Aggregator) Translation {
	return translateBag(kernel.(*multiset).values)
}

func translateExtreme(call AggregateCall, kernel Aggregator) Translation {
	if !call.Retracts {
		return translateResult(kernel)
	}
	bag := translateBag(kernel.(*retractingExtreme).values)
	return Translation{Import: bag.Import, Export: func(group Group, fields []*vec.Vector) error {
		err := bag.Export(group, fields)
		kernel.Result(group, fields[0], 0)
		fields[1].Ints[0] = 0
		for _, count := range ViewOf(fields[2])[1].Ints {
			fields[1].Ints[0] += min(max(count, 0), 1)
		}
		return err
	}}
}

// translateEnd is for FIRST_VALUE and LAST_VALUE. Flink orders values by the clock, so small numbers come before all that it adds.
func (choice Choice) translateEnd(call AggregateCall, kernel Aggregator) Translation {
	if call.Retracts {
		end := kernel.(*sequenceEnd)
		return Translation{Export: end.export, Import: end.load}
	}
	return Translation{Import: translateResult(kernel).Import, Export: func(group Group, fields []*vec.Vector) error {
		kernel.Result(group, fields[0], 0)
		if fields[1].Ints[0] = math.MinInt64; choice == PickFirst && fields[0].IsNull(0) {
			fields[1].Ints[0] = math.MaxInt64
		}
		return nil
	}}
}

func (e *sequenceEnd) export(group Group, fields []*vec.Vector) error {
	byValue, byOrder := ViewOf(fields[2]), ViewOf(fields[3])
	values := byOrder[1].Children[0]
	for entry := e.First(group); entry != 0; entry = e.Next(entry) {
		row := values.Grow()
		e.Read(entry, values, row)
		appendInt(byOrder[0], int64(row+1))
		byOrder[1].EndList(byOrder[1].Grow(), row)
	}
	rows, orders := rowsInOrder(values), byValue[1].Children[0]
	for i, start := 0, 0; i < len(rows); i++ {
		if appendInt(orders, int64(rows[i]+1)); i+1 == len(rows) || vec.Compare(values, rows[i], values, rows[i+1]) != 0 {
			byValue[0].Append(values, rows[i])
			byValue[1].EndList(byValue[1].Grow(), start)
			start = i + 1
		}
	}
	e.Result(group, fields[0], 0)
	if fields[1].Ints[0] = 1; len(rows) == 0 {
		fields[1].SetNull(0)
	} else if e.last {
		fields[1].Ints[0] = int64(len(rows))
	}
	return nil
}

func (e *sequenceEnd) load(group Group, fields []*vec.Vector) {
	byOrder := ViewOf(fields[3])
	for _, row := range rowsInOrder(byOrder[0]) {
		for value, end := byOrder[1].List(row); value < end; value++ {
			e.Update(group, byOrder[1].Children, value, 1)
		}
	}
}

// rowsInOrder sorts the rows of a vector with no NULLs by their values. Equal ones keep their order.
func rowsInOrder(v *vec.Vector) []int {
	rows := make([]int, v.Len())
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return vec.Compare(v, a, v, b) })
	return rows
}

func translateSingleValue(_ AggregateCall, kernel Aggregator) Translation {
	rows := kernel.(*singleValue)
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			rows.sequenceEnd.Result(group, fields[0], 0)
			fields[1].Ints[0] = int64(rows.Len(group))
			return nil
		},
		Import: func(group Group, fields []*vec.Vector) {
			if fields[1].Ints[0] > 0 {
				rows.Update(group, fields[:1], 0, 1)
			}
		},
	}
}

// translateArrayAgg leaves out the second list, of values that were taken back and never added, which no result depends on.
func translateArrayAgg(_ AggregateCall, kernel Aggregator) Translation {
	a := kernel.(*arrayAgg)
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			a.list(group, fields[0], 0)
			fields[1].EndList(0, fields[1].Children[0].Len())
			return nil
		},
		Import: func(group Group, fields []*vec.Vector) {
			for value, end := fields[0].List(0); value < end; value++ {
				a.Update(group, fields[0].Children, value, 1)
			}
		},
	}
}

// translateListAgg takes the text that Flink has joined for one value.
func translateListAgg(call AggregateCall, kernel Aggregator) Translation {
	l, args := kernel.(*listAgg), vec.NewBatch(call.Arguments)
	add := func(group Group, texts *vec.Vector, row int, separator *vec.Vector) {
		args.Reset(1)
		if args.Columns[0].Set(0, texts, row); len(call.Arguments) > 1 {
			args.Columns[1].Set(0, separator, 0)
		}
		l.Update(group, args.Columns, 0, 1)
	}
	if !call.Retracts {
		return Translation{
			Export: func(group Group, fields []*vec.Vector) error {
				l.separator(group, fields[0])
				l.Result(group, fields[1], 0)
				return nil
			},
			Import: func(group Group, fields []*vec.Vector) {
				if !fields[1].IsNull(0) {
					add(group, fields[1], 0, fields[0])
				}
			},
		}
	}
	return Translation{
		Export: func(group Group, fields []*vec.Vector) error {
			if len(call.Arguments) > 1 {
				l.separator(group, fields[2])
			}
			for texts, entry := ViewOf(fields[0])[0], l.First(group); entry != 0; entry = l.Next(entry) {
				l.Read(entry, texts, texts.Grow())
			}
			return nil
		},
		Import: func(group Group, fields []*vec.Vector) {
			texts := ViewOf(fields[0])[0]
			for row := range texts.Len() {
				add(group, texts, row, fields[len(fields)-1])
			}
		},
	}
}

// separator writes that of a group's rows, which is a comma before there are any.
func (l *listAgg) separator(group Group, out *vec.Vector) {
	var texts [][]byte
	if first := l.First(group); first != 0 {
		texts = l.Texts(first)
	}
	switch {
	case len(texts) < 2:
		out.SetText(0, ",")
	case texts[1] == nil:
		out.SetNull(0)
	default:
		out.SetBytes(0, texts[1])
	}
}
