package query

import (
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// The parser fills in every clause of these functions. A plan holds only the clauses that differ
// from the default, each as the symbols that Flink has for it.

// jsonOperands builds the document and the path of a call that has the given number of arguments.
func (b *builder) jsonOperands(call *ast.Call, count int, s *scope) ([]rex.Expr, bool) {
	if len(call.Args) != count {
		b.errorf(call, codeBadArguments, "%s takes a JSON text and a path", call.Name)
		return nil, false
	}
	return b.typedExprs(call.Args[:2], s), true
}

func keywordOf(arg ast.Expr) string {
	if symbol, ok := arg.(*ast.Symbol); ok {
		return symbol.Name
	}
	return ""
}

// isWritten tells a clause that the query has from the default that the parser puts in its place.
func isWritten(clause ast.Expr) bool { return clause.Span().IsValid() && clause.Span().Text() != "" }

func (b *builder) jsonExists(call *ast.Call, s *scope) rex.Expr {
	args, ok := b.jsonOperands(call, 3, s)
	if !ok {
		return unknown()
	}
	if onError := keywordOf(call.Args[2]); onError != "FALSE" || isWritten(call.Args[2]) {
		args = append(args, rex.Symbol("JSON_EXISTS_ON_ERROR", onError))
	}
	return b.apply(function.JSONExists, call.Span(), args...)
}

func (b *builder) jsonValue(call *ast.Call, s *scope) rex.Expr {
	args, ok := b.jsonOperands(call, 5, s)
	if !ok {
		return unknown()
	}
	for i, event := range []string{"EMPTY", "ERROR"} {
		switch behaviour := call.Args[3+i]; keywordOf(behaviour) {
		case "NULL", "ERROR":
			if keywordOf(behaviour) == "NULL" && !isWritten(behaviour) {
				continue
			}
			args = append(args, rex.Symbol("JSON_VALUE_ON_EMPTY_OR_ERROR", keywordOf(behaviour)))
		default:
			args = append(args, rex.Symbol("JSON_VALUE_ON_EMPTY_OR_ERROR", "DEFAULT"), b.typed(b.expr(behaviour, s), behaviour))
		}
		args = append(args, rex.Symbol("JSON_EMPTY_OR_ERROR", event))
	}
	result := returnedType(call)
	switch result.Kind {
	case types.KindVarChar, types.KindBoolean, types.KindInt, types.KindDouble:
		return withResult(b.apply(function.JSONValue, call.Span(), args...), result)
	}
	return b.errorf(call, codeBadArguments, "JSON_VALUE returns STRING, BOOLEAN, INT or DOUBLE, not %s", typeName(result))
}

func (b *builder) jsonQuery(call *ast.Call, s *scope) rex.Expr {
	args, ok := b.jsonOperands(call, 6, s)
	if !ok {
		return unknown()
	}
	wrapper := keywordOf(call.Args[3])
	if wrapper == "WITH_CONDITIONAL_ARRAY" {
		wrapper = "CONDITIONAL_ARRAY"
	}
	args = append(args, rex.Symbol("JSON_QUERY_WRAPPER", wrapper),
		rex.Symbol("JSON_QUERY_ON_EMPTY_OR_ERROR", keywordOf(call.Args[4])),
		rex.Symbol("JSON_QUERY_ON_EMPTY_OR_ERROR", keywordOf(call.Args[5])))
	result := returnedType(call)
	if !result.IsText() && (result.Kind != types.KindArray || !result.Element().IsText()) {
		return b.errorf(call, codeBadArguments, "JSON_QUERY returns STRING or ARRAY<STRING>, not %s", typeName(result))
	}
	if !result.IsText() && (keywordOf(call.Args[4]) == "EMPTY_OBJECT" || keywordOf(call.Args[5]) == "EMPTY_OBJECT") {
		return b.errorf(call, codeBadArguments, "a JSON_QUERY that returns an array cannot give EMPTY OBJECT")
	}
	return withResult(b.apply(function.JSONQuery, call.Span(), args...), result)
}

func returnedType(call *ast.Call) types.Type {
	if returning, ok := call.Args[2].(*ast.TypeArgument); ok {
		return returning.Type.AsNullable()
	}
	return types.String
}

func withResult(e rex.Expr, result types.Type) rex.Expr {
	if call, ok := e.(*rex.Call); ok {
		return &rex.Call{Function: call.Function, Args: call.Args, Result: result, Span: call.Span}
	}
	return e
}
