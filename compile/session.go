// Package compile takes Flink SQL scripts to compiled plans. It links no runner, and no dialect but Flink's
// unless Config names one. The package fsqlc adds running, Go functions and Go connectors to it.
package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/rules"
	"github.com/fsqlc/fsqlc/rules/rule"
	"github.com/fsqlc/fsqlc/validate"
	"github.com/fsqlc/fsqlc/vfs"
)

// Config is what a Session starts with. The zero value is Flink's defaults and an empty catalog.
type Config struct {
	// Flink is the version to compile for: one of settings.FlinkTargets.
	Flink settings.FlinkVersion
	// Catalogs are YAML files or SQL DDL, loaded in order.
	Catalogs []*source.File
	// Workspace, unless nil, has what other scripts define. Init, unless nil, runs after the catalogs and without its
	// jobs, and its USEs and SETs stay in force.
	Workspace catalog.Workspace
	Init      *source.File
	// Settings are as if by SET.
	Settings settings.Settings
	// Variables fill ${NAME}.
	Variables map[string]string
	// Files holds the files that SQL names, and is vfs.Local() where nil. Loading a script reads none.
	Files vfs.FS
	// Root, if set, is the folder under which every file that SQL names must lie.
	Root string
	// Functions are added to the built-in ones.
	Functions []*function.Definition
	// Specs of connectors and formats are added to the built-in ones.
	Specs catalog.Specs
	// Dialects has a parser for each value of 'table.sql-dialect' other than Flink's own.
	Dialects map[string]ast.Parser
	// Rules is the optimizer, which is rules.Default() where this is nil.
	Rules rule.Program
	// Trace, if set, hears of each rewrite by the optimizer.
	Trace func(rule.Firing)
	// Warn, if set, takes each warning and note.
	Warn func(*source.Diagnostic)
}

// Session is the catalogs and settings that statements read and change. One goroutine uses it at a time.
type Session struct {
	config     Config
	functions  *function.Registry
	validator  *validate.Session
	statistics rule.Statistics
}

// NewSession returns a session with its catalogs loaded.
func NewSession(config Config) (*Session, error) {
	if config.Rules == nil {
		config.Rules = rules.Default()
	}
	if config.Warn == nil {
		config.Warn = func(*source.Diagnostic) {}
	}
	if err := cmp.Or(config.Flink.CheckTarget(), config.Settings.CheckAll()); err != nil {
		return nil, err
	}
	if config.Files == nil {
		config.Files = vfs.Local()
	}
	if config.Root != "" {
		var err error
		if config.Files, err = vfs.Confine(config.Files, config.Root); err != nil {
			return nil, err
		}
	}
	s := &Session{config: config, functions: function.Builtins().With(config.Functions...).For(config.Flink)}
	s.validator = validate.NewSession(catalog.NewManager(), config.Settings, config.Variables)
	s.validator.SetTarget(config.Flink, s.functions)
	maps.Copy(s.validator.Dialects, config.Dialects)
	s.validator.Catalogs.Specs = s.Specs().With(config.Specs)
	for name := range strings.SplitSeq(settings.ExternalCatalogs.Get(config.Settings), ",") {
		s.Catalogs().ExternalCatalogs = append(s.Catalogs().ExternalCatalogs, strings.TrimSpace(name))
	}
	platform := settings.Platform.Get(config.Settings)
	if platform != "" {
		if err := s.Catalogs().UsePlatform(platform); err != nil {
			return nil, err
		}
	}
	var found source.Diagnostics
	for _, file := range config.Catalogs {
		found = append(found, s.validator.LoadCatalog(file)...)
	}
	if platform != "" && s.Specs().CatalogType(platform) == nil {
		return nil, fmt.Errorf("'%s' is confluent, external, or a type of catalog that a catalog file describes", settings.Platform.Name)
	}
	if s.Catalogs().Workspace = config.Workspace; config.Init != nil {
		s.Define(config.Init)
	}
	s.Catalogs().Freeze()
	return s, s.report(found)
}

// Catalogs returns all that the session's statements can name.
func (s *Session) Catalogs() *catalog.Manager { return s.validator.Catalogs }

// report returns the diagnostics, the gravest first, if there is an error among them. Otherwise it
// hands them to Warn.
func (s *Session) report(diagnostics source.Diagnostics) error {
	if diagnostics.HasErrors() {
		slices.SortStableFunc(diagnostics, func(a, b *source.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
		return diagnostics
	}
	for _, d := range diagnostics {
		s.config.Warn(d)
	}
	return nil
}

// Clone returns a session that starts where this one stands, and sends its warnings to warn. Neither sees
// the other's later changes. It costs far less than loading the catalogs again, and many goroutines may
// clone a session that none is changing.
func (s *Session) Clone(warn func(*source.Diagnostic)) *Session {
	c := *s
	c.validator = s.validator.Clone()
	if warn != nil {
		c.config.Warn = warn
	}
	return &c
}

// Settings returns those in force.
func (s *Session) Settings() settings.Settings { return maps.Clone(s.validator.Settings()) }

// ShownSettings returns those in force, with their secrets hidden.
func (s *Session) ShownSettings() settings.Settings {
	shown := settings.Settings{}
	for key := range s.validator.Settings() {
		shown[key] = s.validator.ShownSetting(key)
	}
	return shown
}

// Configure adds settings as if Config had held them, so that RESET keeps them.
func (s *Session) Configure(added settings.Settings) error {
	if err := added.CheckAll(); err != nil {
		return err
	}
	s.config.Settings = s.config.Settings.Merged(added)
	s.validator.Configure(added)
	return nil
}

// LoadWith is Load under settings that hold for this script alone, as do its SETs.
func (s *Session) LoadWith(file *source.File, overrides settings.Settings) (*Script, error) {
	if err := overrides.CheckAll(); err != nil {
		return &Script{}, err
	}
	defer s.validator.Override(overrides)()
	return s.Load(file)
}

// Specs returns those of all the connectors and formats that the session knows.
func (s *Session) Specs() catalog.Specs { return s.validator.Catalogs.Specs }

// Functions returns all that a plan of this session may call.
func (s *Session) Functions() *function.Registry { return s.functions }

// Files returns the file system of all that the session's SQL names, confined to its Root if it has one.
func (s *Session) Files() vfs.FS { return s.config.Files }

// WithStatistics returns a view of the session that plans with statistics where the catalog has no row
// count, except for COMPILE PLAN. Statements that either loads change both.
func (s *Session) WithStatistics(statistics rule.Statistics) *Session {
	c := *s
	c.statistics = statistics
	return &c
}
