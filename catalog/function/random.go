package function

import (
	cryptorand "crypto/rand"
	"encoding/hex"
	"math"
	"math/rand/v2"

	"github.com/fsqlc/fsqlc/catalog/types"
)

func randomFunctions() []*Definition {
	return []*Definition{{
		Name: "RAND", Volatile: true, Signature: "seed NUMERIC?", Returns: strict(types.Double), Coerce: allAs(types.BigInt),
		Bind: random(1, func(c *cursor, r *javaRandom) { c.setFloat(float64(r.bits(26)<<27+r.bits(27)) / (1 << 53)) }),
		Doc:  "A random number from 0 up to 1. A seed gives Flink's sequence.", Example: Example{"RAND(42)", "0.7275636800328681"},
	}, {
		Name: "RAND_INTEGER", Volatile: true, Signature: "bound NUMERIC | seed NUMERIC, bound NUMERIC", Returns: strict(types.Int),
		Coerce: allAs(types.BigInt),
		Bind: random(2, func(c *cursor, r *javaRandom) {
			if bound := c.int(len(c.args) - 1); bound > 0 && bound <= math.MaxInt32 {
				c.setInt(r.below(bound))
			} else {
				c.failf("the bound of RAND_INTEGER must be a positive INT, not %d", bound)
			}
		}),
		Doc: "A random integer from 0 up to the bound.", Example: Example{"RAND_INTEGER(7, 100)", "36"},
	}, {
		Name: "UUID", Volatile: true, Returns: strict(types.Char(36)), Bind: prepared(uuid),
		Doc: "A random UUID of version 4.", Example: Example{"CHAR_LENGTH(UUID())", "36"},
	}}
}

// random binds a function whose first argument is a seed where it has seededArity arguments. A literal seed
// starts one sequence, and any other seeds each row afresh.
func random(seededArity int, draw func(c *cursor, r *javaRandom)) binder {
	return prepared(func(call Call) func(*cursor) {
		r, reseeds := newJavaRandom(rand.Int64()), false
		if len(call.Arguments) == seededArity {
			_, seed, isLiteral := call.Arguments[0].constant()
			r, reseeds = newJavaRandom(seed), !isLiteral
		}
		return func(c *cursor) {
			if reseeds {
				r = newJavaRandom(c.int(0))
			}
			draw(c, &r)
		}
	})
}

// javaRandom is the linear congruential generator that the documentation of java.util.Random specifies.
type javaRandom int64

const (
	randomMultiplier = 0x5DEECE66D
	randomMask       = 1<<48 - 1
)

func newJavaRandom(seed int64) javaRandom { return javaRandom((seed ^ randomMultiplier) & randomMask) }

func (r *javaRandom) bits(n int) int64 {
	*r = (*r*randomMultiplier + 11) & randomMask
	return int64(*r >> (48 - n))
}

func (r *javaRandom) below(bound int64) int64 {
	if bound&(bound-1) == 0 {
		return bound * r.bits(31) >> 31
	}
	for {
		if n := r.bits(31); n-n%bound+bound-1 <= math.MaxInt32 {
			return n % bound
		}
	}
}

func uuid(Call) func(*cursor) {
	var seed [32]byte
	_, _ = cryptorand.Read(seed[:]) // It never fails.
	source := rand.NewChaCha8(seed)
	return func(c *cursor) {
		var b [16]byte
		_, _ = source.Read(b[:]) // Nor does this.
		b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
		text := hex.AppendEncode(c.buffer(), b[:4])
		for _, group := range [...][]byte{b[4:6], b[6:8], b[8:10], b[10:]} {
			text = hex.AppendEncode(append(text, '-'), group)
		}
		c.setAppended(text)
	}
}
