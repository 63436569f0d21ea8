package finding

import (
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

var noCheckpoints = Kind{
	Code:    "no-checkpoints",
	Summary: "An endless job writes to a sink that publishes only at checkpoints, and sets no interval for them",
	Doc: "Flink takes no checkpoints by default. Files then stay hidden, and Kafka's transactions stay open, for as long as the job runs.\n\n" +
		"Set `execution.checkpointing.interval`. If the cluster's configuration does, repeat it under `settings` in `fsqlc.yaml`.",
	Example: "INSERT INTO history SELECT customer, amount FROM orders;",
	Fixed:   "SET 'execution.checkpointing.interval' = '1 min';\nINSERT INTO history SELECT customer, amount FROM orders;",
	Job: func(p *JobPass) {
		// A plan file does not say how it will be started.
		if p.Logical == nil || settings.CheckpointInterval.IsSet(p.Settings) && settings.CheckpointInterval.Get(p.Settings) > 0 {
			return
		}
		for _, o := range p.Operators {
			// A managed platform takes the checkpoints itself.
			if o.Delivery != nil && o.Delivery.Flink == catalog.ExactlyOnce && !o.Ends && o.Table().Connector() != settings.Platform.Get(p.Settings) {
				p.ReportOn(o, p.SetAt[settings.CheckpointInterval.Name],
					"on Flink, rows show in `%s` only at checkpoints, and neither the script nor fsqlc.yaml turns those on",
					o.Table().ID.Name).WithHelp("SET '%s' = '1 min'", settings.CheckpointInterval.Name)
				return
			}
		}
	},
}
