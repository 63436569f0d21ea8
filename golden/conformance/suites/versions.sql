-- SQL on which Flink 1.20, 2.2 and 2.3 differ.

CREATE TABLE by_customer (customer_id INT, order_id BIGINT, PRIMARY KEY (customer_id) NOT ENFORCED) WITH ('connector' = 'blackhole');

CREATE TABLE by_size (size INT, product STRING, PRIMARY KEY (size) NOT ENFORCED) WITH ('connector' = 'print');

-- The only watermark that passes a row is that at the end of the input.
CREATE TABLE slow_orders (
  product STRING, quantity INT, order_time TIMESTAMP(3), WATERMARK FOR order_time AS TIMESTAMP '2000-01-01 00:00:00'
) WITH ('connector' = 'filesystem', 'path' = 'data/orders.jsonl', 'format' = 'json');

CREATE VIEW sizes AS
SELECT product, MAX(quantity) AS largest, SUM(quantity * 100) + CHAR_LENGTH(product) AS total FROM slow_orders
WHERE product IS NOT NULL AND quantity IS NOT NULL GROUP BY product;

CREATE VIEW patterns AS
SELECT * FROM (VALUES ('a_b', 'a\_b'), ('a\xb', 'a\_b'), ('a!b', 'a!_'), ('50%', '50\%')) AS t (text, mask);

-- case: like_backslash_before_underscore
SELECT text, text LIKE 'a\_b' AS found FROM patterns;

-- case: like_backslash_and_wildcard
SELECT text, text LIKE '_\_%' AS found, text NOT LIKE '%\%_' AS other FROM patterns;

-- case: like_backslash_in_constant
SELECT 'a_b' LIKE 'a\_b' AS found;

-- case: like_pattern_in_column
SELECT text, mask, text LIKE mask AS found FROM patterns;

-- case: conflict_needs_clause
INSERT INTO by_size SELECT largest, product FROM sizes;

-- case: conflict_clause_not_required
SET 'table.exec.sink.require-on-conflict' = 'false';
INSERT INTO by_size SELECT largest, product FROM sizes;

-- case: conflict_deduplicate
INSERT INTO by_size SELECT largest, product FROM sizes ON CONFLICT DO DEDUPLICATE;

-- case: conflict_nothing
INSERT INTO by_size SELECT largest, product FROM sizes WHERE largest > 0 ON CONFLICT DO NOTHING;

-- case: conflict_error
INSERT INTO by_size SELECT largest, product FROM sizes ON CONFLICT DO ERROR;

-- case: conflict_error_without_conflict
INSERT INTO by_size SELECT total, product FROM sizes ON CONFLICT DO ERROR;

-- case: conflict_with_equal_keys
INSERT INTO by_size SELECT quantity, MAX(product) FROM slow_orders WHERE quantity > 0 GROUP BY quantity ON CONFLICT DO ERROR;

-- case: conflict_in_statement_set plan-only
EXECUTE STATEMENT SET BEGIN
INSERT INTO by_size SELECT largest, product FROM sizes ON CONFLICT DO DEDUPLICATE;
INSERT INTO by_size SELECT total, product FROM sizes ON CONFLICT DO NOTHING;
END;

-- case: conflict_after_join_condition plan-only
INSERT INTO by_customer SELECT c.customer_id, o.order_id FROM customers AS c LEFT JOIN orders AS o ON c.customer_id = o.customer_id
ON CONFLICT DO DEDUPLICATE;

-- case: conflict_in_batch
SET 'execution.runtime-mode' = 'batch';
INSERT INTO by_size SELECT largest, product FROM sizes ON CONFLICT DO NOTHING;

-- case: bad_conflict_without_watermark
INSERT INTO by_customer SELECT customer_id, balance FROM accounts ON CONFLICT DO NOTHING;

-- case: conflict_without_key
CREATE TABLE keyless (balance BIGINT) WITH ('connector' = 'blackhole');
INSERT INTO keyless SELECT balance FROM accounts ON CONFLICT DO DEDUPLICATE;

-- case: bad_conflict_where_only_inserts_are_written
INSERT INTO by_size SELECT quantity, product FROM slow_orders ON CONFLICT DO DEDUPLICATE;

-- case: to_changelog
SELECT * FROM TO_CHANGELOG(input => TABLE accounts);

-- case: to_changelog_mapped
CREATE VIEW funds AS SELECT region, SUM(balance) AS total FROM accounts GROUP BY region;
SELECT kind, region, total
FROM TO_CHANGELOG(input => TABLE funds, op => DESCRIPTOR(kind), op_mapping => MAP['INSERT, UPDATE_AFTER', 'put', 'DELETE', 'remove']);

-- case: to_changelog_positional_with_time
SELECT * FROM TABLE(TO_CHANGELOG(TABLE ticks, DESCRIPTOR(kind))) WHERE volume >= 80;

-- case: from_changelog_round_trip
CREATE VIEW changes AS SELECT * FROM TO_CHANGELOG(input => TABLE accounts);
SELECT region, SUM(balance) AS total FROM FROM_CHANGELOG(input => TABLE changes) GROUP BY region;

-- case: from_changelog_mapped
CREATE VIEW log AS SELECT * FROM (VALUES (1, 'c', 10), (2, 'r', 20), (1, 'd', 10)) AS t (id, kind, n);
SELECT * FROM FROM_CHANGELOG(input => TABLE log, op => DESCRIPTOR(kind), op_mapping => MAP['c, r', 'INSERT', 'd', 'DELETE']);

-- case: from_changelog_unknown_code
SELECT order_id FROM FROM_CHANGELOG(input => TABLE orders, op => DESCRIPTOR(status));

-- case: bad_from_changelog_without_op
SELECT * FROM FROM_CHANGELOG(input => TABLE orders);

-- case: bad_from_changelog_of_updates
SELECT * FROM FROM_CHANGELOG(input => TABLE accounts, op => DESCRIPTOR(region));

-- case: bad_to_changelog_unknown_kind
SELECT * FROM TO_CHANGELOG(input => TABLE accounts, op_mapping => MAP['UPSERT', 'u']);

-- case: inet_addresses
SELECT address, INET_ATON(address) AS number, INET_NTOA(INET_ATON(address)) AS again, INET_NTOA(n) AS of_n
FROM (VALUES ('192.168.0.1', 1), ('127.1', -1), ('1.2.3', 16909060), ('010.0.0.256', 0), ('1..2', 255), ('7', 256)) AS t (address, n);

-- case: bitmap_functions
SELECT BITMAP_TO_STRING(BITMAP_OR(a, b)) AS either, BITMAP_TO_ARRAY(BITMAP_AND(a, b)) AS shared, BITMAP_CARDINALITY(BITMAP_XOR(a, b)) AS n,
  CAST(BITMAP_ANDNOT(a, b) AS STRING) AS rest, BITMAP_TO_BYTES(a) AS stored, BITMAP_FROM_BYTES(BITMAP_TO_BYTES(b)) AS again
FROM (SELECT BITMAP_BUILD(ARRAY[quantity, 3, -1]) AS a, BITMAP_BUILD(ARRAY[customer_id, 3, 70000]) AS b FROM orders WHERE order_id < 5);

-- case: bitmap_of_each_group
SELECT currency, BITMAP_TO_STRING(BITMAP_BUILD_AGG(customer_id)) AS buyers, BITMAP_BUILD_CARDINALITY_AGG(quantity) AS sizes
FROM orders GROUP BY currency;

-- case: bitmap_aggregates_retract
SELECT BITMAP_TO_STRING(BITMAP_OR_AGG(owners)) AS anywhere, BITMAP_TO_STRING(BITMAP_AND_AGG(owners)) AS everywhere,
  BITMAP_XOR_CARDINALITY_AGG(owners) AS odd
FROM (SELECT region, BITMAP_BUILD_AGG(customer_id) AS owners FROM accounts GROUP BY region);

-- case: variance_in_two_phases
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '1 h';
SET 'table.exec.mini-batch.size' = '1000';
SELECT currency, VAR_POP(amount) AS spread, STDDEV_SAMP(quantity) AS deviation FROM orders GROUP BY currency;

-- case: variance_in_hopping_windows
SELECT window_end, VAR_SAMP(weight) AS spread
FROM TABLE(HOP(TABLE shipments, DESCRIPTOR(ship_time), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)) GROUP BY window_start, window_end;

-- case: first_row_by_event_time_then_count
SELECT COUNT(*) AS n FROM (
  SELECT product, ROW_NUMBER() OVER (PARTITION BY product ORDER BY order_time) AS place FROM orders) WHERE place = 1;

-- case: first_row_by_event_time_into_files plan-only
CREATE TABLE firsts (product STRING) WITH ('connector' = 'filesystem', 'path' = 'unwritten/firsts', 'format' = 'json');
INSERT INTO firsts SELECT product FROM (
  SELECT product, ROW_NUMBER() OVER (PARTITION BY product ORDER BY order_time) AS place FROM orders) WHERE place = 1;

-- case: last_row_by_time_of_a_changelog
SELECT currency, rate FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY currency ORDER BY update_time DESC) AS place FROM rates) WHERE place = 1;

-- case: filter_on_key_of_upserts
INSERT INTO by_customer SELECT account_id, balance FROM accounts WHERE account_id > 1;

-- case: filter_over_normalized_changes
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SELECT account_id, region FROM accounts WHERE balance > 100 AND account_id > 1;

-- case: coalesce_of_join_keys
SELECT COALESCE(c.customer_id, o.customer_id) AS customer_id, c.name FROM orders AS o LEFT JOIN customers AS c ON o.customer_id = c.customer_id;

-- case: count_of_nothing
SELECT COUNT(*) AS n, SUM(quantity) AS total FROM orders WHERE 1 = 0;

-- case: timestamp_ltz_from_text
SELECT TO_TIMESTAMP_LTZ('2024-03-01 10:00:00') AS moment;

-- case: timestamp_ltz_in_microseconds
SELECT TO_TIMESTAMP_LTZ(order_id * 1000001, 6) AS micros, TO_TIMESTAMP_LTZ(order_id, 0) AS whole FROM orders WHERE order_id < 3;

-- case: later_reserved_words_as_names
SELECT order_id AS monday, product AS qualify, quantity AS variant, status AS datetime FROM orders WHERE order_id = 1;

-- case: bitmap_as_name
SELECT order_id AS bitmap FROM orders WHERE order_id = 1;

-- case: escaped_string
SELECT E'a\tb' AS text;

-- case: function_from_artifact
CREATE FUNCTION f AS 'com.example.F' USING ARTIFACT 'file:///unwritten/f.jar';

-- case: function_with_options
CREATE FUNCTION f AS 'com.example.F' WITH ('k' = 'v');

-- case: view_if_not_exists_with_show_like
CREATE VIEW IF NOT EXISTS v AS SELECT 1 AS one_;
SHOW VIEWS LIKE 'v%';

-- case: table_as_with_columns
CREATE TABLE copied (note STRING) WITH ('connector' = 'blackhole') AS SELECT name FROM customers;

-- case: variant_column
CREATE TABLE loose (payload VARIANT) WITH ('connector' = 'blackhole');

-- case: multi_join_hint
SELECT /*+ MULTI_JOIN(o, c, a) */ o.order_id, c.name, a.region
FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id LEFT JOIN accounts AS a ON c.customer_id = a.customer_id;

-- case: multi_join_hint_for_one_join plan-only
SELECT /*+ MULTI_JOIN(o, c) */ o.order_id, c.name, a.region
FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id LEFT JOIN accounts AS a ON c.customer_id = a.customer_id;

-- case: bad_multi_join_hint_in_batch
SET 'execution.runtime-mode' = 'batch';
SELECT /*+ MULTI_JOIN(o, c) */ o.order_id FROM orders AS o JOIN customers AS c ON o.customer_id = c.customer_id;

-- case: count_of_a_table plan-only
SELECT COUNT(*) AS n FROM customers;

-- case: count_of_a_filtered_stream plan-only
SELECT COUNT(*) AS n FROM orders WHERE quantity > 1;

-- case: constants_cast_for_a_sink
CREATE TABLE wide (a BIGINT, b STRING, n INT) WITH ('connector' = 'print');
INSERT INTO wide SELECT 1, 'x', quantity FROM orders WHERE quantity > 5;

-- case: top_by_event_time_in_mini_batches plan-only
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '1 s';
SET 'table.exec.mini-batch.size' = '100';
SELECT order_id, place FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_time DESC) AS place FROM orders) WHERE place <= 3;

-- case: fine_time_as_text
SELECT CAST(CAST(ts AS TIME(3)) AS STRING) AS shown
FROM (VALUES (TIMESTAMP '2024-03-01 10:00:00.000'), (TIMESTAMP '2024-03-01 10:00:00.120'), (TIMESTAMP '2024-03-01 10:00:00.005')) AS t (ts);

-- case: minutes_between_times
SELECT id, TIMESTAMPDIFF(MINUTE, t, TIME '12:00:00') AS minutes_ FROM scalars;

-- case: milliseconds_between_timestamps
SELECT TIMESTAMPDIFF(MILLISECOND, order_time, TIMESTAMP '2024-03-01 12:00:00') > 0 AS early FROM orders WHERE order_id = 1;

-- case: bad_bitmaps_compared
SELECT BITMAP_BUILD(scores) = BITMAP_BUILD(ARRAY[1]) FROM events;

-- case: table_with_no_connector
CREATE TEMPORARY TABLE base (id INT);
SHOW TABLES;

-- case: show_materialized_tables
SHOW MATERIALIZED TABLES;

-- case: show_created_catalog
CREATE CATALOG spare WITH ('type' = 'generic_in_memory', 'default-database' = 'first');
SHOW CREATE CATALOG spare;

-- case: csv_trimmed_and_cut
CREATE TABLE named (id INT, who STRING) WITH ('connector' = 'filesystem', 'path' = 'data/customers.csv', 'format' = 'csv',
  'csv.ignore-trailing-unmappable' = 'true', 'csv.trim-spaces' = 'true', 'csv.empty-string-as-null' = 'true');
SELECT * FROM named;
