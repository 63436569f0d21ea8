package execnode

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// ProcessTableFunction calls a function that takes whole tables, which are its inputs. What the function
// keeps and computes is its own, so the answers here assume the most that it could.
type ProcessTableFunction struct {
	// UID names the function's state. It is nil for a function that has no table with set semantics.
	UID *string `json:"uid"`
	// Call has a rex.TableArgument for each input, and ends in the arguments on_time and uid.
	Call            rex.Expr              `json:"functionCall"`
	InputChangelogs []types.ChangelogMode `json:"inputChangelogModes"`
	Changelog       types.ChangelogMode   `json:"outputChangelogMode"`
}

// Tables returns the arguments that stand for the inputs.
func (op *ProcessTableFunction) Tables() []*rex.TableArgument { return rex.TableArguments(op.Call) }

// Timed reports whether the call names an event time, by on_time or as the order of a table.
func (op *ProcessTableFunction) Timed() bool {
	args := op.Call.(*rex.Call).Args
	return len(args) >= 2 && rex.DescribedNames(args[len(args)-2]) != nil ||
		slices.ContainsFunc(op.Tables(), func(table *rex.TableArgument) bool { return len(table.OrderKeys) > 0 })
}

func (op *ProcessTableFunction) check(c *checker) {
	if _, isCall := op.Call.(*rex.Call); !c.require(isCall, "it calls no function") {
		return
	}
	in := c.inputs(len(op.InputChangelogs))
	c.exprs(nil, op.Call)
	c.output(op.Call.Type().Fields)
	for _, table := range op.Tables() {
		if c.require(table.Input >= 0 && table.Input < len(in), "it has no input %d", table.Input) {
			c.sameColumns(table.Result.Fields, in[table.Input])
			c.columns(in[table.Input], slices.Concat(table.PartitionKeys, table.OrderKeys)...)
		}
	}
}

func (*ProcessTableFunction) class() Class {
	return Class{"ProcessTableFunction", Processes, "process table function"}
}

func (*ProcessTableFunction) settings(*Site) []Setting               { return ifSet(settings.StateTTL.Name) }
func (op *ProcessTableFunction) changelog(*Site) types.ChangelogMode { return op.Changelog }

func (*ProcessTableFunction) columns(s *Site) []Origin {
	width := 0
	for _, input := range s.Inputs {
		width += len(input.Output)
	}
	return slices.Repeat([]Origin{{Scope: BothInputs, Reads: rex.Ordinals(0, width)}}, len(s.Output))
}

// keys are the partition keys of each table, which lead the output, for a function that emits upserts.
func (op *ProcessTableFunction) keys(*Site, props.InputKeys) props.Keys {
	if !op.Changelog.Has(types.UpdateAfter) || op.Changelog.Has(types.UpdateBefore) {
		return nil
	}
	var keys [][]int
	first := 0
	for _, table := range op.Tables() {
		keys = append(keys, rex.Ordinals(first, first+len(table.PartitionKeys)))
		first += len(table.PartitionKeys)
	}
	return props.KeysOf(keys...)
}

// states counts a function as keeping state where its rows are brought together, since only then it can.
func (op *ProcessTableFunction) states(s *Site) []Kept {
	if len(s.Inputs) == 0 || s.Inputs[0].Distribution.Kind != Hash && s.Inputs[0].Distribution.Kind != Singleton {
		return nil
	}
	return []Kept{{
		Key: s.Inputs[0].Distribution.Keys, Keeps: "the function's own state and timers", PerKey: true,
		Lifetime: UntilRow, Until: "the function itself", EventTime: op.Timed(),
	}}
}

func (op *ProcessTableFunction) flow(*Site) Flow {
	flow := Flow{Takes: TakesUpserts, IgnoresWatermarks: !op.Timed()}
	if slices.ContainsFunc(op.InputChangelogs, func(mode types.ChangelogMode) bool { return mode.Has(types.UpdateBefore) }) {
		flow.Takes = TakesRetractions
	}
	return flow
}
