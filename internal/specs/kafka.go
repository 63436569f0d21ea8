package specs

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// The modes of a KafkaBoundary.
const (
	Unbounded       = "unbounded"
	EarliestOffset  = "earliest-offset"
	LatestOffset    = "latest-offset"
	GroupOffsets    = "group-offsets"
	AtTimestamp     = "timestamp"
	SpecificOffsets = "specific-offsets"
)

// The values of KafkaPartitioner beside its default. Any other is a Java class.
const (
	FixedPartitioner      = "fixed"
	RoundRobinPartitioner = "round-robin"
)

// KafkaValueMetadata comes before the metadata keys of the value's format.
const KafkaValueMetadata = "value."

// KafkaBoundary is the options that say where reading starts or stops.
type KafkaBoundary struct {
	Mode   catalog.Key[string]
	Millis catalog.Key[int64]
	// Offsets are by partition number, of the table's one topic.
	Offsets catalog.Key[map[int32]int64]
	options catalog.OptionList
}

// The options of Kafka and UpsertKafka.
var (
	KafkaTopics       = flinkListKey("topic")
	KafkaTopicPattern = catalog.PatternKey("topic-pattern")
	KafkaDiscovery    = catalog.DurationKey("scan.topic-partition-discovery.interval", "5 min")
	KafkaStart        = kafkaBoundary("scan.startup.", GroupOffsets, EarliestOffset, LatestOffset, AtTimestamp, SpecificOffsets)
	KafkaStop         = kafkaBoundary("scan.bounded.", Unbounded, LatestOffset, GroupOffsets, AtTimestamp, SpecificOffsets)

	KafkaTransactionPrefix = catalog.TextKey("sink.transactional-id-prefix", "fsqlc")
	KafkaPartitioner       = catalog.TextKey("sink.partitioner", "default")
	KafkaBufferKeys        = catalog.SmallIntegerKey("sink.buffer-flush.max-rows", "0")
	KafkaBufferTime        = catalog.DurationKey("sink.buffer-flush.interval", "0")
	kafkaGuarantee         = guaranteeKey("sink.delivery-guarantee")
	kafkaSemantic          = guaranteeKey("sink.semantic")

	plainFormat = catalog.TextKey("format", "")
	valueFormat = catalog.TextKey("value.format", "")
	keyFormat   = catalog.TextKey("key.format", "")
	keyFields   = flinkListKey("key.fields")
	keyPrefix   = catalog.TextKey("key.fields-prefix", "")
	valueFields = catalog.ChoiceKey("value.fields-include", "ALL", "EXCEPT_KEY")
)

func guaranteeKey(name string) catalog.Key[string] {
	key := catalog.ChoiceKey(name, string(catalog.AtLeastOnce), string(catalog.ExactlyOnce), string(catalog.NoGuarantee))
	key.Default = string(catalog.ExactlyOnce) // That is the runner's. Flink's is the first.
	return key
}

func kafkaBoundary(prefix string, modes ...string) KafkaBoundary {
	b := KafkaBoundary{
		Mode: catalog.ChoiceKey(prefix+"mode", modes...), Millis: catalog.IntegerKey(prefix+"timestamp-millis", ""),
		Offsets: catalog.NewKey(prefix+"specific-offsets", "", parseOffsets),
	}
	// The offsets are looked at only in their mode.
	b.options = catalog.Declare(b.Mode, b.Millis, catalog.TextOption.Named(b.Offsets.Name))
	return b
}

func parseOffsets(text string) (map[int32]int64, error) {
	entry, offsets := regexp.MustCompile(`^partition:(\d{1,9}),\s*offset:(\d{1,18})$`), map[int32]int64{}
	for _, text := range splitList(text, ";") {
		m := entry.FindStringSubmatch(text)
		if m == nil {
			return nil, errors.New("it must read like 'partition:0,offset:42;partition:1,offset:300'")
		}
		number, _ := strconv.Atoi(m[1])
		offsets[int32(number)], _ = strconv.ParseInt(m[2], 10, 64)
	}
	if len(offsets) == 0 {
		return nil, errors.New("it names no partition")
	}
	return offsets, nil
}

var (
	sharedKafkaOptions = catalog.Declare(
		KafkaTopics, KafkaTopicPattern, keyPrefix, valueFields, KafkaDiscovery, KafkaStop.options, kafkaGuarantee, KafkaTransactionPrefix,
		catalog.ScanParallelism, catalog.SinkParallelism,
		catalog.Declare(catalog.TextKey("sink.transaction-naming-strategy", "").AsHarmless().OnFlink(0, "INCREMENTING or POOLING", func(name string) bool {
			return strings.EqualFold(name, "INCREMENTING") || strings.EqualFold(name, "POOLING")
		})).From(settings.Flink22),
		commonOptions, kafkaProperties,
	)
	kafkaPlace      = []string{KafkaTopics.Name, KafkaTopicPattern.Name}
	kafkaIncidental = strings.Fields(`properties.* scan.startup.* scan.bounded.* scan.topic-partition-discovery.interval
		sink.buffer-flush.* sink.delivery-guarantee sink.semantic sink.transaction*`)
)

func kafkaSource(changelog types.ChangelogMode) *catalog.SourceTraits {
	return &catalog.SourceTraits{
		Scan: true, Changelog: changelog, Watermark: true, IdlePartitions: true, Position: nothing, ReadsMetadata: true,
		Metadata: types.Schema{
			field("topic", types.String.AsNotNull()), field("partition", types.Int.AsNotNull()),
			field("headers", types.Map(types.String, types.Bytes).AsNotNull()), field("leader-epoch", types.Int),
			field("offset", types.BigInt.AsNotNull()), field("timestamp", types.TimestampLTZ(3).AsNotNull()),
			field("timestamp-type", types.String.AsNotNull()),
		},
	}
}

func kafkaSink(changelog types.ChangelogMode) *catalog.SinkTraits {
	return &catalog.SinkTraits{Changelog: changelog, Pending: nothing, Metadata: types.Schema{
		field("topic", types.String.AsNotNull()), field("headers", types.Map(types.String, types.Bytes)),
		field("timestamp", types.TimestampLTZ(3)),
	}}
}

// Kafka is a table whose rows or changes are the messages of topics.
var Kafka = &catalog.Connector{
	Name: "kafka", Source: kafkaSource(0), Sink: kafkaSink(0), Place: kafkaPlace, Servers: []string{KafkaServers.Name},
	Formats: []string{plainFormat.Name, valueFormat.Name, keyFormat.Name}, FormatMetadataPrefix: KafkaValueMetadata, Record: kafkaRecord,
	OptionSet: catalog.OptionSet{
		Required: [][]string{kafkaPlace, {KafkaServers.Name}, {plainFormat.Name, valueFormat.Name}},
		Options:  catalog.Declare(keyFields, KafkaStart.options, KafkaPartitioner, kafkaSemantic, sharedKafkaOptions),
	},
	Validate: validateKafka, Incidental: kafkaIncidental,
}

const upsertKafkaName = "upsert-kafka"

// UpsertKafka is a table whose messages replace or delete the row of their key.
var UpsertKafka = &catalog.Connector{
	Name: upsertKafkaName, Source: kafkaSource(types.Upsert.Without(types.Insert)), Sink: kafkaSink(types.Upsert),
	Place: kafkaPlace, Servers: []string{KafkaServers.Name}, NeedsPrimaryKey: true, Incidental: kafkaIncidental,
	Formats: []string{valueFormat.Name, keyFormat.Name}, FormatMetadataPrefix: KafkaValueMetadata, Record: kafkaRecord,
	OptionSet: catalog.OptionSet{
		Required: [][]string{kafkaPlace, {KafkaServers.Name}, {keyFormat.Name}, {valueFormat.Name}},
		Options:  catalog.Declare(KafkaBufferKeys, KafkaBufferTime, sharedKafkaOptions),
	},
	Validate: func(u *catalog.Use) {
		validateSharedKafka(u)
		onlyOne := (KafkaBufferKeys.Get(u.Options) > 0) != (KafkaBufferTime.Get(u.Options) > 0)
		if onlyOne && u.Role == catalog.Writing && areKnown(u.Options, KafkaBufferKeys, KafkaBufferTime) {
			u.Reject(KafkaBufferKeys, "'%s' and '%s' go together", KafkaBufferKeys.Name, KafkaBufferTime.Name)
		}
	},
}

// MessagePart is the key or the value of a message.
type MessagePart struct {
	// Format is empty for a key that the table does not have. Its options lie under its name in Options.
	Format  string
	Options catalog.Options
	// Ordinals are among the physical columns. Fields are those columns as the format names them.
	Ordinals []int
	Fields   types.Schema
}

// KafkaMessage reads how a row lies in a message.
func KafkaMessage(u *catalog.Use) (key, value MessagePart) {
	key = MessagePart{Format: keyFormat.Get(u.Options), Options: u.Under("key.")}
	if value = (MessagePart{Format: plainFormat.Get(u.Options), Options: u.Options}); value.Format == "" {
		value = MessagePart{Format: valueFormat.Get(u.Options), Options: u.Under("value.")}
	}
	prefix := keyPrefix.Get(u.Options)
	for _, name := range keyColumns(u) {
		if ordinal := u.Columns.Index(name); ordinal >= 0 {
			key.Ordinals = append(key.Ordinals, ordinal)
			key.Fields = append(key.Fields, field(strings.TrimPrefix(name, prefix), u.Columns[ordinal].Type))
		}
	}
	hasKey := valueHasKey(u)
	value.Ordinals, value.Fields = make([]int, 0, len(u.Columns)), make(types.Schema, 0, len(u.Columns))
	for ordinal, column := range u.Columns {
		if hasKey || !slices.Contains(key.Ordinals, ordinal) {
			value.Ordinals, value.Fields = append(value.Ordinals, ordinal), append(value.Fields, column)
		}
	}
	return key, value
}

// IsUpsertKafka tells the two connectors apart.
func IsUpsertKafka(options catalog.Options) bool {
	return options.Text(catalog.ConnectorOption, "") == upsertKafkaName
}

func keyColumns(u *catalog.Use) []string {
	if IsUpsertKafka(u.Options) {
		return u.PrimaryKey
	}
	return keyFields.Get(u.Options)
}

func valueHasKey(u *catalog.Use) bool { return valueFields.Get(u.Options) == valueFields.Default }

func kafkaRecord(u *catalog.Use, formatOption string) catalog.Record {
	record := catalog.Record{Unnamed: len(KafkaTopics.Get(u.Options)) != 1 && KafkaTopics.IsKnown(u.Options)}
	if !areKnown(u.Options, keyFields, keyPrefix, valueFields) || formatOption == valueFormat.Name && plainFormat.IsSet(u.Options) {
		return record
	}
	key, value := KafkaMessage(u)
	if record.Fields = value.Fields; formatOption == keyFormat.Name {
		record.Fields = key.Fields
	}
	return record
}

// KafkaGuarantee returns the option that chooses a sink's guarantee. As in Flink, the older one counts first.
func KafkaGuarantee(options catalog.Options) catalog.Key[string] {
	if kafkaSemantic.IsSet(options) {
		return kafkaSemantic
	}
	return kafkaGuarantee
}

func validateKafka(u *catalog.Use) {
	validateSharedKafka(u)
	if plainFormat.IsSet(u.Options) && valueFormat.IsSet(u.Options) && plainFormat.Get(u.Options) != valueFormat.Get(u.Options) {
		u.Ignore(valueFormat, "'%s' has no effect beside '%s'", valueFormat.Name, plainFormat.Name)
	}
	if u.PrimaryKey != nil && (u.Source.Changelog|u.Sink.Changelog) == types.InsertOnly && !u.Source.Unchecked {
		u.Errorf(catalog.CodeBadPrimaryKey, "a 'kafka' table with a format of plain rows cannot have a primary key").
			Help = "drop the key, or use the 'upsert-kafka' connector or a format of changes such as 'debezium-json'"
	}
	if keyFormat.IsSet(u.Options) || keyFields.IsSet(u.Options) {
		u.Require(keyFields, keyFormat)
	}
	if keyFields.IsSet(u.Options) && len(keyColumns(u)) == 0 {
		u.Reject(keyFields, "'key.fields' names no column")
	}
	for _, name := range keyColumns(u) {
		if u.Columns.Index(name) < 0 {
			u.Reject(keyFields, "'key.fields' names `%s`, which is not a physical column", name).Help = "put semicolons between the names"
		}
	}
	if u.Role == catalog.Reading {
		KafkaStart.validate(u)
	} else {
		validatePartitioner(u)
	}
}

func validatePartitioner(u *catalog.Use) {
	own := []string{KafkaPartitioner.Default, FixedPartitioner, RoundRobinPartitioner}
	switch name := KafkaPartitioner.Get(u.Options); {
	case strings.Contains(name, "."):
		u.Unsupportedf("the partitioner class %s", name)
	case !slices.Contains(own, name):
		u.Reject(KafkaPartitioner, "'%s' is one of %s, or a class with its package", KafkaPartitioner.Name, strings.Join(own, ", "))
	case name == RoundRobinPartitioner && keyFields.IsSet(u.Options):
		u.Reject(KafkaPartitioner, "'%s' would spread the messages of one key over all partitions", name).
			Help = "drop '" + KafkaPartitioner.Name + "', or '" + keyFields.Name + "'"
	}
}

func validateSharedKafka(u *catalog.Use) {
	if KafkaTopics.IsSet(u.Options) && KafkaTopicPattern.IsSet(u.Options) {
		u.Reject(KafkaTopicPattern, "only one of 'topic' and 'topic-pattern' may be set")
	}
	if prefix := keyPrefix.Get(u.Options); prefix != "" {
		for _, name := range keyColumns(u) {
			if !strings.HasPrefix(name, prefix) {
				u.Reject(keyPrefix, "the key column `%s` does not start with the '%s'", name, keyPrefix.Name)
			}
		}
		if valueHasKey(u) && valueFields.IsKnown(u.Options) {
			u.Reject(keyPrefix, "a '%s' needs '%s' = 'EXCEPT_KEY'", keyPrefix.Name, valueFields.Name)
		}
	}
	if seeds := KafkaSeeds(u.Options); KafkaServers.IsSet(u.Options) && (len(seeds) == 0 || slices.ContainsFunc(seeds, hasBadPort)) {
		u.Reject(KafkaServers, "'%s' must list brokers, as in 'one:9092,two:9092'", KafkaServers.Name)
	}
	validateTopicNames(u)
	validateAlignment(u)
	KafkaLogin(u.Options)
	if u.Role == catalog.Writing {
		validateKafkaSink(u)
		return
	}
	u.Source.Bounded = KafkaStop.Mode.Get(u.Options) != Unbounded || !KafkaStop.Mode.IsKnown(u.Options)
	KafkaStop.validate(u)
	for _, commits := range []catalog.Key[bool]{KafkaAutoCommit, KafkaCommitOnCheckpoint} {
		if commits.GetOr(u.Options, false) && !KafkaGroup.IsSet(u.Options) {
			u.FlinkRefuses(commits, "committing offsets needs '%s'", KafkaGroup.Name)
		}
	}
}

func validateTopicNames(u *catalog.Use) {
	const longest = 249
	isForeign := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	topics := KafkaTopics.Get(u.Options)
	if KafkaTopics.IsSet(u.Options) && len(topics) == 0 {
		u.Reject(KafkaTopics, "'%s' names no topic", KafkaTopics.Name)
	}
	for _, topic := range topics {
		// Some brokers that speak Kafka's protocol take other names.
		if strings.ContainsFunc(topic, isForeign) || len(topic) > longest {
			u.FlinkFails(KafkaTopics, "Kafka allows no topic named '%s'", topic).
				WithHelp("a name has up to %d letters, digits, dots, hyphens and underscores; put semicolons between several", longest)
		}
	}
}

func (b KafkaBoundary) validate(u *catalog.Use) {
	switch b.Mode.Get(u.Options) {
	case AtTimestamp:
		u.Require(b.Millis)
	case GroupOffsets:
		if !KafkaGroup.IsSet(u.Options) {
			u.Reject(b.Mode, "'%s' is '%s', which needs '%s'", b.Mode.Name, GroupOffsets, KafkaGroup.Name).
				Help = "name a consumer group, or choose a mode such as '" + LatestOffset + "'"
		}
	case SpecificOffsets:
		if text := u.Text(b.Offsets.Name, ""); strings.ContainsFunc(text, unicode.IsSpace) || strings.Contains(text, ";;") {
			u.FlinkRefuses(b.Offsets, "'%s' may have no spaces and no empty entries", b.Offsets.Name)
		}
		if _, err := parseOffsets(u.Text(b.Offsets.Name, "partition:0,offset:0")); err != nil {
			u.Reject(catalog.TextOption.Named(b.Offsets.Name), "bad value for '%s': %v", b.Offsets.Name, err)
		}
		if u.Require(b.Offsets); len(KafkaTopics.Get(u.Options)) != 1 && KafkaTopics.IsKnown(u.Options) {
			u.Reject(b.Offsets, "'%s' is for one topic", b.Offsets.Name)
		}
	}
}

func validateKafkaSink(u *catalog.Use) {
	namesTopic := slices.ContainsFunc(u.Metadata, func(c catalog.MetadataColumn) bool { return c.Key == "topic" && !c.Virtual })
	if (len(KafkaTopics.Get(u.Options)) > 1 || KafkaTopicPattern.IsSet(u.Options)) && !namesTopic {
		u.Reject(KafkaTopics, "to write to one of several topics, the table needs a metadata column 'topic'")
	}
	if namesTopic && len(KafkaTopics.Get(u.Options)) == 1 {
		u.FlinkRefuses(KafkaTopics, "with one topic, the metadata 'topic' cannot be written").Help = "mark its column VIRTUAL"
	}
	option := KafkaGuarantee(u.Options)
	guarantee := catalog.Guarantee(option.Get(u.Options))
	switch {
	case !option.IsKnown(u.Options):
		u.Sink.Delivery = catalog.UnknownGuarantee.OnBoth("'" + option.Name + "' is not known until the job starts")
		return
	case !option.IsSet(u.Options):
		u.Sink.Delivery = catalog.Delivery{
			Runner: guarantee, Flink: catalog.AtLeastOnce, Note: "the defaults differ: '" + option.Name + "' sets both",
		}
	case guarantee == catalog.ExactlyOnce:
		u.Require(KafkaTransactionPrefix)
		u.Sink.Delivery = guarantee.OnBoth("for readers with " + ReadCommitted)
		if !KafkaTransactionTimeout.IsSet(u.Options) {
			u.FlinkFails(option, "its transactions ask for a timeout of an hour, and a broker allows 15 minutes by default").
				WithHelp("set '%s', to 900000 or to what the brokers' transaction.max.timeout.ms allows", KafkaTransactionTimeout.Name)
		}
	case guarantee == catalog.NoGuarantee:
		u.Sink.Delivery = catalog.Delivery{
			Runner: catalog.AtLeastOnce, Flink: guarantee, Note: "Flink does not wait for the broker at a checkpoint",
		}
	default:
		u.Sink.Delivery = guarantee.OnBoth("")
	}
	if guarantee != catalog.ExactlyOnce || KafkaIsIdempotent(u.Options) {
		return
	}
	const remedy = "drop the property, or set 'sink.delivery-guarantee' = 'at-least-once'"
	if option.IsSet(u.Options) {
		u.Reject(option, "exactly-once delivery needs idempotence and 'properties.acks' = 'all'").Help = remedy
	} else {
		u.Unsupportedf("exactly-once delivery, its default, without idempotence and 'properties.acks' = 'all'; %s", remedy)
	}
}
