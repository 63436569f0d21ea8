package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/value/yamlnode"
)

const codeBadProject source.Code = "bad-project"

// Off is the severity of a finding that is not reported.
const Off = "off"

type reader struct {
	yamlnode.Reader
	project *Project
	// codes are those that a severity may name.
	codes []string
}

func read(file *source.File, codes []string) (*Project, error) {
	p := &Project{File: file, absolute: Absolutes(), absoluteFolder: Absolute(filepath.Dir(file.Name)), catalogPaths: map[string]bool{}}
	r := &reader{Reader: yamlnode.Reader{File: file, Code: codeBadProject}, project: p, codes: codes}
	document, err := r.Document()
	if err != nil {
		return nil, err
	}
	sections := map[string]func(*yaml.Node){
		"flink": r.flink, "markers": r.markers, "functions": r.functions, "migrate": r.migrate,
		"catalogs": r.catalogs, "variables": r.variables, "settings": r.settings, "severities": r.severities, "init": r.inits,
		"stand_ins": func(node *yaml.Node) { p.StandIns = r.options(node) },
		"exclude":   r.patterns(&p.Exclude), "include": r.patterns(&p.Include), "shared": r.patterns(&p.Shared),
	}
	known := slices.Sorted(maps.Keys(sections))
	for _, root := range document.Content {
		members := r.Members(root, known...)
		for _, key := range known {
			if value := members[key]; value != nil {
				sections[key](value)
			}
		}
	}
	return r.project, r.Diagnostics.Err()
}

func (r *reader) catalogs(node *yaml.Node) {
	for _, name := range r.list(node) {
		r.Diagnostics.AddError(r.project.readCatalogs(name), name.At, codeBadProject)
	}
}

func (r *reader) flink(node *yaml.Node) {
	text := r.text(node)
	flink, err := settings.ParseFlinkVersion(text.Value)
	if err == nil {
		err = flink.CheckTarget()
	}
	r.project.Flink = flink
	r.Diagnostics.AddError(err, text.At, codeBadProject)
}

func (r *reader) functions(node *yaml.Node) {
	r.project.functionsAt = r.Span(node)
	r.Diagnostics.AddError(r.project.readFunctions(r.list(node)), r.Span(node), codeBadProject)
}

func (r *reader) migrate(node *yaml.Node) {
	text := r.text(node)
	migrate, err := settings.ParseBool(text.Value)
	r.project.Migrate = migrate
	r.Diagnostics.AddError(err, text.At, codeBadProject)
}

func (r *reader) markers(node *yaml.Node) {
	for _, marker := range r.list(node) {
		r.project.Markers = append(r.project.Markers, marker.Value)
	}
}

func (r *reader) variables(node *yaml.Node) { r.project.Variables = r.options(node) }

func (r *reader) settings(node *yaml.Node) {
	r.project.Settings = r.options(node)
	for _, option := range r.project.Settings {
		if err := settings.Check(option.Key.Value, option.Value.Value); err != nil {
			r.Fail(option.Value.At, "%v", err)
		}
	}
}

func (r *reader) severities(node *yaml.Node) {
	r.project.Severities = r.options(node)
	for i, option := range r.project.Severities {
		if code := option.Key; !slices.Contains(r.codes, code.Value) {
			r.Fail(code.At, "there is no finding `%s`", code.Value).WithHelp("an error of the compiler keeps its severity").
				Suggest(code.Value, r.codes)
		}
		severity := strings.ToLower(option.Value.Value)
		if r.project.Severities[i].Value.Value = severity; !slices.Contains([]string{"error", "warning", "note", Off}, severity) {
			r.Fail(option.Value.At, "a severity is error, warning, note or off")
		}
	}
}

func (r *reader) patterns(patterns *Patterns) func(*yaml.Node) {
	return func(node *yaml.Node) {
		for _, pattern := range r.list(node) {
			if !patterns.add(pattern.Value) {
				r.Fail(pattern.At, "syntax error in pattern")
			}
		}
	}
}

func (r *reader) inits(node *yaml.Node) {
	for _, e := range r.Entries(node) {
		file, err := readNamed(ast.Text{Loc: ast.Loc{At: e.At}, Value: e.Key}, r.project.resolve(e.Key))
		if r.Diagnostics.AddError(err, e.At, codeBadProject); err == nil {
			init := initScript{file: file}
			r.patterns(&init.scripts)(e.Value)
			r.project.inits = append(r.project.inits, init)
		}
	}
}

func (r *reader) text(node *yaml.Node) ast.Text {
	text := ast.Text{Loc: ast.Loc{At: r.Span(node)}, Value: yamlnode.Unaliased(node).Value}
	if !r.Is(node, yaml.ScalarNode) {
		r.Fail(text.At, "a single value belongs here").WithHelp("write a key that has dots whole, as in table.exec.state.ttl: 1 d")
	}
	return text
}

func (r *reader) list(node *yaml.Node) (items []ast.Text) {
	for _, item := range r.Items(node) {
		items = append(items, r.text(item))
	}
	return items
}

func (r *reader) options(node *yaml.Node) (options ast.Options) {
	for _, e := range r.Entries(node) {
		options = append(options, ast.Option{Key: ast.Text{Loc: ast.Loc{At: e.At}, Value: e.Key}, Value: r.text(e.Value)})
	}
	return options
}
