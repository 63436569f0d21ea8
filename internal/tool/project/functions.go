package project

import (
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/yamlfile"
	"github.com/fsqlc/fsqlc/internal/tool/udfjar"
)

// readFunctions adds a catalog of the functions in the jars and Java files that some patterns match.
func (p *Project) readFunctions(patterns []ast.Text) error {
	var paths []string
	for _, pattern := range patterns {
		matched := p.glob(pattern.Value)
		if matched == nil {
			return noFile(pattern)
		}
		paths = append(paths, matched...)
	}
	classes, _, err := udfjar.Read(paths...)
	if classes == nil {
		return err
	}
	var text strings.Builder
	err = yamlfile.WriteClasses(&text, classes)
	p.functions = source.NewFile(p.File.Name+"#functions.yaml", text.String())
	return err
}

// Located moves a span in the catalog of functions, which is no file, to the key that it was made from.
func (p *Project) Located(span source.Span) source.Span {
	if p.functions != nil && span.File == p.functions {
		return p.functionsAt
	}
	return span
}
