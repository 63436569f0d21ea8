package golden

import (
	"cmp"
	"context"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/yamlnode"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// giveRows gives the tables their rows in the order of the file. Lookups see all of a step's rows at once.
func (p *player) giveRows(ctx context.Context, byTable *yaml.Node) error {
	entries, err := p.suite.byTable(byTable, p.inputs)
	if err != nil {
		return err
	}
	var tables []*relplan.Table
	var batches []*vec.Batch
	for _, entry := range entries {
		if table := p.tables[entry.id]; table != nil {
			batch, err := p.readRows(ctx, entry.value, table)
			if err != nil {
				return err
			}
			earlier, _ := p.given.Load(table.ID)
			earlierBatches, _ := earlier.([]*vec.Batch)
			p.given.Store(table.ID, append(earlierBatches, batch))
			tables, batches = append(tables, table), append(batches, batch)
		}
	}
	for i, batch := range batches {
		for rows := batch.Rows; len(rows) > 0; {
			count := min(len(rows), cmp.Or(p.variation.BatchRows, vec.BatchRows))
			if untilRestart := p.variation.RestartAfter - p.result.InputRows; untilRestart > 0 {
				count = min(count, untilRestart)
			}
			if err := p.giveBatch(ctx, tables[i], batch, rows[:count], count == len(rows)); err != nil {
				return err
			}
			rows = rows[count:]
		}
	}
	return nil
}

// emptySplit holds a source's watermark back for as long as it is open.
const emptySplit = "empty"

func (p *player) giveBatch(ctx context.Context, table *relplan.Table, stored *vec.Batch, rows []int32, endsStep bool) error {
	// The rows of a step come within one interval, so the watermark waits for the last of them.
	held := 0
	if p.periodic[table.ID] {
		if held = len(rows); endsStep {
			held--
		}
	}
	err := p.send(table, func(f *feed) []connector.Input {
		columns := produced(f.spec, stored)
		return slices.DeleteFunc([]connector.Input{
			inputOf(&vec.Batch{Columns: columns, Kinds: stored.Kinds, Rows: rows[:held]}, emptySplit),
			inputOf(&vec.Batch{Columns: columns, Kinds: stored.Kinds, Rows: rows[held:]}),
		}, func(input connector.Input) bool { return len(input.Batch.Rows) == 0 })
	})
	if p.result.InputRows += len(rows); err == nil && p.result.InputRows == p.variation.RestartAfter {
		return p.restart(ctx)
	}
	return err
}

func inputOf(batch *vec.Batch, otherSplits ...string) connector.Input {
	return connector.Input{Batch: batch, Split: fixtureConnector, Splits: append(otherSplits, fixtureConnector)}
}

func (p *player) giveWatermarks(byTable *yaml.Node) error {
	entries, err := p.suite.byTable(byTable, p.inputs)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		table := p.tables[entry.id]
		if table == nil {
			continue
		}
		if table.Watermark == nil {
			return p.suite.errorf(entry.key, "the table `%s` has no WATERMARK", entry.key.Value)
		}
		watermark, err := p.readTime(entry.value, table.Watermark.Expr.Type())
		if err == nil {
			err = p.send(table, func(f *feed) []connector.Input {
				var columns []types.Type
				for _, column := range f.spec.Columns() {
					columns = append(columns, column.Type)
				}
				batch := vec.NewBatch(columns)
				batch.AddWatermark(watermark)
				return []connector.Input{inputOf(batch)}
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// send gives inputs to each scan of a table in turn.
func (p *player) send(table *relplan.Table, inputsFor func(*feed) []connector.Input) error {
	for _, f := range p.feeds {
		if f.spec.Table.ID != table.ID {
			continue
		}
		if p.job.Plan.Batch {
			f.backlog = append(f.backlog, inputsFor(f)...)
		} else if err := f.sendAll(p.running, inputsFor(f)); err != nil {
			return err
		}
		if err := p.settle(); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) readTime(node *yaml.Node, t types.Type) (int64, error) {
	if yamlnode.IsNull(node) {
		return 0, p.suite.errorf(node, "a time is needed here")
	}
	value := vec.New(t)
	if err := p.codec.readValue(node, value, value.Grow()); err != nil {
		return 0, err
	}
	millis, _ := value.Timestamp(0)
	return millis, nil
}
