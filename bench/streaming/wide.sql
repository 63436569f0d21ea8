-- More jobs over the tables of shop.sql, with its flags: a query for each other operator, family of functions and format,
-- and for each of the functions that BenchmarkExamples finds slowest.

-- case: dedup_last
SELECT id, visitor, action, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY visitor, action ORDER BY ts DESC) AS n
FROM clicks) WHERE n = 1;

-- case: sessions
SELECT visitor, window_start, window_end, COUNT(*) AS n, SUM(price) AS spent
FROM TABLE(SESSION(TABLE sales PARTITION BY visitor, DESCRIPTOR(ts), INTERVAL '3' SECOND))
GROUP BY visitor, window_start, window_end;

-- case: hop_top
SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY sold DESC, sku) AS place
FROM (SELECT sku, window_start, window_end, SUM(quantity) AS sold
FROM TABLE(HOP(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '1' MINUTE))
GROUP BY sku, window_start, window_end)) WHERE place <= 10;

-- case: window_join
SELECT s.id, c.id AS click FROM (SELECT * FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '2' SECOND))) s
LEFT JOIN (SELECT * FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '2' SECOND))) c
ON s.visitor = c.visitor AND s.window_start = c.window_start AND s.window_end = c.window_end;

-- case: window_dedup
SELECT id, visitor, sku FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, visitor ORDER BY ts) AS n
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND))) WHERE n = 1;

-- case: lag
SELECT id, LAG(price) OVER w AS before_price, COUNT(*) OVER w AS n FROM sales
WINDOW w AS (PARTITION BY visitor ORDER BY ts);

-- case: over_rows
SELECT id, AVG(price) OVER w AS average, MIN(discount) OVER w AS low FROM sales
WINDOW w AS (PARTITION BY sku ORDER BY ts ROWS BETWEEN 10 PRECEDING AND CURRENT ROW);

-- case: listagg ties
SELECT visitor, window_end, LISTAGG(sku, ',') AS skus, ARRAY_AGG(quantity) AS quantities, COLLECT(quantity) AS bag
FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '30' SECOND)) GROUP BY visitor, window_start, window_end;

-- case: semi_join
SELECT id, amount FROM orders WHERE customer IN (SELECT id FROM customers WHERE region < 'r5');

-- case: anti_join
SELECT id, name FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.customer = c.id AND o.status = 'new');

-- case: join_aggregate
SELECT c.region, o.status, COUNT(*) AS n, SUM(o.amount) AS total, AVG(o.amount) AS average FROM orders o JOIN customers c
ON c.id = o.customer GROUP BY c.region, o.status;

-- case: rollup
SELECT sku, quantity, SUM(price) AS total, COUNT(*) AS n FROM sales GROUP BY ROLLUP (sku, quantity);

-- case: distinct_rows
SELECT DISTINCT visitor, sku FROM sales;

-- case: arrays
SELECT id, CARDINALITY(items) AS n, items[1].sku AS first_sku, MAP_KEYS(tags) AS names,
  ARRAY_JOIN(ARRAY_SORT(SPLIT(url, '/')), '-') AS parts, ARRAY_CONTAINS(MAP_VALUES(tags), 'c3') AS has,
  STR_TO_MAP(SPLIT_INDEX(url, '?', 1), '&', '=')['page'] AS page FROM clicks;

-- case: strings
SELECT LPAD(sku, 10, '0') AS a, REPLACE(remark, '"', '') AS b, INITCAP(remark) AS c, SUBSTRING(remark FROM 3 FOR 8) AS d,
  TRIM(BOTH 's' FROM sku) AS e, REVERSE(sku) AS f, TO_BASE64(remark) AS g, SHA256(remark) AS h, CHAR_LENGTH(remark) AS i,
  POSITION('a' IN remark) AS j, remark LIKE '%ab%c%' AS k FROM sales;

-- case: times
SELECT EXTRACT(HOUR FROM ts) AS a, TIMESTAMPADD(MONTH, 1, ts) AS b, FLOOR(ts TO MINUTE) AS c, CAST(ts AS STRING) AS d,
  UNIX_TIMESTAMP(CAST(ts AS STRING)) AS e, FROM_UNIXTIME(id) AS f,
  TO_TIMESTAMP(DATE_FORMAT(ts, 'dd/MM/yyyy HH:mm'), 'dd/MM/yyyy HH:mm') AS g,
  TIMESTAMPDIFF(SECOND, TIMESTAMP '2024-01-01 00:00:00', ts) AS h, DAYOFWEEK(ts) AS i FROM sales;

-- case: maths
SELECT ROUND(POWER(discount, 1.5), 9) AS a, ROUND(LN(price + 1), 9) AS b, ROUND(discount * 100, 1) AS c, CAST(price AS DOUBLE) / quantity AS d,
  price / quantity AS e, CASE WHEN quantity > 5 THEN 'many' WHEN price > 100 THEN 'dear' ELSE 'other' END AS f,
  GREATEST(price, 10) AS g, TRY_CAST(SUBSTRING(sku FROM 2) AS INT) AS h FROM sales;

-- case: json_build
SELECT JSON_STRING(items) AS a, JSON_QUERY(payload, '$.device') AS b, JSON_EXISTS(payload, '$.note') AS c,
  payload IS JSON AS d, JSON_ARRAY(id, city) AS e, CAST(tags AS STRING) AS f FROM clicks;

-- case: charsets
SELECT DECODE(ENCODE(remark, 'UTF-8'), 'UTF-8') AS a, DECODE(ENCODE(remark || 'é', 'ISO-8859-1'), 'ISO-8859-1') AS b FROM sales;

-- case: printf
SELECT PRINTF('%s: %d at %.2f', sku, quantity, CAST(price AS DOUBLE)) AS a FROM sales;

-- case: sha512
SELECT SHA512(remark) AS a FROM sales;

-- case: special_case
SELECT UPPER(remark || 'ß') AS a FROM sales;

-- case: url_coding
SELECT URL_DECODE(URL_ENCODE(remark)) AS a FROM sales;

-- case: text_to_map
SELECT STR_TO_MAP(remark || ' sku=' || sku, ' ', '=')['sku'] AS a FROM sales;

-- case: json_wildcard
SELECT JSON_QUERY(JSON_ARRAY(JSON_OBJECT('b' VALUE id), JSON_OBJECT('b' VALUE sku)), '$[*].b') AS a, JSON_UNQUOTE(JSON_QUOTE(remark)) AS b FROM sales;

-- case: to_parquet sink=parquet
SELECT id, visitor, sku, quantity, price, discount, remark, ts FROM sales;

-- case: to_avro sink=avro
SELECT id, visitor, sku, quantity, price, discount, remark, ts FROM sales;

-- case: cdc_to_cdc sink=debezium-json
SELECT id, customer, status, amount FROM orders WHERE amount > 10;

-- case: append_top
SELECT * FROM (SELECT sku, id, price, ROW_NUMBER() OVER (PARTITION BY sku ORDER BY price DESC, id) AS place FROM sales)
WHERE place <= 3;

-- case: sorted
SELECT id, sku, ts FROM sales ORDER BY ts, id;

-- case: outer_interval
SELECT s.id, c.id AS click FROM sales s LEFT JOIN clicks c
ON c.visitor = s.visitor AND c.action = 'buy' AND c.ts BETWEEN s.ts AND s.ts + INTERVAL '10' SECOND;

-- case: rising
SELECT * FROM sales MATCH_RECOGNIZE (PARTITION BY sku ORDER BY ts
  MEASURES A.id AS first_id, LAST(B.price) AS top, AVG(B.price) AS mean AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+ C)
  DEFINE B AS B.price > A.price, C AS C.price < LAST(B.price));

-- case: statistics ties
SELECT sku, STDDEV_POP(price) AS deviation, FIRST_VALUE(remark) AS earliest, LAST_VALUE(remark) AS latest,
  MAX(remark) AS highest FROM sales GROUP BY sku;

-- case: group_window ties
SELECT city, TUMBLE_END(ts, INTERVAL '1' MINUTE) AS t, COUNT(DISTINCT visitor) AS visitors, AVG(score) AS score FROM clicks
GROUP BY city, TUMBLE(ts, INTERVAL '1' MINUTE);

-- case: except_rows
SELECT visitor FROM sales WHERE quantity > 2 EXCEPT SELECT id FROM customers WHERE region = 'r1';

-- case: cdc_extremes
SELECT status, COUNT(DISTINCT customer) AS customers, MIN(amount) AS low, MAX(note) AS note, AVG(amount) AS mean FROM orders GROUP BY status;

-- case: cdc_full_join
SELECT o.id, c.name, o.note FROM orders o FULL JOIN customers c ON c.id = o.customer AND o.amount > 50;

-- case: cdc_cube
SELECT MOD(customer, 50) AS g, status, SUM(amount) AS total, COUNT(DISTINCT customer) AS n FROM orders GROUP BY CUBE (MOD(customer, 50), status);

-- case: cdc_limit
SELECT id, amount FROM orders ORDER BY amount DESC, id LIMIT 100;

-- case: cdc_last ties
SELECT customer, LAST_VALUE(status) AS s, FIRST_VALUE(note) AS n FROM orders GROUP BY customer;

-- case: cdc_listagg ties
SELECT customer, LISTAGG(status) AS s, COLLECT(status) AS c FROM orders GROUP BY customer;

-- case: hop_distinct
SELECT sku, window_end, COUNT(DISTINCT visitor) AS visitors, MAX(price) AS top, SUM(price * quantity) AS revenue
FROM TABLE(HOP(TABLE sales, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '2' MINUTE))
GROUP BY sku, window_start, window_end;

-- case: hop_fine
SELECT MOD(visitor, 1000) AS k, window_end, COUNT(*) AS n, AVG(price) AS p
FROM TABLE(HOP(TABLE sales, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '2' MINUTE))
GROUP BY MOD(visitor, 1000), window_start, window_end;

-- case: over_extremes
SELECT id, AVG(price) OVER w AS mean, MIN(price) OVER w AS low, MAX(price) OVER w AS high FROM sales
WINDOW w AS (PARTITION BY sku ORDER BY ts ROWS BETWEEN 99 PRECEDING AND CURRENT ROW);

-- case: all_matches
SELECT id, REGEXP_EXTRACT_ALL(url, '(\d+)', 1) AS numbers, REGEXP_COUNT(payload, '[aeiou]') AS vowels,
  REGEXP_INSTR(url, 'ref=[a-m]') AS place, REGEXP_SUBSTR(url, '[a-z]+=\w+') AS pair FROM clicks;

-- case: long_decimals
SELECT id, CAST(price * quantity * (1 - CAST(discount AS DECIMAL(5, 4))) AS DECIMAL(18, 4)) / quantity AS net, price / 7 AS daily,
  CAST(price AS DECIMAL(38, 18)) * CAST(discount AS DECIMAL(38, 18)) AS saved FROM sales;

-- case: top_of_sums
SELECT * FROM (SELECT sku, revenue, ROW_NUMBER() OVER (ORDER BY revenue DESC, sku) AS place
  FROM (SELECT sku, SUM(price * quantity) AS revenue FROM sales GROUP BY sku)) WHERE place <= 20;

-- case: max_of_sums
SELECT MAX(total) AS high, MIN(total) AS low, AVG(total) AS mean FROM (SELECT visitor, SUM(price) AS total FROM sales GROUP BY visitor);

-- case: growing_lists ties
SELECT visitor, COLLECT(quantity) AS quantities, ARRAY_AGG(sku) AS skus FROM sales GROUP BY visitor;
