// Package text reads the text datasets, and packs their tokens into batches without padding.
package text

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
	"github.com/curbench-go/curbench/tensor"
)

// Set is texts, or pairs of texts.
type Set struct {
	// Second is nil, or as long as First.
	First, Second []string
	// Words, if not nil, is the set's own vocabulary, for a net that brings none.
	Words []string
	// MaxTokens is where a net cuts an example, counting its special tokens. The default is 128.
	MaxTokens int

	columns []string // that the texts came from
	others  *others  // nil unless the texts' table has further inputs
}

// add copies an example's texts, which lets go of the rest of their row.
func (s *Set) add(texts []string) {
	s.First = append(s.First, strings.Clone(texts[0]))
	if len(texts) == 2 {
		s.Second = append(s.Second, strings.Clone(texts[1]))
	}
}

// Truncated returns the same texts with another MaxTokens.
func (s *Set) Truncated(tokens int) data.Examples {
	cut := *s
	cut.MaxTokens = tokens
	return &cut
}

// ownLimit is MaxTokens, but 0 for the default, which is in neither a run's identity nor its files.
func (s *Set) ownLimit() int {
	if s.MaxTokens == protocol.MaxTokens {
		return 0
	}
	return s.MaxTokens
}

// Domain implements data.Examples.
func (*Set) Domain() data.Domain { return data.Text }

// Len implements data.Examples.
func (s *Set) Len() int { return len(s.First) }

// Text returns a row's text, or its pair with a space between.
func (s *Set) Text(row int) string {
	if s.Second == nil {
		return s.First[row]
	}
	return s.First[row] + " " + s.Second[row]
}

// form has a name for each text of an example.
type form struct {
	Columns   []string `json:"text_columns"`
	MaxTokens int      `json:"max_tokens,omitempty"`
	// Others is nil unless the net reads further columns.
	Others *othersForm `json:"other_columns,omitempty"`
}

// Form implements data.Portable.
func (s *Set) Form() any {
	f := form{Columns: usertable.TextNames[:1], MaxTokens: s.ownLimit()}
	switch {
	case s.columns != nil:
		f.Columns = s.columns
	case s.Second != nil:
		f.Columns = usertable.PairNames[0]
	}
	if s.others != nil {
		f.Others = s.others.form
	}
	return f
}

// Blank returns one empty example that conforms to a saved Form.
func Blank(saved []byte) (*Set, error) {
	var trained form
	err := json.Unmarshal(saved, &trained)
	s := &Set{First: []string{""}, others: &others{rows: []int{-1}}}
	if len(trained.Columns) == 2 {
		s.Second = s.First
	}
	if trained.Others != nil {
		s.others.names = trained.Others.Names
	}
	return s, err
}

// Conform implements data.Portable.
func (s *Set) Conform(saved []byte) (data.Examples, error) {
	var trained form
	if err := json.Unmarshal(saved, &trained); err != nil {
		return nil, err
	}
	if given := len(s.Form().(form).Columns); given != len(trained.Columns) {
		return nil, usage.Errorf("the net reads %s an example, and was given %d; name the columns with --text-column", quantity.Count(len(trained.Columns), "text"), given)
	}
	conformed := *s
	conformed.MaxTokens = trained.MaxTokens
	var err error
	conformed.others, err = s.others.conform(trained.Others)
	return &conformed, err
}

// Digest implements data.Examples.
func (s *Set) Digest(w io.Writer) {
	var entry []byte
	for _, texts := range [][]string{s.First, s.Second, s.Words} {
		_, _ = fmt.Fprintln(w, len(texts))
		for _, text := range texts {
			entry = append(fmt.Append(entry[:0], len(text), " "), text...)
			_, _ = w.Write(entry)
		}
	}
	if limit := s.ownLimit(); limit != 0 {
		_, _ = fmt.Fprintln(w, "max tokens", limit)
	}
	if s.others != nil {
		s.others.table.Digest(w)
		_, _ = fmt.Fprintln(w, s.others.rows)
	}
}

// Encoder appends the tokens of one text or of a pair to ids, at least one. It also returns how many
// of them make up the first segment.
type Encoder func(ids []int32, texts ...string) (all []int32, firstSegment int)

// rowsInChunk is how many examples are tokenised by one goroutine, into one slice.
const rowsInChunk = 4096

// Inputs tokenises the set on all cores. newEncoder is called once for each goroutine.
func (s *Set) Inputs(ctx context.Context, newEncoder func() Encoder) (data.Inputs, error) {
	if s.Second != nil && len(s.Second) != len(s.First) {
		return nil, fmt.Errorf("there are %d first texts and %d second ones", len(s.First), len(s.Second))
	}
	in := &inputs{make([][]int32, len(s.First)), make([]int32, len(s.First))}
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), 1+len(s.First)/rowsInChunk)
	for worker := range workers {
		group.Go(func() error {
			encode := newEncoder()
			var ids []int32
			for first := worker * rowsInChunk; first < len(s.First) && ctx.Err() == nil; first += workers * rowsInChunk {
				ids = in.fill(s, first, min(first+rowsInChunk, len(s.First)), encode, ids[:0])
			}
			return ctx.Err()
		})
	}
	return in, group.Wait()
}

type inputs struct {
	tokens       [][]int32
	firstSegment []int32
}

// fill tokenises some rows into scratch, and keeps a copy of just the size needed.
func (in *inputs) fill(s *Set, first, end int, encode Encoder, scratch []int32) []int32 {
	starts := []int{0}
	for row := first; row < end; row++ {
		texts := []string{s.First[row]}
		if s.Second != nil {
			texts = append(texts, s.Second[row])
		}
		var segment int
		scratch, segment = encode(scratch, texts...)
		in.firstSegment[row] = int32(segment)
		starts = append(starts, len(scratch))
	}
	kept := append([]int32(nil), scratch...)
	for i := range end - first {
		in.tokens[first+i] = kept[starts[i]:starts[i+1]]
	}
	return scratch
}

func (in *inputs) NewBatch() data.Batch { return &Batch{from: in} }

// Batch is the tokens of several examples, one example after another.
type Batch struct {
	Sequences tensor.Sequences
	// Each token has its id, its position within its example, and its segment, 0 or 1.
	Tokens, Positions, Segments []int32

	from *inputs
}

// Load implements data.Batch.
func (b *Batch) Load(rows []int, _ data.View) {
	b.Sequences = append(b.Sequences[:0], 0)
	b.Tokens = b.Tokens[:0]
	b.Positions = b.Positions[:0]
	b.Segments = b.Segments[:0]
	for _, row := range rows {
		b.Tokens = append(b.Tokens, b.from.tokens[row]...)
		b.Sequences = append(b.Sequences, int32(len(b.Tokens)))
		for position := range int32(len(b.from.tokens[row])) {
			var segment int32
			if position >= b.from.firstSegment[row] {
				segment = 1
			}
			b.Positions = append(b.Positions, position)
			b.Segments = append(b.Segments, segment)
		}
	}
}
