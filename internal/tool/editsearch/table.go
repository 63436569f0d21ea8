package editsearch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The source tables. The first two are inserts in the order of their time, and the third is a changelog.
const (
	orders   = "orders"
	refunds  = "refunds"
	accounts = "accounts"
)

var tableNames = []string{orders, refunds, accounts}

// The ways in which a table's rows are stored.
const (
	csvFormat      = "csv"
	jsonFormat     = "json"
	debeziumFormat = "debezium-json"
	upsertFormat   = "upsert"
)

// A table's rows are also in a copy of its place. The early refunds are in a third, which is read to its end.
const copied, readOnce = "_copy", "_once"

// traits are what a job may ask of an engine.
type traits struct {
	flink, bare bool
	// brokers is empty where tables are only in files.
	brokers string
}

func (t traits) text() writing { return writing{traits: t, data: &Data{}} }

func (t traits) settings() []knob {
	if t.flink {
		return append(settingKnobs[:len(settingKnobs):len(settingKnobs)], flinkKnobs...)
	}
	return settingKnobs
}

func (t traits) tableKnobs(table string) []knob {
	places := []string{"", "", copied}
	if table == refunds {
		places = append(places, readOnce, readOnce)
	}
	all := []knob{
		choice("name", table, table+"_v2"),
		choice("place", places...),
		choice("order", "x, y", "x, y", "y, x"),
		choice("x", "amount", "amount", "price"),
		choice("type", "BIGINT", "BIGINT", "INT"),
		choice("who", "STRING", "STRING", "STRING NOT NULL"),
		choice("more", "", ", note STRING"),
		choice("errors", "false", "true"),
	}
	switch {
	case table != accounts && t.brokers != "":
		all = append(all, choice("via", "kafka", "files"))
	case t.brokers != "":
		// Flink reads the files of a folder in no set order.
		return append(all, choice("via", "kafka"), choice("format", debeziumFormat, upsertFormat))
	case table == accounts:
		return append(all, choice("format", debeziumFormat))
	}
	return append(all, choice("format", csvFormat, jsonFormat), choice("time", "ts", "ts", "paid"), choice("delay", "1", "9"))
}

// ordered reports whether a table's rows arrive in the order in which they were written.
func (w writing) ordered(table string) bool {
	return w.inKafka(table) || !w.flink && w.job.settings[parallelism] == "1"
}

func (w writing) inKafka(table string) bool {
	return w.job.tables[table]["via"] == "kafka" && !w.job.readsOnce(table) && w.brokers != ""
}

func (j *Job) readsOnce(table string) bool { return j.tables[table]["place"] == readOnce }

// runsOn reports whether a job has a source that does not end.
func (j *Job) runsOn() bool {
	return slices.ContainsFunc(j.scans(), func(s *scan) bool { return !j.readsOnce(s.table) })
}

func (w writing) table(name string) string {
	k := w.job.tables[name]
	format, stored := k["format"], w.data.name(name, k["format"])+k["place"]
	columns := "id BIGINT NOT NULL, who {who}, tag STRING, " + strings.NewReplacer("x", "{x} {type}", "y", "tax BIGINT").Replace(k["order"]) +
		", ts TIMESTAMP(3), paid TIMESTAMP(3), opened TIMESTAMP_LTZ(3){more}, "
	if format == csvFormat {
		// A line of CSV cannot have fewer cells than its table has columns.
		columns = strings.Replace(columns, "{more}", ", note STRING", 1)
	}
	switch {
	case name == accounts:
		columns += "PRIMARY KEY (id) NOT ENFORCED"
	case w.flink && !w.ordered(name):
		columns += "WATERMARK FOR {time} AS {time} - INTERVAL '{delay}' DAY"
	default:
		columns += "WATERMARK FOR {time} AS {time} - INTERVAL '{delay}' SECOND"
	}
	options := fmt.Sprintf("'topic' = '%s', 'properties.bootstrap.servers' = '%s', ", stored, w.brokers)
	switch {
	case !w.inKafka(name):
		if format == upsertFormat {
			format = debeziumFormat
		}
		options = fmt.Sprintf("'connector' = 'filesystem', 'path' = '%s', 'format' = '%s', '%[2]s.ignore-parse-errors' = '{errors}'",
			filepath.Join(w.data.folder, w.data.name(name, format)+k["place"]), format)
		if !w.job.readsOnce(name) {
			options += ", 'source.monitor-interval' = '200 ms'"
		}
	case format == upsertFormat:
		options += "'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'"
	default:
		options += fmt.Sprintf("'connector' = 'kafka', 'scan.startup.mode' = 'earliest-offset', 'format' = '%s', '%[1]s.ignore-parse-errors' = '{errors}'", format)
	}
	return k.fill("CREATE TABLE {name} (" + columns + ") WITH (" + options + ");")
}
