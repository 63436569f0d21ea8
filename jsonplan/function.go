package jsonplan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan"
)

// functionJSON names a function in one of four ways.
type functionJSON struct {
	Syntax       string `json:"syntax,omitempty"`
	InternalName string `json:"internalName,omitempty"`
	SQLKind      string `json:"sqlKind,omitempty"`
	SystemName   string `json:"systemName,omitempty"`
	CatalogName  string `json:"catalogName,omitempty"`
	Class        string `json:"class,omitempty"`
}

func functionToJSON(f *function.Definition) functionJSON {
	var j functionJSON
	if f.Syntax != function.SyntaxFunction {
		j.Syntax = f.Syntax.String()
	}
	switch {
	case f == patternConcat:
		j.SQLKind = f.Name
	case f.User == nil:
		j.InternalName = f.PlanName()
	case f.User.Catalog == "":
		j.SystemName, j.Class = f.Name, f.User.Class
	default:
		j.CatalogName = catalog.Identifier{Catalog: f.User.Catalog, Database: f.User.Database, Name: f.Name}.SQL()
		j.Class = f.User.Class
	}
	return j
}

func (c *codec) function(j functionJSON) (*function.Definition, error) {
	if j.SystemName != "" || j.CatalogName != "" || j.Class != "" {
		return c.userFunction(j)
	}
	syntax, ok := function.ParseSyntax(j.Syntax)
	if !ok {
		return nil, fmt.Errorf("the syntax %q is unknown", j.Syntax)
	}
	if f := patternFunction(j); f != nil {
		return f, nil
	}
	if f, ok := c.functions.LookupPlan(withOneVersion(j.InternalName), syntax); ok {
		return f, nil
	}
	if name := cmp.Or(j.InternalName, j.SQLKind); name != "" {
		return nil, source.Unsupportedf(source.Span{}, "the function %s", name)
	}
	return nil, errors.New("a call names no function")
}

// withOneVersion reads $$NAME$1$1, which Flink writes for a function whose own name is $NAME$1.
func withOneVersion(name string) string {
	if strings.HasPrefix(name, "$$") && strings.HasSuffix(name, "$1$1") {
		return name[1 : len(name)-len("$1")]
	}
	return name
}

// userFunction returns the Go function that is registered under the name. Failing that it is a Java
// function, which can be explained and written again, but not run.
func (c *codec) userFunction(j functionJSON) (*function.Definition, error) {
	id := catalog.Identifier{Name: cmp.Or(j.SystemName, j.Class)}
	if j.CatalogName != "" {
		var err error
		if id, err = identifierFromJSON(j.CatalogName); err != nil {
			return nil, err
		}
	}
	if f, ok := c.functions.Lookup(id.Name); ok && f.User != nil && f.User.Class == "" {
		return f, nil
	}
	key := strings.ToLower(id.SQL()) + j.Class
	if c.javaClasses[key] == nil {
		c.javaClasses[key] = &function.Definition{
			Name: id.Name, User: &function.User{Catalog: id.Catalog, Database: id.Database, Class: j.Class},
		}
	}
	return c.javaClasses[key], nil
}

type aggCallJSON struct {
	Name *string `json:"name"`
	functionJSON
	Args        []int      `json:"argList"`
	Filter      int        `json:"filterArg"`
	Distinct    bool       `json:"distinct"`
	Approximate bool       `json:"approximate"`
	IgnoreNulls bool       `json:"ignoreNulls"`
	Type        types.Type `json:"type"`
}

func aggCallToJSON(call relplan.AggCall) aggCallJSON {
	j := aggCallJSON{
		functionJSON: functionToJSON(call.Function), Args: call.Args, Filter: call.Filter,
		Distinct: call.Distinct, Approximate: call.Approximate, IgnoreNulls: call.IgnoreNulls, Type: call.Result,
	}
	if call.Name != "" {
		j.Name = &call.Name
	}
	return j
}

func (c *codec) aggCallFromJSON(j aggCallJSON) (relplan.AggCall, error) {
	f, err := c.function(j.functionJSON)
	call := relplan.AggCall{
		Function: f, Args: j.Args, Filter: j.Filter,
		Distinct: j.Distinct, Approximate: j.Approximate, IgnoreNulls: j.IgnoreNulls, Result: j.Type,
	}
	if j.Name != nil {
		call.Name = *j.Name
	}
	return call, err
}
