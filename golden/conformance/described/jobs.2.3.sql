INSERT INTO texts SELECT customer, CAST(n AS STRING) FROM sessions(TABLE orders PARTITION BY customer ORDER BY (ts, item DESC, id NULLS FIRST));
SELECT * FROM sessions(TABLE orders PARTITION BY customer ORDER BY item);
SELECT * FROM sessions(TABLE orders PARTITION BY customer ORDER BY ts DESC);
SELECT * FROM sessions(TABLE orders PARTITION BY customer ORDER BY (ts, ts));
SELECT * FROM sessions((SELECT id, ts + INTERVAL '1' DAY AS later FROM orders) PARTITION BY id ORDER BY later);
SELECT * FROM sessions(events => (SELECT *, ts AS again FROM orders) PARTITION BY id ORDER BY ts, on_time => DESCRIPTOR(again));
SELECT * FROM label(TABLE orders ORDER BY ts, DESCRIPTOR(item));

INSERT INTO totals SELECT p.id, amount * weight FROM payments p JOIN parcels x ON p.order_id = x.order_id ON CONFLICT DO DEDUPLICATE;

CREATE OR ALTER MATERIALIZED TABLE fresh (label AS CAST(id AS STRING), n BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'store')
AS SELECT id, COUNT(*) AS n FROM payments GROUP BY id;
CREATE OR ALTER MATERIALIZED TABLE fresh (PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'store')
AS SELECT id, COUNT(*) AS n, SUM(amount) AS paid FROM payments GROUP BY id;
CREATE OR ALTER MATERIALIZED TABLE fresh WITH ('connector' = 'store') AS SELECT id FROM payments;
CREATE OR ALTER MATERIALIZED TABLE fresh WITH ('connector' = 'store') REFRESH_MODE = FULL AS SELECT id FROM payments;
CREATE OR ALTER MATERIALIZED TABLE texts AS SELECT id FROM payments;
ALTER MATERIALIZED TABLE fresh ADD (twice AS n * 2, thrice AS n * 3);
ALTER MATERIALIZED TABLE fresh ADD more INT;
ALTER MATERIALIZED TABLE fresh MODIFY paid BIGINT;
ALTER MATERIALIZED TABLE fresh MODIFY n INT;
ALTER MATERIALIZED TABLE fresh DROP twice;
ALTER MATERIALIZED TABLE fresh DROP n;
DESCRIBE fresh;
CREATE MATERIALIZED TABLE recent (item, id) WITH ('connector' = 'print') START_MODE = FROM_NOW(INTERVAL '1' DAY) AS SELECT id, item FROM orders;
CREATE MATERIALIZED TABLE later WITH ('connector' = 'print') START_MODE = FROM_TIMESTAMP('2024-03-01') AS SELECT id FROM orders;

SET 'execution.runtime-mode' = 'batch';
INSERT INTO texts SELECT id, item0 FROM ML_PREDICT((SELECT * FROM (VALUES (1, 'a')) AS t (id, item)), MODEL sentiment, DESCRIPTOR(item));
