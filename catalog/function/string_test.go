package function

import (
	"math/rand/v2"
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

func TestCharactersAreCountedAsGoCountsThem(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("aé订😀")
	for range 2000 {
		characters := make([]rune, random.IntN(40))
		for i, kinds := 0, 1+random.IntN(len(alphabet)); i < len(characters); i++ {
			characters[i] = alphabet[random.IntN(kinds)]
		}
		text, n := string(characters), random.IntN(42)
		if length(text) != int64(len(characters)) || firstCharacters(text, int64(n)) != string(characters[:min(n, len(characters))]) {
			t.Fatalf("%q has the length %d, and %d characters of it are %q", text, length(text), n, firstCharacters(text, int64(n)))
		}
	}
}

func TestOnlyWordsWithASpecialCaseAreLeft(t *testing.T) {
	changed, done := appendSimpleWords([]byte("a b"), "é мир 订 größe x", simpleCases(unicode.ToUpper))
	if string(changed) != "a bÉ МИР 订 " || done != len("é мир 订 ") {
		t.Errorf("got %q and %d", changed, done)
	}
}
