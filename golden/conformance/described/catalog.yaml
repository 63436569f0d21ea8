connectors:
  store:
    source: {changelog: insert, async_lookup: true, vector_search: [sync, async], pushdown: [projection, source_watermark]}
    sink: {changelog: upsert}
  feed:
    source: {changelog: retract, vector_search: [sync]}
functions:
  translate_text: {class: example.Translate, args: [STRING], returns: STRING, async: true}
  tags_of: {class: example.Tags, kind: table, args: [STRING], returns: ROW<tag STRING>, async: true}
  words_of: {class: example.Words, kind: table, args: [STRING], returns: STRING}
  current_item:
    class: example.CurrentItem
    kind: process
    parameters: {events: {table: [set_semantics]}}
    returns: ROW<item STRING>
    changelog: upsert
  sessions:
    class: example.Sessions
    kind: process
    parameters:
      events: {table: [set_semantics, support_updates]}
      gap: {type: INT, optional: true}
    returns: ROW<n BIGINT>
  latest:
    class: example.Latest
    kind: process
    parameters: {events: {table: [set_semantics, optional_partition_by]}}
    returns: ROW<item STRING>
    changelog: retract
  label:
    class: example.Label
    kind: process
    parameters: {row: {table: [row_semantics, pass_columns_through]}, columns: DESCRIPTOR}
    returns: STRING
  pair:
    class: example.Pair
    kind: process
    parameters: {a: {table: [set_semantics]}, b: {table: [set_semantics]}}
    returns: ROW<id INT>
  ticks: {class: example.Ticks, kind: process, parameters: {n: BIGINT}, returns: BIGINT}
models:
  sentiment: {input: {text: STRING}, output: {item: STRING}, options: {provider: openai, api-key: hidden}}
tables:
  orders:
    columns: {id: INT NOT NULL, customer: INT, item: STRING, wish: ARRAY<FLOAT>, ts: TIMESTAMP(3)}
    watermark: ts AS SOURCE_WATERMARK()
    options: {connector: store}
  payments:
    columns: {id: INT NOT NULL, order_id: INT, amount: INT}
    indexes: {by_order: order_id}
    options: {connector: store}
  parcels:
    columns: {order_id: INT, weight: INT, note: STRING}
    indexes: {by_order: [order_id]}
    options: {connector: store}
  products:
    columns: {id: INT, vector: ARRAY<FLOAT>, next: AS id + 1}
    options: {connector: store}
  changes:
    columns: {id: INT NOT NULL, item: STRING, vector: ARRAY<DOUBLE>}
    primary_key: [id]
    options: {connector: feed}
  totals:
    columns: {id: INT NOT NULL, amount: INT}
    primary_key: [id]
    options: {connector: store}
  texts:
    columns: {id: INT, text: STRING}
    options: {connector: print}
