package inorder

import (
	"runtime"
	"strings"
	"testing"
)

func TestResultsComeInOrderUpToAPanic(t *testing.T) {
	items, seen := make([]int, 100), 0
	for i := range items {
		items[i] = i
	}
	defer func() {
		if fault, _ := recover().(error); seen != 90 || fault == nil || !strings.Contains(fault.Error(), "ninety") {
			t.Errorf("%d results came before %v", seen, fault)
		}
	}()
	for item, doubled := range Map(items, func(i int) int {
		if runtime.Gosched(); i == 90 {
			panic("ninety")
		}
		return 2 * i
	}) {
		if item != seen || doubled != 2*item {
			t.Fatalf("result %d is %d, of %d", seen, doubled, item)
		}
		seen++
	}
}
