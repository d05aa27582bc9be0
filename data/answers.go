package data

// Answers is what a person said of some examples: the true class of each, or else Dropped or Skipped.
type Answers map[int]int

// The answers that name no class.
const (
	// Dropped says that the example should be left out.
	Dropped = -1
	// Skipped says that the person could not tell.
	Skipped = -2
)

// Unknown stands in a Dataset's Truth for a label that nobody has checked.
const Unknown = Skipped
