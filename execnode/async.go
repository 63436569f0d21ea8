package execnode

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// AsyncOptions says how an operator waits for calls that run beside it.
type AsyncOptions struct {
	// Capacity is how many calls may be under way. Its name in Flink's plans ends in a space.
	Capacity      int64 `json:"capacity "`
	TimeoutMillis int64 `json:"timeout"`
	KeyOrdered    bool  `json:"is-key-ordered,omitzero"`
	// Order is ORDERED or UNORDERED.
	Order string `json:"output-mode"`
}

// awaited is the state of an operator whose calls run beside it.
func awaited() []Kept {
	return []Kept{{Keeps: "the rows whose calls are under way", PerKey: true, Lifetime: UntilRow, Until: "the end of each call"}}
}

func awaitedIf(async *AsyncOptions) []Kept {
	if async == nil {
		return nil
	}
	return awaited()
}

// AsyncCalc is a projection with one call of an asynchronous scalar function.
type AsyncCalc struct {
	Projection []rex.Expr `json:"projection"`
}

func (op *AsyncCalc) check(c *checker) { c.output(c.exprs(c.input(), op.Projection...)) }
func (*AsyncCalc) class() Class        { return Class{"AsyncCalc", Projections, "asynchronous call"} }

func (*AsyncCalc) settings(*Site) []Setting {
	return asyncSettings("table.exec.async-scalar.", "buffer-capacity", "max-attempts")
}

// asyncSettings returns the settings of one kind of asynchronous function, with those that only it has.
func asyncSettings(prefix string, own ...string) (listed []Setting) {
	for _, name := range append(own, "max-concurrent-operations", "timeout", "retry-strategy", "retry-delay") {
		listed = append(listed, Setting{Name: prefix + name})
	}
	return listed
}

func (*AsyncCalc) changelog(s *Site) types.ChangelogMode { return s.passedOn() }
func (op *AsyncCalc) columns(*Site) []Origin             { return computed(EachInput, op.Projection) }

func (op *AsyncCalc) keys(_ *Site, in props.InputKeys) props.Keys {
	return in.Projected(op.Projection)
}

func (*AsyncCalc) states(*Site) []Kept { return awaited() }
func (*AsyncCalc) flow(*Site) Flow     { return rowByRow() }

// AsyncCorrelate is a Correlate of an asynchronous table function. It has no Condition.
type AsyncCorrelate struct{ Correlate }

func (*AsyncCorrelate) class() Class {
	return Class{"AsyncCorrelate", Expansions, "asynchronous table function"}
}

func (op *AsyncCorrelate) settings(s *Site) []Setting {
	return append(op.Correlate.settings(s), asyncSettings("table.exec.async-table.", "max-retries")...)
}

func (*AsyncCorrelate) states(*Site) []Kept { return awaited() }
