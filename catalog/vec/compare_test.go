package vec

import (
	"testing"

	"github.com/fsqlc/fsqlc/catalog/types"
)

func TestMarkTextMarksTheEqualRowsAlone(t *testing.T) {
	texts := []string{"", "a", "a\x00", "ab", "abcdefg", "abcdefgh", "abcdefgi", "abcdefghi", "abcdefghj", "b", "a"}
	v := New(types.String)
	for _, text := range texts {
		v.SetText(v.Grow(), text)
	}
	for _, sought := range texts {
		marks := make([]int64, len(texts))
		v.MarkText(marks, sought, AllRows(len(texts)))
		for row, text := range texts {
			if (marks[row] == 1) != (text == sought) {
				t.Errorf("%q has the mark %d for %q", text, marks[row], sought)
			}
		}
	}
}
