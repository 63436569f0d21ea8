# A job for each operator and connector that keeps state. scripts/restoretest -moves takes a savepoint of each on
# one Flink, and restores it on every later one: with the plan kept, and with it compiled again.
# `loses` names the version from which on a plan that is compiled again cannot take the state, and `breaks` one on which no plan can.
tables: |
  CREATE TABLE orders (id BIGINT, customer STRING, amount BIGINT, tax BIGINT, ts TIMESTAMP(3), arrived AS PROCTIME(), WATERMARK FOR ts AS ts)
    WITH ('connector' = 'filesystem', 'path' = '${ORDERS}', 'format' = 'csv', 'source.monitor-interval' = '100 ms');
  CREATE TABLE a (k STRING, n BIGINT) WITH ('connector' = 'print', 'print-identifier' = 'a');
  CREATE VIEW totals AS SELECT customer, SUM(amount) AS total, COUNT(*) AS n FROM orders GROUP BY customer;
  CREATE VIEW windows AS SELECT * FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '25' SECOND));
  CREATE VIEW latest AS SELECT customer, amount, ts
    FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY ts DESC) AS place FROM orders) WHERE place = 1;
jobs:
  - name: aggregates
    sql: |
      INSERT INTO a SELECT customer || MAX(CAST(tax AS STRING)) || LISTAGG(CAST(tax AS STRING)),
        SUM(amount) + AVG(tax) + MIN(amount) + COUNT(DISTINCT tax) + FIRST_VALUE(tax) + LAST_VALUE(tax) + CARDINALITY(ARRAY_AGG(tax))
        + CAST(SUM(CAST(tax AS DECIMAL(20, 2))) AS BIGINT) FROM orders GROUP BY customer
  - name: aggregates of collections
    sql: |
      INSERT INTO a SELECT JSON_ARRAYAGG(tax), CHAR_LENGTH(CAST(COLLECT(tax) AS STRING))
        + CHAR_LENGTH(JSON_OBJECTAGG(COALESCE(CAST(id AS STRING), '') VALUE tax)) FROM orders GROUP BY customer
  - name: retracting aggregates
    sql: |
      INSERT INTO a SELECT LISTAGG(customer), MIN(total) + MAX(MOD(total, 97)) + COUNT(DISTINCT n) + FIRST_VALUE(n) + LAST_VALUE(n)
        + CARDINALITY(ARRAY_AGG(n)) FROM totals
  - name: aggregate with a TTL
    sql: SET 'table.exec.state.ttl' = '1 d'; INSERT INTO a SELECT customer, total FROM totals
  - name: variance
    sql: INSERT INTO a SELECT customer, CAST(VAR_POP(CAST(amount AS DOUBLE)) AS BIGINT) FROM orders GROUP BY customer
  - name: split aggregate in mini-batches
    sql: |
      SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '7'; SET 'table.exec.mini-batch.allow-latency' = '1 s';
      SET 'table.optimizer.distinct-agg.split.enabled' = 'true';
      INSERT INTO a SELECT customer, COUNT(DISTINCT tax) + SUM(amount) FROM orders GROUP BY customer
  - name: hopping window
    sql: |
      INSERT INTO a SELECT customer, SUM(amount) + COUNT(DISTINCT tax)
      FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '25' SECOND, INTERVAL '50' SECOND)) GROUP BY customer, window_start, window_end
  - name: session window
    sql: |
      INSERT INTO a SELECT customer, SUM(amount)
      FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '9' SECOND)) GROUP BY customer, window_start, window_end
  - name: rows of sessions
    sql: |
      INSERT INTO a SELECT CAST(window_start AS STRING), id
      FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '9' SECOND))
  - name: group window
    sql: INSERT INTO a SELECT customer, SUM(amount) FROM orders GROUP BY customer, TUMBLE(ts, INTERVAL '25' SECOND)
  - name: window join
    sql: |
      INSERT INTO a SELECT l.customer, l.id * 100 + r.id FROM windows AS l JOIN windows AS r
      ON l.customer = r.customer AND l.window_start = r.window_start AND l.window_end = r.window_end
  - name: window Top-N
    sql: |
      INSERT INTO a SELECT customer, amount
      FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY amount DESC) AS place FROM windows) WHERE place <= 3
  - name: window deduplication
    sql: |
      INSERT INTO a SELECT customer, amount
      FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, customer ORDER BY ts) AS place FROM windows) WHERE place = 1
  - name: outer join
    sql: INSERT INTO a SELECT l.customer, r.id FROM orders AS l FULL JOIN orders AS r ON l.amount = r.tax
  - name: join on a unique key
    sql: INSERT INTO a SELECT o.customer, o.id + t.total FROM orders AS o JOIN totals AS t ON o.customer = t.customer
  - name: multi-way join
    since: "2.2"
    sql: |
      SET 'table.optimizer.multi-join.enabled' = 'true';
      INSERT INTO a SELECT l.customer, m.id + r.id FROM orders AS l JOIN orders AS m ON l.amount = m.tax LEFT JOIN orders AS r ON l.amount = r.id
  - name: interval join
    sql: |
      INSERT INTO a SELECT l.customer, l.id * 100 + r.id FROM orders AS l JOIN orders AS r
      ON l.customer = r.customer AND r.ts BETWEEN l.ts - INTERVAL '9' SECOND AND l.ts
  - name: temporal join
    sql: INSERT INTO a SELECT o.customer, v.amount FROM orders AS o JOIN latest FOR SYSTEM_TIME AS OF o.ts AS v ON o.customer = v.customer
  - name: Top-N
    sql: INSERT INTO a SELECT customer, amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY amount DESC) AS place FROM orders) WHERE place <= 3
  - name: Top-1
    sql: INSERT INTO a SELECT customer, amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY amount DESC) AS place FROM orders) WHERE place = 1
  - name: Top-N of counts
    sql: |
      INSERT INTO a SELECT CAST(k AS STRING), n FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC, k) AS place
      FROM (SELECT MOD(tax, 7) AS k, COUNT(*) AS n FROM orders GROUP BY MOD(tax, 7))) WHERE place <= 3
  - name: Top-N of a changelog
    sql: INSERT INTO a SELECT customer, total FROM totals ORDER BY total LIMIT 2
  - name: limit
    sql: INSERT INTO a SELECT customer, id FROM orders LIMIT 70
  - name: last row
    sql: INSERT INTO a SELECT customer, amount FROM latest
  - name: first row to arrive
    sql: INSERT INTO a SELECT customer, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY tax ORDER BY arrived) AS place FROM orders) WHERE place = 1
  - name: first row by event time
    sql: INSERT INTO a SELECT customer, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY tax ORDER BY ts) AS place FROM orders) WHERE place = 1
    loses: "2.2"
  - name: bounded OVER
    sql: INSERT INTO a SELECT customer, SUM(amount) OVER (PARTITION BY customer ORDER BY ts ROWS 3 PRECEDING) FROM orders
  - name: OVER a range of time
    sql: INSERT INTO a SELECT customer, SUM(amount) OVER (PARTITION BY customer ORDER BY ts RANGE INTERVAL '9' SECOND PRECEDING) FROM orders
  - name: unbounded OVER
    sql: INSERT INTO a SELECT customer, SUM(amount) OVER w + LAG(tax) OVER w FROM orders WINDOW w AS (PARTITION BY customer ORDER BY ts)
    loses: "2.2"
  - name: unbounded OVER in its first form
    sql: |
      SET 'table.exec.unbounded-over.version' = '1';
      INSERT INTO a SELECT customer, SUM(amount) OVER (PARTITION BY customer ORDER BY ts) FROM orders
  - name: OVER by arrival
    sql: INSERT INTO a SELECT customer, SUM(amount) OVER (PARTITION BY customer ORDER BY arrived) FROM orders
  - name: OVER by a value
    since: "2.2"
    sql: INSERT INTO a SELECT customer, SUM(tax) OVER (PARTITION BY customer ORDER BY amount) FROM orders
  - name: sort by time
    sql: INSERT INTO a SELECT customer, id FROM orders ORDER BY ts
  - name: pattern
    sql: |
      INSERT INTO a SELECT customer, n FROM (SELECT customer, amount, ts FROM orders) MATCH_RECOGNIZE (PARTITION BY customer ORDER BY ts
        MEASURES A.amount + C.amount AS n AFTER MATCH SKIP TO NEXT ROW PATTERN (A B C) DEFINE B AS B.amount > 10, C AS C.amount > 10)
  - name: upsert materializer
    sql: |
      SET 'table.exec.sink.require-on-conflict' = 'false';
      CREATE TABLE keyed (k STRING, n BIGINT, PRIMARY KEY (n) NOT ENFORCED) WITH ('connector' = 'print', 'print-identifier' = 'keyed');
      INSERT INTO keyed SELECT customer, MOD(total, 3) FROM totals
  - name: semi and anti joins
    sql: |
      INSERT INTO a SELECT customer, id FROM orders AS o
      WHERE tax IN (SELECT amount FROM orders) AND NOT EXISTS (SELECT 1 FROM orders AS p WHERE p.amount = o.id)
  - name: join in mini-batches
    sql: |
      SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '7'; SET 'table.exec.mini-batch.allow-latency' = '1 s';
      INSERT INTO a SELECT o.customer, o.id + t.total FROM orders AS o LEFT JOIN totals AS t ON o.customer = t.customer
  - name: first row in mini-batches
    sql: |
      SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '7'; SET 'table.exec.mini-batch.allow-latency' = '1 s';
      INSERT INTO a SELECT customer, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY tax ORDER BY ts) AS place FROM orders) WHERE place = 1
  - name: last row to arrive
    sql: INSERT INTO a SELECT customer, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY tax ORDER BY arrived DESC) AS place FROM orders) WHERE place = 1
  - name: first rows to arrive
    sql: INSERT INTO a SELECT customer, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY arrived) AS place FROM orders) WHERE place <= 17
  - name: cumulating window in one phase
    sql: |
      SET 'table.optimizer.agg-phase-strategy' = 'ONE_PHASE';
      INSERT INTO a SELECT customer, SUM(amount)
      FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '25' SECOND, INTERVAL '50' SECOND)) GROUP BY customer, window_start, window_end
  - name: group window of sessions
    sql: INSERT INTO a SELECT customer, COUNT(DISTINCT tax) FROM orders GROUP BY customer, SESSION(ts, INTERVAL '9' SECOND)
  - name: bounded OVER by arrival
    sql: INSERT INTO a SELECT customer, COUNT(amount) OVER (PARTITION BY customer ORDER BY arrived ROWS 19 PRECEDING) FROM orders
  - name: OVER by a value with a TTL
    since: "2.2"
    sql: |
      SET 'table.exec.state.ttl' = '1 d';
      INSERT INTO a SELECT customer, SUM(tax) OVER (PARTITION BY customer ORDER BY amount) FROM orders
    breaks: "2.3"
  - name: adaptive upsert materializer
    since: "2.2"
    sql: |
      SET 'table.exec.sink.require-on-conflict' = 'false'; SET 'table.exec.sink.upsert-materialize-strategy.type' = 'ADAPTIVE';
      CREATE TABLE keyed (k STRING, n BIGINT, PRIMARY KEY (n) NOT ENFORCED) WITH ('connector' = 'print', 'print-identifier' = 'keyed');
      INSERT INTO keyed SELECT customer, MOD(total, 3) FROM totals
  - name: variance in a window
    sql: INSERT INTO a SELECT customer, CAST(VAR_POP(CAST(amount AS DOUBLE)) AS BIGINT) FROM windows GROUP BY customer, window_start, window_end
  - name: files
    sql: |
      CREATE TABLE copied (id BIGINT) WITH ('connector' = 'filesystem', 'path' = '${ORDERS}-copied', 'format' = 'csv');
      EXECUTE STATEMENT SET BEGIN INSERT INTO copied SELECT id FROM orders; INSERT INTO a SELECT customer, id FROM orders; END
  - name: kafka
    sql: |
      CREATE TABLE sent (id BIGINT, customer STRING) WITH ('connector' = 'kafka', 'topic' = '${TOPIC}', 'format' = 'csv',
        'properties.bootstrap.servers' = '${BROKERS}', 'scan.startup.mode' = 'earliest-offset');
      CREATE TABLE copied (id BIGINT) WITH ('connector' = 'kafka', 'topic' = '${TOPIC}-copied', 'format' = 'csv', 'properties.bootstrap.servers' = '${BROKERS}');
      EXECUTE STATEMENT SET BEGIN INSERT INTO copied SELECT id FROM sent; INSERT INTO a SELECT customer, id FROM sent; END
  - name: upserts from kafka
    sql: |
      CREATE TABLE sent (id BIGINT, customer STRING, PRIMARY KEY (customer) NOT ENFORCED) WITH ('connector' = 'upsert-kafka', 'topic' = '${TOPIC}',
        'key.format' = 'raw', 'value.format' = 'csv', 'properties.bootstrap.servers' = '${BROKERS}');
      INSERT INTO a SELECT customer, id FROM sent
