package plandiff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
)

// settingPrefix starts the keys under which a plan records the settings that Flink takes from the session.
const settingPrefix = ownPrefix + "setting."

const (
	uidFormat     = "table.exec.uid.format"
	uidGeneration = "table.exec.uid.generation"
)

var (
	// harmless lists the settings that decide nothing about a restore, or whose effect on a node is among its facets.
	harmless = strings.Fields(`fsqlc.* sql-client.* sql-gateway.* client.* cluster.* env.* rest.* web.* akka.* pekko.* heartbeat.* metrics.* security.*
		jobmanager.* taskmanager.* resourcemanager.* slotmanager.* high-availability* kubernetes.* yarn.* fs.* s3.* classloader.*
		restart-strategy* execution.checkpointing.* execution.state-recovery.* execution.savepoint.* execution.buffer-timeout*
		execution.runtime-mode execution.target execution.attached execution.batch.*
		state.backend.rocksdb.* state.backend.disk.* state.backend.pebble.* state.backend.incremental state.backend.local-recovery state.checkpoint* state.savepoints.*
		pipeline.name pipeline.jars pipeline.classpaths pipeline.object-reuse pipeline.operator-chaining* pipeline.auto-watermark-interval
		pipeline.watermark-alignment.* table.optimizer.* table.plan.* table.display.* table.generated-code.* table.dml-sync table.sql-dialect
		table.dynamic-table-options.enabled table.column-expansion-strategy table.local-time-zone table.exec.legacy-cast-behaviour
		table.exec.state.ttl table.exec.mini-batch.* table.exec.async-lookup.* table.exec.source.idle-timeout
		table.exec.source.cdc-events-duplicate table.exec.rank.topn-cache-size table.exec.simplify-operator-name-enabled
		table.exec.deduplicate.mini-batch.compact-changes-enabled table.exec.sink.keyed-shuffle table.exec.sink.not-null-enforcer
		table.exec.sink.nested-constraint-enforcer table.exec.sink.rowtime-inserter table.exec.sink.type-length-enforcer
		table.exec.sink.require-on-conflict table.exec.sink.upsert-materialize table.exec.sort.* table.exec.spill-compression.* table.exec.local-hash-agg.* table.exec.resource.*
		table.exec.disabled-operators table.exec.operator-fusion-codegen.enabled table.exec.window-agg.buffer-size-limit
		table.exec.delta-join.* table.exec.async-scalar.* table.exec.async-table.* table.exec.async-ml-predict.* table.exec.async-vector-search.*
		__table.exec.sort.non-temporal.enabled__ table.builtin-* table.resources.* table.rtas-ctas.* state.latency-track.* state.backend.latency-track.*`)
	// inNodes lists those that the nodes which they shape record themselves.
	inNodes = strings.Fields("table.exec.emit.* table.exec.deduplicate.*")
	// plainValued lists those whose values are Flink's own words and numbers.
	plainValued = strings.Fields("table.* state.* execution.*")
	// sameAsUnset has the values that change nothing. A savepoint restores on either of Flink's usual backends.
	sameAsUnset = map[string][]string{
		uidFormat: {"<id>_<transformation>"}, uidGeneration: {"PLAN_ONLY", "ALWAYS"}, settings.MaxParallelism: {"-1"}, "table.exec.async-state.enabled": {"false"},
		settings.StateBackend.Name: backends, "state.backend": backends,
	}
	backends = strings.Fields("memory disk hashmap pebble rocksdb filesystem jobmanager")
)

// RecordSettings writes into a plan those settings of its job that may decide whether it restores, and that Flink
// takes from the session and not from the plan. Most jobs have none. The value of a key outside Flink's own may
// hold a secret, as does that of a key among secretKeys, so the plan only says that it is set.
func RecordSettings(plan *execnode.Plan, session settings.Settings, secretKeys []string) {
	recordSettings(plan, session, secretKeys, func(string) string { return catalog.Hidden })
}

// RecordSettingsInFull is RecordSettings for a plan that is only compared, and never written.
func RecordSettingsInFull(plan *execnode.Plan, session settings.Settings, secretKeys []string) {
	recordSettings(plan, session, secretKeys, func(value string) string { return catalog.Hidden + digest(value) })
}

func recordSettings(plan *execnode.Plan, session settings.Settings, secretKeys []string, hide func(value string) string) {
	record := settings.Settings{}
	for key, value := range session {
		isDefault := slices.ContainsFunc(sameAsUnset[key], func(same string) bool { return strings.EqualFold(same, value) })
		if !isDefault && !catalog.MatchesAny(harmless, key) && !catalog.MatchesAny(inNodes, key) && !catalog.IsSecret(key, value) {
			isPlain := sameAsUnset[key] != nil || catalog.MatchesAny(plainValued, key)
			if _, err := settings.ParseBool(value); err != nil && (!isPlain || slices.Contains(secretKeys, key)) {
				value = hide(value)
			}
			record[settingPrefix+key] = value
		}
	}
	delete(record, settingPrefix+settings.Parallelism.Name)
	delete(record, settingPrefix+settings.TableParallelism.Name)
	tasks := max(settings.Parallelism.Get(session), settings.TableParallelism.Get(session))
	if keyGroupsFor(tasks) > leastKeyGroups || tasks > savedKeyGroups(settings.Settings{settings.MaxParallelism: record[settingPrefix+settings.MaxParallelism]}, tasks) {
		record[settingPrefix+settings.Parallelism.Name] = strconv.FormatInt(tasks, 10)
	}
	for _, n := range plan.Nodes {
		maps.DeleteFunc(n.Config, func(key, _ string) bool { return strings.HasPrefix(key, settingPrefix) })
	}
	if len(record) > 0 && !plan.Batch {
		plan.Nodes[0].Config = plan.Nodes[0].Config.Merged(record)
	}
}

func recorded(plan *execnode.Plan) settings.Settings {
	found := settings.Settings{}
	for _, n := range plan.Nodes {
		for key, value := range n.Config {
			if name, ok := strings.CutPrefix(key, settingPrefix); ok {
				found[name] = value
			}
		}
	}
	return found
}

// RecordedSettings returns those of its script's settings that a plan holds in full.
func RecordedSettings(plan *execnode.Plan) settings.Settings {
	found := recorded(plan)
	maps.DeleteFunc(found, func(_, value string) bool { return strings.HasPrefix(value, catalog.Hidden) })
	return found
}

// UIDFormat returns the pattern by which Flink names the operators of a plan.
func UIDFormat(plan *execnode.Plan) string {
	return cmp.Or(recorded(plan)[uidFormat], sameAsUnset[uidFormat][0])
}

// changedKeys returns the keys whose values differ, in order.
func changedKeys(before, after settings.Settings) []string {
	return where(slices.Sorted(maps.Keys(before.Merged(after))), func(key string) bool {
		was, is := before[key], after[key]
		if was == catalog.Hidden || is == catalog.Hidden {
			was, is = shown(was), shown(is)
		}
		return !strings.EqualFold(was, is)
	})
}

// shown leaves out the digest of a hidden value, from which a weak secret could be guessed.
func shown(value string) string {
	if strings.HasPrefix(value, catalog.Hidden) {
		return catalog.Hidden
	}
	return value
}

func settingChange(key string, before, after settings.Settings) string {
	spell := func(s settings.Settings) string {
		if value, set := s[key]; set {
			return "'" + catalog.Shown(key, shown(value)) + "'"
		}
		return "unset"
	}
	return fmt.Sprintf("'%s' changed from %s to %s", key, spell(before), spell(after))
}

func otherNodeSettings(before, after *operator) (doubts []objection) {
	was, is := before.Node.Config, after.Node.Config
	for _, key := range changedKeys(was, is) {
		if !catalog.MatchesAny(harmless, key) {
			doubts = append(doubts, doubt(Unproven, settingChange(key, was, is), key, was[key], is[key]))
		}
	}
	return doubts
}

const settingsName = "Settings"

// judgeSettings adds the change of the job's own settings, if there is one. It renumbers no node, since
// a plan from Flink or from an older fsqlc has no record of them.
func (d *Diff) judgeSettings() {
	if !slices.ContainsFunc(d.Changes, func(c *Change) bool { return c.TakesState() }) || d.before.Batch || d.after.Batch {
		return
	}
	was, is := recorded(d.before), recorded(d.after)
	c := &Change{Name: settingsName, Edit: Edited}
	var refusals []objection
	for _, key := range changedKeys(was, is) {
		c.settings = append(c.settings, Detail{setLine(key, was), setLine(key, is)})
		switch change := settingChange(key, was, is); key {
		case settings.Parallelism.Name, settings.MaxParallelism:
		case uidFormat, uidGeneration:
			refusals = append(refusals, doubt(CannotRestore, change+", and Flink finds state by the uids that follow from it").or(settingBack(key, was)))
		default:
			c.object(doubt(Unproven, change, key, shown(was[key]), shown(is[key])).or(settingBack(key, was)))
		}
	}
	if strings.EqualFold(is[uidGeneration], "DISABLED") && !d.Unchanged() {
		refusals = append(refusals, doubt(CannotRestore, "'"+uidGeneration+"' is DISABLED, so Flink finds state by the shape of the job"))
	}
	for _, refusal := range slices.Concat(refusals, otherKeyGroups(was, is), d.widerTables(was)) {
		refusal.subject = digest(fmt.Sprint(c.settings), refusal.subject)
		c.object(refusal)
	}
	if c.settings != nil || c.Verdict.Unsafe() {
		d.Changes = append(d.Changes, c)
	}
}

func setLine(key string, s settings.Settings) string {
	if value, set := s[key]; set {
		return "SET '" + key + "' = '" + shown(value) + "'"
	}
	return ""
}
