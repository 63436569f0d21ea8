package submit

import (
	"context"
	"fmt"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
)

// VersionOf asks a gateway which Flink it runs, and refuses one that is older than every target.
func VersionOf(ctx context.Context, client *rest.Client) (settings.FlinkVersion, error) {
	info, err := client.Info(ctx)
	if err != nil {
		return 0, err
	}
	flink, err := settings.ParseFlinkVersion(info.Version)
	switch {
	case err != nil:
		return 0, fmt.Errorf("the gateway does not say which Flink it runs: %w", err)
	case flink < flink.NewestTarget():
		return 0, source.Unsupportedf(source.Span{}, "submitting to Flink %s", flink).WithHelp("the oldest target is %s", flink.NewestTarget())
	}
	return flink, nil
}

// CheckLoads refuses a plan that a cluster's Flink cannot load.
func CheckLoads(plan *execnode.Plan, flink settings.FlinkVersion) error {
	if written, _ := plan.Flink.Target(); written > flink {
		return source.Errorf(source.Span{}, settings.CodeNewerFlink, "the plan is for Flink %s, and the gateway runs %s", written, flink).
			WithHelp("submit the script, or compile it with --flink %s", flink.NewestTarget())
	}
	for _, n := range plan.Nodes {
		if execnode.KeepsRunningMean(n.Operator) {
			return source.Errorf(n.Span, "flink-fails", "Flink %s cannot load this plan's STDDEV or VAR", flink).
				WithHelp("submit the script, or the plan that fsqlc compiles for it")
		}
	}
	return plan.CheckLoads()
}
