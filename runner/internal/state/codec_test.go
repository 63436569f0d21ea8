package state

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/decimal"
)

var sampleTypes = []types.Type{
	types.BigInt, types.Double, types.Decimal(30, 2), types.String, types.Array(types.String), types.Map(types.String, types.Int),
	types.Row(types.Field{Name: "a", Type: types.Int}, types.Field{Name: "b", Type: types.Array(types.Double)}),
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func setRandom(r *rand.Rand, v *vec.Vector, row int) {
	if r.IntN(6) == 0 {
		v.SetNull(row)
		return
	}
	switch v.Layout {
	case vec.LayoutInt:
		v.Ints[row] = oneOf(r, 0, 1, -1, 127, 128, math.MinInt64, math.MaxInt64, r.Int64()>>r.IntN(64))
	case vec.LayoutFloat:
		v.Floats[row] = oneOf(r, 0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(-1), r.NormFloat64())
	case vec.LayoutWide:
		v.Wides[row] = decimal.Int128{Hi: r.Int64N(3) - 1, Lo: oneOf(r, 0, math.MaxUint64, r.Uint64())}
	case vec.LayoutBytes:
		v.SetText(row, oneOf(r, "", "\x00", "a", "a\x00", "a\x00b", "ab", "\xff", string(make([]byte, 200))))
	case vec.LayoutList:
		start := v.Children[0].Len()
		for range r.IntN(3) {
			for _, child := range v.Children {
				setRandom(r, child, child.Grow())
			}
		}
		v.EndList(row, start)
	case vec.LayoutStruct:
		for _, child := range v.Children {
			setRandom(r, child, row)
		}
	}
}

func randomVector(t types.Type) *vec.Vector {
	r, v := rand.New(rand.NewPCG(1, 2)), vec.New(t)
	for range 80 {
		setRandom(r, v, v.Grow())
	}
	return v
}

func TestValuesComeBackAndAreEqualWhereTheirBytesAre(t *testing.T) {
	for _, typ := range sampleTypes {
		v, decoded := randomVector(typ), vec.New(typ)
		for i := range v.Len() {
			encoded := AppendValue(nil, v, i)
			if rest := DecodeValue(encoded, decoded, decoded.Grow()); len(rest) != 0 || vec.Compare(v, i, decoded, i) != 0 {
				t.Fatalf("%s: row %d does not come back from % x", typ, i, encoded)
			}
			for j := range i {
				if bytes.Equal(encoded, AppendValue(nil, v, j)) != (vec.Compare(v, i, v, j) == 0) {
					t.Fatalf("%s: rows %d and %d compare otherwise than their bytes", typ, i, j)
				}
			}
		}
	}
}

func TestSortKeysOrderAsValuesDo(t *testing.T) {
	for _, typ := range sampleTypes {
		v := randomVector(typ)
		for i := range v.Len() {
			for j := range v.Len() {
				want := vec.Compare(v, i, v, j)
				// The byte after a key must not matter unless the keys are equal.
				up := bytes.Compare(append(AppendSortValue(nil, v, i, false, false), 0xff), append(AppendSortValue(nil, v, j, false, false), 0))
				down := bytes.Compare(AppendSortValue(nil, v, i, true, true), AppendSortValue(nil, v, j, true, true))
				if want != 0 && up != want || down != -want {
					t.Fatalf("%s: rows %d and %d compare as %d, but their keys as %d and, descending, %d", typ, i, j, want, up, down)
				}
			}
		}
	}
}

// A checkpoint holds these bytes, and finds a key's subtask by this hash.
func TestTheEncodingAndKeyGroupsAreFixed(t *testing.T) {
	b := vec.NewBatch([]types.Type{types.BigInt, types.String, types.Int})
	b.Reset(1)
	b.Columns[0].Ints[0] = -300
	b.Columns[1].SetText(0, "ada")
	b.Columns[2].SetNull(0)
	encoded := AppendRow(nil, b.Columns, 0)
	if want := []byte{3, 0x57, 0x02, 4, 'a', 'd', 'a', 0}; !bytes.Equal(encoded, want) {
		t.Errorf("encoded as % x, want % x", encoded, want)
	}
	// The published XXH64 of no bytes is 0xef46db3751d8e999.
	if group := KeyGroup(nil); group != 0x99%KeyGroups {
		t.Errorf("the empty key is in group %d", group)
	}
}

func TestEverySubtaskOwnsItsGroups(t *testing.T) {
	for parallelism := 1; parallelism <= KeyGroups; parallelism++ {
		for group := range KeyGroups {
			if first, end := GroupsOf(Owner(group, parallelism), parallelism); group < first || group >= end {
				t.Fatalf("at parallelism %d, the owner of group %d holds %d to %d", parallelism, group, first, end)
			}
		}
	}
}

func TestManyRowsAreEncodedAsEachIsAlone(t *testing.T) {
	r, ints, texts := rand.New(rand.NewPCG(3, 4)), randomVector(types.BigInt), vec.New(types.String)
	for row := range ints.Len() {
		if texts.SetText(texts.Grow(), "0123456789abcdefghijklmnopqrstuvwxyz"[:r.IntN(36)]); r.IntN(4) == 0 {
			texts.SetNull(row)
		}
	}
	var encoded EncodedRows
	for _, columns := range [][]*vec.Vector{{ints}, {texts, ints}, {ints, texts, texts}, {ints, randomVector(types.String)}} {
		encoded.Encode(columns, vec.AllRows(ints.Len()))
		for row := range ints.Len() {
			if want := AppendRow(nil, columns, row); !bytes.Equal(encoded.At(row), want) {
				t.Fatalf("row %d is % x, want % x", row, encoded.At(row), want)
			}
		}
	}
}
