package cdc

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
)

// Debezium returns the format 'debezium-json'.
func Debezium() format.Factory {
	return format.Factory{Name: specs.Debezium.Name, Spec: specs.Debezium, Decoding: debeziumDecoding, Encoding: debeziumEncoding}
}

func debeziumDecoding(spec format.DecodeSpec) format.Decoding {
	schemaOption := specs.DebeziumHasSchema.In(spec.Options)
	p := protocol{
		metadata: map[string]metadataField{
			"schema":              {path: "/schema"},
			"ingestion-timestamp": {path: "ts_ms", millis: 1},
			"source.timestamp":    {path: "source/ts_ms", millis: 1},
			"source.database":     {path: "source/db"},
			"source.schema":       {path: "source/schema"},
			"source.table":        {path: "source/table"},
			"source.properties":   {path: "source"},
		},
		readChange: func(d *decoder) bool { return readDebezium(d, schemaOption) },
		rowKeys:    []string{"before", "after"},
	}
	if specs.DebeziumHasSchema.Get(spec.Options) {
		p.wrapper = "payload"
	}
	return p.decoding(spec)
}

func readDebezium(d *decoder, schemaOption string) bool {
	before, after := d.member("before"), d.member("after")
	switch op := string(d.text("op")); {
	case op == "" && d.member("payload") != missing:
		return d.fail(format.Problemf("the change lies inside a \"payload\"").WithHelp("set '%s' = 'true'", schemaOption))
	case op == "m", op == "" && before == missing && after == missing && isNotice(d):
		return true
	case op == "t":
		return d.emptied()
	case op == "u" && before == missing && after != missing && d.spec.RetractionKey != nil:
		return d.addRow(types.UpdateAfter, after)
	case (op == "u" || op == "d") && before == missing:
		return d.fail(format.Problemf("an update or delete has no \"before\"").
			WithHelp("have the database log whole rows; in PostgreSQL, ALTER TABLE ... REPLICA IDENTITY FULL"))
	case op == "d":
		return d.addRow(types.Delete, before)
	case op != "c" && op != "r" && op != "u":
		return d.unknown("op")
	case after == missing:
		return d.lacks("after")
	case op == "u":
		return d.addRow(types.UpdateBefore, before) && d.addRow(types.UpdateAfter, after)
	}
	return d.addRow(types.Insert, after)
}

// isNotice reports whether a message is a heartbeat, or tells of a transaction's bounds or a change of schema.
func isNotice(d *decoder) bool {
	status := string(d.text("status"))
	return d.change.Len() == 1 && d.member("ts_ms") != missing || (status == "BEGIN" || status == "END") && d.member("id") != missing ||
		d.member("source") != missing && (d.member("ddl") != missing || d.member("tableChanges") != missing)
}

func debeziumEncoding(spec format.EncodeSpec) format.Encoding {
	if specs.JSONOmitNulls.Get(spec.Options) {
		return envelope(spec, [2]string{`{"after":`, `,"op":"c"}`}, [2]string{`{"before":`, `,"op":"d"}`})
	}
	return envelope(spec, [2]string{`{"before":null,"after":`, `,"op":"c"}`}, [2]string{`{"before":`, `,"after":null,"op":"d"}`})
}
