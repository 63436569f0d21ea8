connectors:
  store:
    source: {changelog: insert, async_lookup: true, vector_search: [sync], pushdown: [projection]}
    sink: {changelog: upsert}
tables:
  indexed:
    columns: {id: INT NOT NULL, k: INT, s: STRING, vector: ARRAY<FLOAT>}
    indexes: {by_k: k}
    options: {connector: store}
  others:
    columns: {k: INT, s: STRING}
    indexes: {by_k: k}
    options: {connector: store}
