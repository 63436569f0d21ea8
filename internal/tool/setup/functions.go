package setup

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/tool/udfjar"
	"github.com/fsqlc/fsqlc/internal/value/english"
)

// chooseFunctions lists the source files that register a name that the scripts use, and those of the classes that either names.
func (c *Choice) chooseFunctions(r *repository, scripts []*script) {
	if r.programs == nil {
		return
	}
	words, classes, registrars := map[string]bool{}, map[string]bool{}, map[string]bool{}
	want := func(class string) {
		for _, part := range strings.FieldsFunc(class, func(r rune) bool { return r == '.' || r == '$' }) {
			classes[part+".java"] = true
		}
	}
	for _, s := range scripts {
		for word := range strings.FieldsSeq(s.words) {
			words[word] = true
		}
		for _, m := range functionClass().FindAllStringSubmatch(s.file.Text, -1) {
			want(m[1])
		}
	}
	var candidates []string
	for _, name := range r.programs {
		file := r.read(name)
		if file == nil || !strings.Contains(file.Text, "flink.table") {
			continue
		}
		for _, m := range udfjar.Registration().FindAllStringSubmatch(file.Text, -1) {
			if words[strings.ToUpper(m[1])] {
				want(m[2])
				registrars[name] = true
			}
		}
		if registrars[name] || path.Ext(name) == ".java" && strings.Contains(file.Text, "org.apache.flink.table.functions.") {
			candidates = append(candidates, name)
		}
	}
	for _, name := range candidates {
		if registrars[name] || classes[path.Base(name)] {
			c.document.Functions = append(c.document.Functions, project.Literal(name))
		}
	}
	if files := c.document.Functions; files != nil {
		c.notef("functions: from %s, such as %s", english.Count(len(files), "source file"), files[0])
	}
}

var functionClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bFUNCTION\b[^;']+\bAS\s+'([\w.$]+)'`) })
