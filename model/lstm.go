package model

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

const (
	lstmEmbedding = 300
	lstmHidden    = 128
)

func init() {
	Register(Spec{
		Name: "lstm", Domain: data.Text, Mechanism: "recurrence", Parameters: 10_387_706, CountedOn: "rte", Revision: 1,
		Pretrained: bertCheckpoint, Plan: planLSTM,
		TokenizerOnly: true,
	})
}

// lstm is three bidirectional LSTM layers (Hochreiter and Schmidhuber, 1997) over embeddings that are
// learned from scratch.
type lstm struct {
	embedding         *tensor.Tensor
	forward, backward [3]nn.LSTM
}

func planLSTM(ctx context.Context, task Task) (*Plan, error) {
	texts, err := newTextTask(task)
	if err != nil {
		return nil, err
	}
	plan := &Plan{
		Head:   Head{Name: "head", Inputs: lstmHidden},
		Recipe: paperRecipe(protocol.LSTM, optim.Config{Kind: optim.SGD, Clip: 5}),
	}
	plan.Recipe.FinalRate = 1e-5
	pieces, files, err := lstmTokenizer(ctx, texts)
	if err != nil {
		return nil, err
	}
	size := pieces.Size()
	plan.Files = files
	plan.Architecture = map[string]int{"vocabulary": size}
	plan.Body = func(s nn.Scope) Body {
		n := &lstm{embedding: s.Sub("embedding").Parameter("weight", nn.Normal(1), size, lstmEmbedding)}
		for i, in := range []int{lstmEmbedding, 2 * lstmHidden, 2 * lstmHidden} {
			n.forward[i] = nn.NewLSTM(s.Sub("lstm"), i, in, lstmHidden, false)
			n.backward[i] = nn.NewLSTM(s.Sub("lstm"), i, in, lstmHidden, true)
		}
		return n
	}
	return plan, texts.tokenize(ctx, plan, pieces, math.MaxInt)
}

// lstmTokenizer also returns the files that a run keeps of it.
func lstmTokenizer(ctx context.Context, task textTask) (*tokenizer.Tokenizer, map[string][]byte, error) {
	if task.set.Words != nil && task.Pretrained == "" {
		words := slices.Concat([]string{"[PAD]", "[UNK]", "[CLS]", "[SEP]"}, task.set.Words)
		pieces, err := tokenizer.FromWords(words)
		return pieces, map[string][]byte{"vocab.txt": []byte(strings.Join(words, "\n") + "\n")}, err
	}
	source, err := hub.Open(ctx, cmp.Or(task.Pretrained, bertCheckpoint), task.Store)
	if err != nil {
		return nil, nil, err
	}
	return task.loadTokenizer(source, tokenizer.WordPiece)
}

func (n *lstm) Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor {
	b := batch.(*text.Batch)
	tokens, places := b.Tokens, []int32(nil)
	if t.Shortcuts() != nil {
		// What a token adds to the first layer's gates is the same wherever it stands.
		tokens, places = distinctTokens(b.Tokens)
	}
	h := t.Embed(n.embedding, tokens)
	for i := range 2 {
		forward := lstmStates(t, n.forward[i], h, places, b.Sequences)
		backward := lstmStates(t, n.backward[i], h, places, b.Sequences)
		h = t.Concat(1, forward, backward)
		places = nil
	}
	// The head reads the top layer's backward direction where it ends, so the forward one is not run.
	return t.Rows(lstmStates(t, n.backward[2], h, nil, b.Sequences), b.Sequences.Firsts())
}

// distinctTokens also returns the place of each token among them.
func distinctTokens(tokens []int32) (distinct, places []int32) {
	distinct = slices.Compact(slices.Sorted(slices.Values(tokens)))
	places = make([]int32, len(tokens))
	for i, token := range tokens {
		place, _ := slices.BinarySearch(distinct, token)
		places[i] = int32(place)
	}
	return distinct, places
}

// lstmStates is l.Forward on the listed rows of x, or on all if rows is nil.
func lstmStates(t *tensor.Tape, l nn.LSTM, x *tensor.Tensor, rows []int32, s tensor.Sequences) *tensor.Tensor {
	short := t.Shortcuts()
	if short == nil {
		return l.Forward(t, x, s)
	}
	z := t.Linear(x, l.InputWeight, t.Add(l.InputBias, l.StateBias))
	defer short.Discard(z)
	if rows != nil {
		z = t.Rows(z, rows)
		defer short.Discard(z)
	}
	return t.LSTM(z, l.StateWeight, s, l.Reverse)
}
