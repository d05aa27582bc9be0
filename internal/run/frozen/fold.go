package frozen

import (
	"slices"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
	"github.com/curbench-go/curbench/model"
)

// Fold returns the pretrained net with one linear layer in the place of its own head, which gives the logits of
// the trained head. It takes weights that the head has been restored from, so their shapes fit.
//
// W(f∘(x + s)) + b + V(t + c) is (Wf)x + Vt + (b + (Wf)s + Vc), for the standardiser's shift s and factor f, the
// words' tf-idf t and their centre c.
func (l *Loaded) Fold(best *model.Snapshot) (model.Trained, error) {
	if l.head.texts != nil {
		return model.Trained{}, usage.Errorf("the run also reads %s, and an exported net takes only texts; "+
			"use curbench.load in Python, or train on the texts alone with --ignore-column",
			usertable.Listed(usertable.Quoted(l.head.texts.OtherColumns())))
	}
	trained := model.Trained{Files: l.body.Plan.Files, Weights: &model.Snapshot{}}
	l.net.Save(trained.Weights)
	trained.Weights.Metadata = best.Metadata
	arrays, name := trained.Weights.Arrays, l.body.Plan.Head.Name

	shift, factor := best.Arrays["features.shift"].Values, best.Arrays["features.factor"].Values[0]
	weight, bias, words := best.Arrays["head.weight"], best.Arrays["head.bias"], best.Arrays["head.words"]
	weight.Values, bias.Values = slices.Clone(weight.Values), slices.Clone(bias.Values)
	classes := len(bias.Values)
	for class := range classes {
		sum := float64(bias.Values[class])
		row := weight.Values[class*len(shift):][:len(shift)]
		for i := range row {
			row[i] *= factor
			sum += float64(row[i]) * float64(shift[i])
		}
		if l.head.readsWords() {
			centre := l.head.words.centre
			for i, term := range centre.Terms {
				sum += float64(centre.Weights[i]) * float64(words.Values[int(term)*classes+class])
			}
		}
		bias.Values[class] = float32(sum)
	}
	arrays[name+".weight"], arrays[name+".bias"] = weight, bias
	if l.head.readsWords() {
		trained.Terms, arrays[name+".words"] = l.head.words.terms, words
	}
	return trained, nil
}
