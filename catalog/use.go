package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// Use is one reading or writing of a table, as a spec sees it.
type Use struct {
	Options
	Role Role
	// Columns are the physical ones.
	Columns                   types.Schema
	Metadata                  []MetadataColumn
	PrimaryKey, PartitionKeys []string

	// Specs.Check sets the rest. The traits for the other role are empty.
	Connector *Connector
	Source    *SourceTraits
	Sink      *SinkTraits

	// flink is the target while a script is compiled, and 0 once a plan is run.
	flink settings.FlinkVersion
}

// MetadataColumn is a column that holds a connector's metadata.
type MetadataColumn struct {
	types.Field
	Key     string
	Virtual bool
}

// Allow adds options that this table takes, such as those that are named after its columns.
func (u *Use) Allow(options ...Declaration) {
	u.report.known = append(u.report.known, prefixedOptions{u.prefix, Declare(options...)})
}

// Require adds options that another's value calls for.
func (u *Use) Require(options ...Declaration) {
	for _, option := range Declare(options...).Under(u.prefix) {
		u.report.required = append(u.report.required, option.Names())
	}
}

// Guess records that the traits are not known. The wording completes "since".
func (u *Use) Guess(key, reason string) {
	u.Source.Unchecked, u.Sink.Unchecked = true, true
	u.warn(CodeNotChecked, key, "table `%s` is not checked, since %s", u.report.table, reason)
}

// Within returns the use with the options that start with prefix.
func (u *Use) Within(prefix string) *Use {
	within := *u
	within.Options = u.Under(prefix)
	return &within
}

// SourceTraits checks that a table can be read, with the options of an OPTIONS hint on top of its
// own, and says what its source can do. As in Flink, a wrong option is an error only where the table is used.
func (m *Manager) SourceTraits(table *Table, hints ast.Options, at source.Span) (SourceTraits, source.Diagnostics) {
	u, diagnostics := m.check(table, hints, at, Reading)
	return *u.Source, diagnostics
}

// SinkTraits is SourceTraits for a table that is written.
func (m *Manager) SinkTraits(table *Table, hints ast.Options, at source.Span) (SinkTraits, source.Diagnostics) {
	u, diagnostics := m.check(table, hints, at, Writing)
	return *u.Sink, diagnostics
}

func (m *Manager) check(table *Table, hints ast.Options, at source.Span, role Role) (*Use, source.Diagnostics) {
	table = m.Completed(table)
	written := slices.Concat(table.Options, hints)
	u := &Use{Options: NewOptions(table.ID.Name, at, written.Map()), Role: role, PartitionKeys: table.PartitionKeys}
	u.report.written, u.report.lead = written, fmt.Sprintf("cannot %s `%s`: ", role.verb(), table.ID.Name)
	u.report.definition, u.report.columns = table.Span, map[string]source.Span{}
	for _, c := range table.Columns {
		u.report.columns[c.Name.Name] = c.Span()
		if field := (types.Field{Name: c.Name.Name, Type: c.Type}); c.IsPhysical() {
			u.Columns = append(u.Columns, field)
		} else if c.Metadata {
			u.Metadata = append(u.Metadata, MetadataColumn{Field: field, Key: c.Key(), Virtual: c.Virtual})
		}
	}
	if table.PrimaryKey != nil {
		u.PrimaryKey = ast.Names(table.PrimaryKey.Columns)
	}
	u.flink = m.Flink.OrDefault()
	m.Specs.Describe(u)
	if !u.Has(ConnectorOption) && !u.Has(legacyConnectorOption) && !table.Temporary && m.IsExternal(table.ID.Catalog) {
		entry, _ := m.store.Get(table.ID.Catalog)
		kind, _ := entry.Options.Find(TypeOption)
		return u, source.Diagnostics{source.Warningf(kind.Span().Or(at), CodeNotChecked,
			"the tables of a catalog of the type '%s' are not checked, since nothing says which connector they have", kind.Value.Value).
			WithHelp("add it to a catalog file:\n  catalog_types:\n    %s: {connector: NAME}", kind.Value.Value)}
	}
	return u, u.report.problems
}

func (r Role) verb() string {
	if r == Writing {
		return "write"
	}
	return "read"
}

// Describe is Check before the job runs, when an option may still hold a ${NAME}.
func (s Specs) Describe(u *Use) {
	u.report.open = true
	s.Check(u)
}

// Check holds a table against the specs of its connector and formats, and sets its traits. u.Err
// then says why the runner cannot use it.
func (s Specs) Check(u *Use) {
	u.Source, u.Sink, u.report.checksValues = &SourceTraits{}, &SinkTraits{}, true
	defer func() { u.report.checksValues = false }()
	verdict := Verdict{}
	if u.Connector = s.connectorOf(u); u.Connector == nil {
		u.assumeAnything()
		verdict.Unchecked = true
	} else {
		verdict.Unchecked = !s.apply(u)
		verdict.Place, verdict.Servers = u.Connector.Place, u.Connector.Servers
	}
	if verdict.Place == nil {
		verdict.Place = u.optionsBeside(nil)
	} else {
		others := []Dependency{{Name: "options", Options: u.optionsBeside(slices.Concat(verdict.Place, verdict.Servers))}}
		if u.Source.Position == nil {
			u.Source.Position = others
		}
		if u.Sink.Pending == nil {
			u.Sink.Pending = others
		}
	}
	verdict.Unsupported, verdict.Objections = u.report.unsupported, u.report.objections
	u.Source.Verdict, u.Sink.Verdict = verdict, verdict
	if u.Sink.Delivery == (Delivery{}) {
		u.Sink.Delivery = UnknownGuarantee.OnBoth("see the connector's own manual")
	}
	u.Sink.Delivery.Runner = cmp.Or(u.Sink.Delivery.Runner, UnknownGuarantee)
	u.Sink.Delivery.Flink = cmp.Or(u.Sink.Delivery.Flink, UnknownGuarantee)
}

// optionsBeside lists the options that are set, less the given ones and the parallelism.
func (u *Use) optionsBeside(others []string) []string {
	return slices.DeleteFunc(u.Names(), func(key string) bool {
		return key == ScanParallelism.Name || key == SinkParallelism.Name || slices.Contains(others, key)
	})
}

// apply reports whether each of the table's formats has a spec.
func (s Specs) apply(u *Use) (described bool) {
	c := u.Connector
	if u.Role == Writing {
		*u.Sink = *c.Sink
	} else {
		*u.Source = *c.Source
	}
	if c.FlinkOnly {
		u.Unsupportedf("the connector '%s'", c.Name)
	}
	u.report.known, u.report.required = knownOptions{{"", c.Options}}, slices.Clone(c.Required)
	formatOptions := make(OptionList, len(c.Formats))
	u.report.known = append(u.report.known, prefixedOptions{"", formatOptions})
	for i, key := range c.Formats {
		formatOptions[i].Name = key
		s.addFormat(u, key)
	}
	if c.NeedsPrimaryKey && u.PrimaryKey == nil {
		u.Errorf(CodeMissingPrimaryKey, "the '%s' connector needs a primary key", c.Name).
			Help = "add PRIMARY KEY (...) NOT ENFORCED to the table"
	}
	if c.Validate != nil {
		c.Validate(u)
	}
	u.checkOptions()
	u.checkMetadata()
	return !u.Source.Unchecked
}

// assumeAnything sets the traits under which the most statements pass. Its source is not taken to end.
func (u *Use) assumeAnything() {
	var metadata types.Schema
	for _, c := range u.Metadata {
		metadata = append(metadata, types.Field{Name: c.Key, Type: c.Type})
	}
	*u.Source = SourceTraits{
		Scan: true, Lookup: true, Search: true, AsyncSearch: true,
		Changelog: types.InsertOnly, Metadata: metadata, ReadsMetadata: metadata != nil,
	}
	*u.Sink = SinkTraits{
		Changelog: types.Retract, FollowsInput: true, Metadata: metadata, Partitioning: true, Overwrite: true, Bucketing: true,
	}
}

// FormatPrefix returns what comes before the options of the format that an option such as 'key.format' names.
func FormatPrefix(formatOption, name string) string {
	return strings.TrimSuffix(formatOption, "format") + name + "."
}

func isKeyFormat(formatOption string) bool { return strings.HasPrefix(formatOption, "key.") }

// addFormat takes in the format that an option names, if it is set.
func (s Specs) addFormat(u *Use, key string) {
	name, ok := u.values[key]
	if !ok {
		return
	}
	format := s.Format(name)
	if format == nil {
		s.undescribedFormat(u, key)
		u.Source.Unchecked, u.Sink.Unchecked = true, true
		format = &Format{Changelog: types.InsertOnly}
		if u.Role == Writing {
			format.Changelog = types.Retract
		}
	}
	own := u.Within(FormatPrefix(key, name))
	u.report.known = append(u.report.known, prefixedOptions{own.prefix, format.Options})
	for _, names := range format.Required {
		if len(names) > 0 {
			own.Require(Option{Name: names[0], Aliases: names[1:]})
		}
	}
	if format.FlinkOnly && !u.Connector.FlinkOnly {
		u.Unsupportedf("the format '%s'", name)
	}
	if format.FilesOnly && !u.Connector.Files {
		u.fail(CodeBadOption, key, "'%s' is a format of files, and '%s' carries messages", name, u.Connector.Name)
	}
	if format.MessagesOnly && u.Connector.Files {
		u.fail(CodeBadOption, key, "'%s' is a format of messages, and '%s' stores files", name, u.Connector.Name)
	}
	if format.Validate != nil {
		format.Validate(own, u.record(key))
	}
	u.takeTraits(format, key)
}

func (u *Use) record(formatOption string) Record {
	switch {
	case u.Connector.Record != nil:
		return u.Connector.Record(u, formatOption)
	case slices.ContainsFunc(u.Connector.Formats, func(key string) bool { return isKeyFormat(key) && u.Has(key) }):
		return Record{}
	}
	return Record{Fields: u.Columns}
}

func (u *Use) takeTraits(format *Format, key string) {
	changelog := &u.Source.Changelog
	if u.Role == Writing {
		changelog = &u.Sink.Changelog
	}
	switch {
	case *changelog == 0 && !isKeyFormat(key):
		*changelog = format.Changelog
	case format.Changelog.Updates() && format.Name != "":
		u.fail(CodeBadOption, key, "'%s' takes a format of plain rows, and '%s' is one of changes", key, format.Name)
	}
	if isKeyFormat(key) {
		return
	}
	u.Source.RowSize = format.RowSize
	if prefix := u.Connector.FormatMetadataPrefix; prefix != "" {
		var metadata types.Schema
		for _, field := range format.Metadata {
			metadata = append(metadata, types.Field{Name: prefix + field.Name, Type: field.Type})
		}
		u.Source.Metadata = append(metadata, u.Source.Metadata...)
	}
}
