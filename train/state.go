package train

// state is all that a checkpoint holds beside tensors and the method's own fields. The names of its
// fields, and of those within them, are part of the checkpoint's format.
type state struct {
	Epoch         int
	Passes        int // finished passes over selected examples; it keys the random streams
	Steps         int // batches that were offered
	Pass          pass
	ScheduleStart int
	BestEpoch     int
	BestBrier     float64 `json:",omitempty"` // that epoch's, if it was chosen by it
	Barred        bool    // the current epoch, from being the best
	Privileged    bool
	History       []Epoch
	Examples      []Example

	Seconds      float64
	EpochSeconds float64
	ProbeSeconds map[string]float64 // by the probe's key
	Peak         int64
	Seen         int64

	// Counted says that Cost goes back to the run's start.
	Counted    bool
	Cost       Cost
	ProbeCosts map[string]Cost // by the probe's key
	AsBase     bool            // the method has changed nothing so far
	Starved    map[int]int     // by class, the epochs in which it was
}

// pass is the training on one selection. Each example that goes into a step takes the next slot.
type pass struct {
	Extra bool
	// Order is the shuffled selection, of which Done have been offered. It is nil between passes.
	Order []int
	Done  int
	// Offered is the size of the latest batch.
	Offered int
	// ByBatch says that the method chooses each batch. Chosen then lists its choices.
	ByBatch bool
	Chosen  []int
	// Ahead counts the latest choices that have had no step. The owner of a Loop may ask for them early.
	Ahead int
	// ExtraStep says that one more step follows the last of Order.
	ExtraStep bool
	// Weights is by slot, and Skipped lists, in order, the slots that were not trained on after all.
	Weights []float32
	Skipped []int
}

// slots returns the id in each slot so far.
func (p *pass) slots() []int {
	if p.ByBatch {
		return p.Chosen[:len(p.Chosen)-p.Ahead]
	}
	return p.Order[:p.Done-p.Ahead]
}

// known returns those ids, and after them all that are known to come.
func (p *pass) known() []int {
	if p.ByBatch {
		return p.Chosen
	}
	return p.Order
}
