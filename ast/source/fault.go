package source

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Fault is a mistake in fsqlc, or in a rule, function or connector that was added to it. It is never the
// fault of the SQL or the data.
type Fault struct {
	// Where names the work that failed, such as "a checkpoint".
	Where string
	// Value is that of a panic, or says what is wrong.
	Value any
	Stack []byte
}

// NewFault returns a fault with the present stack. In a deferred function, that shows where a panic began.
// A fault that was raised again stays as it is.
func NewFault(where string, value any) *Fault {
	if fault, ok := value.(*Fault); ok {
		return fault
	}
	return &Fault{where, value, debug.Stack()}
}

func (f *Fault) Error() string { return fmt.Sprintf("fault in %s: %v", f.Where, f.Value) }

// FaultOf returns the fault that an error holds, or nil.
func FaultOf(err error) *Fault {
	fault, _ := errors.AsType[*Fault](err)
	return fault
}
