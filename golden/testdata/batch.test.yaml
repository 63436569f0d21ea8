catalogs: [tables.yaml]
settings: {execution.runtime-mode: batch}
tests:
  - name: a hash join may read its tables in another order than the test gives them
    sql: |
      CREATE TABLE names (id INT, name STRING) WITH ('connector' = 'filesystem', 'path' = 'names', 'format' = 'csv');
      SELECT /*+ SHUFFLE_HASH(n) */ o.id, n.name FROM orders o JOIN names n ON o.customer = n.id
    steps:
      - rows: {orders: [[1, 7, desk, 120.00, '2024-03-01 10:00:01'], [2, 8, lamp, 15.50, '2024-03-01 10:00:04']]}
      - rows: {names: [[7, Ada]]}
      - rows: {orders: [[3, 7, lamp, 17.00, '2024-03-01 10:00:12']]}
    expect:
      query:
        table: [[1, Ada], [3, Ada]]
