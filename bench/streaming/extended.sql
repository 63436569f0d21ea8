-- Jobs over the tables of shop.sql, with functions, a source and a sink of the user's own. Flink runs those of extended/Own.java,
-- and fsqlc those of extended/main.go. "into=CONNECTOR" times a query into that sink.

-- case: scalar_numbers
CREATE TEMPORARY FUNCTION NET AS 'Own$Net';
SELECT id, NET(discount, quantity) AS net, NET(discount * 2, visitor) AS twice FROM sales;

-- case: scalar_text
CREATE TEMPORARY FUNCTION MASK AS 'Own$Mask';
SELECT id, MASK(remark, 4) AS remark, MASK(sku, 2) AS sku FROM sales;

-- case: table_function
CREATE TEMPORARY FUNCTION WORDS AS 'Own$Words';
SELECT id, word, place FROM sales, LATERAL TABLE(WORDS(remark)) AS w (word, place);

-- case: aggregate_numbers
CREATE TEMPORARY FUNCTION WEIGHTED AS 'Own$Weighted';
SELECT sku, WEIGHTED(id, quantity) AS mean FROM sales GROUP BY sku;

-- case: aggregate_map
CREATE TEMPORARY FUNCTION COMMONEST AS 'Own$Commonest';
SELECT visitor, COMMONEST(sku) AS times FROM sales GROUP BY visitor;

-- case: aggregate_list
CREATE TEMPORARY FUNCTION MEDIAN AS 'Own$Median';
SELECT quantity, window_start, MEDIAN(discount) AS middle FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY quantity, window_start, window_end;

-- case: aggregate_merged
CREATE TEMPORARY FUNCTION COMMONEST AS 'Own$Commonest';
SELECT quantity, window_start, COMMONEST(sku) AS times
FROM TABLE(HOP(TABLE sales, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND)) GROUP BY quantity, window_start, window_end;

-- case: source
CREATE TABLE readings (id BIGINT, sensor STRING, level DOUBLE, ts TIMESTAMP(3)) WITH ('connector' = 'readings', 'rows' = '20000000');
SELECT * FROM readings WHERE MOD(id, 1000) = 0;

-- case: sink into=lengths
SELECT id, sku, discount, remark, ts FROM sales;
