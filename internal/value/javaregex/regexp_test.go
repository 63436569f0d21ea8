package javaregex

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// bracketed marks each match in a text.
func bracketed(r *Regexp, text string) string {
	out, done := "", 0
	_ = r.Each(text, -1, func(m Match) { out, done = out+text[done:m[0]]+"<"+text[m[0]:m[1]]+">", m[1] })
	return out + text[done:]
}

func TestJavaSyntax(t *testing.T) {
	for _, c := range [][3]string{
		{`b*`, "abc", "<>a<b><>c<>"},
		{`a$`, "a\na\n", "a\n<a>\n"},
		{`(?m)^a$`, "a\na", "<a>\n<a>"},
		{`.+`, "a\rb", "<a>\r<b>"},
		{`\w+`, "naïve", "<na>ï<ve>"},
		{`\b`, "naïve x", "<>naïve<> <>x<>"},
		{`(?<=\d)px(?!s)`, "1px px 2pxs", "1<px> px 2pxs"},
		{`(?<c>.)(x?)\k<c>\2`, "abb", "a<bb>"},
		{`a++a`, "aaa", "aaa"},
		{`[a-f&&[^bd]]+`, "abcde", "<a>b<c>d<e>"},
		{`[]\-[0-9]]+`, "a]-7", "a<]-7>"},
		{`(?i)[^a-c]`, "aBd", "aB<d>"},
		{`\Q.*\E\u00e9\x{1F600}`, "a.*é😀", "a<.*é😀>"},
		{`\p{IsHan}\p{Alpha}\P{L}`, "山a1", "<山a1>"},
		{`(?x) a b # comment`, "ab", "<ab>"},
	} {
		r, err := Compile(c[0])
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := bracketed(r, c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestInvalidPatterns(t *testing.T) {
	for _, pattern := range []string{"(", ")", "[a", "+1", `\`, `\y`, "a{", "a{2,1}", "[z-a]", `\p{Nope}`, `\u12`, strings.Repeat("(", 1e5)} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%.20s compiles", pattern)
		}
	}
}

// javaCases were answered by OpenJDK 17: each line has a pattern, a text, and the groups of every match.
const javaCases = "testdata/java.tsv"

func TestMatchesAsJavaDoes(t *testing.T) {
	cases, err := os.ReadFile(javaCases)
	if err != nil {
		t.Fatal(err)
	}
	unescape := strings.NewReplacer("␊", "\n", "␍", "\r")
	for line := range strings.Lines(string(cases)) {
		fields := strings.Split(unescape.Replace(strings.TrimSuffix(line, "\n")), "\t")
		pattern, text, want := fields[0], fields[1], fields[2]
		r, err := Compile(pattern)
		if err != nil {
			t.Errorf("%q: %v", pattern, err)
			continue
		}
		for _, remembers := range []bool{false, true} {
			if r.load(text); remembers {
				r.check()
			}
			got := ""
			_ = r.each(-1, func(m Match) {
				got += fmt.Sprint(utf8.RuneCountInString(text[:m[0]]))
				for group := range r.Groups() + 1 {
					if part, ok := m.Group(text, group); ok {
						got += "<" + part + ">"
					} else {
						got += "-"
					}
				}
			})
			if got != want {
				t.Errorf("%q on %q, remembering %t: got %q, want %q", pattern, text, remembers, got, want)
			}
		}
	}
}

func TestShortCutsFindWhatTheMachineFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range []string{`[ab]`, `(a+)`, `[^b]+`, `(([ab ]))`, `(?s).+`, `(\w+)`, `a+=\w`, `([^b]*?)b(?<=éb)`, `(\w{2,} )+=`, `.*a=`} {
		quick, _ := Compile(pattern)
		plain, _ := Compile(pattern)
		if plain.runs, plain.leading = nil, nil; quick.runs == nil && quick.leading == nil {
			t.Errorf("%s takes no short cut", pattern)
		}
		for range 300 {
			var text string
			for range random.IntN(40) {
				text += strings.Repeat([]string{"a", "b", "é", " ", "=", "\n"}[random.IntN(6)], 1+random.IntN(1<<random.IntN(8))/3)
			}
			var found [2][]int
			limit := random.IntN(4)*random.IntN(4) - 1
			for i, r := range []*Regexp{quick, plain} {
				_ = r.Each(text, limit, func(m Match) { found[i] = append(found[i], m...) })
			}
			if !slices.Equal(found[0], found[1]) {
				t.Fatalf("%s on %q: got %v, want %v", pattern, text, found[0], found[1])
			}
		}
	}
}

func TestWorkGrowsInStepWithTheText(t *testing.T) {
	text := strings.Repeat("a", 20_000)
	for _, pattern := range []string{`(a+)+[bc]`, `(a|aa)*[bc]`, `.*.*.*[bc]`, `(a*)*[bc]`, `(.*?)(.*?)[bc]`, `(a{1,3}){2,}\d`, `(\w+\s?)+\W`} {
		r, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if match, err := r.Find(text); match != nil || err != nil || r.work > 100*len(text) {
			t.Errorf("%s: match %v, error %v, %d steps", pattern, match, err, r.work)
		}
	}
}

func TestTooMuchWorkIsAnError(t *testing.T) {
	r, _ := Compile(`(a+)+\1[bc]`)
	r.load(strings.Repeat("a", 60))
	r.work = maxWork - 10_000
	if err := r.each(1, func(Match) { t.Error("it matches") }); !errors.Is(err, ErrTooMuchWork) {
		t.Errorf("got %v", err)
	}
	r, _ = Compile(`((ab){1000}){1000}`)
	if _, err := r.Find("ab"); !errors.Is(err, ErrTooMuchWork) {
		t.Errorf("got %v", err)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?i)(?<=a|é)(b*?)\1(?>c|\b){2,}$`, "aébbc\r\n")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if r, err := Compile(pattern); err == nil && len(text) < 20 {
			_ = r.Each(text, -1, func(m Match) {
				if m[0] > m[1] || m[1] > len(text) {
					t.Fatalf("%v is no part of %q", m, text)
				}
			})
		}
	})
}
