package jsonplan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// exprJSON has the members of every kind of expression.
type exprJSON struct {
	Kind string `json:"kind"`
	functionJSON
	Operands      []rex.Expr     `json:"operands,omitzero"`
	Variable      string         `json:"alpha,omitempty"`
	Index         *int           `json:"inputIndex,omitzero"`
	PartitionKeys []int          `json:"partitionKeys,omitzero"`
	OrderKeys     []int          `json:"orderKeys,omitzero"`
	Directions    []string       `json:"orderDirections,omitzero"`
	Symbol        string         `json:"symbol,omitempty"`
	Value         jsontext.Value `json:"value,omitzero"`
	Sarg          *sargJSON      `json:"sarg,omitzero"`
	Field         string         `json:"name,omitempty"`
	Row           rex.Expr       `json:"expr,omitzero"`
	Correl        string         `json:"correl,omitempty"`
	Type          *types.Type    `json:"type,omitzero"`
}

const correlPrefix = "$cor"

func (c *codec) spellExpressions() {
	spell(c, exprToJSON, c.exprFromJSON)
	read(c, func(e rex.Expr) (rex.Literal, error) {
		if literal, ok := e.(*rex.Literal); ok {
			return *literal, nil
		}
		return rex.Literal{}, errors.New("a literal is needed")
	})
	spell(c, aggCallToJSON, c.aggCallFromJSON)
}

func exprToJSON(e rex.Expr) *exprJSON {
	j := &exprJSON{Type: new(e.Type())}
	switch e := e.(type) {
	case *rex.InputRef:
		j.Kind, j.Index = "INPUT_REF", &e.Index
	case *rex.PatternRef:
		j.Kind, j.Variable, j.Index = "PATTERN_INPUT_REF", e.Variable, &e.Index
	case *rex.Literal:
		j.Kind, j.Symbol, j.Value = "LITERAL", e.SymbolKind, constantToJSON(e.Value, e.Result)
	case *rex.Sarg:
		j.Kind, j.Sarg = "LITERAL", sargToJSON(e)
	case *rex.Call:
		j.Kind, j.functionJSON, j.Operands = "CALL", functionToJSON(e.Function), present(e.Args)
	case *rex.FieldAccess:
		j.Kind, j.Field, j.Row, j.Type = "FIELD_ACCESS", e.Field().Name, e.Row, nil
	case *rex.TableArgument:
		j.Kind, j.Index, j.PartitionKeys, j.OrderKeys = "TABLE_ARG_CALL", &e.Input, present(e.PartitionKeys), present(e.OrderKeys)
		j.Directions = e.Directions
	case *rex.CorrelVariable:
		j.Kind, j.Correl = "CORREL_VARIABLE", correlPrefix+strconv.Itoa(e.ID)
	default:
		panic(fmt.Sprintf("jsonplan: the optimizer left a %T in the plan", e))
	}
	return j
}

func (c *codec) exprFromJSON(j *exprJSON) (rex.Expr, error) {
	switch {
	case j == nil:
		return nil, nil
	case j.Kind == "FIELD_ACCESS":
		return j.toFieldAccess()
	case j.Type == nil:
		return nil, fmt.Errorf("an expression of kind %q has no type", j.Kind)
	case j.Kind == "INPUT_REF" && j.Index != nil:
		return &rex.InputRef{Index: *j.Index, Result: *j.Type}, nil
	case j.Kind == "PATTERN_INPUT_REF" && j.Index != nil:
		return &rex.PatternRef{Variable: j.Variable, Index: *j.Index, Result: *j.Type}, nil
	case j.Kind == "LITERAL" && j.Sarg != nil:
		return j.Sarg.toSarg(*j.Type)
	case j.Kind == "LITERAL":
		value, err := constantFromJSON(j.Value, *j.Type)
		return &rex.Literal{Value: value, Result: *j.Type, SymbolKind: j.Symbol}, err
	case j.Kind == "TABLE_ARG_CALL" && j.Index != nil:
		return &rex.TableArgument{Input: *j.Index, PartitionKeys: j.PartitionKeys, OrderKeys: j.OrderKeys, Directions: j.Directions, Result: *j.Type}, nil
	case j.Kind == "CORREL_VARIABLE":
		id, err := strconv.Atoi(strings.TrimPrefix(j.Correl, correlPrefix))
		return &rex.CorrelVariable{ID: id, Result: *j.Type}, err
	case j.Kind == "CALL" && !slices.Contains(j.Operands, nil):
		f, err := c.function(j.functionJSON)
		return rex.WithLikeOf(c.flink, rex.NewCall(f, *j.Type, j.Operands...)), err
	}
	return nil, fmt.Errorf("an expression of kind %q is unknown or not complete", j.Kind)
}

func (j *exprJSON) toFieldAccess() (rex.Expr, error) {
	if j.Row != nil && j.Row.Type().IsComposite() {
		if index := types.Schema(j.Row.Type().Fields).Index(j.Field); index >= 0 {
			return &rex.FieldAccess{Row: j.Row, Index: index}, nil
		}
	}
	return nil, fmt.Errorf("there is no field %q", j.Field)
}
