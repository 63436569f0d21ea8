package yamlfile

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// changelogs has zero for "format", which leaves the choice to the table's format.
var changelogs = map[string]types.ChangelogMode{
	"insert": types.InsertOnly, "upsert": types.Upsert, "retract": types.Retract, "format": 0,
}

// rowKinds are named as in EXPLAIN.
var rowKinds = map[string]types.ChangelogMode{
	"I": types.InsertOnly, "UB": 1 << types.UpdateBefore, "UA": 1 << types.UpdateAfter, "D": 1 << types.Delete,
	"PD": 1<<types.Delete | types.KeyOnlyDeletes,
}

func (r *reader) changelog(node *yaml.Node) types.ChangelogMode {
	if !r.Is(node, yaml.SequenceNode) {
		return changelogs[r.oneOf(node, "insert", "upsert", "retract", "format")]
	}
	mode := types.InsertOnly
	for _, item := range r.Items(node) {
		mode |= rowKinds[r.oneOf(item, "I", "UB", "UA", "D", "PD")]
	}
	return mode
}

func (r *reader) catalogType(name ast.Ident, node *yaml.Node) *catalog.Type {
	t := &catalog.Type{Name: name.Name}
	r.fields(node,
		into("connector", &t.Connector, r.string),
		into("only_own_tables", &t.OnlyOwnTables, r.boolean),
		into("ignores_connector", &t.IgnoresConnector, r.boolean),
		into("plain_columns", &t.PlainColumns, r.boolean),
		into("place", &t.Place, r.names),
		into("default_database", &t.DefaultDatabase, r.string),
		field{"table_options", func(node *yaml.Node) { t.TableOptions = r.options(node).Map() }},
		into("query_options", &t.QueryOptions, r.options),
		into("key_option", &t.KeyOption, r.string),
		into("event_time", &t.EventTime, r.string),
		field{"settings", func(node *yaml.Node) { t.Settings = r.options(node).Map() }},
	)
	return t
}

func (r *reader) connector(name ast.Ident, node *yaml.Node) *catalog.Connector {
	c := &catalog.Connector{Name: name.Name, FlinkOnly: true}
	var secrets []string
	var cases []tableCase
	r.fields(node,
		into("source", &c.Source, r.source),
		into("sink", &c.Sink, r.sink),
		into("formats", &c.Formats, each(r, r.string)),
		into("options", &c.Options, r.optionTypes),
		into("required", &c.Required, each(r, each(r, r.string))),
		into("secret", &secrets, each(r, r.string)),
		into("place", &c.Place, r.names),
		into("servers", &c.Servers, r.names),
		into("files", &c.Files, r.boolean),
		into("needs_primary_key", &c.NeedsPrimaryKey, r.boolean),
		into("cases", &cases, each(r, r.tableCase)),
	)
	if cases != nil {
		c.Validate = func(u *catalog.Use) { applyCases(u, cases) }
	}
	c.Options = r.withSecrets(name, c.Options, secrets)
	r.checkNames(name, c.Options, slices.Concat(c.Place, c.Servers), c.Formats)
	if c.Source != nil && c.Source.Position != nil {
		r.checkNames(name, c.Options, c.Source.Position[0].Options, c.Formats)
	}
	if c.Sink != nil && c.Sink.Pending != nil {
		r.checkNames(name, c.Options, c.Sink.Pending[0].Options, c.Formats)
	}
	for _, t := range cases {
		r.checkNames(name, c.Options, slices.Sorted(maps.Keys(t.values)), c.Formats)
	}
	byFormat := c.Source != nil && c.Source.Changelog == 0 || c.Sink != nil && c.Sink.Changelog == 0
	switch {
	case c.Source == nil && c.Sink == nil:
		r.Fail(name.At, "connector `%s` has neither `source` nor `sink`", name.Name)
	case byFormat && c.Formats == nil:
		c.Formats = []string{"format"}
		fallthrough
	case byFormat:
		c.Required = append(c.Required, c.Formats)
	}
	return c
}

func (r *reader) source(node *yaml.Node) *catalog.SourceTraits {
	s := &catalog.SourceTraits{Scan: true, Changelog: types.InsertOnly}
	r.fields(node,
		into("changelog", &s.Changelog, r.changelog),
		into("scan", &s.Scan, r.boolean),
		into("lookup", &s.Lookup, r.boolean),
		into("async_lookup", &s.AsyncLookup, r.boolean),
		r.flags("vector_search", map[string]*bool{"sync": &s.Search, "async": &s.AsyncSearch}),
		into("bounded", &s.Bounded, r.boolean),
		into("snapshot_in_batch", &s.SnapshotInBatch, r.boolean),
		into("idle_partitions", &s.IdlePartitions, r.boolean),
		into("position", &s.Position, r.dependencies),
		into("metadata", &s.Metadata, r.metadata),
		r.flags("pushdown", map[string]*bool{
			"projection": &s.Projection, "nested_projection": &s.NestedProjection, "filter": &s.Filter,
			"partition": &s.Partition, "limit": &s.Limit, "watermark": &s.Watermark, "source_watermark": &s.SourceWatermark,
		}),
	)
	s.Lookup = s.Lookup || s.AsyncLookup
	s.ReadsMetadata, s.Projection = s.Metadata != nil, s.Projection || s.NestedProjection
	return s
}

func (r *reader) sink(node *yaml.Node) *catalog.SinkTraits {
	s := &catalog.SinkTraits{Changelog: types.InsertOnly}
	r.fields(node,
		into("changelog", &s.Changelog, r.changelog),
		into("follows_input", &s.FollowsInput, r.boolean),
		into("delivery", &s.Delivery, r.delivery),
		into("immediate", &s.Immediate, r.boolean),
		into("pending", &s.Pending, r.dependencies),
		into("metadata", &s.Metadata, r.metadata),
		r.flags("abilities", map[string]*bool{"partitioning": &s.Partitioning, "overwrite": &s.Overwrite, "bucketing": &s.Bucketing}),
	)
	return s
}

// delivery is Flink's, since the runner has no connector that only YAML describes.
func (r *reader) delivery(node *yaml.Node) catalog.Delivery {
	return catalog.Delivery{Flink: catalog.Guarantee(r.oneOf(node,
		string(catalog.NoGuarantee), string(catalog.AtLeastOnce), string(catalog.Idempotent), string(catalog.ExactlyOnce)))}
}

// names tells an empty list from none.
func (r *reader) names(node *yaml.Node) []string {
	return append([]string{}, each(r, r.string)(node)...)
}

func (r *reader) dependencies(node *yaml.Node) []catalog.Dependency {
	return []catalog.Dependency{{Name: "options", Options: r.names(node)}}
}

// withSecrets marks options as secret. A description with no list of options still takes any other.
func (r *reader) withSecrets(of ast.Ident, options catalog.OptionList, secrets []string) catalog.OptionList {
	if options == nil && len(secrets) > 0 {
		for _, name := range append(slices.Clip(secrets), "*") {
			options = append(options, catalog.Option{Name: name})
		}
	}
	r.checkNames(of, options, secrets, nil)
	for _, name := range secrets {
		if i := slices.IndexFunc(options, func(o catalog.Option) bool { return o.Name == name }); i >= 0 {
			options[i].Secret = true
		} else {
			options = append(options, catalog.Option{Name: name, Secret: true})
		}
	}
	return options
}

// checkNames refuses a misspelt name, which would leave a secret in the open or a change unseen.
func (r *reader) checkNames(of ast.Ident, options catalog.OptionList, names, formats []string) {
	for _, name := range names {
		if !options.Takes(name) && name != "format" && !slices.Contains(formats, name) {
			r.Fail(of.At, "`%s` names the option '%s', which is not among its `options`", of.Name, name)
		}
	}
}

// flags returns a field that lists the flags to set.
func (r *reader) flags(key string, flags map[string]*bool) field {
	return field{key, func(node *yaml.Node) {
		for _, item := range r.Items(node) {
			*flags[r.oneOf(item, slices.Sorted(maps.Keys(flags))...)] = true
		}
	}}
}

func (r *reader) format(name ast.Ident, node *yaml.Node) *catalog.Format {
	f := &catalog.Format{Name: name.Name, Changelog: types.InsertOnly, FlinkOnly: true}
	var secrets []string
	r.fields(node,
		field{"changelog", func(node *yaml.Node) { f.Changelog = changelogs[r.oneOf(node, "insert", "upsert", "retract")] }},
		into("metadata", &f.Metadata, r.metadata),
		into("options", &f.Options, r.optionTypes),
		into("required", &f.Required, each(r, each(r, r.string))),
		into("secret", &secrets, each(r, r.string)),
		into("files_only", &f.FilesOnly, r.boolean),
		into("messages_only", &f.MessagesOnly, r.boolean),
		field{"cannot_write", func(node *yaml.Node) { f.Validate = refusing(name.Name, each(r, r.string)(node)) }},
	)
	f.Options = r.withSecrets(name, f.Options, secrets)
	return f
}

func (r *reader) metadata(node *yaml.Node) (schema types.Schema) {
	for _, e := range r.entries(node) {
		schema = append(schema, types.Field{Name: e.key.Name, Type: sql(r, flink.ParseColumnType)(e.value)})
	}
	return schema
}

func (r *reader) optionTypes(node *yaml.Node) catalog.OptionList {
	options := catalog.Declare()
	for _, e := range r.entries(node) {
		option := catalog.Option{Name: e.key.Name}
		if !r.Is(e.value, yaml.SequenceNode) {
			option = catalog.OptionType(r.oneOf(e.value, "text", "boolean", "integer", "number", "duration", "size")).Named(e.key.Name)
		} else if choices := each(r, r.string)(e.value); len(choices) > 0 {
			option = catalog.ChoiceKey(e.key.Name, choices...).Option
		}
		options = append(options, option)
	}
	return options
}

// refusing returns the check of a format that cannot write some kinds of type, at any depth.
func refusing(format string, kinds []string) func(*catalog.Use, catalog.Record) {
	isRefused := func(t types.Type) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, t.Kind.String()) })
	}
	return func(u *catalog.Use, record catalog.Record) {
		for _, f := range record.Fields {
			if u.Role == catalog.Writing && f.Type.Contains(isRefused) {
				u.RejectColumn(f.Name, "the '%s' format cannot write `%s`, which is %s", format, f.Name, f.Type)
			}
		}
	}
}
