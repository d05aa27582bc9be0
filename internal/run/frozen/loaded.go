package frozen

import (
	"context"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/model"
)

// Loaded is a trained head's body, which stays on a device to read new examples. It keeps no features, and
// serves one call at a time.
type Loaded struct {
	body    *Body
	head    *Head
	work    Work
	net     *model.Net
	lexicon *text.Lexicon // nil unless the head reads words
}

// Load takes a head whose words, if any, have been restored.
func Load(body *Body, head *Head, work Work) (_ *Loaded, err error) {
	l := &Loaded{body: body, head: head, work: work}
	if head.readsWords() {
		l.lexicon = text.NewLexicon(head.words.terms)
	}
	l.net, err = body.build(work)
	return l, err
}

// Reread is the head's model.Plan.Reread.
func (l *Loaded) Reread(ctx context.Context, d *data.Dataset) (data.Inputs, []string, error) {
	inputs, warnings, err := l.body.Plan.Reread(ctx, d)
	if err != nil {
		return nil, nil, err
	}
	head := *l.head
	x := &extraction{Body: &Body{Examples: d.Examples}, Work: l.work, net: l.net.Reading(inputs)}
	if head.features, err = x.compute(ctx, data.Span(0, d.Examples.Len())); err != nil {
		return nil, nil, err
	}
	if head.texts != nil {
		head.texts = d.Examples.(*text.Set)
	}
	if l.lexicon != nil {
		words := *head.words
		words.bags = l.lexicon.TFIDF(d.Examples.(*text.Set))
		head.words = &words
	}
	return &head, warnings, nil
}

// Free releases the body's weights.
func (l *Loaded) Free() { l.net.Free() }
