package function

import (
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
)

// The connectives and the conditionals. The evaluator runs those that have no kernel, so that an
// argument is computed only on the rows that need it.
var (
	And = &Definition{
		Name: "AND", Syntax: SyntaxBinary, SeesNulls: true,
		Signature: "a BOOLEAN, b BOOLEAN, more BOOLEAN...", Returns: strict(types.Boolean),
		Doc: "FALSE if either is FALSE, otherwise NULL if either is NULL.", Example: Example{"FALSE AND UNKNOWN", "FALSE"},
	}
	Or = &Definition{
		Name: "OR", Syntax: SyntaxBinary, SeesNulls: true,
		Signature: "a BOOLEAN, b BOOLEAN, more BOOLEAN...", Returns: strict(types.Boolean),
		Doc: "TRUE if either is TRUE, otherwise NULL if either is NULL.", Example: Example{"TRUE OR UNKNOWN", "TRUE"},
	}
	Not = &Definition{
		Name: "NOT", Syntax: SyntaxPrefix, Signature: "a BOOLEAN", Returns: strict(types.Boolean),
		Bind: mapIntegers(func(a int64) int64 { return 1 - a }),
		Doc:  "The opposite truth value.", Example: Example{"NOT TRUE", "FALSE"},
	}
	// Case has a condition and a value for each WHEN, and then the ELSE value.
	Case = &Definition{
		Name: "CASE", Syntax: SyntaxSpecial, SeesNulls: true, Signature: "condition ANY/NULL, value ANY/NULL...", Returns: caseType,
		Usage: "CASE [subject] WHEN condition THEN value [WHEN ...] [ELSE value] END",
		Doc:   "The value of the first condition that is TRUE.", Example: Example{"CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END", "b"},
	}
	If = &Definition{
		Name: "IF", SeesNulls: true, Signature: "condition BOOLEAN, then ANY, otherwise ANY", Returns: ifType,
		Doc: "One of two numbers, strings, booleans or datetimes.", Example: Example{"IF(1 < 2, 'yes', 'no')", "yes"},
	}
	Coalesce = &Definition{
		Name: "COALESCE", SeesNulls: true, Signature: "value ANY/NULL, value ANY/NULL...", Returns: coalesceType,
		Doc: "The first value that is not NULL.", Example: Example{"COALESCE(NULL, 2, 3)", "2"},
	}
	IfNull = &Definition{
		Name: "IFNULL", SeesNulls: true, Signature: "value ANY/NULL, replacement ANY/NULL", Returns: ifNullType,
		Doc: "The value, or the replacement where it is NULL.", Example: Example{"IFNULL(CAST(NULL AS INT), 0)", "0"},
	}
)

// The tests, which are never NULL.
var (
	IsNull     = nullTest("IS NULL", true, "Whether the value is NULL.", Example{"1 IS NULL", "FALSE"})
	IsNotNull  = nullTest("IS NOT NULL", false, "Whether there is a value.", Example{"1 IS NOT NULL", "TRUE"})
	IsTrue     = truthTest("IS TRUE", 1, false, "Whether a is TRUE.", Example{"UNKNOWN IS TRUE", "FALSE"})
	IsNotTrue  = truthTest("IS NOT TRUE", 1, true, "Whether a is FALSE or NULL.", Example{"UNKNOWN IS NOT TRUE", "TRUE"})
	IsFalse    = truthTest("IS FALSE", 0, false, "Whether a is FALSE.", Example{"FALSE IS FALSE", "TRUE"})
	IsNotFalse = truthTest("IS NOT FALSE", 0, true, "Whether a is TRUE or NULL.", Example{"UNKNOWN IS NOT FALSE", "TRUE"})
)

func logicFunctions() []*Definition {
	return []*Definition{And, Or, Not, IsNull, IsNotNull, IsTrue, IsNotTrue, IsFalse, IsNotFalse, Case, If, Coalesce, IfNull}
}

func nullTest(name string, null bool, doc string, example Example) *Definition {
	return &Definition{
		Name: name, Syntax: SyntaxPostfix, SeesNulls: true, Signature: "value ANY/NULL",
		Returns: exactly(types.Boolean.AsNotNull()),
		Bind: stateless(func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
			for _, row := range rows {
				out.Ints[row] = bit(args[0].IsNull(int(row)) == null)
			}
			return nil
		}),
		Doc: doc, Example: example,
	}
}

func truthTest(name string, truth int64, negated bool, doc string, example Example) *Definition {
	return &Definition{
		Name: name, Syntax: SyntaxPostfix, SeesNulls: true, Signature: "a BOOLEAN", Returns: exactly(types.Boolean.AsNotNull()),
		Bind: stateless(func(out *vec.Vector, args []*vec.Vector, rows []int32) error {
			values, results, flip := args[0].Ints, out.Ints, bit(negated)
			for _, row := range rows {
				results[row] = bit(values[row] == truth) ^ flip
			}
			for i := 0; args[0].MayHaveNulls() && i < len(rows); i++ {
				if args[0].IsNull(int(rows[i])) {
					results[rows[i]] = flip
				}
			}
			return nil
		}),
		Doc: doc, Example: example,
	}
}

func caseType(args []Argument) (Inference, error) {
	isCondition := func(i int) bool { return i%2 == 0 && i+1 < len(args) }
	result := types.Null
	nullable := false
	for i, arg := range args {
		if isCondition(i) {
			if arg.Type.Kind != types.KindBoolean {
				return Inference{}, refusef("a WHEN condition must be a BOOLEAN, not %s", arg.Type.AsNullable())
			}
			continue
		}
		common, ok := types.Common(result, arg.Type)
		if !ok {
			return Inference{}, refusef("the branches of CASE mix %s and %s", result, arg.Type.AsNullable()).
				WithHelp("CAST them to one type")
		}
		result, nullable = common, nullable || arg.Type.Nullable()
	}
	if result.Kind == types.KindNull {
		return Inference{}, refusef("every branch of CASE is NULL").WithHelp("give one a type, as in CAST(NULL AS STRING)")
	}
	casts := castsTo(result, args)
	for i := 0; isCondition(i); i += 2 {
		casts[i] = args[i].Type
	}
	return Inference{Result: result.WithNullable(nullable), Arguments: casts}, nil
}

func ifType(args []Argument) (Inference, error) {
	common, ok := types.Common(args[1].Type, args[2].Type)
	if !ok || len(common.Fields) > 0 || common.IsInterval() {
		return Inference{}, errMismatch
	}
	if common.IsDatetime() {
		common = args[1].Type.Materialized()
	}
	return strictResult(common, args), nil
}

func coalesceType(args []Argument) (Inference, error) {
	common, err := commonArgument(args)
	nullable := true
	for _, arg := range args {
		nullable = nullable && arg.Type.Nullable()
	}
	return Inference{Result: common.WithNullable(nullable), Arguments: neededCasts(common, args)}, err
}

func ifNullType(args []Argument) (Inference, error) {
	inference, err := coalesceType(args)
	if args[0].Type.NotNull {
		inference.Result = inference.Arguments[0].Materialized()
	}
	return inference, err
}
