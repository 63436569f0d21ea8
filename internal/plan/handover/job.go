// Package handover holds the state of a stopped job as its nodes declare it, in the format of neither engine. The runner
// and the reader of Flink's savepoints each give a Job, and each writes one.
package handover

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
)

// Job has what each node of a plan takes over, by its id. A node that is missing starts from nothing.
type Job map[int]*Node

// Node is what one node takes over. Nothing large is read before its functions are called.
type Node struct {
	// Watermark is the event time that the node had reached, or NoWatermark.
	Watermark int64
	// Ended says that all of its input had come.
	Ended bool
	// Keys, which is nil where the node keeps nothing by key, calls visit with each. A Key is valid during that call.
	Keys func(ctx context.Context, visit func(*Key) error) error
	// Position is nil but for a source.
	Position func() (Position, error)
	// Pending, which is nil but for a sink, returns a refusal where that has work left.
	Pending func() error
	// Refusal says why the node cannot be handed over, or is nil.
	Refusal error
}

// NoWatermark comes before all others.
const NoWatermark = math.MinInt64

// Check returns the refusals of a plan's nodes, in order, and those of a writer for each node that has none.
func (j Job) Check(plan *execnode.Plan, writes func(*execnode.Node) error) error {
	var found source.Diagnostics
	for _, n := range plan.Nodes {
		taken := j[n.ID]
		if taken == nil {
			continue
		}
		refusal := taken.Refusal
		if refusal == nil && taken.Pending != nil {
			refusal = taken.Pending()
		}
		if refusal == nil {
			refusal = writes(n)
		}
		found.AddError(refusal, source.Span{}, codeRefused)
	}
	return found.Err()
}

const codeRefused source.Code = "cannot-move"

// Refuse names a node whose state does not move, and what it has that stands in the way. It passes nil and diagnostics through.
func Refuse(n *execnode.Node, obstacle error) error {
	if obstacle == nil || source.DiagnosticsOf(obstacle) != nil {
		return obstacle
	}
	refusal := source.Unsupportedf(source.Span{}, "moving %s between Flink and the runner", Name(n))
	if !errors.Is(obstacle, ErrOperator) {
		refusal.Message += ": it has " + obstacle.Error()
	}
	if remedied, ok := errors.AsType[remedied](obstacle); ok {
		refusal.Help = remedied.remedy
	}
	return refusal
}

// ErrOperator is the obstacle of an operator whose state never moves.
var ErrOperator = errors.New("an operator that does not move")

type remedied struct {
	error
	remedy string
}

// Obstacle returns one that passes, with the way around it.
func Obstacle(remedy, format string, args ...any) error {
	return remedied{fmt.Errorf(format, args...), remedy}
}

// Name is a label such as "Join[7]" or "Source: orders[1]".
func Name(n *execnode.Node) string {
	name := execnode.ClassOf(n.Operator)
	switch table := n.Table(); {
	case table != nil && name.Family == execnode.Scans:
		name.Name = "Source: " + table.ID.Name
	case table != nil && name.Family == execnode.Sinks:
		name.Name = "Sink: " + table.ID.Name
	}
	return fmt.Sprintf("%s[%d]", name.Name, n.ID)
}
