package relplan

// The hints that Flink knows, beside BatchJoinHints.
const (
	OptionsHint  = "OPTIONS"
	StateTTLHint = "STATE_TTL"
	LookupHint   = "LOOKUP"
	// MultiJoinHint names the tables whose joins are to become a MultiJoin.
	MultiJoinHint = "MULTI_JOIN"
)

// BatchJoinHints returns the hints that choose a batch join's strategy.
func BatchJoinHints() []string {
	return []string{"BROADCAST", "SHUFFLE_HASH", "SHUFFLE_MERGE", "NEST_LOOP"}
}

// HintNames returns all the hints that SQL can give.
func HintNames() []string {
	return append(BatchJoinHints(), OptionsHint, StateTTLHint, LookupHint, MultiJoinHint)
}
