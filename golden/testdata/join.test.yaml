catalogs: [tables.yaml]
tests:
  - name: inner join follows a changelog
    sql: SELECT o.id, c.name FROM orders o JOIN customers c ON o.customer = c.id
    steps:
      - rows:
          orders: &orders
            - [1, 7, desk, 120.00, '2024-03-01 10:00:01']
            - [2, 8, lamp, 15.50, '2024-03-01 10:00:04']
            - [3, 7, lamp, 17.00, '2024-03-01 10:00:12']
            - [4, null, mug, 4.00, '2024-03-01 10:00:25']
          customers: &customers
            - [7, Ada, 100]
            - [9, Cy, 10]
            - -U: [7, Ada, 100]
            - +U: [7, Ada L., 16]
            - -D: [9, Cy, 10]
    explain: |
      Calc(select=[id, name])
      +- Join(joinType=[InnerJoin], where=[(customer = id0)], select=[id, customer, id0, name], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
         :- Exchange(distribution=[hash[customer]])
         :  +- Calc(select=[id, customer])
         :     +- WatermarkAssigner(rowtime=[ts], watermark=[(ts - 2000:INTERVAL SECOND)])
         :        +- TableSourceScan(table=[[default_catalog, default_database, orders, project=[id, customer, ts], metadata=[]]], fields=[id, customer, ts])
         +- Exchange(distribution=[hash[id]])
            +- TableSourceScan(table=[[default_catalog, default_database, customers, project=[id, name], metadata=[]]], fields=[id, name])
    expect:
      query:
        changelog:
          - +I: [1, Ada]
          - +I: [3, Ada]
          - -U: [1, Ada]
          - -U: [3, Ada]
          - +U: [1, Ada L.]
          - +U: [3, Ada L.]
  - name: full join pads and unpads both sides
    sql: SELECT o.id, c.name FROM orders o FULL JOIN customers c ON o.customer = c.id AND o.amount > c.score
    rows: {orders: *orders, customers: *customers}
    expect:
      query:
        changelog:
          - +I: [1, null]
          - +I: [2, null]
          - +I: [3, null]
          - +I: [4, null]
          - -D: [1, null]
          - +I: [1, Ada]
          - +I: [null, Cy]
          - -D: [1, Ada]
          - +I: [1, null]
          - -D: [1, null]
          - +I: [1, Ada L.]
          - -D: [3, null]
          - +I: [3, Ada L.]
          - -D: [null, Cy]
        table:
          - [1, Ada L.]
          - [2, null]
          - [3, Ada L.]
          - [4, null]
  - name: semi join
    sql: SELECT id FROM orders WHERE customer IN (SELECT id FROM customers)
    rows: {orders: *orders, customers: *customers}
    expect:
      query:
        changelog:
          - +I: [1]
          - +I: [3]
          - -U: [1]
          - -U: [3]
          - +U: [1]
          - +U: [3]
  - name: anti join
    sql: SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = o.customer AND c.score > 50)
    rows: {orders: *orders, customers: *customers}
    expect:
      query:
        changelog:
          - +I: [1]
          - +I: [2]
          - +I: [3]
          - +I: [4]
          - -D: [1]
          - -D: [3]
          - +I: [1]
          - +I: [3]
  - name: null-safe keys match
    sql: SELECT a.id, b.id FROM orders a JOIN orders b ON a.customer IS NOT DISTINCT FROM b.customer AND a.id <= b.id
    rows: {orders: *orders}
    expect:
      query:
        table:
          - [1, 1]
          - [1, 3]
          - [2, 2]
          - [3, 3]
          - [4, 4]
  - name: one of many equal rows is retracted
    sql: SELECT o.id, c.name FROM orders o JOIN (SELECT name, score FROM customers) c ON o.customer = c.score
    rows:
      customers: [[1, a, 8], [2, a, 8], [3, b, 8], [4, b, 8], [5, c, 8], [6, c, 8], [7, d, 8], [8, d, 8], [9, e, 8], [10, e, 8], {-D: [2, a, 8]}, [11, f, 8], {-D: [9, e, 8]}, {-D: [10, e, 8]}]
      orders: *orders
    expect:
      query:
        table:
          - [2, a]
          - [2, b]
          - [2, b]
          - [2, c]
          - [2, c]
          - [2, d]
          - [2, d]
          - [2, f]
  - name: state expires
    in_order: true
    settings: {table.exec.state.ttl: 1 min}
    sql: SELECT o.id, c.name FROM orders o JOIN customers c ON o.customer = c.id
    steps:
      - rows: {customers: [[7, Ada, 1]]}
      - clock: 1970-01-01 00:00:40
      - rows: {customers: [[8, Bo, 1]]}
      - clock: 1970-01-01 00:01:20
      - rows: {orders: *orders}
    expect:
      query:
        table: [[2, Bo]]
  - name: interval join pads a row once its time is up
    sql: |
      SELECT o.id, p.`method` FROM orders o LEFT JOIN payments p
      ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '5' SECOND
    steps:
      - rows:
          orders: *orders
          payments: &payments
            - [1, card, '2024-03-01 10:00:06']
            - [2, cash, '2024-03-01 10:00:09.001']
            - [3, card, '2024-03-01 10:00:12']
      - watermark: {orders: '2024-03-01 10:00:20', payments: '2024-03-01 10:00:20'}
      - expect:
          query:
            table: [[1, card], [2, null], [3, card]]
    expect:
      query:
        table: [[1, card], [2, null], [3, card], [4, null]]
  - name: temporal join takes the version of its time
    sql: SELECT o.id, p.price FROM orders o LEFT JOIN prices FOR SYSTEM_TIME AS OF o.ts p ON o.product = p.product
    rows:
      orders: *orders
      prices:
        - +U: [lamp, 14, '2024-03-01 10:00:00']
        - +U: [desk, 99, '2024-03-01 10:00:02']
        - +U: [lamp, 16, '2024-03-01 10:00:12']
    expect:
      query:
        table: [[1, null], [2, 14], [3, 16], [4, null]]
  - name: window join
    sql: |
      SELECT o.id, p.`method`
      FROM (SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' SECOND)) o
      FULL JOIN (SELECT * FROM TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '5' SECOND)) p
      ON o.id = p.order_id AND o.window_start = p.window_start AND o.window_end = p.window_end
    rows: {orders: *orders, payments: *payments}
    expect:
      query:
        table: [[1, null], [2, null], [3, card], [4, null], [null, card], [null, cash]]
  - name: lookup join sees the table as it is then
    sql: |
      SELECT c.visitor, p.title FROM clicks c
      LEFT JOIN pages FOR SYSTEM_TIME AS OF c.arrived p ON c.page = p.page AND p.public AND p.title <> c.visitor
    steps:
      - rows:
          pages: [[/a, Start, true], [/b, Hidden, false], [/c, cy, true]]
          clicks: [[ada, /a], [bo, /b], [cy, /c], [di, /d]]
      - rows:
          pages: [{+U: [/a, Home, true]}]
          clicks: [[ed, /a]]
    expect:
      query:
        table: [[ada, Start], [bo, null], [cy, null], [di, null], [ed, Home]]
  - name: a temporal join filters the version that it has found
    sql: |
      CREATE VIEW dear AS SELECT product, 100 / (price - 1) AS share, ts FROM prices WHERE price > 2;
      SELECT o.id, p.share FROM orders o LEFT JOIN dear FOR SYSTEM_TIME AS OF o.ts p ON o.product = p.product
    rows:
      prices: &versions
        - +U: [lamp, 5, '2024-03-01 10:00:01']
        - +U: [lamp, 1, '2024-03-01 10:00:10']
        - +U: [lamp, 11, '2024-03-01 10:00:20']
      orders: &lamps
        - [1, 7, lamp, 1.00, '2024-03-01 10:00:05']
        - [2, 7, lamp, 1.00, '2024-03-01 10:00:15']
        - [3, 7, lamp, 1.00, '2024-03-01 10:00:25']
    expect: {query: {table: [[1, 25], [2, null], [3, 10]]}}
  - name: so it does with the last rows of a stream
    sql: |
      CREATE VIEW by_card AS SELECT order_id, 'paid' AS state, ts
      FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY ts DESC) AS n FROM payments) WHERE n = 1 AND `method` = 'card';
      SELECT o.id, p.state FROM orders o JOIN by_card FOR SYSTEM_TIME AS OF o.ts p ON o.customer = p.order_id
    rows:
      payments: [[7, card, '2024-03-01 10:00:01'], [7, cash, '2024-03-01 10:00:10'], [7, card, '2024-03-01 10:00:20']]
      orders: *lamps
    expect: {query: {table: [[1, paid], [3, paid]]}}
  - name: a versioned view may be known to be empty
    sql: |
      CREATE VIEW nothing AS SELECT * FROM prices WHERE price < price;
      SELECT o.id, p.price FROM orders o LEFT JOIN nothing FOR SYSTEM_TIME AS OF o.ts p ON o.product = p.product
    rows: {orders: *lamps}
    expect: {query: {table: [[1, null], [2, null], [3, null]]}}
  - name: so may one of the last rows of a stream
    sql: |
      CREATE VIEW nothing AS SELECT order_id, `method`, ts
      FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY ts DESC) AS n FROM payments)
      WHERE n = 1 AND CASE WHEN order_id > 0 THEN DATE '2024-03-01' ELSE DATE '2024-03-01' END > TIMESTAMPADD(MONTH, 1, DATE '2024-03-01');
      SELECT o.id, p.order_id FROM orders o LEFT JOIN nothing FOR SYSTEM_TIME AS OF o.ts p ON o.customer = p.order_id AND p.order_id <> o.id
    rows: {orders: *lamps}
    expect: {query: {table: [[1, null], [2, null], [3, null]]}}
  - name: Flink refuses a filter on a table whose source assigns no watermarks
    sql: |
      CREATE TABLE rates (product STRING, rate INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts, PRIMARY KEY (product) NOT ENFORCED)
      WITH ('connector' = 'filesystem', 'path' = 'rates', 'format' = 'debezium-json');
      CREATE VIEW high AS SELECT * FROM rates WHERE rate > 2;
      SELECT o.id, r.rate FROM orders o JOIN high FOR SYSTEM_TIME AS OF o.ts r ON o.product = r.product
    fails: cannot have a filter
  - name: a temporal join drops a late row whose version it has freed
    sql: SELECT o.id, p.price FROM orders o LEFT JOIN prices FOR SYSTEM_TIME AS OF o.ts p ON o.product = p.product
    steps:
      - rows: {prices: *versions}
      - watermark: {prices: '2024-03-01 10:00:30', orders: '2024-03-01 10:00:30'}
      - rows: {orders: *lamps}
    expect: {query: {table: [[3, 11]]}}
  - name: a late version does not bring a deleted key back
    sql: SELECT o.id, p.price FROM orders o LEFT JOIN prices FOR SYSTEM_TIME AS OF o.ts p ON o.product = p.product
    steps:
      - rows: {prices: [+U: [lamp, 5, '2024-03-01 10:00:10'], -D: [lamp, 5, '2024-03-01 10:00:20']]}
      - watermark: {prices: '2024-03-01 10:00:30', orders: '2024-03-01 10:00:30'}
      - rows: {prices: [+U: [lamp, 7, '2024-03-01 10:00:15']]}
      - rows: {orders: [[1, 7, lamp, 1.00, '2024-03-01 10:00:40']]}
    expect: {query: {table: [[1, null]]}}
  - name: UNNEST keeps an element that is a NULL row
    sql: |
      CREATE TABLE carts (parts ARRAY<ROW<n INT, s STRING>>) WITH ('connector' = 'filesystem', 'path' = 'carts', 'format' = 'json');
      SELECT n, s FROM carts CROSS JOIN UNNEST(parts) AS p (n, s)
    rows: {carts: [[[[1, x], null]]]}
    expect: {query: {table: [[1, x], [null, null]]}}
  - name: an outer UNNEST with a condition pads only the rows that keep no element, however many they have
    sql: |
      SELECT o.id, COUNT(*), COUNT(e) FROM (SELECT id, SPLIT(REPEAT('a,', customer) || product, ',') AS parts FROM orders) o
      LEFT JOIN LATERAL (SELECT e FROM UNNEST(o.parts) AS p (e) WHERE e <> 'a') ON TRUE GROUP BY o.id
    rows:
      orders:
        - [1, 2500, a, 1.00, '2024-03-01 10:00:01']
        - [2, 1020, 'b,a,c', 1.00, '2024-03-01 10:00:02']
        - [3, null, b, 1.00, '2024-03-01 10:00:03']
        - [4, 0, b, 1.00, '2024-03-01 10:00:04']
    expect: {query: {table: [[1, 1, 0], [2, 2, 2], [3, 1, 0], [4, 1, 1]]}}

  - name: a key with many rows and a retraction, beside one with none
    sql: |
      SELECT o.id, MIN(c.name), MAX(c.name), COUNT(DISTINCT c.name)
      FROM orders o JOIN (SELECT name, score FROM customers) c ON o.customer = c.score GROUP BY o.id
    steps:
      - rows:
          customers: [[10, a0, 1], [11, a1, 1], [12, a2, 1], [13, a3, 1], [14, a4, 1], [15, a5, 1], [16, a6, 1], [17, a7, 1], [18, a8, 1], [19, a9, 1]]
      - rows:
          customers: [-D: [10, a0, 1]]
      - rows:
          customers: [[20, b0, 2], [21, b1, 2], [22, b2, 2], [23, b3, 2], [24, b4, 2], [25, b5, 2], [26, b6, 2], [27, b7, 2], [28, b8, 2], [29, b9, 2]]
      - rows:
          orders:
            - [1, 1, desk, 1.00, '2024-03-01 10:00:01']
            - [2, 2, lamp, 1.00, '2024-03-01 10:00:02']
    expect:
      query:
        table:
          - [1, a1, a9, 9]
          - [2, b0, b9, 10]

  - name: rows may be given to a table that the optimizer leaves out
    sql: |
      SELECT o.id FROM orders o LEFT JOIN customers c ON o.customer = c.id
      WHERE NOT EXISTS (SELECT 1 FROM payments WHERE FALSE)
    rows:
      customers: [[7, Ada, 1]]
      payments: [[1, card, '2024-03-01 10:00:02']]
      orders: [[1, 7, desk, 1.00, '2024-03-01 10:00:01']]
    expect: {query: {table: [[1]]}}
