package specs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/catalog"
)

// KafkaTLSPrefix comes before the options of TLS.
const KafkaTLSPrefix = "properties.ssl."

// The properties of Kafka's Java client that the runner honours. Times are in milliseconds.
var (
	KafkaServers  = catalog.TextKey("properties.bootstrap.servers", "")
	KafkaClientID = catalog.TextKey("properties.client.id", "fsqlc").Or("properties.client.id.prefix")
	KafkaRack     = catalog.TextKey("properties.client.rack", "")
	KafkaProtocol = catalog.ChoiceKey("properties.security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	saslMechanism = catalog.TextKey("properties.sasl.mechanism", "GSSAPI")
	jaasLogin     = catalog.TextKey("properties.sasl.jaas.config", "").AsSecret()

	KafkaRequestTimeout  = catalog.IntegerKey("properties.request.timeout.ms", "10000")
	KafkaCallTimeout     = catalog.IntegerKey("properties.default.api.timeout.ms", "60000")
	KafkaIdleTimeout     = catalog.IntegerKey("properties.connections.max.idle.ms", "")
	KafkaMetadataAge     = catalog.IntegerKey("properties.metadata.max.age.ms", "300000")
	KafkaFetchMin        = catalog.IntegerKey("properties.fetch.min.bytes", "1")
	KafkaFetchMax        = catalog.IntegerKey("properties.fetch.max.bytes", "8388608")
	KafkaFetchWait       = catalog.IntegerKey("properties.fetch.max.wait.ms", "500")
	KafkaPartitionFetch  = catalog.IntegerKey("properties.max.partition.fetch.bytes", "1048576")
	KafkaLinger          = catalog.IntegerKey("properties.linger.ms", "1")
	KafkaBufferMemory    = catalog.IntegerKey("properties.buffer.memory", "33554432")
	KafkaMaxRequest      = catalog.IntegerKey("properties.max.request.size", "1048576")
	KafkaBatchSize       = catalog.IntegerKey("properties.batch.size", "")
	KafkaDeliveryTimeout = catalog.IntegerKey("properties.delivery.timeout.ms", "120000")

	KafkaGroup              = catalog.TextKey("properties.group.id", "")
	KafkaOffsetReset        = catalog.ChoiceKey("properties.auto.offset.reset", "none", "earliest", "latest").For(catalog.Reading)
	KafkaIsolation          = catalog.ChoiceKey("properties.isolation.level", ReadCommitted, "read_uncommitted").For(catalog.Reading)
	KafkaCommitOnCheckpoint = catalog.BooleanKey("properties.commit.offsets.on.checkpoint", "true").For(catalog.Reading)
	KafkaAutoCommit         = catalog.BooleanKey("properties.enable.auto.commit", "false").For(catalog.Reading)
	KafkaAutoCommitInterval = catalog.DurationKey("properties.auto.commit.interval.ms", "5000").For(catalog.Reading)
	KafkaDiscoveryMillis    = catalog.IntegerKey("properties.partition.discovery.interval.ms", "").For(catalog.Reading)

	KafkaAcks               = catalog.ChoiceKey("properties.acks", "all", "-1", "1", "0").For(catalog.Writing)
	kafkaIdempotence        = catalog.BooleanKey("properties.enable.idempotence", "true").For(catalog.Writing)
	KafkaCompression        = catalog.ChoiceKey("properties.compression.type", "none", "gzip", "snappy", "lz4", "zstd").For(catalog.Writing)
	KafkaTransactionTimeout = catalog.IntegerKey("properties.transaction.timeout.ms", "900000").For(catalog.Writing)
)

// ReadCommitted is the KafkaIsolation that leaves out open and aborted transactions.
const ReadCommitted = "read_committed"

// The SASL mechanisms that the runner has.
const (
	SASLPlain  = "PLAIN"
	SASLSHA256 = "SCRAM-SHA-256"
	SASLSHA512 = "SCRAM-SHA-512"
)

var kafkaProperties = catalog.Declare(
	KafkaServers, KafkaClientID, KafkaRack, KafkaProtocol, saslMechanism, jaasLogin, tlsOptions.Under(KafkaTLSPrefix),
	KafkaRequestTimeout, KafkaCallTimeout, KafkaIdleTimeout, KafkaMetadataAge, KafkaFetchMin, KafkaFetchMax, KafkaFetchWait,
	KafkaPartitionFetch, KafkaLinger, KafkaBufferMemory, KafkaMaxRequest, KafkaBatchSize, KafkaDeliveryTimeout,
	KafkaGroup, KafkaOffsetReset, KafkaIsolation, KafkaCommitOnCheckpoint, KafkaAutoCommit, KafkaAutoCommitInterval, KafkaDiscoveryMillis,
	KafkaAcks, kafkaIdempotence, KafkaCompression, KafkaTransactionTimeout,
	// These have no effect in Flink either: it joins no consumer group, and sets its own serializers.
	catalog.TextOption.List(`allow.auto.create.topics session.timeout.ms heartbeat.interval.ms max.poll.interval.ms
		partition.assignment.strategy key.serializer value.serializer key.deserializer value.deserializer`).Under("properties.").AsHarmless(),
	// These change no result, and have no counterpart in the runner's client.
	catalog.TextOption.List(`max.poll.records max.block.ms max.in.flight.requests.per.connection send.buffer.bytes
		receive.buffer.bytes reconnect.backoff.ms reconnect.backoff.max.ms retry.backoff.ms retry.backoff.max.ms retries client.dns.lookup
		socket.connection.setup.timeout.ms socket.connection.setup.timeout.max.ms metadata.max.idle.ms enable.metrics.push
		register.consumer.metrics register.producer.metrics flink.disable-metrics`).Under("properties.").AsHarmless(),
	catalog.TextOption.List("properties.*").AsFlinkOnly(),
)

// KafkaIsIdempotent reports whether a producer may have the broker drop what it sends twice.
func KafkaIsIdempotent(options catalog.Options) bool {
	acks := KafkaAcks.Get(options)
	return kafkaIdempotence.Get(options) && acks != "1" && acks != "0"
}

// SASLLogin is how a client logs in. Mechanism is empty where it does not.
type SASLLogin struct{ Mechanism, User, Password string }

// KafkaLogin reads a table's SASL options.
func KafkaLogin(options catalog.Options) SASLLogin {
	if !strings.HasPrefix(KafkaProtocol.Get(options), "SASL") || !saslMechanism.IsKnown(options) {
		return SASLLogin{}
	}
	line := jaasLogin.Get(options)
	login := SASLLogin{strings.ToUpper(saslMechanism.Get(options)), jaasValue(line, "username"), jaasValue(line, "password")}
	if line != "" && !strings.HasSuffix(strings.TrimSpace(line), ";") {
		options.FlinkFails(jaasLogin, "Kafka's Java client needs a semicolon at the end of '%s'", jaasLogin.Name).Help = "add one"
	}
	known := slices.Contains([]string{SASLPlain, SASLSHA256, SASLSHA512}, login.Mechanism)
	if !known && regexp.MustCompile(`^(PLAIN|SCRAM|SASL_|SSL$)`).MatchString(login.Mechanism) {
		options.Reject(saslMechanism, "there is no SASL mechanism %s", login.Mechanism).
			WithHelp("write %s, %s or %s", SASLPlain, SASLSHA256, SASLSHA512)
	} else if !known {
		options.Unsupportedf("the SASL mechanism %s", login.Mechanism)
	} else if (login.User == "" || login.Password == "") && jaasLogin.IsKnown(options) {
		options.Unsupportedf("SASL without a username and a password in '%s'", jaasLogin.Name)
	}
	return login
}

var jaasAssignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))`)
})

// jaasValue finds one value in a login such as: PlainLoginModule required username="ada" password="x";
func jaasValue(login, name string) string {
	for _, m := range jaasAssignment().FindAllStringSubmatch(login, -1) {
		if m[1] == name {
			return regexp.MustCompile(`\\(.)`).ReplaceAllString(m[2]+m[3], "$1") + m[4]
		}
	}
	return ""
}

// KafkaSeeds returns the addresses of the first brokers to ask.
func KafkaSeeds(options catalog.Options) []string {
	seeds := splitList(KafkaServers.Get(options), ",")
	for i, seed := range seeds {
		if _, address, hasProtocol := strings.Cut(seed, "://"); hasProtocol {
			seeds[i] = address
		}
	}
	return seeds
}
