package rule

import (
	"fmt"
	"slices"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
)

// firingsPerNode is far above what rules that end need, so that only a loop reaches it.
const firingsPerNode = 500

// Run rewrites the roots with one phase.
func (p Phase) Run(ctx *Context, roots []relplan.Node) ([]relplan.Node, error) {
	rest := p.Rules
	for len(rest) > 0 {
		var err error
		if !rest[0].Flink.Has(ctx.Flink) {
			rest = rest[1:]
		} else if rest[0].Pass != nil {
			roots, err = p.runPass(ctx, rest[0], roots)
			rest = rest[1:]
		} else {
			end := slices.IndexFunc(rest, func(r Rule) bool { return r.Pass != nil && r.Flink.Has(ctx.Flink) })
			if end < 0 {
				end = len(rest)
			}
			roots, err = p.runRules(ctx, rest[:end], roots)
			rest = rest[end:]
		}
		if err != nil {
			return nil, err
		}
	}
	return roots, nil
}

func (p Phase) runPass(ctx *Context, r Rule, roots []relplan.Node) ([]relplan.Node, error) {
	rewritten, err := r.Pass(ctx, slices.Clone(roots))
	if err == nil && ctx.Trace != nil && !slices.Equal(roots, rewritten) {
		ctx.Trace(Firing{Phase: p.Name, Rule: r.Name, Before: roots, After: rewritten})
	}
	return rewritten, err
}

func (p Phase) runRules(ctx *Context, rules []Rule, roots []relplan.Node) ([]relplan.Node, error) {
	p.Rules = rules
	w := walker{Phase: p, ctx: ctx, roots: roots, finished: map[relplan.Node]relplan.Node{}}
	rewritten := make([]relplan.Node, len(roots))
	for i, root := range roots {
		rewritten[i] = w.rewrite(root)
	}
	return rewritten, w.err
}

// walker applies the rules of one phase. After an error it changes nothing more.
type walker struct {
	Phase
	ctx *Context
	// finished maps a node to its final form, so that a shared node is rewritten once and stays shared.
	finished map[relplan.Node]relplan.Node
	roots    []relplan.Node
	// maxFirings is 0 until the roots have been counted, which few phases need.
	firings, maxFirings int
	err                 error
}

func (w *walker) rewrite(original relplan.Node) relplan.Node {
	if done, ok := w.finished[original]; ok {
		return done
	}
	node := original
	for w.err == nil {
		if w.Order == TopDown {
			if next := w.fire(node); next != nil {
				node = next
				continue
			}
		}
		visited := node
		node = relplan.MapInputs(node, w.rewrite)
		if w.Order == TopDown && node == visited {
			break
		}
		next := w.fire(node)
		if next == nil {
			break
		}
		node = next
		if w.Order == Once {
			break
		}
		if done, ok := w.finished[node]; ok {
			node = done
			break
		}
	}
	w.finished[original], w.finished[node] = node, node
	return node
}

// fire returns what the first rule that applies makes of the node, or nil.
func (w *walker) fire(node relplan.Node) relplan.Node {
	for i := 0; i < len(w.Rules) && w.err == nil; i++ {
		r := &w.Rules[i]
		if !r.Flink.Has(w.ctx.Flink) {
			continue
		}
		var next relplan.Node
		if next, w.err = r.Apply(w.ctx, node); w.err != nil || next == nil || next == node {
			continue
		}
		if w.ctx.Trace != nil {
			w.ctx.Trace(Firing{Phase: w.Name, Rule: r.Name, Before: []relplan.Node{node}, After: []relplan.Node{next}})
		}
		problem := changedRowType(node.Schema(), next.Schema())
		if w.firings++; w.firings == firingsPerNode {
			w.maxFirings = firingsPerNode * relplan.TreeSize(w.roots...)
		} else if w.maxFirings > 0 && w.firings > w.maxFirings {
			problem = "never stops firing"
		}
		if problem == "" {
			return next
		}
		w.err = source.NewFault(fmt.Sprintf("rule %s in phase %s", r.Name, w.Name), "it "+problem)
	}
	return nil
}

// changedRowType describes a change that the nodes above could not bear. They do bear new names,
// and a column that is now known to hold no NULL.
func changedRowType(before, after types.Schema) string {
	if len(before) != len(after) {
		return fmt.Sprintf("turned %d columns into %d", len(before), len(after))
	}
	for i, was := range before {
		if now := after[i].Type; !was.Type.SameValues(now) || was.Type.NotNull && now.Nullable() {
			return fmt.Sprintf("changed column `%s` from %s to %s", was.Name, was.Type, now)
		}
	}
	return ""
}
