package logical

import (
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/rex"
	"github.com/fsqlc/fsqlc/rules/rule"
)

// CountConstant spares COUNT(*) the columns that it does not read.
var CountConstant = rule.Rule{
	Name:     "count-constant",
	Doc:      "Gives a COUNT(*) that stands alone, with no GROUP BY, a constant or one column for each row, in the place of all.",
	Optional: true,
	Flink:    settings.FlinkRange{Except: settings.Flink22},
	Apply: rule.On(func(_ *rule.Context, a *relplan.Aggregate) relplan.Node {
		if len(a.Keys) > 0 || a.GroupingSets != nil || len(a.Calls) != 1 || len(a.Input.Schema()) < 2 {
			return nil
		}
		if call := a.Calls[0]; call.Function != function.Count || len(call.Args) > 0 || call.Filter != relplan.NoFilter {
			return nil
		}
		counted, name := rex.Expr(rex.Int(0, types.Int)), "$f0"
		if column, ok := columnReadAnyway(a.Input); ok {
			counted, name = rex.Ref(a.Input.Schema(), column), a.Input.Schema()[column].Name
		}
		return a.WithInputs([]relplan.Node{project(a.Input, []rex.Expr{counted}, []string{name}, a.Origin)})
	}),
}

// columnReadAnyway returns the one column that is left of a node whose rows are only counted, where Flink counts that.
func columnReadAnyway(node relplan.Node) (int, bool) {
	switch n := node.(type) {
	case *relplan.Scan:
		return 0, true
	case *relplan.Filter:
		_, hasWatermark := n.Input.(*relplan.WatermarkAssigner)
		if read := rex.Inputs(n.Condition); hasWatermark && len(read) == 1 {
			return read[0], true
		}
	}
	return 0, false
}
