package finding

import (
	"strconv"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
)

// usualSteps has, for durations that are seldom short, the step of which a number that is meant as milliseconds is a multiple.
var usualSteps = map[string]time.Duration{
	settings.StateTTL.Name: time.Minute, settings.SourceIdleTimeout.Name: time.Second / 2, settings.CheckpointInterval.Name: time.Second / 2,
	settings.CheckpointTimeout.Name: time.Second, specs.WatermarkIdleTimeout.Name: time.Second / 2, specs.JDBCOldCacheTTL.Name: time.Second,
	specs.JDBCCacheAfterWrite.Name: time.Second, specs.JDBCCacheAfterAccess.Name: time.Second, specs.RollingAge.Name: time.Second,
	specs.CommitDelay.Name: time.Second,
}

var missingUnit = Kind{
	Code:    "missing-unit",
	Summary: "A duration has no unit, so it counts milliseconds, and it looks like seconds",
	Doc: "A TTL of `3600` forgets state after less than four seconds. The finding covers TTLs that are not whole minutes, and " +
		"checkpoint intervals, idle timeouts, cache lifetimes and the like that are no round number of milliseconds.\n\nWrite the unit.",
	Example: "SELECT /*+ STATE_TTL('orders' = '3600') */ customer, SUM(amount) FROM orders GROUP BY customer;",
	Fixed:   "SELECT /*+ STATE_TTL('orders' = '3600 s') */ customer, SUM(amount) FROM orders GROUP BY customer;",
	Text: func(p *TextPass) {
		report := func(value ast.Text, step time.Duration) {
			millis, err := strconv.ParseUint(strings.TrimSpace(value.Value), 10, 40)
			if length := time.Duration(millis) * time.Millisecond; err == nil && step > 0 && length%step != 0 {
				p.Report(value.At, "'%d' has no unit, so it is %s", millis, length).WithHelp("write '%d s' or '%[1]d ms'", millis)
			}
		}
		for _, node := range p.Nodes {
			for _, option := range optionsOf(node) {
				report(option.Value, usualSteps[option.Key.Value])
			}
			query, ok := node.(*ast.Select)
			if !ok {
				continue
			}
			for _, hint := range query.Hints {
				for _, option := range hint.Options {
					if hint.Name == relplan.StateTTLHint {
						report(option.Value, usualSteps[settings.StateTTL.Name])
					}
				}
			}
		}
	},
}
