// Package function defines each SQL function once: its signatures, result type, name in a plan,
// kernel and documentation. It knows types and vectors, but no expression nodes.
package function

import (
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// Kind says where in a query a function may stand.
type Kind uint8

// The kinds. A KindWindow function, such as ROW_NUMBER, needs OVER.
const (
	KindScalar Kind = iota
	KindAggregate
	KindWindow
	KindTable
)

// Syntax is how a call is written. A plan names it, since some operators share a name.
type Syntax uint8

// The syntaxes of Flink's plans. SyntaxFunctionID has no parentheses, as in CURRENT_DATE.
const (
	SyntaxFunction Syntax = iota
	SyntaxBinary
	SyntaxPrefix
	SyntaxPostfix
	SyntaxSpecial
	SyntaxFunctionID
	SyntaxFunctionStar
	SyntaxInternal
)

var syntaxNames = [...]string{"FUNCTION", "BINARY", "PREFIX", "POSTFIX", "SPECIAL", "FUNCTION_ID", "FUNCTION_STAR", "INTERNAL"}

// String returns the spelling in a plan.
func (s Syntax) String() string { return syntaxNames[s] }

// ParseSyntax reads the spelling in a plan, where none means SyntaxFunction.
func ParseSyntax(text string) (Syntax, bool) {
	i := slices.Index(syntaxNames[:], text)
	return Syntax(max(i, 0)), i >= 0 || text == ""
}

// Definition is a function or an operator. Definitions are compared by pointer.
type Definition struct {
	// Name is how EXPLAIN spells the function.
	Name string
	// Aliases are other names under which SQL can call it.
	Aliases []string
	// InternalName is the name in a plan, where that is not "$" + Name + "$1".
	InternalName string
	Kind         Kind
	Syntax       Syntax
	// Flink is the versions in which SQL can call the function.
	Flink settings.FlinkRange
	// Instead says what to write for a version that is older than that.
	Instead string
	// LaterForms are the calls that only some of those versions take.
	LaterForms []LaterForm
	// Revised, if set, stands for this definition from the start of its own Flink on.
	Revised *Definition
	// Changes lists the calls whose result is not the same in all versions.
	Changes []Change
	// User is set for a function that the user declared or registered.
	User *User

	// Volatile says that two calls with the same arguments may differ, so none is folded or merged.
	Volatile bool
	// OnceARow marks a volatile function whose calls agree within one row.
	OnceARow bool
	// SeesNulls says that the kernel handles NULL arguments. Otherwise any of them makes the result
	// NULL, and the kernel is not given that row.
	SeesNulls bool
	// TakesBareNull lets a NULL with no CAST stand for any parameter, whose type it then gets.
	TakesBareNull bool
	// NullWhenEmpty marks an aggregate that is NULL over no rows. Its type is for a group that has some,
	// so the caller makes it nullable where there is a FILTER or no GROUP BY.
	NullWhenEmpty bool
	// TakesIgnoreNulls lets a call say IGNORE NULLS or RESPECT NULLS.
	TakesIgnoreNulls bool
	// LooksAhead marks a window function whose result depends on later rows of the partition.
	LooksAhead bool
	// MakesJSON marks a result that another JSON constructor embeds as JSON, not as a string.
	MakesJSON bool

	// Signature lists the parameters, as in "text STRING, start INTEGER, length INTEGER?". A "?" marks an
	// optional one, "..." one that may come any number of times, and " | " parts alternatives.
	Signature string
	// Returns gives the type of a call whose arguments fit Signature, and may still refuse them.
	Returns func(args []Argument) (Inference, error)
	// Coerce, if set, gives the types to which the evaluator converts the arguments for the kernel.
	Coerce func(call Call) []types.Type
	// Bind returns the kernel for one call. It is nil for what the evaluator or an operator runs
	// itself, such as CASE, for aggregates and for Java functions.
	Bind func(call Call) (Kernel, error)
	// Digest, if set, is a function of the first argument whose result the kernel gets after the others.
	// Calls on the same value share it.
	Digest *Definition
	// Aggregate has the accumulator and the kernel of a built-in aggregate.
	Aggregate Aggregate
	// BindAggregate returns the accumulator for one call of an aggregate that is written in Go.
	BindAggregate func(call Call) (Accumulator, error)

	// Process is set for a table function that takes whole tables.
	Process *Process
	// Async marks a user's scalar or table function whose calls run beside the job.
	Async bool

	// Usage shows how to write a call, where that is not the name followed by Signature.
	Usage   string
	Doc     string
	Example Example
}

// Example is an expression, and its value as CAST to STRING writes it.
type Example struct {
	SQL, Result string
}

// User is the identity of a function that is not built in.
type User struct {
	// Catalog and Database are empty for a system function.
	Catalog, Database string
	// Class is the Java class, and is empty for a function written in Go.
	Class string
}

// Argument is what is known of an argument before any row arrives.
type Argument struct {
	Type types.Type
	// Constant is the value of a literal, and nil for any other expression.
	Constant *vec.Value
	// IsJSON says that the argument is a call that MakesJSON.
	IsJSON bool
}

// Inference is the outcome of checking a call.
type Inference struct {
	Result types.Type
	// Arguments are the types to which the caller casts the arguments. Nil leaves them as they are.
	Arguments []types.Type
}

// Call is one use of a function, as its kernel sees it.
type Call struct {
	Arguments []Argument
	Result    types.Type
	Env       *Env
}

// Env is what a kernel may know of the job beside its arguments.
type Env struct {
	// Flink is the version of the plan.
	Flink      settings.FlinkVersion
	Zone       *time.Location
	LegacyCast bool
	// Now reads the processing-time clock.
	Now func() time.Time
	// QueryStart is set in batch mode, where CURRENT_TIMESTAMP and its kin have one value for the whole job.
	QueryStart time.Time
	// Watermark returns the event time that had been reached before a row, if there is one yet.
	Watermark func(row int) (millis int64, ok bool)
}

// Kernel computes the given rows of out from the same rows of args. out is freshly Reset. A kernel
// belongs to one task, so it may keep scratch space. An error fails the job.
type Kernel func(out *vec.Vector, args []*vec.Vector, rows []int32) error

// PlanName returns the function's name in a plan.
func (d *Definition) PlanName() string {
	if d.InternalName != "" {
		return d.InternalName
	}
	return "$" + strings.ToUpper(d.Name) + "$1"
}
