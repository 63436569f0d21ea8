INSERT INTO texts SELECT id, translate_text(item) FROM orders;
INSERT INTO texts SELECT id, UPPER(translate_text(translate_text(LOWER(item)))) FROM orders WHERE id > 1 AND translate_text(item) <> '';
INSERT INTO texts SELECT o.id, c.item FROM orders o JOIN changes c ON o.id = c.id AND translate_text(o.item || c.item) = 'yes';
INSERT INTO texts SELECT o.id, c.item FROM orders o LEFT JOIN changes c ON o.id = c.id AND translate_text(o.item || c.item) = 'yes';
INSERT INTO texts SELECT id, tag FROM orders, LATERAL TABLE(tags_of(item)) WHERE tag <> 'new';
INSERT INTO texts SELECT id, tag FROM orders LEFT JOIN LATERAL TABLE(tags_of(UPPER(translate_text(item)))) ON TRUE;
INSERT INTO texts SELECT id, `EXPR$0` FROM orders, LATERAL TABLE(words_of(translate_text(item)));

INSERT INTO texts SELECT customer, CAST(n AS STRING) FROM sessions(TABLE orders PARTITION BY customer, 5);
INSERT INTO texts SELECT customer, CAST(rowtime AS STRING)
FROM sessions(events => TABLE orders PARTITION BY customer, on_time => DESCRIPTOR(ts), uid => 'visits');
INSERT INTO texts SELECT id, CAST(n AS STRING) FROM sessions(TABLE changes PARTITION BY id);
INSERT INTO texts SELECT 1, CAST(n AS STRING) FROM sessions(TABLE changes PARTITION BY item);
INSERT INTO texts SELECT 1, item FROM latest(TABLE orders);
INSERT INTO texts SELECT id, `EXPR$0` FROM label(TABLE orders, DESCRIPTOR(item));
INSERT INTO texts SELECT id0, 'pair' FROM pair(TABLE orders PARTITION BY id, TABLE parcels PARTITION BY order_id);
INSERT INTO texts SELECT 1, CAST(`EXPR$0` AS STRING) FROM ticks(3);
INSERT INTO totals SELECT id, CHAR_LENGTH(item) FROM current_item(TABLE orders PARTITION BY id);
SELECT item, COUNT(*) FROM current_item(TABLE orders PARTITION BY id) GROUP BY item;
SELECT * FROM sessions(TABLE orders);
SELECT * FROM sessions(rows_in => TABLE orders PARTITION BY id);
SELECT * FROM sessions(TABLE orders PARTITION BY id, 'long');
SELECT * FROM sessions(events => TABLE orders PARTITION BY id, on_time => DESCRIPTOR(item));
SELECT * FROM sessions(events => TABLE orders PARTITION BY id, uid => '1 a');
SELECT * FROM label(TABLE orders PARTITION BY id, DESCRIPTOR(item));
SELECT * FROM latest(TABLE changes PARTITION BY id);
SELECT * FROM pair(TABLE orders PARTITION BY id, TABLE parcels PARTITION BY note);
SELECT * FROM sessions(TABLE orders PARTITION BY id, 1) UNION ALL SELECT * FROM sessions(TABLE orders PARTITION BY id, 2);

INSERT INTO texts SELECT id, item0 FROM ML_PREDICT(TABLE orders, MODEL sentiment, DESCRIPTOR(item), MAP['timeout', '5 s']);
SELECT * FROM ML_PREDICT(INPUT => TABLE orders, MODEL => MODEL sentiment, ARGS => DESCRIPTOR(id));
SELECT * FROM ML_PREDICT(TABLE orders, MODEL sentiments, DESCRIPTOR(item));
SELECT * FROM ML_PREDICT(TABLE changes, MODEL sentiment, DESCRIPTOR(item));
SELECT * FROM ML_PREDICT(TABLE orders, MODEL sentiment, DESCRIPTOR(item), MAP['max-concurrent-operations', '0']);
SELECT * FROM ML_PREDICT(TABLE orders, MODEL sentiment, DESCRIPTOR(item), MAP['async', 'false']);
CREATE MODEL own INPUT (a INT COMMENT 'an id') OUTPUT (b DOUBLE) WITH ('provider' = 'mine', 'password' = 'hidden');
ALTER MODEL own RENAME TO scores;
ALTER MODEL scores SET ('size' = 'large');
DESCRIBE MODEL scores;
SHOW CREATE MODEL scores;
INSERT INTO texts SELECT id, CAST(b AS STRING) FROM ML_PREDICT(TABLE orders, MODEL scores, DESCRIPTOR(id), MAP['async', 'false']);
SELECT b FROM ML_PREDICT(TABLE orders, MODEL scores, DESCRIPTOR(id));
DROP MODEL scores;
SHOW MODELS;

INSERT INTO texts SELECT p.`next`, CAST(score AS STRING) FROM orders, LATERAL TABLE(VECTOR_SEARCH(TABLE products, DESCRIPTOR(vector), wish, 3)) p;
INSERT INTO texts SELECT o.id, c.item FROM orders o LEFT JOIN LATERAL TABLE(VECTOR_SEARCH(TABLE changes, DESCRIPTOR(vector), wish, 1)) c ON TRUE;
INSERT INTO texts SELECT id, 'near' FROM VECTOR_SEARCH(TABLE products, DESCRIPTOR(vector), ARRAY[1.5, 2.0], 2, MAP['async', 'false']) WHERE score > 0.5;
SELECT * FROM orders, LATERAL TABLE(VECTOR_SEARCH(TABLE products, DESCRIPTOR(id), wish, 3));
SELECT * FROM orders, LATERAL TABLE(VECTOR_SEARCH(TABLE products, DESCRIPTOR(vector), wish, 0));
SELECT * FROM orders, LATERAL TABLE(VECTOR_SEARCH(TABLE changes, DESCRIPTOR(vector), wish, 1, MAP['async', 'true']));

INSERT INTO totals SELECT p.id, amount * weight FROM payments p JOIN parcels x ON p.order_id = x.order_id WHERE weight > 0;
INSERT INTO texts SELECT p.id, note FROM payments p JOIN parcels x ON p.order_id = x.order_id;
INSERT INTO totals SELECT p.id, weight FROM payments p JOIN parcels x ON p.order_id = x.order_id AND amount > weight;
INSERT INTO totals SELECT p.id, w FROM payments p JOIN (SELECT order_id, CHAR_LENGTH(note) AS w FROM parcels) x ON p.order_id = x.order_id AND amount > w;
SET 'table.optimizer.delta-join.strategy' = 'FORCE';
INSERT INTO totals SELECT p.id, weight FROM payments p JOIN parcels x ON p.amount = x.order_id;
RESET;

CREATE MATERIALIZED TABLE fresh (PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'store') FRESHNESS = INTERVAL '30' SECOND
AS SELECT id, COUNT(*) AS n FROM payments GROUP BY id;
ALTER MATERIALIZED TABLE fresh AS SELECT id, COUNT(*) AS n, SUM(amount) AS paid FROM payments GROUP BY id;
ALTER MATERIALIZED TABLE fresh AS SELECT id, SUM(amount) AS paid FROM payments GROUP BY id;
ALTER MATERIALIZED TABLE fresh AS SELECT order_id AS id, COUNT(*) AS n, SUM(amount) AS paid FROM payments GROUP BY order_id;
CREATE TABLE stale LIKE fresh;
ALTER MATERIALIZED TABLE fresh RESUME;
SHOW CREATE MATERIALIZED TABLE fresh;
CREATE MATERIALIZED TABLE daily PARTITIONED BY (ds)
WITH ('connector' = 'filesystem', 'path' = 'daily', 'format' = 'csv', 'partition.fields.ds.date-formatter' = 'yyyy-MM-dd')
FRESHNESS = INTERVAL '1' DAY AS SELECT * FROM (VALUES (1, '2024-03-01'), (2, '2024-03-02')) AS t(n, ds);
SHOW CREATE MATERIALIZED TABLE daily;
SHOW CREATE TABLE daily;
ALTER MATERIALIZED TABLE daily REFRESH PARTITION (ds = '2024-03-02');
CREATE MATERIALIZED TABLE odd WITH ('connector' = 'print') FRESHNESS = INTERVAL '7' HOUR AS SELECT 1 AS n;
DROP TABLE daily;
DROP MATERIALIZED TABLE daily;
SHOW MATERIALIZED TABLES;

SET 'execution.runtime-mode' = 'batch';
SELECT translate_text('a');
SELECT * FROM ticks(3);
SELECT * FROM ML_PREDICT((SELECT 'good' AS text), MODEL sentiment, DESCRIPTOR(text));
