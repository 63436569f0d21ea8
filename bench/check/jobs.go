package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// jobsPerTeam is how many jobs share a team's three source tables, so that the catalog grows with the repository.
const jobsPerTeam = 20

// In these texts @ stands for the team's number, and # for the job's.
const teamTables = `
CREATE TABLE orders_@ (
  order_id BIGINT, customer_id BIGINT, product STRING, country STRING, currency STRING, status STRING, quantity INT,
  amount DECIMAL(10, 2), tags ARRAY<STRING>, note STRING, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'kafka', 'topic' = 'orders-@', 'properties.bootstrap.servers' = '${BROKERS}', 'format' = 'json',
  'scan.startup.mode' = 'earliest-offset');
CREATE TABLE payments_@ (order_id BIGINT, provider STRING, amount DECIMAL(10, 2), ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'kafka', 'topic' = 'payments-@', 'properties.bootstrap.servers' = '${BROKERS}', 'format' = 'json',
  'scan.startup.mode' = 'earliest-offset');
CREATE TABLE customers_@ (customer_id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, segment STRING)
WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 'customers', 'username' = 'flink', 'password' = '${DB_PASSWORD}');
`

const jobHead = `SET 'pipeline.name' = 'job-#';
SET 'execution.checkpointing.interval' = '1 min';
CREATE TABLE result_# (name STRING PRIMARY KEY NOT ENFORCED, n BIGINT, total DECIMAL(38, 2))
WITH ('connector' = 'upsert-kafka', 'topic' = 'result-#', 'properties.bootstrap.servers' = '${BROKERS}',
  'key.format' = 'json', 'value.format' = 'json');
`

// The jobs take these shapes in turn. Three of the eight have findings.
var queries = []string{
	`INSERT INTO result_# SELECT CONCAT(UPPER(country), '-', CAST(order_id AS STRING)), quantity,
  CASE WHEN status IN ('refunded', 'void') THEN -amount ELSE amount END
FROM orders_@ WHERE amount > # AND note NOT LIKE '%test%';`,

	`INSERT INTO result_# SELECT product, COUNT(DISTINCT customer_id), SUM(amount) FILTER (WHERE quantity < #)
FROM TABLE(TUMBLE(TABLE orders_@, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) GROUP BY product, window_start, window_end;`,

	`INSERT INTO result_# SELECT p.provider, o.order_id, o.amount - p.amount FROM orders_@ o JOIN payments_@ p
ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '30' MINUTE WHERE o.amount > #;`,

	`INSERT INTO result_# SELECT c.segment, COUNT(*), SUM(o.amount) FROM orders_@ o
JOIN customers_@ FOR SYSTEM_TIME AS OF o.pt c ON o.customer_id = c.customer_id WHERE o.quantity < # GROUP BY c.segment;`,

	`CREATE VIEW sales AS SELECT product, window_start, window_end, SUM(amount) AS total
FROM TABLE(HOP(TABLE orders_@, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '1' HOUR))
WHERE amount > # GROUP BY product, window_start, window_end;
INSERT INTO result_# SELECT product, place, total FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY total DESC) AS place FROM sales) WHERE place <= 10;`,

	`SET 'table.exec.state.ttl' = '7 d';
CREATE VIEW latest AS SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY ts DESC) AS n FROM orders_@) WHERE n = 1;
INSERT INTO result_# SELECT LOWER(status), COUNT(*), SUM(amount) FROM latest WHERE amount > # GROUP BY status;`,

	`INSERT INTO result_# SELECT o.country, COUNT(p.order_id), SUM(COALESCE(p.amount, 0)) FROM orders_@ o
LEFT JOIN payments_@ p ON o.order_id = p.order_id WHERE o.amount > # GROUP BY o.country;`,

	`EXECUTE STATEMENT SET BEGIN
INSERT INTO result_# SELECT tag, order_id, amount FROM orders_@ CROSS JOIN UNNEST(tags) AS t (tag) WHERE amount > #;
INSERT INTO result_# SELECT product, order_id,
  SUM(amount) OVER (PARTITION BY product ORDER BY ts RANGE BETWEEN INTERVAL '1' HOUR PRECEDING AND CURRENT ROW) FROM orders_@;
END;`,
}

// oneJob uses only the connectors that come with Flink.
const oneJob = `
CREATE TABLE orders (order_id BIGINT, product STRING, amount DECIMAL(10, 2), ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'datagen');
CREATE TABLE payments (order_id BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND) WITH ('connector' = 'datagen');
CREATE TABLE revenue (product STRING, orders BIGINT, total DECIMAL(38, 2)) WITH ('connector' = 'print');
INSERT INTO revenue SELECT o.product, COUNT(*), SUM(o.amount) FROM orders o JOIN payments p
ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '30' MINUTE GROUP BY o.product;
`

func numbered(job int) *strings.Replacer {
	return strings.NewReplacer("@", fmt.Sprint(job/jobsPerTeam), "#", fmt.Sprint(job))
}

// ofTeams has jobs of eight shapes.
func ofTeams(jobs int) map[string]string {
	files := map[string]string{"fsqlc.yaml": "catalogs: [catalog.sql]\nsettings: {table.exec.source.idle-timeout: 1 min}\n"}
	for job := range jobs {
		numbered := numbered(job)
		if job%jobsPerTeam == 0 {
			files["catalog.sql"] += numbered.Replace(teamTables)
		}
		files[numbered.Replace("team-@/job-#.sql")] = numbered.Replace(jobHead + queries[job%len(queries)])
	}
	return files
}

func writeRepository(folder string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
