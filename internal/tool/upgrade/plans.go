package upgrade

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
)

// checkPlans adds a verdict on each changed plan in the repository that belongs to a compared script, where
// that says more than the script's own. Flink goes by the plans' ids, which a script does not show.
func (t *trees) checkPlans(ctx context.Context, c *Comparison) error {
	scripts := slices.DeleteFunc(slices.Clone(c.Jobs), func(j *Job) bool {
		return j.Skipped != nil || j.before == nil || j.after == nil || j.after.isPlan()
	})
	if len(scripts) == 0 {
		return nil
	}
	names, err := t.files(ctx, ".")
	if err != nil {
		return err
	}
	committed := sync.OnceValue(func() (plans []*version) {
		for _, name := range mayBePlans(names) {
			// A plan that does not load is reported below, if it has changed.
			found, _ := t.then(name, name)
			plans = append(plans, found...)
		}
		return plans
	})
	for _, j := range scripts {
		if j.Move == nil {
			continue
		}
		if plan := t.predecessor(j, "", committed()); plan != nil {
			j.keep(plan, j.Move.To)
		}
	}
	for _, name := range mayBePlans(slices.Sorted(maps.Keys(t.changed))) {
		if slices.ContainsFunc(c.Jobs, func(j *Job) bool { return j.Path == name }) {
			continue
		}
		before, oldErr := t.then(name, name)
		after, newErr := t.now(name)
		script := ownerOf(scripts, before, after)
		switch {
		case script == nil && before != nil && after != nil:
			// A plan that was compiled with other variables or settings is known only by its sinks.
			if i := slices.IndexFunc(scripts, func(j *Job) bool { return plandiff.SharedSinks(after[0].Plan, j.after.Plan) > 0 }); i >= 0 {
				c.addPlan(judge(before[0], after[0], true), scripts[i])
			}
		case script == nil:
		case oldErr != nil || newErr != nil:
			c.Jobs = append(c.Jobs, t.skipped(name, oldErr, newErr))
		case after != nil:
			if old := t.predecessor(script, name, committed()); old != nil {
				c.addPlan(judge(old, after[0], true), script)
			}
		}
	}
	return nil
}

func isPlanOf(plan, job *version) bool {
	return plandiff.SharedSinks(plan.Plan, job.Plan) > 0 && plandiff.Compare(plan.Plan, job.Plan).Unchanged()
}

// ownerOf returns the script whose job a plan is, or else was.
func ownerOf(scripts []*Job, before, after []*version) *Job {
	i := slices.IndexFunc(scripts, func(j *Job) bool { return after != nil && isPlanOf(after[0], j.after) })
	if i < 0 {
		i = slices.IndexFunc(scripts, func(j *Job) bool { return before != nil && isPlanOf(before[0], j.before) })
	}
	if i < 0 {
		return nil
	}
	return scripts[i]
}

// predecessor returns the committed plan that a job's changed plan takes over from. That is one of the old job,
// or else one that writes to its tables and is replaced or gone. It prefers the same file.
func (t *trees) predecessor(script *Job, name string, committed []*version) (found *version) {
	best := 0
	for _, plan := range committed {
		if plandiff.SharedSinks(plan.Plan, script.before.Plan) == 0 {
			continue
		}
		score := 0
		for weight, holds := range map[int]bool{4: isPlanOf(plan, script.before), 2: plan.path == name, 1: t.changed[plan.path]} {
			if holds {
				score += weight
			}
		}
		if score > best {
			found, best = plan, score
		}
	}
	return found
}

func (c *Comparison) addPlan(plan, script *Job) {
	var known []string
	for _, change := range script.Unsafe() {
		known = append(known, change.Waiver)
	}
	if plan.Waivers = script.Waivers; plan.Skipped != nil || len(plan.Unsafe(known...)) > 0 {
		c.Jobs = append(c.Jobs, plan)
	}
}
