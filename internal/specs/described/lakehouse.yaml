# Table formats and their catalogs. Each takes any option, since it stores those that it does not know.
#
# Only Paimon lists the pushdown of filters. Flink restores a plan only if the source accepts each filter that the
# plan pushes into it, and the others accept some and not all.
catalog_types:
  paimon:
    connector: paimon
    only_own_tables: true
    place: [warehouse, uri]
    key_option: primary-key
    table_options: {path: "{warehouse}/{database}.db/{table}"}
  paimon-generic: {place: [hive-conf-dir, uri]}
  iceberg:
    connector: iceberg
    ignores_connector: true
    plain_columns: true
    place: [warehouse, uri]
    table_options:
      catalog-name: "{catalog}"
      catalog-database: "{database}"
      catalog-table: "{table}"
      catalog-type: "{catalog-type}"
      catalog-impl: "{catalog-impl}"
      warehouse: "{warehouse}"
      uri: "{uri}"
  hudi:
    connector: hudi
    place: [catalog.path, hive.conf.dir]
    table_options: {path: "{catalog.path}/{database}/{table}"}
  fluss:
    connector: fluss
    only_own_tables: true
    default_database: fluss
    place: [bootstrap.servers]
    table_options: {bootstrap.servers: "{bootstrap.servers}"}
  hive: {connector: hive, place: [hive-conf-dir]}
  jdbc:
    connector: jdbc
    only_own_tables: true
    place: [base-url]
    table_options: {url: "{base-url}/{database}", table-name: "{table}", username: "{username}", password: "{password}"}

connectors:
  paimon:
    source: {changelog: insert, snapshot_in_batch: true, lookup: true, pushdown: [nested_projection, filter, limit, watermark]}
    sink: {changelog: retract, follows_input: true, abilities: [partitioning, overwrite], delivery: exactly-once}
    place: [path]
    cases:
      - {keyed: true, reads: retract, writes: upsert}
      - {keyed: true, with: {changelog-producer: ["", none], scan.remove-normalize: ["", "false"]}, reads: [I, UA, PD]}
      - {keyed: true, with: {merge-engine: first-row}, reads: insert}
      - {with: {changelog-producer: input}, writes: retract}
      - {with: {merge-engine: aggregation}, writes: retract}
      - {with: {merge-engine: partial-update, fields.default-aggregate-function: "*"}, writes: retract}
      - {with: {merge-engine: partial-update, "fields.*.aggregate-function": "*"}, writes: retract}
      - {with: {scan.bounded: "true"}, reads: insert, bounded: true}
      # Only Paimon's catalog turns this option into a key.
      - {keyed: false, with: {primary-key: "*"}, reads: unknown}

  iceberg:
    source: {changelog: insert, bounded: true, pushdown: [projection, limit]}
    sink: {changelog: retract, follows_input: true, abilities: [partitioning, overwrite], delivery: exactly-once}
    required: [catalog-name]
    place: [warehouse, catalog-database, catalog-table]
    servers: [uri]
    cases:
      - {with: {streaming: "true"}, bounded: false}

  hudi:
    source: {changelog: insert, bounded: true, lookup: true, pushdown: [projection, limit]}
    sink: {changelog: upsert, abilities: [partitioning, overwrite], delivery: exactly-once}
    place: [path]
    cases:
      - {with: {read.streaming.enabled: "true"}, bounded: false}
      - {with: {changelog.enabled: "true"}, writes: retract}
      - {with: {read.streaming.enabled: "true", changelog.enabled: "true"}, reads: retract}
      - {with: {read.streaming.enabled: "true", cdc.enabled: "true"}, reads: retract}
      - {with: {read.start-commit: "*", cdc.enabled: "true"}, reads: retract}
      - {with: {read.end-commit: "*", cdc.enabled: "true"}, reads: retract}

  fluss:
    source: {changelog: insert, snapshot_in_batch: true, async_lookup: true, pushdown: [projection, limit]}
    sink: {changelog: insert, follows_input: true, abilities: [partitioning], delivery: at-least-once}
    place: [bootstrap.servers]
    cases:
      - {keyed: true, reads: retract, writes: upsert, delivery: idempotent}
      - {keyed: true, with: {table.changelog.image: wal}, reads: upsert}
      - {keyed: true, with: {table.delete.behavior: [ignore, disable]}, reads: [I, UB, UA]}
      - {keyed: true, with: {table.delete.behavior: [ignore, disable], table.changelog.image: wal}, reads: [I, UA]}
      - {keyed: true, with: {table.merge-engine: first_row}, reads: insert}
      - {with: {sink.ignore-delete: "true"}, writes: upsert}
      - {with: {lookup.async: "false"}, async_lookup: false}

  hive:
    source: {changelog: insert, bounded: true, lookup: true, pushdown: [projection, limit]}
    sink: {changelog: insert, abilities: [partitioning, overwrite], delivery: exactly-once}
    cases:
      - {with: {streaming-source.enable: "true"}, bounded: false}
      - {with: {streaming-source.enable: "true", streaming-source.partition.include: ["", all]}, lookup: false}
