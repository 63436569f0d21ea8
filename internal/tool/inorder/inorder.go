// Package inorder works on all cores, and gives the results in the order of the work.
package inorder

import (
	"iter"
	"runtime"
	"sync"

	"github.com/fsqlc/fsqlc/ast/source"
)

// Map yields each item with its result. A panic of work becomes one of the loop. The loop ends only after all work that has begun.
func Map[T, R any](items []T, work func(T) R) iter.Seq2[T, R] {
	type outcome struct {
		result R
		fault  error
	}
	try := func(item T) (o outcome) {
		defer func() {
			if value := recover(); value != nil {
				o.fault = source.NewFault("the command", value)
			}
		}()
		return outcome{result: work(item)}
	}
	return func(yield func(T, R) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		// Twice the cores are in hand, so that a slow item leaves none idle.
		ahead := make([]chan outcome, 2*runtime.GOMAXPROCS(0))
		begun := 0
		for i, item := range items {
			for ; begun < min(i+len(ahead), len(items)); begun++ {
				done, next := make(chan outcome, 1), items[begun]
				ahead[begun%len(ahead)] = done
				running.Go(func() { done <- try(next) })
			}
			if o := <-ahead[i%len(ahead)]; o.fault != nil {
				panic(o.fault)
			} else if !yield(item, o.result) {
				return
			}
		}
	}
}
