package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

// These exist, so they are never taken for a misspelling of a name that has a spec.
const (
	undescribedConnectors = `clickhouse delta dynamic-kafka dynamodb firehose kudu legacy-csv oceanbase oceanbase-cdc pulsar rabbitmq
		redis rocketmq upsert-pulsar`
	undescribedFormats = "changelog-json changelog-csv avro-glue sequencefile bson"
)

const legacyConnectorOption = "connector.type"

// A suggested description leaves the kind open, since a wrong one gives wrong rows.
const changelogKinds = "insert, upsert or retract, as its manual says"

// connectorOf returns the table's connector, or nil once it has said why there is none to use.
func (s Specs) connectorOf(u *Use) *Connector {
	name, named := u.values[ConnectorOption]
	connector := s.Connector(name)
	switch {
	case !named:
		u.missingConnector()
	case connector == nil:
		var described []string
		for _, c := range s.all().Connectors {
			described = append(described, c.Name)
		}
		u.undescribed(CodeUnknownConnector, "connector", ConnectorOption, described, strings.Fields(undescribedConnectors),
			"source: {changelog: KIND}  # "+changelogKinds+"\n      sink: {changelog: KIND}")
	case u.Role == Writing && connector.Sink == nil:
		u.fail(CodeNotASink, ConnectorOption, "the '%s' connector is only a source", name)
	case u.Role == Reading && connector.Source == nil:
		u.fail(CodeNotASource, ConnectorOption, "the '%s' connector is only a sink", name)
	default:
		return connector
	}
	return nil
}

func (u *Use) missingConnector() {
	if old, ok := u.values[legacyConnectorOption]; ok {
		u.legacyConnector(old).Help = fmt.Sprintf("write 'connector' = '%s', 'format' for 'format.type', and the other options without 'connector.'", old)
		return
	}
	d := u.Errorf(CodeMissingOption, "the table has no 'connector' option")
	if near, ok := source.Nearest(ConnectorOption, u.Names()); ok {
		d.Help = fmt.Sprintf("is '%s' meant to be 'connector'?", near)
	}
}

// legacyConnector knows that Flink 1 still loads such a factory, though the Apache project's connectors have none.
func (u *Use) legacyConnector(name string) *source.Diagnostic {
	switch {
	case u.flink != settings.Flink120:
		return u.fail(CodeRemovedOption, legacyConnectorOption, "Flink 2 no longer has 'connector.type'")
	case slices.Contains([]string{"kafka", "jdbc", "hbase", "elasticsearch"}, name):
		return u.fail(CodeRemovedOption, legacyConnectorOption, "the '%s' connector for Flink %s no longer takes 'connector.type'", name, u.flink)
	}
	return u.warn(CodeNotChecked, legacyConnectorOption, "connector '%s' is not checked, since 'connector.type' names it", name)
}

func (s Specs) undescribedFormat(u *Use, key string) {
	var described []string
	for _, f := range s.all().Formats {
		described = append(described, f.Name)
	}
	u.undescribed(CodeUnknownFormat, "format", key, described, strings.Fields(undescribedFormats), "changelog: KIND  # "+changelogKinds)
}

// undescribed reports a connector or format that has no spec: as a misspelling where it is near a
// known name, and otherwise as not checked.
func (u *Use) undescribed(code source.Code, kind, key string, described, others []string, sample string) {
	name := u.values[key]
	near, ok := source.Nearest(name, slices.Concat(described, others))
	if ok && !slices.Contains(others, name) && isTypo(name, near) && (key != ConnectorOption || !isFork(name, near)) {
		u.fail(code, key, "there is no %s '%s'", kind, name).Help = fmt.Sprintf("did you mean '%s'?", near)
		return
	}
	u.warn(CodeNotChecked, key, "%s '%s' is not checked, since nothing describes it", kind, name).
		Help = fmt.Sprintf("add it to a catalog file:\n  %ss:\n    %s:\n      %s", kind, name, sample)
}

// isFork tells the name of a team's own version of a connector, such as 'mykafka' or 'jdbcx', from a doubled letter or a plural.
func isFork(name, original string) bool {
	before, after, holds := strings.Cut(name, original)
	return holds && !slices.Contains([]string{original[:1], original[len(original)-1:], "s"}, before+after) && strings.TrimSpace(before+after) != ""
}

// isTypo tells a slip from a relative with a part of its own, such as 'oracle-cdc' beside 'mysql-cdc',
// 'kafka-x' beside 'kafka', or 'hbase-2.4' beside 'hbase-2.2'.
func isTypo(name, near string) bool {
	if strings.HasPrefix(name, near+"-") {
		return false
	}
	squeeze := strings.NewReplacer("-", "", "_", "", " ", "")
	name, near = squeeze.Replace(strings.ToLower(name)), squeeze.Replace(near)
	for name != "" && near != "" && name[0] == near[0] {
		name, near = name[1:], near[1:]
	}
	for name != "" && near != "" && name[len(name)-1] == near[len(near)-1] {
		name, near = name[:len(name)-1], near[:len(near)-1]
	}
	return len(name) <= 2 && len(near) <= 2 && !strings.ContainsAny(near, "0123456789")
}
