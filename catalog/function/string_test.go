package function

import (
	"testing"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func TestCharactersWithNoSpecialCaseChangeOneByOne(t *testing.T) {
	upper, lower := cases.Upper(language.Und), cases.Lower(language.Und)
	for r := range rune(0x10000) {
		if !hasSpecialCase(r) && (upper.String(string(r)) != string(unicode.ToUpper(r)) || lower.String(string(r)) != string(unicode.ToLower(r))) {
			t.Errorf("%U has a special case", r)
		}
	}
}
