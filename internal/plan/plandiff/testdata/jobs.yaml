# Edits to whole jobs. Each puts statements before the job, or replaces texts in pairs, tables included.
# It has the gravest verdict that it must get, and words that the report says.
tables: |
  CREATE TABLE orders (id BIGINT, customer STRING, amount BIGINT, tax BIGINT, ts TIMESTAMP(3), paid TIMESTAMP(3), WATERMARK FOR ts AS ts)
    WITH ('connector' = 'filesystem', 'path' = 'orders', 'format' = 'csv', 'source.monitor-interval' = '1 s');
  CREATE TABLE refunds (id BIGINT, customer STRING, amount BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
    WITH ('connector' = 'kafka', 'topic' = 'refunds', 'properties.bootstrap.servers' = 'one:9092', 'properties.group.id' = 'g', 'format' = 'json');
  CREATE TABLE accounts (id BIGINT NOT NULL, customer STRING, balance BIGINT, opened TIMESTAMP_LTZ(3), PRIMARY KEY (id) NOT ENFORCED)
    WITH ('connector' = 'filesystem', 'path' = 'accounts', 'format' = 'debezium-json', 'source.monitor-interval' = '1 s');
  CREATE TABLE regions (customer STRING, region STRING) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 'regions');
  CREATE TABLE log (k STRING, n BIGINT) WITH ('connector' = 'print');
  CREATE TABLE totals (k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED)
    WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/reports', 'table-name' = 'totals');
  CREATE TABLE latest (k BIGINT, n BIGINT, PRIMARY KEY (k) NOT ENFORCED)
    WITH ('connector' = 'upsert-kafka', 'topic' = 'latest', 'properties.bootstrap.servers' = 'one:9092', 'key.format' = 'json', 'value.format' = 'json');
  CREATE TABLE changes (k STRING, n BIGINT)
    WITH ('connector' = 'kafka', 'topic' = 'changes', 'properties.bootstrap.servers' = 'one:9092', 'format' = 'debezium-json');
  CREATE TABLE archive (who STRING, n BIGINT) WITH ('connector' = 'filesystem', 'path' = 'archive', 'format' = 'csv');
  CREATE TABLE tiers (customer STRING, tier BIGINT) WITH ('connector' = 'filesystem', 'path' = 'tiers-1.csv', 'format' = 'csv');
  CREATE TABLE points (pos ROW<x BIGINT, y BIGINT>, path ARRAY<ROW<x BIGINT, y BIGINT>>)
    WITH ('connector' = 'filesystem', 'path' = 'points', 'format' = 'json', 'source.monitor-interval' = '1 s');
jobs:
  - name: totals
    sql: INSERT INTO totals SELECT customer, SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: two CSV columns swapped, replace: ["amount BIGINT, tax BIGINT", "tax BIGINT, amount BIGINT"], verdict: restores with another meaning}
      - {name: a CSV column renamed, replace: [amount, price], verdict: restores}
      - {name: a CSV column added at the end, replace: ["paid TIMESTAMP(3),", "paid TIMESTAMP(3), note STRING,"], verdict: restores}
      - {name: a CSV column added in front, replace: ["orders (id", "orders (note STRING, id"], verdict: restores with another meaning}
      - {name: another delimiter, before: "ALTER TABLE orders SET ('csv.field-delimiter' = ';');", verdict: is not proven safe, says: [vouch]}
      - {name: parse errors ignored, before: "ALTER TABLE orders SET ('csv.ignore-parse-errors' = 'true');", verdict: restores}
      - name: a path that gains a slash
        replace: ["'path' = 'orders'", "'path' = 'orders/'"]
        verdict: restores with another meaning
        says: [would count twice, into state that starts empty]
      - {name: a HAVING, replace: [GROUP BY customer, GROUP BY customer HAVING SUM(amount) > 9], verdict: keeps stale rows, says: [are never deleted]}
      - {name: another value, replace: [SUM(amount), SUM(amount) * 2], verdict: restores, says: [keep the old one until they next change]}
      - {name: another key in the sink, replace: ["SELECT customer,", "SELECT UPPER(customer),"], verdict: starts midway, says: [under the old keys]}
      - {name: another table behind the sink, replace: ["= 'totals'", "= 'sums'"], verdict: starts midway, says: [are missing]}
      - {name: one more aggregate, replace: [SUM(amount), SUM(amount) + COUNT(*)], verdict: cannot restore, says: [a second statement, replay, migrate]}
      - name: two phases
        before: SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '9'; SET 'table.exec.mini-batch.allow-latency' = '1 s';
        verdict: cannot restore
        says: [ONE_PHASE, cover only the rows from the savepoint on]
      - {name: other uids, before: "SET 'table.exec.uid.format' = '<id>_<type>_<transformation>';", verdict: cannot restore, says: [unset]}
      - {name: no uids, before: "SET 'table.exec.uid.generation' = 'DISABLED';", verdict: cannot restore}
      - {name: another maximum parallelism, before: "SET 'pipeline.max-parallelism' = '720';", verdict: cannot restore}
      - {name: the default maximum parallelism, before: "SET 'pipeline.max-parallelism' = '128';", verdict: restores}
      - {name: more tasks than key groups, before: "SET 'parallelism.default' = '200';", verdict: cannot restore}
      - {name: a setting that is not known, before: "SET 'table.exec.async-state.enabled' = 'true';", verdict: is not proven safe}
      - {name: more tasks of a sink than key groups, before: "ALTER TABLE totals SET ('sink.parallelism' = '200');", verdict: cannot restore, says: [Sink]}
      - {name: more tasks of a sink, before: "ALTER TABLE totals SET ('sink.parallelism' = '20');", verdict: restores}
      - name: mini-batches in one phase
        before: |
          SET 'table.exec.mini-batch.enabled' = 'true'; SET 'table.exec.mini-batch.size' = '9'; SET 'table.exec.mini-batch.allow-latency' = '1 s';
          SET 'table.optimizer.agg-phase-strategy' = 'ONE_PHASE';
        verdict: restores
      - {name: an option in a hint, replace: [FROM orders, "FROM orders /*+ OPTIONS('path' = 'sales') */"], verdict: restores with another meaning}
      - name: another name and another URL of the sink
        replace: [TABLE totals, TABLE sums, INTO totals, INTO sums, db/reports, "db/reports?currentSchema=public", GROUP BY customer, GROUP BY customer HAVING SUM(amount) > 9]
        verdict: starts midway
      - name: the same totals for a new sink
        before: CREATE TABLE copies WITH ('table-name' = 'copies') LIKE totals;
        replace: [INSERT INTO, "EXECUTE STATEMENT SET BEGIN INSERT INTO copies SELECT customer, SUM(amount) FROM orders GROUP BY customer; INSERT INTO", GROUP BY customer, GROUP BY customer; END]
        verdict: starts midway
        says: [that do not change again]
      - name: a second statement
        before: CREATE TABLE peaks WITH ('table-name' = 'peaks') LIKE totals;
        replace: [INSERT INTO, "EXECUTE STATEMENT SET BEGIN INSERT INTO peaks SELECT customer, MAX(tax) FROM orders GROUP BY customer; INSERT INTO", GROUP BY customer, GROUP BY customer; END]
        verdict: starts empty
      - name: harmless settings
        before: SET 'parallelism.default' = '8'; SET 'state.backend.type' = 'rocksdb'; SET 'execution.checkpointing.interval' = '1 min';
        verdict: restores
        says: [the plan is unchanged]
      - name: one more branch
        replace: [FROM orders, "FROM (SELECT customer, amount FROM refunds UNION ALL SELECT customer, amount FROM orders)"]
        verdict: starts empty
      - name: one more branch, from a folder within the old one
        before: CREATE TABLE recent WITH ('path' = './orders/2024') LIKE orders;
        replace: [FROM orders, "FROM (SELECT * FROM orders UNION ALL SELECT * FROM recent)"]
        verdict: restores with another meaning
        says: [would count twice]
  - name: union
    sql: INSERT INTO totals SELECT customer, SUM(amount) FROM (SELECT customer, amount FROM orders UNION ALL SELECT customer, amount FROM refunds) GROUP BY customer
    edits:
      - {name: the other order, replace: [FROM orders, FROM refunds, FROM refunds, FROM orders], verdict: restores}
      - {name: a branch less, replace: [" UNION ALL SELECT customer, amount FROM refunds", ""], verdict: is dropped, says: [whose rows stay in it]}
      - {name: a JSON column renamed, replace: [amount, price], verdict: restores with another meaning}
      - {name: JSON columns swapped, replace: ["customer STRING, amount BIGINT, ts", "amount BIGINT, customer STRING, ts"], verdict: restores}
      - {name: one more topic, replace: ["'refunds'", "'refunds;returns'"], verdict: restores with another meaning, says: [would count twice, a second table]}
  - name: windows
    sql: INSERT INTO log SELECT customer, COUNT(*) FROM (SELECT customer, ts FROM orders) GROUP BY customer, TUMBLE(ts, INTERVAL '1' HOUR)
    edits:
      - {name: one more branch, replace: [FROM orders, "FROM orders UNION ALL SELECT customer, ts FROM refunds"], verdict: restores with another meaning, says: [event time has passed]}
  - name: copy of a changelog
    sql: INSERT INTO latest SELECT id, balance FROM accounts
    edits:
      - {name: a filter, replace: [FROM accounts, FROM accounts WHERE balance < 500], verdict: keeps stale rows}
      - {name: a semi-join, replace: [FROM accounts, FROM accounts WHERE customer IN (SELECT customer FROM refunds)], verdict: cannot restore, says: [starts midway, lost or misapplied]}
      - name: a join with totals
        replace: ["id, balance FROM accounts", "id, m FROM accounts x LEFT JOIN (SELECT customer, MAX(amount) AS m FROM refunds GROUP BY customer) r ON x.customer = r.customer"]
        verdict: cannot restore
        says: [starts midway]
      - {name: other brokers of the sink, before: "ALTER TABLE latest SET ('properties.bootstrap.servers' = 'two:9092');", verdict: is not proven safe}
      - {name: a normalizer, before: "SET 'table.exec.source.cdc-events-duplicate' = 'true';", verdict: starts midway}
      - name: an aggregate for a second sink
        replace:
          - INSERT INTO
          - EXECUTE STATEMENT SET BEGIN INSERT INTO log SELECT customer, SUM(balance) FROM accounts GROUP BY customer; INSERT INTO
          - id, balance FROM accounts
          - id, balance FROM accounts; END
        verdict: starts midway
        says: [a second job]
      - {name: a new sink with a materializer, replace: ["latest SELECT id", "totals SELECT customer"], verdict: is dropped, says: [rows that it never saw]}
      - {name: another format of the key, replace: ["'key.format' = 'json'", "'key.format' = 'raw'"], verdict: keeps stale rows}
      - {name: another name of the key, replace: ["latest (k BIGINT, n BIGINT, PRIMARY KEY (k)", "latest (id BIGINT, n BIGINT, PRIMARY KEY (id)"], verdict: keeps stale rows}
  - name: filtered changelog
    sql: SET 'table.local-time-zone' = 'UTC'; INSERT INTO log SELECT customer, SUM(balance) FROM accounts WHERE id > 0 AND CAST(opened AS DATE) > DATE '2024-03-02' GROUP BY customer
    edits:
      - {name: another time zone, replace: [UTC, Asia/Tokyo], verdict: restores with another meaning}
      - {name: the conditions in another order, replace: ["id > 0 AND ", "", " GROUP BY", " AND id > 0 GROUP BY"], verdict: restores}
  - name: days
    sql: SET 'table.local-time-zone' = 'UTC'; INSERT INTO log SELECT 'day', SUM(balance) FROM accounts GROUP BY FLOOR(opened TO DAY)
    edits:
      - {name: another time zone, replace: [UTC, Asia/Tokyo], verdict: restores with another meaning}
  - name: instants
    sql: SET 'table.local-time-zone' = 'UTC'; INSERT INTO log SELECT 'at', SUM(balance) FROM accounts WHERE opened IS NOT NULL GROUP BY opened
    edits:
      - {name: another time zone, replace: [UTC, Asia/Tokyo], verdict: restores}
  - name: a cast key
    sql: INSERT INTO log SELECT CAST(tax > 0 AS STRING), COUNT(*) FROM orders GROUP BY CAST(tax > 0 AS STRING)
    edits:
      - {name: legacy casts, before: "SET 'table.exec.legacy-cast-behaviour' = 'ENABLED';", verdict: restores with another meaning}
  - name: materialized totals
    sql: INSERT INTO totals SELECT UPPER(customer), SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: a TTL, before: "SET 'table.exec.state.ttl' = '1 d';", verdict: cannot restore, says: [from off to on]}
  - name: expiring materializer
    sql: |
      SET 'table.exec.state.ttl' = '1 d';
      INSERT INTO totals SELECT x.customer, m FROM accounts x LEFT JOIN (SELECT customer, MAX(amount) AS m FROM refunds GROUP BY customer) r ON x.customer = r.customer
    edits:
      - {name: no TTL, replace: [1 d, 0 ms], verdict: cannot restore, says: [from on to off]}
  - name: expiring totals
    sql: SET 'table.exec.state.ttl' = '7 d'; INSERT INTO totals SELECT customer, SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: a shorter TTL, replace: [7 d, 1 h], verdict: expires sooner, says: [starts it again from nothing]}
      - {name: a shorter TTL in a hint, replace: [SELECT customer, "SELECT /*+ STATE_TTL('orders' = '1 h') */ customer"], verdict: expires sooner}
      - {name: a longer TTL, replace: [7 d, 30 d], verdict: restores}
  - name: retractions with no key
    sql: INSERT INTO changes SELECT customer, SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: another value, replace: [SUM(amount), SUM(amount) * 2], verdict: keeps stale rows, says: [would match no row]}
  - name: last row
    sql: INSERT INTO latest SELECT tax, SECOND(ts) + SECOND(paid) FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY tax ORDER BY ts DESC) AS n FROM orders) WHERE n = 1
    edits:
      - {name: a filter after it, replace: [n = 1, n = 1 AND SECOND(paid) < 30], verdict: keeps stale rows}
      - name: another column of event time
        replace: ["paid TIMESTAMP(3), WATERMARK FOR ts AS ts", "paid TIMESTAMP(3), WATERMARK FOR paid AS paid", ORDER BY ts, ORDER BY paid]
        verdict: restores with another meaning
  - name: self-join
    sql: INSERT INTO log SELECT x.customer, y.amount FROM orders x JOIN orders y ON x.customer = y.customer AND x.amount > y.amount
    edits:
      - {name: the sides of a comparison swapped, replace: [x.amount > y.amount, y.amount > x.amount], verdict: restores with another meaning}
  - name: lookup
    sql: |
      INSERT INTO totals SELECT region, SUM(amount) FROM (SELECT *, PROCTIME() AS p FROM orders) o
      JOIN regions FOR SYSTEM_TIME AS OF o.p r ON o.customer = r.customer GROUP BY region
    edits:
      - {name: another database, replace: [db/shop, db/other], verdict: is not proven safe}
      - {name: a cache, before: "ALTER TABLE regions SET ('lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '9');", verdict: restores}
  - name: copy of inserts
    sql: INSERT INTO totals SELECT customer, amount FROM orders
    edits:
      - {name: another key, replace: ["SELECT customer,", "SELECT UPPER(customer),"], verdict: keeps stale rows}
      - {name: totals in its place, replace: [amount FROM orders, SUM(amount) FROM orders GROUP BY customer], verdict: keeps stale rows, says: [would mix]}
      - {name: a join with a new table, replace: ["customer, amount FROM orders", "o.customer, r.amount FROM orders o JOIN refunds r ON o.id = r.id"], verdict: starts empty}
  - name: printed totals
    sql: |
      CREATE TABLE shown (k STRING, n BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'print');
      INSERT INTO shown SELECT customer, SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: another name of the sink, replace: [shown, seen], verdict: restores}
  - name: a nested field
    sql: INSERT INTO log SELECT 'x', SUM(pos.x) FROM points
    edits:
      - {name: fields swapped and added, replace: ["pos ROW<x BIGINT, y BIGINT>", "pos ROW<y BIGINT, z INT, x BIGINT>"], verdict: restores}
  - name: a nested field of CSV
    sql: |
      CREATE TABLE cells (pos ROW<x BIGINT, y BIGINT>) WITH ('connector' = 'filesystem', 'path' = 'cells', 'format' = 'csv');
      INSERT INTO log SELECT 'x', SUM(pos.x) FROM cells
    edits:
      - {name: fields swapped, replace: ["cells (pos ROW<x BIGINT, y BIGINT>", "cells (pos ROW<y BIGINT, x BIGINT>"], verdict: restores with another meaning}
  - name: nested fields by position
    sql: INSERT INTO log SELECT 'a', SUM(a) FROM points CROSS JOIN UNNEST(path) AS t (a, b)
    edits:
      - {name: fields swapped, replace: ["ARRAY<ROW<x BIGINT, y BIGINT>", "ARRAY<ROW<y BIGINT, x BIGINT>"], verdict: restores with another meaning}
  - name: expressions that have other spellings
    sql: |
      SET 'table.local-time-zone' = 'UTC'; ALTER TABLE accounts SET ('path' = 'a;b');
      INSERT INTO log SELECT customer, SUM(balance + HOUR(opened)) FROM accounts WHERE balance > id GROUP BY customer
    edits:
      - {name: the other ones, replace: [balance + HOUR(opened), HOUR(opened) + balance, balance > id, id < balance, UTC, Etc/UTC, a;b, b;a], verdict: restores}
      - {name: a difference, replace: [balance + HOUR(opened), balance - HOUR(opened)], verdict: restores with another meaning}
  - name: a sink that drops NULLs
    sql: SET 'table.exec.sink.not-null-enforcer' = 'DROP'; INSERT INTO latest SELECT id, balance FROM accounts
    edits:
      - {name: one more column that takes none, replace: ["latest (k BIGINT, n BIGINT", "latest (k BIGINT, n BIGINT NOT NULL"], verdict: keeps stale rows}
  - name: few key groups
    sql: SET 'pipeline.max-parallelism' = '16'; INSERT INTO totals SELECT customer, SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: more tasks, before: "SET 'parallelism.default' = '20';", verdict: cannot restore}
      - {name: as many tasks, before: "SET 'parallelism.default' = '16';", verdict: restores}
      - {name: no maximum, replace: ["SET 'pipeline.max-parallelism' = '16';", ""], verdict: is not proven safe}
  - name: archive
    sql: INSERT INTO archive SELECT customer, amount FROM orders
    edits:
      - name: columns swapped
        replace: ["(who STRING, n BIGINT)", "(n BIGINT, who STRING)", "SELECT customer, amount", "SELECT amount, customer"]
        verdict: is not proven safe
      - name: a total in one task
        replace: ["customer, amount FROM orders", "'all', SUM(amount) FROM orders GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)"]
        verdict: cannot restore
        says: [now runs in a single task]
      - name: a second scan of the same folder
        before: CREATE TABLE again LIKE orders;
        replace: [FROM orders, "FROM orders WHERE id < 9 UNION ALL SELECT customer, amount FROM again WHERE id >= 9"]
        verdict: gets rows twice
      - name: a second statement with a scan of the same folder
        before: SET 'table.optimizer.reuse-sink-enabled' = 'false'; CREATE TABLE again LIKE orders;
        replace: [INSERT INTO, EXECUTE STATEMENT SET BEGIN INSERT INTO, FROM orders, "FROM orders WHERE id < 9; INSERT INTO archive SELECT customer, amount FROM again WHERE id >= 9; END"]
        verdict: gets rows twice
  - name: two statements for one table
    sql: |
      SET 'table.optimizer.reuse-sink-enabled' = 'false'; SET 'table.exec.sink.upsert-materialize' = 'NONE';
      EXECUTE STATEMENT SET BEGIN
      INSERT INTO totals SELECT customer, balance FROM accounts WHERE id < 9;
      INSERT INTO totals SELECT customer, balance FROM accounts WHERE id > 9;
      END
    edits:
      - {name: one less, replace: ["INSERT INTO totals SELECT customer, balance FROM accounts WHERE id > 9;", ""], verdict: is dropped, says: [no longer replaces or deletes]}
  - name: join with a file that is read once
    sql: INSERT INTO log SELECT r.customer, t.tier FROM refunds r JOIN tiers t ON r.customer = t.customer
    edits:
      - {name: a filter on the file, replace: [= t.customer, = t.customer WHERE t.tier > 1], verdict: restores with another meaning, says: [the new Calc, a second job]}
      - {name: a filter on the stream, replace: [= t.customer, = t.customer WHERE r.amount > 1], verdict: restores}
      - {name: an outer join, replace: [JOIN, LEFT JOIN], verdict: cannot restore, says: ["never gets the rows of Source: tiers"]}
      - name: a copy of the file
        replace: [INSERT INTO, "EXECUTE STATEMENT SET BEGIN INSERT INTO archive SELECT * FROM tiers; INSERT INTO", = t.customer, = t.customer; END]
        verdict: restores with another meaning
        says: ["the new Sink: archive"]
  - name: union with a file that is read once
    sql: INSERT INTO log SELECT customer, amount FROM refunds WHERE id > 1 UNION ALL SELECT customer, tier FROM tiers WHERE tier > 1
    edits:
      - {name: another filter on the file, replace: [tier > 1, tier > 2], verdict: has already ended, says: [the changed filter, a second job]}
      - name: the other order
        replace: [amount FROM refunds WHERE id, tier FROM tiers WHERE tier, tier FROM tiers WHERE tier, amount FROM refunds WHERE id]
        verdict: restores
  - name: backfill
    sql: |
      ALTER TABLE refunds SET ('scan.bounded.mode' = 'latest-offset');
      INSERT INTO totals SELECT customer, SUM(amount) FROM refunds GROUP BY customer
    edits:
      - {name: no end, replace: [latest-offset, unbounded], verdict: is not proven safe, says: [keeps the old one]}
  - name: a setting with a word for its value
    sql: SET 'table.exec.interval-join.min-cleanup-interval' = '1 s'; INSERT INTO totals SELECT customer, SUM(amount) FROM orders GROUP BY customer
    edits:
      - {name: another, replace: ["interval' = '1 s'; INSERT", "interval' = '9 s'; INSERT"], verdict: is not proven safe}
