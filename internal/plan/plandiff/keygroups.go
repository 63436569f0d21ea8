package plandiff

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
)

// leastKeyGroups is the maximum parallelism that Flink gives a job of up to 85 tasks.
const leastKeyGroups = 128

// keyGroupsFor returns the maximum parallelism that Flink chooses where none is set.
func keyGroupsFor(parallelism int64) int64 {
	return min(max(leastKeyGroups, int64(1)<<bits.Len64(uint64(max(parallelism+parallelism/2, 1)-1))), settings.MostKeyGroups)
}

// otherKeyGroups objects to a maximum parallelism other than the savepoint's. Where none is set, Flink takes that one.
func otherKeyGroups(was, is settings.Settings) []objection {
	groups := savedKeyGroups(was, settings.Parallelism.Get(was))
	saved := strconv.FormatInt(groups, 10)
	switch tasks := settings.Parallelism.Get(is); {
	case cmp.Or(is[settings.MaxParallelism], saved) != saved:
		reason := fmt.Sprintf("'%s' is %s, and Flink refuses a savepoint that was taken with %s", settings.MaxParallelism, is[settings.MaxParallelism], saved)
		return []objection{doubt(CannotRestore, reason).or(setting(settings.MaxParallelism, saved, "is that of the savepoint"))}
	case is[settings.MaxParallelism] == "" && groups < leastKeyGroups:
		// A plan does not record a parallelism that is this low.
		return []objection{doubt(Unproven, fmt.Sprintf("'%s' is no longer set, yet the savepoint allows no more than %s tasks", settings.MaxParallelism, saved)).
			or(setting(settings.MaxParallelism, saved, "is that of the savepoint"))}
	case tasks > groups:
		return []objection{doubt(CannotRestore, fmt.Sprintf("its parallelism of %d is above the savepoint's maximum of %s", tasks, saved)).
			or(setting(settings.Parallelism.Name, saved, "is the most that the savepoint allows"))}
	}
	return nil
}

func savedKeyGroups(was settings.Settings, tasks int64) int64 {
	if groups, err := strconv.ParseInt(was[settings.MaxParallelism], 10, 64); err == nil {
		return groups
	}
	return keyGroupsFor(tasks)
}

// KeyGroups returns the maximum parallelism that Flink gives a node of a plan.
func KeyGroups(plan *execnode.Plan, n *execnode.Node) int {
	if operators := analyze(plan, nil); operators[slices.IndexFunc(operators, func(o *operator) bool { return o.Node == n })].inOneTask() {
		return 1
	}
	job := recorded(plan)
	return int(savedKeyGroups(job, settings.Parallelism.Get(job)))
}

// widerTables objects to each source and sink whose own parallelism is above the savepoint's maximum.
func (d *Diff) widerTables(was settings.Settings) (refusals []objection) {
	for _, c := range d.Changes {
		if !c.TakesState() || c.before.Table() == nil || c.after.Table() == nil {
			continue
		}
		key := either(c.after.isSink(), catalog.SinkParallelism.Name, catalog.ScanParallelism.Name)
		old, _ := strconv.ParseInt(c.before.Table().Options[key], 10, 64)
		tasks, _ := strconv.ParseInt(c.after.Table().Options[key], 10, 64)
		if groups := savedKeyGroups(was, cmp.Or(old, settings.Parallelism.Get(was))); tasks > groups {
			reason := fmt.Sprintf("the parallelism %d of %s is above the savepoint's maximum of %d", tasks, c.Name, groups)
			refusals = append(refusals, doubt(CannotRestore, reason, c.Name, int(tasks)).or(setting(key, fmt.Sprint(groups), "is the most that the savepoint allows")))
		}
	}
	return refusals
}

// inOneTask reports whether Flink gives an operator a maximum parallelism of 1. That is so of one that takes all rows,
// as an aggregate with no key does, and of those that are chained to it.
func (o *operator) inOneTask() bool {
	switch op := o.Node.Operator.(type) {
	case *execnode.Values:
		return true
	case *execnode.Exchange, *execnode.Union:
		return false
	case *execnode.Sink:
		if op.Materialize || o.Table() != nil && cmp.Or(o.Table().Options[catalog.SinkParallelism.Name], "1") != "1" {
			return false
		}
	}
	return slices.ContainsFunc(o.inputs, func(input *operator) bool {
		return input.Site.Distribution.Kind == execnode.Singleton && input.isEdge() || len(o.inputs) == 1 && input.inOneTask()
	})
}
