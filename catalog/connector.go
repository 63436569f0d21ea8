package catalog

import (
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/catalog/types"
)

// ConnectorOption is the option that names a table's connector.
const ConnectorOption = "connector"

// Connector is the spec of a connector: all that fsqlc knows of it without running it.
type Connector struct {
	Name string
	// Source and Sink are nil for what the connector cannot be. A Changelog of zero is the format's.
	Source *SourceTraits
	Sink   *SinkTraits
	OptionSet
	// Place lists the options that say where a table's rows are, such as a topic or a path. It is empty
	// where they are nowhere. Where it is nil, any option may.
	Place []string
	// Servers lists the options that say how to reach that place. Another value may lead to the same rows.
	Servers []string
	// Incidental lists the options that change no stored row and no value that is read, as MatchesAny takes them.
	Incidental []string
	// NeedsPrimaryKey says that each table must have one.
	NeedsPrimaryKey bool
	// FlinkOnly says that the runner lacks the connector.
	FlinkOnly bool

	// Formats are the options that name a format. The one that starts with "key." does not shape the rows.
	Formats []string
	// Files says that the connector stores whole files, and not messages. As in Flink, it then ignores an
	// unknown option under its format's prefix.
	Files bool
	// FormatMetadataPrefix comes before the format's metadata keys. It is empty where they cannot be read.
	FormatMetadataPrefix string
	// Record returns what the format that an option names has to hold. Where it is nil, that is all
	// physical columns, or is not known for a table with a key format.
	Record func(u *Use, formatOption string) Record

	// Validate holds the rules that data cannot state, and may change the traits. It touches no file
	// or server, and runs after the formats' own.
	Validate func(*Use)
}

// Record is the part of a row that one format holds.
type Record struct {
	// Fields is nil where they are not known.
	Fields types.Schema
	// Unnamed says that the connector has no name, such as a topic's, under which to register a schema.
	Unnamed bool
}

// Format is the spec of a format. Its options have no prefix.
type Format struct {
	Name string
	// Changelog holds the kinds of row that the format can read and write.
	Changelog types.ChangelogMode
	Metadata  types.Schema
	OptionSet
	Match FieldMatch
	// Incidental is as a Connector's.
	Incidental []string
	// FilesOnly marks a format of whole files, which cannot encode one message.
	FilesOnly bool
	// MessagesOnly marks one that cannot encode a file.
	MessagesOnly bool
	// RowSize is a stored row's size over its size in memory, for estimates. Zero stands for 1.
	RowSize float64
	// FlinkOnly says that the runner lacks the format.
	FlinkOnly bool
	// Validate is as a Connector's. The Use reads the options under the format's prefix.
	Validate func(*Use, Record)
}

// Specs lists connectors, formats and types of catalog. Of two with one name, the later counts.
type Specs struct {
	Connectors   []*Connector
	Formats      []*Format
	CatalogTypes []*Type
	// Others, unless nil, has specs that are costly to make. It is asked only for a name that the lists lack.
	Others interface{ Specs() Specs }

	// secretKeys, unless nil, remembers the results of SecretKeys, by the connector's name.
	secretKeys *sync.Map
}

// With returns these specs and more, which override them.
func (s Specs) With(more Specs) Specs {
	s.Connectors, s.Formats = slices.Concat(s.Connectors, more.Connectors), slices.Concat(s.Formats, more.Formats)
	s.CatalogTypes, s.secretKeys = slices.Concat(s.CatalogTypes, more.CatalogTypes), &sync.Map{}
	return s
}

// all returns the specs with the Others in their lists.
func (s Specs) all() Specs {
	if s.Others == nil {
		return s
	}
	return s.Others.Specs().With(s)
}

// Connector returns the spec with a name, or nil.
func (s Specs) Connector(name string) *Connector {
	found := last(s.Connectors, func(c *Connector) bool { return c.Name == name })
	if found == nil && name != "" && s.Others != nil {
		return s.Others.Specs().Connector(name)
	}
	return found
}

// Format returns the spec with a name, or nil.
func (s Specs) Format(name string) *Format {
	found := last(s.Formats, func(f *Format) bool { return f.Name == name })
	if found == nil && name != "" && s.Others != nil {
		return s.Others.Specs().Format(name)
	}
	return found
}

// CatalogType returns the spec with a name, or nil.
func (s Specs) CatalogType(name string) *Type {
	found := last(s.CatalogTypes, func(t *Type) bool { return t.Name == name })
	if found == nil && s.Others != nil {
		return s.Others.Specs().CatalogType(name)
	}
	return found
}

func last[T any](list []*T, matches func(*T) bool) *T {
	for _, item := range slices.Backward(list) {
		if matches(item) {
			return item
		}
	}
	return nil
}
