// Package setup reads a repository, and chooses the fsqlc.yaml under which its Flink SQL is checked.
package setup

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/value/english"
)

// Choice is an fsqlc.yaml, and the reasons for it.
type Choice struct {
	// Notes say what was chosen and why, a line each.
	Notes []string

	root     string
	document document
}

type document struct {
	Flink     string              `yaml:"flink,omitempty"`
	Catalogs  []string            `yaml:"catalogs,omitempty"`
	Functions []string            `yaml:"functions,omitempty"`
	Settings  map[string]string   `yaml:"settings,omitempty"`
	Variables map[string]string   `yaml:"variables,omitempty"`
	StandIns  map[string]string   `yaml:"stand_ins,omitempty"`
	Markers   []string            `yaml:"markers,omitempty"`
	Shared    []string            `yaml:"shared,omitempty"`
	Init      map[string][]string `yaml:"init,omitempty"`
	Include   []string            `yaml:"include,omitempty"`
	Exclude   []string            `yaml:"exclude,omitempty"`
}

var comments = map[string]string{
	"flink":     "The version of Flink that the scripts are for.",
	"catalogs":  "Tables, functions and connectors that every script sees.",
	"functions": "Source files and jars that define or register the functions that the scripts call.",
	"settings":  "As if by SET, before each script.",
	"variables": "Values for ${NAME}.",
	"stand_ins": "Values for ${NAME} that only check and the map of jobs use.",
	"markers":   "Text in the values of options that the deployment replaces. Check takes each for an unknown value.",
	"shared":    "The others see the tables, views and functions of these scripts, as in one session.",
	"init":      "Each of these runs before the scripts under it, as with the SQL client's -i.",
	"include":   "Scripts whose names do not end in .sql.",
	"exclude":   "Not Flink SQL: other dialects, templates and build output.",
}

// Choose reads the files under a folder. config holds the program's own connectors and functions.
func Choose(root string, config fsqlc.Config) (*Choice, error) {
	r, err := survey(root)
	if err != nil {
		return nil, err
	}
	c := &Choice{root: root, document: document{Settings: map[string]string{}}}
	c.chooseScripts(r)
	scripts := r.ofKind(flinkSQL)
	if len(scripts) == 0 {
		return nil, fmt.Errorf("no Flink SQL was found in %s: %s", root, cmp.Or(strings.Join(c.Notes[1:], "; "), "the name of a script ends with .sql"))
	}
	c.chooseCatalogs(r)
	c.chooseFunctions(r, scripts)
	if i := slices.IndexFunc(scripts, (*script).isOfConfluent); i >= 0 {
		c.document.Settings[settings.Platform.Name] = "confluent"
		c.notef("platform: Confluent, since %s has a table with no connector, or reads $rowtime", scripts[i].name)
	}
	if !c.isOnPlatform() {
		c.chooseClusterSettings(r)
	}
	c.chooseVariables(r, scripts, config)
	c.chooseMarkers(scripts)
	if err := c.chooseVersion(r, scripts, config); err != nil {
		return nil, err
	}
	if err := c.chooseTableStandIns(scripts, config); err != nil {
		return nil, err
	}
	return c, c.chooseSessions(r, scripts, config)
}

func (c *Choice) isOnPlatform() bool { return c.document.Settings[settings.Platform.Name] != "" }

func (c *Choice) notef(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

func (c *Choice) chooseScripts(r *repository) {
	c.notef("scripts: %s of Flink SQL", english.Count(len(r.ofKind(flinkSQL)), "file"))
	for _, left := range []struct {
		kind kind
		why  string
	}{
		{otherSQL, "in other dialects"}, {template, "with Jinja"},
		{flinkTemplate, "of Flink SQL with Jinja, which must be rendered first"}, {buildOutput, "of build output"},
	} {
		if scripts := r.ofKind(left.kind); scripts != nil {
			c.notef("excluded: %s %s, such as %s", english.Count(len(scripts), "file"), left.why, scripts[0].name)
		}
	}
	for _, s := range r.ofKind(flinkSQL) {
		if !project.IsSQL(s.name) {
			ending := filepath.Ext(s.name)
			if i := strings.LastIndex(strings.ToLower(s.name), ".sql."); i >= 0 {
				ending = s.name[i:]
			}
			if pattern := "**/*" + project.Literal(ending); !slices.Contains(c.document.Include, pattern) {
				c.document.Include = append(c.document.Include, pattern)
			}
		}
	}
	c.document.Exclude = r.cover(func(s *script) bool {
		return s.kind != flinkSQL && (project.IsSQL(s.name) || c.document.Include != nil)
	},
		func(s *script) bool { return s.kind == flinkSQL })
}

func (c *Choice) chooseCatalogs(r *repository) {
	for _, name := range r.catalogs {
		c.document.Catalogs = append(c.document.Catalogs, project.Literal(name))
		c.notef("catalog: %s", name)
	}
}

// YAML returns the text of the file.
func (c *Choice) YAML() []byte { return c.document.text() }

func (d document) text() []byte {
	var root yaml.Node
	_ = root.Encode(d)
	if len(root.Content) == 0 {
		return []byte("# The scripts here need no configuration. This file marks the folder whose scripts share their catalogs.\n")
	}
	for i := 0; i < len(root.Content); i += 2 {
		root.Content[i].HeadComment = comments[root.Content[i].Value]
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(&root)
	return text.Bytes()
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
