package function

import (
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/value/cast"
	"github.com/fsqlc/fsqlc/internal/value/javatext"
)

func printf(call Call) func(*cursor) {
	formats, values := cached(javatext.CompileFormat), call.Arguments[1:]
	blank, writers := make([]javatext.Operand, len(values)), make([]cast.Writer, len(values))
	for i, value := range values {
		blank[i], writers[i] = operandOf(value.Type), cast.Options{Zone: call.Env.Zone, Legacy: true}.Text(value.Type)
	}
	operands, texts := slices.Clone(blank), vec.New(types.String)
	return func(c *cursor) {
		if c.isNull(0) {
			c.setNull()
			return
		}
		copy(operands, blank)
		texts.Reset(len(operands))
		for i, arg := range c.args[1:] {
			if arg.IsNull(c.row) {
				operands[i].Kind = javatext.OperandNull
			} else {
				texts.SetAppended(i, writers[i](texts.Data, arg, c.row))
				operands[i].Text = texts.Text(i)
			}
		}
		if format, err := formats.get(c.text(0)); err == nil {
			c.setAppendedIf(format.Append(c.buffer(), operands))
		} else {
			c.setNull()
		}
	}
}

func operandOf(t types.Type) javatext.Operand {
	switch {
	case t.IsInteger():
		return javatext.Operand{Kind: javatext.OperandInteger, Bits: t.IntegerBits()}
	case t.IsNumeric():
		return javatext.Operand{Kind: javatext.OperandFraction}
	case t.Kind == types.KindBoolean:
		return javatext.Operand{Kind: javatext.OperandBoolean}
	}
	return javatext.Operand{Kind: javatext.OperandText}
}
