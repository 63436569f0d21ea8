package udfjar

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsSource reports whether a file is a program that may register functions. Only Java's signatures are read from source.
func IsSource(path string) bool {
	return slices.Contains([]string{".java", ".scala", ".kt", ".py"}, strings.ToLower(filepath.Ext(path)))
}

// Registration matches a program's call that gives a class, or an instance of one, a name in SQL.
var Registration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.(?:(?:create(?:Temporary)?(?:System)?|register)Function|(?:create|register)_(?:java_)?(?:temporary_)?(?:system_)?function)` +
		`\(\s*["']([^"']+)["']\s*,\s*(?:new\s+|classOf\[|["'])?([\w.$]+?)(?:\.class|::|\s*[(),\[\]<"'])`)
})

// fullName returns that of the only class with a simple name, or else the name as it is.
func fullName(name string, classes map[string]*class) string {
	var found []string
	for full := range classes {
		if strings.HasSuffix(full, "."+name) || strings.HasSuffix(full, "$"+name) {
			found = append(found, full)
		}
	}
	if len(found) != 1 {
		return name
	}
	return found[0]
}
