-- case: nested_rows_not_distinct
SELECT id, ((i8, i16), b) IS NOT DISTINCT FROM ((i8, CAST(i32 AS SMALLINT)), b) FROM scalars;
