package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// notableShare, of the examples or of their tokens, is the least loss that gets a warning.
const notableShare = 0.05

// textTask is a Task whose examples are texts.
type textTask struct {
	Task
	set *text.Set
}

func newTextTask(task Task) (textTask, error) {
	set, err := examplesOf[*text.Set](task)
	return textTask{task, set}, err
}

// loadTokenizer also returns the files that a run keeps of it.
func (t textTask) loadTokenizer(
	files tokenizer.Files,
	kind tokenizer.Kind,
) (*tokenizer.Tokenizer, map[string][]byte, error) {
	if t.OfRun {
		return tokenizer.LoadKept(files, kind)
	}
	return tokenizer.Load(files, kind)
}

// texts returns how many an example has.
func (t textTask) texts() int {
	if t.set.Second != nil {
		return 2
	}
	return 1
}

// tokenize gives the plan its Inputs, Reread and Warnings. positions is the longest example that the net takes.
func (t textTask) tokenize(ctx context.Context, plan *Plan, with *tokenizer.Tokenizer, positions int) error {
	limit := cmp.Or(t.set.MaxTokens, protocol.MaxTokens)
	if limit == protocol.MaxTokens {
		limit = min(limit, positions)
	}
	if limit > positions {
		return usage.Errorf("--max-tokens is %d, and the pretrained model has only %d positions", limit, positions)
	}
	if least := with.Specials(t.texts()) + t.texts(); limit < least {
		return usage.Errorf("--max-tokens must be at least %d, to leave a token for each text, not %d", least, limit)
	}

	var mutex sync.Mutex
	var encoders []*tokenizer.Encoder
	inputs, err := t.set.Inputs(ctx, func() text.Encoder {
		mutex.Lock()
		defer mutex.Unlock()
		encoders = append(encoders, with.Encoder(limit))
		return encoders[len(encoders)-1].Encode
	})
	plan.Inputs = inputs
	plan.Reread = func(ctx context.Context, d *data.Dataset) (data.Inputs, []string, error) {
		other, again := t, &Plan{}
		other.Dataset, other.set = d, d.Examples.(*text.Set)
		err := other.tokenize(ctx, again, with, positions)
		return again.Inputs, again.Warnings, err
	}

	// For the benchmark's own datasets, the limit and the vocabulary are the protocol's.
	if status := t.Dataset.Status; status == data.Own || status == "" {
		var tally tokenizer.Tally
		for _, encoder := range encoders {
			tally.Merge(encoder.Tally)
		}
		plan.Warnings = slices.Concat(cutWarning(tally, limit, positions), t.unknownWarning(tally))
	}
	if names := t.set.OtherColumns(); names != nil && !t.Frozen {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("this net reads only the text, and leaves out %s; "+
			"a pretrained net with --freeze reads all columns", usertable.Listed(usertable.Quoted(names))))
	}
	return err
}

func cutWarning(tally tokenizer.Tally, limit, positions int) []string {
	if !notable(tally.Cut, tally.Examples) && !notable(tally.Dropped, tally.Tokens) {
		return nil
	}
	advice := fmt.Sprintf("training with --max-tokens %d keeps them whole", tally.Longest)
	if limit == positions {
		advice = "the pretrained model takes no more, but the net lstm does, with --max-tokens"
	} else if tally.Longest > positions {
		advice = fmt.Sprintf("training with --max-tokens keeps more, up to this model's %d", positions)
	}
	return []string{fmt.Sprintf("%s of the examples are cut at %d tokens, which drops %s of all tokens; %s",
		percent(tally.Cut, tally.Examples), limit, percent(tally.Dropped, tally.Tokens), advice)}
}

// unknownWarning counts examples too, since in a script without spaces a whole text may be one token.
func (t textTask) unknownWarning(tally tokenizer.Tally) []string {
	if !notable(tally.Unknown, tally.Tokens) && !notable(tally.Unreadable, tally.Examples) {
		return nil
	}
	advice := "for other languages, train with --pretrained " + hub.Multilingual
	if t.byModel {
		advice = "for other languages, train with --net " + hub.Multilingual
	}
	if t.Pretrained == hub.Multilingual {
		advice = "the net gpt2 reads any script, byte by byte"
	}
	return []string{fmt.Sprintf("%s of the tokens are unknown to the vocabulary, and in %s of the examples "+
		"at least half are; %s",
		percent(tally.Unknown, tally.Tokens), percent(tally.Unreadable, tally.Examples), advice)}
}

func notable(part, whole int) bool { return part > 0 && float64(part) >= notableShare*float64(whole) }

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
