package spill

// filter is a Bloom filter of hashes. Most keys that a stream brings are new, and it spares those a read.
type filter []uint64

// probe puts the bits of a hash into one word, so that a test costs one cache miss.
func (f filter) probe(hash uint32) (word *uint64, bits uint64) {
	more := uint64(hash) * 0x9e3779b97f4a7c15
	for range 5 {
		bits |= 1 << (more >> 58)
		more <<= 6
	}
	return &f[uint64(hash)*uint64(len(f))>>32], bits
}

func (f filter) add(hash uint32) {
	word, bits := f.probe(hash)
	*word |= bits
}

func (f filter) mayHold(hash uint32) bool {
	word, bits := f.probe(hash)
	return *word&bits == bits
}
