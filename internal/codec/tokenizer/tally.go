package tokenizer

// Tally counts what was lost of some examples.
type Tally struct {
	// Of the Examples some were Cut, and some are Unreadable: half or more of their tokens are unknown.
	Examples, Cut, Unreadable int
	// Of the texts' Tokens some were Dropped by cutting, and some are Unknown.
	Tokens, Dropped, Unknown int
	// Longest is the limit at which nothing would have been cut.
	Longest int
}

// Merge adds the counts of other examples.
func (t *Tally) Merge(other Tally) {
	t.Examples += other.Examples
	t.Cut += other.Cut
	t.Unreadable += other.Unreadable
	t.Tokens += other.Tokens
	t.Dropped += other.Dropped
	t.Unknown += other.Unknown
	t.Longest = max(t.Longest, other.Longest)
}

func (t *Tally) add(parts [2][]int32, kept, specials int, unknownID int32) {
	tokens := len(parts[0]) + len(parts[1])
	one := Tally{Examples: 1, Tokens: tokens, Dropped: tokens - kept, Longest: tokens + specials}
	for _, part := range parts {
		for _, id := range part {
			if id == unknownID {
				one.Unknown++
			}
		}
	}
	if one.Dropped > 0 {
		one.Cut = 1
	}
	if one.Unknown > 0 && 2*one.Unknown >= tokens {
		one.Unreadable = 1
	}
	t.Merge(one)
}
