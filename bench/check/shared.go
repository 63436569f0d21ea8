package main

import (
	"fmt"
	"strings"
)

const (
	sharedColumns = "(id BIGINT, name STRING, amount DECIMAL(10, 2), ts TIMESTAMP(3))"
	openLake      = "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 's3://lake');\nUSE CATALOG lake;\n"
)

// sharingJobs returns scripts that each read one of the tables and write another.
func sharingJobs(jobs, tables int, head string) map[string]string {
	files := map[string]string{}
	for job := range jobs {
		files[fmt.Sprintf("jobs/%d/%d.sql", job/100, job)] = head +
			fmt.Sprintf("INSERT INTO t%d SELECT id, UPPER(name), amount, ts FROM t%d WHERE amount > %d;\n", job%tables, (job*7+1)%tables, job)
	}
	return files
}

// overTopics has two Kafka tables for every five jobs, in one catalog file.
func overTopics(jobs int) map[string]string {
	var catalog strings.Builder
	for table := range jobs * 2 / 5 {
		fmt.Fprintf(&catalog, "CREATE TABLE t%d %s WITH ('connector' = 'kafka', 'topic' = 't%[1]d', 'properties.bootstrap.servers' = 'kafka:9092',\n"+
			"  'scan.startup.mode' = 'earliest-offset', 'format' = 'json');\n", table, sharedColumns)
	}
	files := sharingJobs(jobs, jobs*2/5, "")
	files["fsqlc.yaml"], files["tables.sql"] = "catalogs: [tables.sql]\n", catalog.String()
	return files
}

// overPaimon has as many tables, each created by a script of its own.
func overPaimon(jobs int) map[string]string {
	files := sharingJobs(jobs, jobs*2/5, openLake)
	for table := range jobs * 2 / 5 {
		files[fmt.Sprintf("tables/%d/%d.sql", table/100, table)] = openLake + fmt.Sprintf("CREATE TABLE IF NOT EXISTS t%d %s;\n", table, sharedColumns)
	}
	return files
}

// chainOfViews is one query over views that each filter the one before.
func chainOfViews(views int) map[string]string {
	var script strings.Builder
	script.WriteString("CREATE TABLE v0 (id BIGINT, n INT) WITH ('connector' = 'datagen');\n")
	for view := range views {
		fmt.Fprintf(&script, "CREATE VIEW v%d AS SELECT id, n FROM v%d WHERE n > %[2]d;\n", view+1, view)
	}
	fmt.Fprintf(&script, "SELECT * FROM v%d;\n", views)
	return map[string]string{"views.sql": script.String()}
}
