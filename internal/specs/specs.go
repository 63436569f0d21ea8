// Package specs holds the specs of the connectors and formats that fsqlc knows, a file each. The runner
// reads a table's options through the keys and functions that are exported here.
package specs

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// Builtin lists them all.
var Builtin = catalog.Specs{
	Connectors: []*catalog.Connector{Filesystem, Datagen, Print, Blackhole, Kafka, UpsertKafka, JDBC, mysqlCDC, postgresCDC},
	Formats:    []*catalog.Format{JSON, CSV, Raw, Avro, Confluent, Parquet, Debezium, Canal, Maxwell, ogg, debeziumConfluent},
	Others:     describedSpecs{},
}

// WatermarkOnEvent is the WatermarkStrategy that emits a watermark after each row.
const WatermarkOnEvent = "on-event"

// The options of a source that assigns watermarks. The planner writes them into its ability.
var (
	WatermarkIdleTimeout = catalog.DurationKey("scan.watermark.idle-timeout", "")
	WatermarkStrategy    = catalog.ChoiceKey("scan.watermark.emit.strategy", "on-periodic", WatermarkOnEvent)
	AlignmentGroup       = catalog.TextKey("scan.watermark.alignment.group", "")
	AlignmentMaxDrift    = catalog.DurationKey("scan.watermark.alignment.max-drift", "")
	AlignmentInterval    = catalog.DurationKey("scan.watermark.alignment.update-interval", "1 s")
)

// commonOptions are those that Flink lets any connector have, whether they have an effect or not.
var commonOptions = catalog.Declare(
	catalog.TextOption.Named("property-version"),
	WatermarkIdleTimeout, WatermarkStrategy, AlignmentGroup, AlignmentMaxDrift, AlignmentInterval,
).AsHarmless()

// nothing is the list of dependencies of state that has none.
var nothing = []catalog.Dependency{}

func field(name string, t types.Type) types.Field { return types.Field{Name: name, Type: t} }

// isPlain reports whether a type's values have no parts, and so have a spelling as text.
func isPlain(t types.Type) bool { return t.Kind <= types.KindIntervalDayTime }

// IsStorable reports whether a type is a plain one that databases and Parquet have.
func IsStorable(t types.Type) bool { return isPlain(t) && !t.IsInterval() && t.Kind != types.KindNull }

// rejectTypes reports each field that holds, at any depth, a type that does not fit.
func rejectTypes(u *catalog.Use, fields types.Schema, reason string, fits func(types.Type) bool) {
	for _, f := range fields {
		if !fitsAll(f.Type, fits) {
			rejectType(u, f, reason)
		}
	}
}

func fitsAll(t types.Type, fits func(types.Type) bool) bool {
	return !t.Contains(func(t types.Type) bool { return !t.IsUnknown() && !fits(t) })
}

// flinkRefusesTypes is rejectTypes for types that only Flink's format refuses. In files, it looks only at the columns that are read.
func flinkRefusesTypes(u *catalog.Use, fields types.Schema, reason, remedy string, fits func(types.Type) bool) {
	for _, f := range fields {
		if !fitsAll(f.Type, fits) {
			u.ObjectToColumn(catalog.CodeFlinkRefuses, f.Name, u.Connector.Files, "`%s` is %s, and %s", f.Name, f.Type, reason).Help = remedy
		}
	}
}

func rejectType(u *catalog.Use, f types.Field, reason string) {
	u.RejectColumn(f.Name, "`%s` is %s, and %s", f.Name, f.Type, reason)
}

// HasTextKeys is false for a MAP or MULTISET whose keys are not strings, which JSON and Avro cannot hold.
func HasTextKeys(t types.Type) bool {
	return t.Kind != types.KindMap && t.Kind != types.KindMultiset || t.Element().IsText()
}

// areKnown reports whether all the options have their final values.
func areKnown(options catalog.Options, keys ...catalog.Declaration) bool {
	return !slices.ContainsFunc(catalog.Declare(keys...), func(o catalog.Option) bool { return !o.IsKnown(options) })
}

// validateAlignment holds what Flink asks of any table, even of one that is written.
func validateAlignment(u *catalog.Use) {
	for _, option := range catalog.Declare(AlignmentGroup, AlignmentMaxDrift, AlignmentInterval) {
		if option.IsSet(u.Options) && (!AlignmentGroup.IsSet(u.Options) || !AlignmentMaxDrift.IsSet(u.Options)) {
			u.FlinkRefuses(option, "watermark alignment needs both '%s' and '%s'", AlignmentGroup.Name, AlignmentMaxDrift.Name)
		}
	}
}
