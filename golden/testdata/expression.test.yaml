catalogs: [tables.yaml]
tests:
  - name: a volatile call of NULL does not stand in for later ones
    sql: |
      SELECT UNIX_TIMESTAMP(CAST(NULL AS STRING)), CHAR_LENGTH(UUID()), RAND_INTEGER(CAST(NULL AS INT)) + score, RAND_INTEGER(1) FROM customers
    rows: {customers: [[1, Ada, 10]]}
    expect: {query: {table: [[null, 36, null, 0]]}}
  - name: a datetime neither equals nor differs from computed text that does not parse
    sql: SELECT id, CAST(ts AS DATE) = product, product <> CAST(ts AS DATE), ts = product FROM orders
    rows:
      orders:
        - [1, 7, desk, 1.00, '2024-03-01 00:00:00']
        - [2, 7, '2024-03-01', 1.00, '2024-03-01 00:00:00']
    expect: {query: {table: [[1, null, null, null], [2, true, false, true]]}}
  - name: rows are distinct where any field is, at any depth
    sql: SELECT id, ((customer, product), 1) IS DISTINCT FROM ((7, 'desk'), 1) FROM orders
    rows:
      orders:
        - [1, 7, desk, 120.00, '2024-03-01 10:00:01']
        - [2, 7, lamp, 15.50, '2024-03-01 10:00:04']
        - [3, null, desk, 17.00, '2024-03-01 10:00:12']
    expect:
      query:
        table: [[1, false], [2, true], [3, true]]
