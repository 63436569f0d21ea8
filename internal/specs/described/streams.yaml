# Streams, generated rows, formats, and managed platforms.
connectors:
  kinesis:
    source:
      changelog: format
      idle_partitions: true
      metadata: {timestamp: TIMESTAMP_LTZ(3) NOT NULL, shard-id: VARCHAR(128) NOT NULL, sequence-number: VARCHAR(128) NOT NULL}
    sink: {changelog: format, abilities: [partitioning], delivery: at-least-once, immediate: true}
    # The connector before release 5 has 'stream' and 'scan.*', and later ones have 'stream.arn' and 'source.*'.
    options: {stream: text, stream.arn: text, aws.*: text, scan.*: text, source.*: text, sink.*: text}
    required: [[stream.arn, stream]]
    place: [stream.arn, stream]
    servers: [aws.region, aws.endpoint]

  faker:
    source: {changelog: insert, lookup: true, pushdown: [limit]}
    place: []
    cases:
      - {with: {number-of-rows: "*"}, bounded: true}

  # A table of Confluent's managed Flink is a topic.
  confluent:
    source:
      changelog: insert
      snapshot_in_batch: true
      pushdown: [watermark, source_watermark]
      metadata:
        $rowtime: TIMESTAMP_LTZ(3) NOT NULL
        topic: STRING NOT NULL
        partition: INT NOT NULL
        offset: BIGINT NOT NULL
        leader-epoch: INT
        timestamp: TIMESTAMP_LTZ(3) NOT NULL
        timestamp-type: STRING NOT NULL
        headers: MAP<STRING, BYTES> NOT NULL
        raw-key: BYTES
        raw-value: BYTES
    sink:
      changelog: insert
      abilities: [bucketing]
      delivery: exactly-once
      metadata: {timestamp: TIMESTAMP_LTZ(3), headers: "MAP<STRING, BYTES>"}
    cases:
      - {keyed: true, reads: upsert, writes: upsert}
      - {with: {changelog.mode: append}, reads: insert, writes: insert}
      - {with: {changelog.mode: upsert}, reads: upsert, writes: upsert}
      - {with: {changelog.mode: retract}, reads: retract, writes: retract}
      - {with: {changelog.mode: derived}, reads: unknown, writes: retract}
      - {with: {scan.bounded.mode: [latest-offset, timestamp, specific-offsets]}, bounded: true}

formats:
  protobuf:
    options: {message-class-name: text, ignore-parse-errors: boolean, read-default-values: boolean, write-null-string-literal: text}
    required: [message-class-name]
    messages_only: true
  # Flink hands ORC's library every option under the prefix.
  orc: {files_only: true, cannot_write: [TIME, TIMESTAMP_LTZ, BINARY, MULTISET]}

catalog_types:
  confluent:
    connector: confluent
    event_time: $rowtime
    # The platform derives the changelog mode of such a table from its query.
    query_options: {changelog.mode: derived}
    settings:
      sql.state-ttl: table.exec.state.ttl
      sql.local-time-zone: table.local-time-zone
      sql.tables.scan.idle-timeout: table.exec.source.idle-timeout
      "sql.*": ""
      "client.*": ""
  # Tables that a service or a program defines, outside the scripts.
  external: {}
