package jsonplan

import (
	"github.com/go-json-experiment/json"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
)

// secondDeltaJoin is how Flink 2.3 writes a delta join. It loads the first version too, so only that is written.
const secondDeltaJoin = "stream-exec-delta-join_2"

// lookupChainJSON has one lookup for each table on the other side.
type lookupChainJSON struct {
	Lookups []struct {
		Spec execnode.DeltaLookup `json:"deltaJoinSpec"`
	} `json:"nodes"`
}

// readLookupChains completes a delta join of the second version.
func readLookupChains(join *execnode.DeltaJoin, members []byte, options json.Options) error {
	var chains struct {
		Right lookupChainJSON `json:"left2RightLookupChain"`
		Left  lookupChainJSON `json:"right2LeftLookupChain"`
	}
	if err := json.Unmarshal(members, &chains, options); err != nil {
		return err
	}
	if len(chains.Left.Lookups) != 1 || len(chains.Right.Lookups) != 1 {
		return source.Unsupportedf(source.Span{}, "a delta join of more than two tables")
	}
	join.Left, join.Right = chains.Left.Lookups[0].Spec, chains.Right.Lookups[0].Spec
	return nil
}
