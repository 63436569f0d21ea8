-- standalone
CREATE VIEW times (later, earlier, first_day, clock) AS
VALUES (TIMESTAMP '2024-03-05 10:30:00.000', TIMESTAMP '2023-01-01 08:00:00.000', DATE '2024-01-01', TIME '00:00:00');
CREATE TABLE plain (n INT, m BIGINT, s STRING) WITH ('connector' = 'datagen');
CREATE TABLE ticks (n INT, ts TIMESTAMP(3), now AS PROCTIME(), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
CREATE TABLE instants (n INT, ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
CREATE VIEW steps (n) AS VALUES (1), (2), (3), (5), (8);
CREATE VIEW people (`user`, address) AS VALUES ('ann', CAST(ROW(ROW('Oslo')) AS ROW<town ROW<name STRING>>));

-- case: difference_with_a_unit
SELECT earlier + (later - earlier) DAY AS same, EXTRACT(HOUR FROM (later - earlier) DAY TO SECOND) AS hours,
  first_day + (later - earlier) MONTH AS moved
FROM times;

-- case: difference_of_a_date_and_a_timestamp
SELECT EXTRACT(DAY FROM (later - first_day) DAY) FROM times;

-- case: months_since_a_time_of_day
SELECT TIMESTAMPDIFF(MONTH, first_day, clock), TIMESTAMPDIFF(YEAR, clock, later) FROM times;

-- case: character_sets_of_columns
CREATE TABLE t (a VARCHAR(3) CHARACTER SET UTF8, b CHAR CHARACTER SET `UTF-16LE` NOT NULL, c VARCHAR CHARACTER SET LATIN1)
WITH ('connector' = 'datagen');
DESCRIBE t;

-- case: cast_to_the_own_character_set
SELECT CAST(user AS VARCHAR(9) CHARACTER SET UTF16) AS name FROM people;

-- case: unknown_character_set
CREATE TABLE t (a VARCHAR(3) CHARACTER SET utf8mb4) WITH ('connector' = 'datagen');

-- case: column_named_user
SELECT user, COUNT(*) FROM people WHERE user <> 'bob' GROUP BY user;

-- case: user_is_no_function
SELECT USER FROM people;

-- case: field_without_its_parent
SELECT address.name FROM people;

-- case: negative_range
SET 'execution.runtime-mode' = 'batch';
SELECT n, COUNT(*) OVER (ORDER BY n RANGE BETWEEN -1 PRECEDING AND 3 FOLLOWING),
  SUM(n) OVER (ORDER BY n RANGE BETWEEN 3 PRECEDING AND -1 FOLLOWING),
  MAX(n) OVER (ORDER BY n RANGE BETWEEN -1 PRECEDING AND CURRENT ROW)
FROM steps;

-- case: negative_rows
SET 'execution.runtime-mode' = 'batch';
SELECT COUNT(*) OVER (ORDER BY n ROWS BETWEEN -1 PRECEDING AND 3 FOLLOWING) FROM steps;

-- case: like_with_a_long_escape
SELECT user LIKE 'a' ESCAPE 'ab' FROM people;

-- case: like_that_escapes_a_letter
SELECT user LIKE 'a&b' ESCAPE '&' FROM people;

-- case: date_equal_to_other_text
SELECT first_day = 'soon' FROM times;

-- case: smallest_boolean
SELECT ARRAY_MIN(ARRAY[n > 1]) FROM steps;

-- case: negative_index_of_elt
SELECT ELT(-1, 'a') FROM steps;

-- case: nanoseconds_of_a_date
SELECT EXTRACT(NANOSECOND FROM first_day) FROM times;

-- case: type_by_a_flag_of_the_row
SELECT TYPEOF(n, n > 1) FROM steps;

-- case: json_as_a_key
SELECT JSON_OBJECT(KEY JSON('{}') VALUE n) FROM steps;

-- case: empty_object_for_an_array
SELECT JSON_QUERY(user, '$' RETURNING ARRAY<STRING> EMPTY OBJECT ON ERROR) FROM people;

-- case: interval_join_of_two_kinds_of_time plan-only
SELECT a.n FROM ticks a JOIN instants b ON a.n = b.n AND a.ts BETWEEN b.ts - INTERVAL '1' SECOND AND b.ts;

-- case: interval_join_by_the_clock_with_an_event_time plan-only
SELECT a.ts FROM ticks a JOIN ticks b ON a.n = b.n AND a.now BETWEEN b.now - INTERVAL '1' SECOND AND b.now;

-- case: lateness_below_the_late_delay plan-only
SET 'table.exec.emit.late-fire.enabled' = 'true';
SET 'table.exec.emit.late-fire.delay' = '5 s';
SET 'table.exec.emit.allow-lateness' = '1 s';
SELECT COUNT(*) FROM ticks GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE);

-- case: state_ttl_below_the_late_delay plan-only
SET 'table.exec.emit.late-fire.enabled' = 'true';
SET 'table.exec.emit.late-fire.delay' = '5 s';
SET 'table.exec.state.ttl' = '1 s';
SELECT COUNT(*) FROM ticks GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE);

-- case: match_rowtime_of_an_expression plan-only
SELECT * FROM ticks MATCH_RECOGNIZE (ORDER BY ts MEASURES MATCH_ROWTIME(ts + INTERVAL '1' SECOND) AS t PATTERN (A) DEFINE A AS n > 0);

-- case: padding_in_collections plan-only
SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD';
SET 'table.exec.sink.nested-constraint-enforcer' = 'ROWS_AND_COLLECTIONS';
SELECT ARRAY[n] FROM ticks;

-- case: padding_with_no_collection plan-only
SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD';
SET 'table.exec.sink.nested-constraint-enforcer' = 'ROWS_AND_COLLECTIONS';
SELECT n FROM ticks;

-- case: column_list_past_a_computed_column plan-only
CREATE TABLE wide (a INT, b AS a + 1, c INT, d INT) WITH ('connector' = 'print');
INSERT INTO wide (d, a) SELECT n, n + 1 FROM ticks;

-- case: rollup_reads_its_columns_in_place plan-only
SELECT s, m, SUM(n) FROM plain GROUP BY ROLLUP (m, s);

-- case: rollup_over_fewer_columns plan-only
SELECT s, SUM(n) FROM plain GROUP BY ROLLUP (s);

-- case: time_on_the_right_of_its_text plan-only
SELECT '2024-03-01 10:00:00' = ts, '2024-03-01 10:00:00' <> ts, '2024-03-01 10:00:00' < ts, 3 = n, 3 < n, '7' = CAST(n AS STRING) FROM ticks;

-- case: value_for_values
SELECT * FROM (VALUE (1, 'x'), (2, 'y')) AS v (n, s);

-- case: decimal_in_quotes
SELECT n * DECIMAL '2.50' AS scaled, DECIMAL ' -007.10' AS negative, DECIMAL '1.5e2' AS whole, DECIMAL '25e-3' AS small FROM steps;

-- case: decimal_in_quotes_that_is_no_number
SELECT DECIMAL '1,5' FROM steps;

-- case: computed_distance_of_a_frame plan-only
SELECT SUM(n) OVER (ORDER BY ts ROWS 2 * 3 - 1 PRECEDING) FROM ticks;

-- case: group_window_on_the_clock_alone plan-only
CREATE TABLE calls (line STRING, seconds INT, now AS PROCTIME()) WITH ('connector' = 'datagen');
SELECT line, SUM(seconds), TUMBLE_END(now, INTERVAL '1' HOUR) FROM calls GROUP BY line, TUMBLE(now, INTERVAL '1' HOUR);

-- case: group_window_whose_call_reads_its_time
CREATE TABLE trades (symbol STRING, price INT, volume INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
WITH ('connector' = 'filesystem', 'path' = 'data/ticks.csv', 'format' = 'csv');
SELECT symbol, MAX(ts) FROM trades GROUP BY symbol, TUMBLE(ts, INTERVAL '10' SECOND);

-- case: filters_derived_from_an_or plan-only
SELECT x.s FROM plain x JOIN plain y ON x.s = y.s AND (x.n > 3 AND y.m = 4 OR x.m <> 5 AND y.n <= 6);

-- case: literal_widened_by_a_union
SELECT CAST(n AS DECIMAL(6, 2)) FROM steps UNION ALL SELECT 7 FROM steps;

-- case: distinct_columns_of_two_types
SELECT n IS DISTINCT FROM d, d IS DISTINCT FROM n, d IS NOT DISTINCT FROM f
FROM (VALUES (1, 1.0, 1e0), (1, 1.5, 2e0), (2, 2.5, 2.5e0)) AS v (n, d, f);

-- case: clock_compared_with_itself
SELECT n, CURRENT_TIMESTAMP >= CURRENT_TIMESTAMP FROM steps;

-- case: json_defaults_spelled_out
SELECT JSON_EXISTS(j, 'strict $.b' FALSE ON ERROR), JSON_VALUE(j, '$.b' NULL ON EMPTY NULL ON ERROR),
  JSON_VALUE(j, 'lax $.b' NULL ON EMPTY DEFAULT 'bad' ON ERROR)
FROM (VALUES ('{"a": 1}'), ('{"b": 2}')) AS v (j);

-- case: exists_that_reads_no_inner_column plan-only
SELECT * FROM plain x WHERE EXISTS (SELECT * FROM ticks WHERE x.n > 3);

-- case: rank_selected_twice plan-only
SELECT r AS place, s, r AS again FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY s ORDER BY n DESC) AS r FROM plain) WHERE r < 4;

-- case: unnest_of_constants_alone
SELECT * FROM UNNEST(MAP['a', 1]);
