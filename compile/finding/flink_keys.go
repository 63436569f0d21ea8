package finding

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/catalog/settings"
)

// flinkKeys is written by scripts/FlinkKeys.java, which describes its lines.
//
//go:embed flink_keys.txt
var flinkKeys string

// otherKeys are the families that Flink's plug-ins define.
const otherKeys = `fs.* s3.* s3a.* presto.* gs.* azure.* hadoop.* flink.hadoop.* flink.yarn.* yarn.* containerized.* env.java.opts.*
	metrics.reporter.* traces.reporter.* events.reporter.* external-resource.* security.delegation.token.*
	table.catalog-store.* table.exec.hive.* table.exec.iceberg.* sql-gateway.endpoint.* paimon.* job.autoscaler.* kubernetes.operator.*`

// valueKind is "text", "boolean" and so on, or the choices of an enum with "|" between them.
type valueKind string

// SettingKeys returns the sorted keys of all settings, in any version. One that ends in ".*" stands for a family.
func SettingKeys() []string { return slices.Sorted(maps.Keys(keyKinds())) }

// keyKinds has the kind of each key's values in the versions of Flink that have the key.
var keyKinds = sync.OnceValue(func() map[string]map[settings.FlinkVersion]valueKind {
	kinds := map[string]map[settings.FlinkVersion]valueKind{}
	add := func(key string, kind valueKind, only []string) {
		if kinds[key] == nil {
			kinds[key] = map[settings.FlinkVersion]valueKind{}
		}
		for _, flink := range settings.FlinkTargets() {
			if len(only) == 0 || slices.Contains(only, flink.String()) {
				kinds[key][flink] = kind
			}
		}
	}
	for line := range strings.Lines(flinkKeys) {
		fields := strings.Fields(line)
		add(fields[0], valueKind(fields[1]), fields[2:])
	}
	for _, key := range append(strings.Fields(otherKeys), settings.Names()...) {
		if kinds[key] == nil {
			add(key, "text", nil)
		}
	}
	return kinds
})

func kindOfKey(flink settings.FlinkVersion, key string) (valueKind, bool) {
	target, _ := flink.Target()
	kind, known := keyKinds()[key][target]
	return kind, known
}

func hasKey(flink settings.FlinkVersion, key string) bool {
	_, known := kindOfKey(flink, key)
	return known
}

func isKnownKey(flink settings.FlinkVersion, key string) bool {
	for i, r := range key {
		if r == '.' && hasKey(flink, key[:i]+".*") {
			return true
		}
	}
	return hasKey(flink, key)
}
