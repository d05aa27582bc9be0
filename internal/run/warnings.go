package run

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/train"
)

// judgeMethod records what the loop saw of the method, and warns of it.
func (e *experiment) judgeMethod(o *train.Outcome, result *store.Result) {
	if e.Method.Name == "base" || e.matched != nil {
		return
	}
	result.AsBase = o.AsBase
	if o.AsBase {
		result.RunWarnings = append(result.RunWarnings, e.didNothing())
	}
	for _, s := range o.Starved {
		result.Starved = append(result.Starved, e.Dataset.Classes[s.Class])
	}
	if len(o.Starved) > 0 {
		result.RunWarnings = append(result.RunWarnings, e.starved(o.Starved))
	}
}

func (e *experiment) didNothing() string {
	advice := "give it more --epochs, or other parameters"
	if e.pacesCoarsely() {
		advice = "it paces by epoch, and in a short run --set pace_by=step makes it a curriculum, " +
			"best with --set balanced=true"
	}
	return fmt.Sprintf("%s did nothing: it trained exactly as base would; %s", e.Method.Name, advice)
}

func (e *experiment) starved(classes []train.Starvation) string {
	const most = 5
	var cases []string
	for _, s := range classes[:min(len(classes), most)] {
		when := "over the whole run"
		if s.Epochs > 0 {
			when = fmt.Sprintf("in %d of %s", s.Epochs, quantity.Count(e.recipe.Epochs, "epoch"))
		}
		cases = append(cases, strconv.Quote(e.Dataset.Classes[s.Class])+" "+when)
	}
	if len(classes) > most {
		cases = append(cases, fmt.Sprintf("and %d more", len(classes)-most))
	}
	text := fmt.Sprintf("%s starved a class, with less than a tenth of its share of the training: %s",
		e.Method.Name, strings.Join(cases, ", "))
	if e.parameter("balanced") == "false" {
		text += "; --set balanced=true keeps the classes' shares"
	}
	if e.pacesCoarsely() {
		text += "; in a short run --set pace_by=step lets the share grow within each epoch"
	}
	return text
}

// pacesCoarsely reports whether the method paces by epoch, and the run has few.
func (e *experiment) pacesCoarsely() bool {
	return e.parameter("pace_by") == "epoch" && e.recipe.Epochs <= 10
}

// parameter returns "" for one that the method lacks.
func (e *experiment) parameter(name string) string {
	for _, field := range param.Fields(e.Hooks) {
		if field.Key() == name {
			return field.String()
		}
	}
	return ""
}
