package finding

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/execnode/analysis"
)

const (
	concurrentCheckpoints = "execution.checkpointing.max-concurrent-checkpoints"
	leastCheckpointTime   = 10 * time.Millisecond
)

// valueRule returns why Flink refuses a value that it can read, or "".
type valueRule func(value string, p *JobPass) string

// valueRules has each rule under the names, present and former, of its settings.
var valueRules = []struct {
	names []string
	rule  valueRule
}{
	{settings.TimeZone.Names(), refusedZone},
	{settings.StateBackend.Names(), refusedBackend},
	{slices.Concat(settings.CheckpointInterval.Names(), settings.CheckpointTimeout.Names()), tooShortForCheckpoint},
	{slices.Concat(settings.CheckpointDir.Names(), settings.SavepointDir.Names()), lacksScheme},
	{slices.Concat(settings.Parallelism.Names(), settings.TableParallelism.Names()), within(-1, settings.MostKeyGroups)},
	{[]string{settings.MaxParallelism}, refusedMaxParallelism},
	{[]string{concurrentCheckpoints}, within(1, math.MaxInt32)},
	{[]string{"execution.checkpointing.tolerable-failed-checkpoints", settings.FixedRestartAttempts.Name}, within(0, math.MaxInt32)},
	{[]string{"execution.checkpointing.storage", "state.checkpoint-storage"}, classOr("jobmanager", "filesystem")},
	{[]string{"execution.checkpointing.interval-during-backlog"}, shorterThanInterval},
	{[]string{"execution.checkpointing.unaligned.enabled", "execution.checkpointing.unaligned"}, unalignedAndConcurrent},
}

// reportRefusedSettings reports the values with which Flink would not start the job.
func reportRefusedSettings(p *JobPass) {
	for _, key := range slices.Sorted(maps.Keys(p.Settings)) {
		kind, known := kindOfKey(p.Plan.Flink, key)
		if value := p.Settings[key]; known && !isTemplate(value+p.SetAt[key].Text()) {
			if reason := cmp.Or(kind.refusal(value), brokenRule(key, value, p)); reason != "" {
				p.Report(p.SetAt[key], "Flink refuses the value of '%s': %s", key, reason).Help = changeOrTurnOff
			}
		}
	}
}

// isTemplate reports whether the deployment fills a text in. What a variable gave it may be a stand-in, or a secret.
func isTemplate(text string) bool { return strings.ContainsAny(text, "${<") }

func brokenRule(key, value string, p *JobPass) string {
	for _, r := range valueRules {
		if slices.Contains(r.names, key) {
			return r.rule(value, p)
		}
	}
	return ""
}

func (k valueKind) refusal(value string) string {
	var err error
	switch k {
	case "boolean":
		_, err = settings.ParseBool(value)
	case "long":
		_, err = settings.ParseInt(value)
	case "int":
		return within(math.MinInt32, math.MaxInt32)(value, nil)
	case "number":
		// Java takes the ending of a literal too.
		if _, err := strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(value), "fFdD"), 64); err != nil {
			return fmt.Sprintf("'%s' is not a number", value)
		}
	case "duration":
		_, err = settings.ParseDuration(value)
	case "size":
		_, err = settings.ParseSize(value)
	case "text":
	default:
		_, err = settings.Enum("", strings.Split(string(k), "|")...).Parse(value)
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func within(least, most int64) valueRule {
	return func(value string, _ *JobPass) string {
		switch n, err := settings.ParseInt(value); {
		case err != nil:
			return err.Error()
		case n < least:
			return fmt.Sprintf("it must be %d or more", least)
		case n > most:
			return fmt.Sprintf("it must be %d or less", most)
		}
		return ""
	}
}

func classOr(choices ...string) valueRule {
	return func(value string, _ *JobPass) string {
		if strings.Contains(value, ".") {
			return ""
		}
		return valueKind(strings.Join(choices, "|")).refusal(value)
	}
}

func refusedBackend(value string, p *JobPass) string {
	if settings.Before22.Has(p.Plan.Flink) {
		return classOr("hashmap", "rocksdb", "filesystem", "jobmanager")(value, p)
	}
	return classOr("hashmap", "rocksdb", "forst")(value, p)
}

// zoneOfOldJava matches the offsets and abbreviations that only one of Java's two classes of time zones reads.
var zoneOfOldJava = regexp.MustCompile(`^((UTC?)?[+-].*|[EMH]ST|ROC)$`)

func refusedZone(value string, _ *JobPass) string {
	if zoneOfOldJava.MatchString(value) {
		return "it takes a region such as 'Asia/Shanghai', an offset such as 'GMT+08:00', or 'UTC'"
	}
	return ""
}

func tooShortForCheckpoint(value string, _ *JobPass) string {
	if d, _ := settings.ParseDuration(value); d < leastCheckpointTime {
		return "it must be " + settings.FormatDuration(leastCheckpointTime) + " or more"
	}
	return ""
}

func shorterThanInterval(value string, p *JobPass) string {
	if d, _ := settings.ParseDuration(value); d > 0 && settings.CheckpointInterval.IsSet(p.Settings) && d < settings.CheckpointInterval.Get(p.Settings) {
		return fmt.Sprintf("it must be 0, or no less than '%s'", settings.CheckpointInterval.Name)
	}
	return ""
}

func unalignedAndConcurrent(value string, p *JobPass) string {
	unaligned, _ := settings.ParseBool(value)
	if n, _ := settings.ParseInt(p.Settings[concurrentCheckpoints]); unaligned && n > 1 {
		return fmt.Sprintf("unaligned checkpoints need '%s' to be 1", concurrentCheckpoints)
	}
	return ""
}

func lacksScheme(value string, _ *JobPass) string {
	if !strings.Contains(value, ":/") {
		return "a folder needs a scheme, such as file:// or s3://"
	}
	return ""
}

func refusedMaxParallelism(value string, p *JobPass) string {
	if reason := within(1, settings.MostKeyGroups)(value, p); reason != "" {
		return reason
	}
	tasks := settings.TableParallelism.Get(p.Settings)
	if tasks < 1 {
		tasks = settings.Parallelism.Get(p.Settings)
	}
	for _, o := range p.Operators {
		tasks = max(tasks, ownParallelism(o))
	}
	if most, _ := settings.ParseInt(value); tasks > most {
		return fmt.Sprintf("it is less than the job's parallelism of %d", tasks)
	}
	return ""
}

// ownParallelism is that which the options of an operator's table ask for, or 0.
func ownParallelism(o *analysis.Operator) int64 {
	table, key := o.Table(), catalog.ScanParallelism.Name
	if table == nil {
		return 0
	} else if o.Family == execnode.Sinks {
		key = catalog.SinkParallelism.Name
	}
	tasks, _ := settings.ParseInt(table.Options[key])
	return tasks
}
