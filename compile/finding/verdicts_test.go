package finding_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
)

func TestVerdicts(t *testing.T) {
	text, err := os.ReadFile("testdata/verdicts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		sql, phrase, lacks := strings.Cut(line, " =/> ")
		if !lacks {
			sql, phrase, _ = strings.Cut(line, " => ")
		}
		found := findings(t, sql, "testdata/files.sql", "testdata/described.yaml")
		invalid := slices.ContainsFunc(found, func(d *source.Diagnostic) bool {
			return d.Severity == source.Error && d.Code != catalog.CodeFlinkRefuses
		})
		if invalid || phrase == "" || strings.Contains(found.Error(), phrase) == lacks {
			t.Errorf("%s\n%v", line, found)
		}
	}
}
