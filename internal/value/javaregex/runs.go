package javaregex

import "math/bits"

// leadingRun returns the run with which every match starts, if there is one, and the instructions after it.
func (p *program) leadingRun() (run *instruction, rest []instruction) {
	for pc := range p.code {
		if in := &p.code[pc]; in.op == opRun && in.turn == 0 {
			return in, p.code[pc+1:]
		} else if in.op != opMark {
			break
		}
	}
	return nil, nil
}

// byteRuns finds the matches of a pattern such as [aeiou], \s+ or ([^a-z]+) from a bit for each byte of the text.
// A loop over the bytes would take a wrong branch at each end of each match.
type byteRuns struct {
	members [256]uint8
	// endless says that a match takes all members in a row, and not just one.
	endless bool
}

// byteRunsOf returns nil for any other pattern.
func byteRunsOf(p *program) *byteRuns {
	run, rest := p.leadingRun()
	if run == nil || run.min != 1 || run.lazy || run.max != 1 && run.max != endless || len(rest) != p.groups+1 {
		return nil
	}
	for _, in := range rest[:p.groups] {
		if in.op != opClose {
			return nil
		}
	}
	b, takesAll := &byteRuns{endless: run.max == endless}, run.set.hasAllBeyondASCII()
	if run.set.starts.overlaps(beyondASCII) && (!takesAll || !b.endless) {
		return nil
	}
	for c := range b.members {
		if run.set.starts.has(byte(c)) {
			b.members[c] = 1
		}
	}
	return b
}

// membersOf returns a bit for each of up to 64 bytes.
func (b *byteRuns) membersOf(text string) (mask uint64) {
	m, at := &b.members, 0
	for ; at+8 <= len(text); at += 8 {
		t := text[at : at+8]
		eight := m[t[0]] + 2*m[t[1]] + 4*(m[t[2]]+2*m[t[3]]) + 16*(m[t[4]]+2*m[t[5]]+4*(m[t[6]]+2*m[t[7]]))
		mask |= uint64(eight) << (at & 63)
	}
	for ; at < len(text); at++ {
		mask |= uint64(m[text[at]]) << (at & 63)
	}
	return mask
}

// each is that of a Regexp. Every group of the match takes all of it.
func (b *byteRuns) each(text string, limit int, match Match, visit func(Match)) {
	for from := 0; from < len(text) && limit != 0; {
		stop := min(from+64, len(text))
		starts := b.membersOf(text[from:stop])
		lasts, base := starts, from
		if b.endless {
			starts, lasts = starts&^(starts<<1), starts&^(starts>>1)
		}
		for from = stop; starts != 0 && limit != 0; starts, lasts, limit = starts&(starts-1), lasts&(lasts-1), limit-1 {
			start, end := base+bits.TrailingZeros64(starts), base+bits.TrailingZeros64(lasts)+1
			for b.endless && end == from && from < len(text) && b.members[text[from]] != 0 {
				end, from = end+1, from+1
			}
			for group := 0; group < len(match); group += 2 {
				match[group], match[group+1] = start, end
			}
			visit(match)
		}
	}
}
