package function

import (
	"testing"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func TestCharactersWithNoSpecialCaseChangeOneByOne(t *testing.T) {
	upper, lower := cases.Upper(language.Und), cases.Lower(language.Und)
	simple := simpleCases(unicode.ToUpper)
	for r := range rune(0x20000) {
		wantedUpper, wantedLower := r, r
		if r < simpleCaseEnd && simple[r] >= 0 {
			wantedUpper, wantedLower = unicode.ToUpper(r), unicode.ToLower(r)
		} else if !hasNoCase(r) {
			continue
		}
		if upper.String(string(r)) != string(wantedUpper) || lower.String(string(r)) != string(wantedLower) {
			t.Errorf("%U has a special case", r)
		}
	}
}
