package finding

import (
	"regexp"
	"strings"

	"github.com/fsqlc/fsqlc/internal/value/datetime"
)

// patternSlips are letters in the wrong case. A slip counts unless the pattern has a letter that explains it.
var patternSlips = []struct {
	written      *regexp.Regexp
	explainedBy  string
	meaning, fix string
}{
	{regexp.MustCompile(`Y`), "w", "Y is the year of the week, which is another year around New Year", "write yyyy"},
	{regexp.MustCompile(`M.*D|D.*M`), "", "D is the day of the year", "write dd"},
	{regexp.MustCompile(`[yY][-/.]?m|m[-/.]?[yY]|m[-/.][dD]`), "", "m is the minute", "write MM for the month"},
	{regexp.MustCompile(`[Hh]:?M`), "", "M is the month", "write mm for the minute"},
	{regexp.MustCompile(`m:S`), "", "S is the fraction of a second", "write ss"},
	{regexp.MustCompile(`h`), "aB", "h is the hour from 1 to 12, and nothing tells morning from afternoon", "write HH, or add a for AM and PM"},
}

var datePattern = Kind{
	Code:    "date-pattern",
	Summary: "A date pattern does not mean what it seems to",
	Doc: "In Java's patterns the case of a letter matters. For 30 December 2024 at 15:04, `YYYY-MM-DD hh:MM` gives `2025-12-365 03:12`, " +
		"with no error. With a pattern that is not valid, `TO_TIMESTAMP` gives NULL for every row.\n\n" +
		"Write `yyyy-MM-dd HH:mm:ss`, and put plain text in quotes.",
	Example: "SELECT DATE_FORMAT(ts, 'YYYY-MM-dd') FROM orders;",
	Fixed:   "SELECT DATE_FORMAT(ts, 'yyyy-MM-dd') FROM orders;",
	Job: func(p *JobPass) {
		for _, c := range p.query.calls {
			givesNull := isAny(c.part, "TO_TIMESTAMP", "TO_TIMESTAMP_LTZ")
			if len(c.part.Args) < 2 || !givesNull && !isAny(c.part, "DATE_FORMAT", "FROM_UNIXTIME", "UNIX_TIMESTAMP", "TO_DATE") || hasVariable(c.span.Text()) {
				continue
			}
			pattern := textOf(c.part.Args[1])
			if _, err := datetime.CompilePattern(pattern, datetime.Formatter); err != nil && givesNull && !isUnsupported(err) {
				p.Report(c.span, "this is NULL for every row: %v", err).Help = "in SQL those quotes are doubled, as in 'yyyy-MM-dd''T''HH:mm:ss'"
				continue
			}
			letters := patternLetters(pattern)
			for _, slip := range patternSlips {
				if slip.written.MatchString(letters) && !strings.ContainsAny(letters, slip.explainedBy) {
					p.Report(c.span, "in the date pattern '%s', %s", pattern, slip.meaning).Help = slip.fix
				}
			}
		}
	},
}

// patternLetters returns a date pattern with a space for each piece of quoted text.
func patternLetters(pattern string) string {
	parts := strings.Split(pattern, "'")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = " "
	}
	return strings.Join(parts, "")
}
