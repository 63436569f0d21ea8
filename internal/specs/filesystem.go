package specs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/value/datetime"
	"github.com/fsqlc/fsqlc/vfs"
)

// CommitByPartitionTime is the CommitTrigger that waits for the watermark.
const CommitByPartitionTime = "partition-time"

// RollingPrefix starts the options that say when a file is complete.
const RollingPrefix = "sink.rolling-policy."

// The options of Filesystem.
var (
	FilePath        = catalog.TextKey("path", "")
	FileFormat      = catalog.TextKey("format", "")
	NullPartition   = catalog.TextKey("partition.default-name", "__DEFAULT_PARTITION__")
	FilePattern     = catalog.PatternKey("source.path.regex-pattern").For(catalog.Reading)
	MonitorInterval = catalog.DurationKey("source.monitor-interval", "")

	RollingSize     = catalog.SizeKey(RollingPrefix+"file-size", "128 mb")
	RollingAge      = catalog.DurationKey(RollingPrefix+"rollover-interval", "30 min")
	RollingIdleness = catalog.DurationKey(RollingPrefix+"inactivity-interval", "30 min")

	CommitPolicies = listKey("sink.partition-commit.policy.kind", ",")
	CommitTrigger  = catalog.ChoiceKey("sink.partition-commit.trigger", "process-time", CommitByPartitionTime)
	CommitDelay    = catalog.DurationKey("sink.partition-commit.delay", "0 s")
	CommitZone     = catalog.NewKey("sink.partition-commit.watermark-time-zone", "UTC", settings.ParseZone).
			OnFlink(0, "a region, UTC or an offset such as GMT+08:00", func(zone *time.Location) bool { return !isShortOffset(zone.String()) })
	CommitMarker      = catalog.TextKey("sink.partition-commit.success-file.name", "_SUCCESS")
	PartitionTemplate = catalog.TextKey("partition.time-extractor.timestamp-pattern", "")
	PartitionSpelling = catalog.NewKey("partition.time-extractor.timestamp-formatter", "", func(text string) (*datetime.Pattern, error) {
		return datetime.CompilePattern(text, datetime.Formatter)
	}).For(catalog.Writing)

	commitClass = catalog.TextKey("sink.partition-commit.policy.class", "")
	// validateCommit refuses any other kind where it would have an effect.
	timeExtractor = catalog.TextKey("partition.time-extractor.kind", "default").AsHarmless()
	compaction    = catalog.BooleanKey("auto-compaction", "false").For(catalog.Writing).ParsedByFlink().FlinkOnlyFor("true").AsHarmless()
)

// Filesystem is a table that is a file, or a folder of files and partitions.
var Filesystem = &catalog.Connector{
	Name: "filesystem",
	Source: &catalog.SourceTraits{
		Scan: true, Projection: true, Filter: true, Partition: true, Limit: true, ReadsMetadata: true,
		Metadata: types.Schema{
			field("file.path", types.String.AsNotNull()), field("file.name", types.String.AsNotNull()),
			field("file.size", types.BigInt.AsNotNull()), field("file.modification-time", types.TimestampLTZ(3).AsNotNull()),
		},
	},
	Sink: &catalog.SinkTraits{
		Partitioning: true, Overwrite: true, Delivery: catalog.ExactlyOnce.OnBoth("a file appears when a checkpoint completes it"),
	},
	Place:   []string{FilePath.Name},
	Formats: []string{FileFormat.Name},
	Files:   true,
	OptionSet: catalog.OptionSet{Required: [][]string{{FilePath.Name}, {FileFormat.Name}}, Options: catalog.Declare(
		commonOptions, FilePath, NullPartition, FilePattern, MonitorInterval, RollingSize, RollingAge, RollingIdleness,
		CommitPolicies, CommitTrigger, CommitDelay, CommitZone, CommitMarker, PartitionTemplate, PartitionSpelling, timeExtractor,
		compaction, catalog.SinkParallelism,
		catalog.Declare(
			catalog.BooleanKey("sink.shuffle-by-partition.enable", "false").For(catalog.Writing).ParsedByFlink().FlinkOnlyFor("true"),
			commitClass, catalog.TextOption.List("partition.time-extractor.class sink.partition-commit.policy.class.parameters"),
			catalog.DurationOption.Named(RollingPrefix+"check-interval"), catalog.SizeOption.Named("compaction.file-size"),
			catalog.ChoiceKey("source.report-statistics", "NONE", "ALL"),
		).AsHarmless(),
	)},
	Record: func(u *catalog.Use, _ string) catalog.Record {
		inPath := func(f types.Field) bool { return slices.Contains(u.PartitionKeys, f.Name) }
		return catalog.Record{Fields: slices.DeleteFunc(slices.Clone(u.Columns), inPath), Unnamed: true}
	},
	Incidental: strings.Fields("source.monitor-interval source.report-statistics sink.* auto-compaction compaction.* partition.time-extractor.*"),
	Validate:   validateFilesystem,
}

func validateFilesystem(u *catalog.Use) {
	location := FilePath.Get(u.Options)
	path, err := vfs.Path(location, u.Span())
	if scheme, _, _ := strings.Cut(location, "://"); err != nil && slices.Contains([]string{"s3", "s3a", "s3p"}, scheme) {
		u.Unsupportedf("a 'path' on S3 that does not read like s3://bucket/folder")
	} else if err != nil {
		u.Unsupportedf("the file system '%s://'", scheme)
	} else if location == "" && FilePath.IsSet(u.Options) {
		u.Reject(FilePath, "'path' is empty")
	}
	validateAlignment(u)
	for _, key := range u.PartitionKeys {
		if i := u.Columns.Index(key); i < 0 || !isPlain(u.Columns[i].Type) {
			u.Unsupportedf("the partition key `%s`, which is not a physical column of a plain type", key)
		}
	}
	if u.Role == catalog.Writing {
		validateCommit(u)
		u.Sink.Pending = []catalog.Dependency{
			{Name: "files", Options: []string{FileFormat.Name}},
			{Name: "partition keys", Text: fmt.Sprint(u.PartitionKeys)},
			{Name: "compaction", Options: []string{compaction.Name}, Shape: true},
			{Name: "partition commit", Text: onOrOff(len(CommitPolicies.Get(u.Options)) > 0 || !CommitPolicies.IsKnown(u.Options)), Shape: true},
		}
		return
	}
	if strings.Contains(location, "*") {
		u.FlinkFails(FilePath, "* is no wildcard in a 'path'").Help = "name the folder, and choose its files with '" + FilePattern.Name + "'"
	}
	monitors := MonitorInterval.IsSet(u.Options)
	if MonitorInterval.GetOr(u.Options, time.Second) <= 0 {
		u.Reject(MonitorInterval, "'%s' must be more than 0", MonitorInterval.Name)
	}
	u.Source.Bounded, u.Source.Path = !monitors, path
	u.Source.Position = []catalog.Dependency{
		{Name: "files", Options: []string{FileFormat.Name, FilePattern.Name}},
		// A source that lists its files once keeps no record of those that it has finished.
		{Name: "search for new files", Text: onOrOff(monitors)},
	}
}

func isShortOffset(zone string) bool {
	return zone == "Local" || strings.HasPrefix(zone, "UTC") && zone != "UTC" || strings.HasPrefix(zone, "+") || strings.HasPrefix(zone, "-")
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func validateCommit(u *catalog.Use) {
	if len(u.PartitionKeys) == 0 || !CommitPolicies.IsSet(u.Options) {
		return
	}
	for _, policy := range CommitPolicies.Get(u.Options) {
		switch strings.ToLower(policy) {
		case "success-file":
		case "custom":
			u.Require(commitClass)
			u.Unsupportedf("the partition commit policy '%s'", policy)
		case "metastore":
			u.Reject(CommitPolicies, "the policy 'metastore' is for Hive's tables")
		default:
			u.Reject(CommitPolicies, "the partition commit policy '%s' is neither 'success-file' nor 'custom'", policy)
		}
	}
	if marker := CommitMarker.Get(u.Options); marker != filepath.Base(marker) {
		u.Unsupportedf("a '%s' that is not a plain file name", CommitMarker.Name)
	}
	if kind := timeExtractor.Get(u.Options); kind == "custom" {
		u.Refuse(timeExtractor.Name)
	} else if kind != timeExtractor.Default {
		u.Reject(timeExtractor, "'%s' is 'default' or 'custom'", timeExtractor.Name)
	}
}
