package execnode

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/relplan/props"
)

// Aggregation is the keys and calls of an aggregate.
type Aggregation struct {
	Keys  []int             `json:"grouping"`
	Calls []relplan.AggCall `json:"aggCalls"`
	// Retracts says that the input holds -U or -D rows.
	Retracts bool `json:"needRetraction"`
}

// phased is an aggregate's phase before the last, whose calls read a row that later phases no longer get.
type phased interface {
	// callInput returns the origins of the row that the calls of the next phase read.
	callInput(s *Site) []Origin
}

// CallInput returns, for a phase of an aggregate before its last, the origins of the row that is the
// FirstPhaseInput of the next. It returns false for any other operator.
func (s *Site) CallInput() ([]Origin, bool) {
	if s.Class().Family != PartialAggregates {
		return nil, false
	}
	return s.Operator.(phased).callInput(s), true
}

// GroupAggregate is a GROUP BY that updates its result for each row.
type GroupAggregate struct {
	Aggregation
	CallRetracts []bool `json:"aggCallNeedRetractions"`
	UpdateBefore bool   `json:"generateUpdateBefore"`
}

func (op *GroupAggregate) check(c *checker) {
	in := c.input()
	c.output(c.aggregation(op.Aggregation, in, in))
	c.callRetracts(op.Calls, op.CallRetracts)
}

func (*GroupAggregate) class() Class { return Class{"GroupAggregate", Aggregates, "aggregate"} }

func (*GroupAggregate) settings(*Site) []Setting { return miniBatch() }

func (op *GroupAggregate) changelog(s *Site) types.ChangelogMode {
	if op.Retracts || s.passedOn().Updates() {
		return s.replacing(op.UpdateBefore)
	}
	return s.updating(op.UpdateBefore)
}

func (op *GroupAggregate) columns(s *Site) []Origin { return op.origins(s, EachInput) }

func (op *GroupAggregate) keys(*Site, props.InputKeys) props.Keys { return props.Leading(len(op.Keys)) }

func (op *GroupAggregate) states(s *Site) []Kept {
	return op.groups("groupAggregateState", s.in(), op.CallRetracts, op.Retracts)
}

func (op *GroupAggregate) flow(*Site) Flow { return op.grouping() }

// LocalGroupAggregate folds a mini-batch into partial accumulators before an exchange.
type LocalGroupAggregate struct {
	Aggregation
	CallRetracts []bool `json:"aggCallNeedRetractions"`
}

func (op *LocalGroupAggregate) check(c *checker) {
	in := c.input()
	c.aggregation(op.Aggregation, in, in)
	c.callRetracts(op.Calls, op.CallRetracts)
}

func (*LocalGroupAggregate) class() Class {
	return Class{"LocalGroupAggregate", PartialAggregates, "aggregate"}
}

func (*LocalGroupAggregate) settings(*Site) []Setting { return miniBatch() }

func (*LocalGroupAggregate) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (op *LocalGroupAggregate) columns(s *Site) []Origin { return s.picked(op.Keys) }

func (*LocalGroupAggregate) keys(*Site, props.InputKeys) props.Keys { return nil }

func (*LocalGroupAggregate) states(*Site) []Kept { return nil }

func (op *LocalGroupAggregate) flow(*Site) Flow {
	return Flow{Takes: TakesRetractions, Rows: RowsAsInputs, Thins: true, AnyOrder: op.commutes(), IgnoresWatermarks: true}
}

func (*LocalGroupAggregate) callInput(s *Site) []Origin { return s.copied() }

// GlobalGroupAggregate merges partial accumulators. Keys are columns of its own input, and the
// calls read LocalInput.
type GlobalGroupAggregate struct {
	Aggregation
	CallRetracts []bool       `json:"aggCallNeedRetractions"`
	LocalInput   types.Schema `json:"localAggInputRowType"`
	UpdateBefore bool         `json:"generateUpdateBefore"`
	CountStar    *int         `json:"indexOfCountStar,omitzero"`
}

func (op *GlobalGroupAggregate) check(c *checker) {
	c.output(c.aggregation(op.Aggregation, c.input(), op.LocalInput))
	c.callRetracts(op.Calls, op.CallRetracts)
}

func (*GlobalGroupAggregate) class() Class {
	return Class{"GlobalGroupAggregate", Aggregates, "aggregate"}
}

func (*GlobalGroupAggregate) settings(*Site) []Setting { return miniBatch() }

func (op *GlobalGroupAggregate) changelog(s *Site) types.ChangelogMode {
	// Over an incremental phase it stands for the second of two aggregates, which got the updates of the first.
	if op.Retracts || MergesSplit(s) {
		return s.replacing(op.UpdateBefore)
	}
	return s.updating(op.UpdateBefore)
}

func (op *GlobalGroupAggregate) columns(s *Site) []Origin { return op.origins(s, FirstPhaseInput) }

func (op *GlobalGroupAggregate) keys(*Site, props.InputKeys) props.Keys {
	return props.Leading(len(op.Keys))
}

func (op *GlobalGroupAggregate) states(*Site) []Kept {
	return op.groups("globalGroupAggregateState", op.LocalInput, op.CallRetracts, op.Retracts && op.CountStar == nil)
}

func (op *GlobalGroupAggregate) flow(*Site) Flow { return op.grouping() }

// IncrementalGroupAggregate stands for a global aggregate and the local one after it, where a
// DISTINCT was split.
type IncrementalGroupAggregate struct {
	PartialKeys  []int             `json:"partialAggGrouping"`
	FinalKeys    []int             `json:"finalAggGrouping"`
	Calls        []relplan.AggCall `json:"partialOriginalAggCalls"`
	CallRetracts []bool            `json:"partialAggCallNeedRetractions"`
	LocalInput   types.Schema      `json:"partialLocalAggInputRowType"`
	Retracts     bool              `json:"partialAggNeedRetraction"`
}

func (op *IncrementalGroupAggregate) check(c *checker) {
	in := c.input()
	c.columns(in, op.PartialKeys...)
	c.columns(in, op.FinalKeys...)
	c.calls(op.LocalInput, op.Calls)
	c.callRetracts(op.Calls, op.CallRetracts)
}

func (*IncrementalGroupAggregate) class() Class {
	return Class{"IncrementalGroupAggregate", PartialAggregates, "aggregate"}
}

func (*IncrementalGroupAggregate) settings(*Site) []Setting { return miniBatch() }

func (*IncrementalGroupAggregate) changelog(*Site) types.ChangelogMode { return types.InsertOnly }

func (op *IncrementalGroupAggregate) columns(s *Site) []Origin { return s.picked(op.FinalKeys) }

func (*IncrementalGroupAggregate) keys(*Site, props.InputKeys) props.Keys { return nil }

func (op *IncrementalGroupAggregate) states(*Site) []Kept {
	return []Kept{{
		Key: op.PartialKeys, Keeps: "the distinct values of each key and bucket", TTLName: "incrementalGroupAggregateState",
		Stores: GroupAccumulators(op.LocalInput, op.Calls, op.CallRetracts, op.Retracts).distinctStores(),
	}}
}

func (*IncrementalGroupAggregate) flow(*Site) Flow {
	return Flow{Takes: TakesRetractions, Rows: RowsAsInputs, Thins: true, IgnoresWatermarks: true}
}

func (op *IncrementalGroupAggregate) callInput(s *Site) []Origin {
	return append(s.picked(op.PartialKeys), results(FirstPhaseInput, op.Calls)...)
}

// MergesSplit reports whether an operator is the last phase of a split DISTINCT, after an incremental one.
func MergesSplit(s *Site) bool {
	_, merges := s.Operator.(*GlobalGroupAggregate)
	return merges && slices.ContainsFunc(s.Inputs[0].Inputs, isIncremental)
}

func isIncremental(s *Site) bool {
	_, ok := s.Operator.(*IncrementalGroupAggregate)
	return ok
}

func (a Aggregation) origins(s *Site, callInput Scope) []Origin {
	return append(s.picked(a.Keys), results(callInput, a.Calls)...)
}

func (a Aggregation) commutes() bool {
	return !slices.ContainsFunc(a.Calls, relplan.AggCall.DependsOnOrder)
}

func (a Aggregation) grouping() Flow {
	return Flow{Takes: TakesRetractions, Rows: RowsByKey, Key: a.Keys, AnyOrder: a.commutes(), IgnoresWatermarks: true}
}

// groups returns the state of a GROUP BY. counts says that Flink needs a COUNT(*), and adds one where there is none.
func (a Aggregation) groups(ttlName string, callInput types.Schema, callRetracts []bool, counts bool) []Kept {
	kept := accumulated(a.Keys, a.Calls, callRetracts)
	kept.TTLName, kept.Stores = ttlName, GroupAccumulators(callInput, a.Calls, callRetracts, counts).stores("accState")
	return []Kept{kept}
}

// accumulated returns the state of calls that take in every row of their key.
func accumulated(keys []int, calls []relplan.AggCall, retracts []bool) Kept {
	kept := Kept{Key: keys, Keeps: "one row of accumulators", PerKey: true}
	if len(keys) > 0 {
		kept.Keeps += " for each key"
	}
	for i, call := range calls {
		if !call.KeepsValues(i < len(retracts) && retracts[i]) {
			continue
		}
		name := call.Function.Name
		if call.Distinct {
			name += "(DISTINCT)"
		}
		// A TTL expires the entries of a DISTINCT one by one, but a list only with its whole row.
		kept.PerKey, kept.Renewed = false, !call.Distinct && (len(keys) == 0 || call.Function.User == nil)
		if call.Function.User != nil {
			kept.Keeps += ", and perhaps every value that " + name + " has seen"
		} else {
			kept.Keeps += ", and the values that " + name + " has seen"
		}
		break
	}
	return kept
}

// aggregation returns the keys and results of an aggregate whose calls read callInput.
func (c *checker) aggregation(a Aggregation, in, callInput types.Schema) types.Schema {
	if !c.columns(in, a.Keys...) {
		return nil
	}
	return append(in.Select(a.Keys), c.calls(callInput, a.Calls)...)
}

func (c *checker) calls(in types.Schema, calls []relplan.AggCall) types.Schema {
	results := make(types.Schema, len(calls))
	for i, call := range calls {
		c.columns(in, call.Args...)
		if call.Filter != relplan.NoFilter && c.columns(in, call.Filter) {
			c.require(in[call.Filter].Type.Kind == types.KindBoolean, "the filter of a call is not BOOLEAN")
		}
		results[i].Type = call.Result
	}
	return results
}

func (c *checker) callRetracts(calls []relplan.AggCall, retracts []bool) {
	c.require(len(calls) == len(retracts), "it has %d calls and %d retraction flags", len(calls), len(retracts))
}
