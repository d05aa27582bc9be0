package audit_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// everyTenth gives a tenth of the rows the next class.
func everyTenth(row, class int) int {
	if row%10 == 0 {
		return (class + 1) % 3
	}
	return class
}

func TestFindsPlantedMistakesInEverySplit(t *testing.T) {
	config := tableOf(t, blobs(450, everyTenth))
	r := run(t, config, audit.Files{})
	splits, mistakes := map[string]int{}, 0
	for rank, e := range r.Examples {
		row, _ := strconv.Atoi(e.ID)
		splits[e.Split]++
		wrong := row%10 == 0
		if e.Flagged != wrong || wrong != (rank < 45) || wrong && e.Suggested != fmt.Sprint("k", row%3) {
			mistakes++
		}
	}
	if mistakes > 2 || !reflect.DeepEqual(splits, map[string]int{"train": 360, "valid": 45, "test": 45}) {
		t.Errorf("%d verdicts are wrong, in the splits %v", mistakes, splits)
	}
	if r.Wrong != nil || r.WrongRange != nil || r.Weak || len(r.Warnings) > 0 || len(r.Copies) > 0 {
		t.Errorf("%v %v", r.Summary(), r.Warnings)
	}
	for _, c := range r.Confusions[:3] {
		if next := map[string]string{"k0": "k1", "k1": "k2", "k2": "k0"}; next[c.Suggested] != c.Label || c.Count < 14 {
			t.Errorf("among the first confusions is %+v", c)
		}
	}

	threaded := options(t)
	threaded.Threads = 3
	again, err := audit.Run(t.Context(), config, audit.Files{}, threaded)
	testenv.Must(t, err)
	if !reflect.DeepEqual(r, again) {
		t.Error("the threads change the result")
	}
}

func TestCleanLabelsAreLeftAlone(t *testing.T) {
	r := run(t, tableOf(t, blobs(300, func(_, class int) int { return class })), audit.Files{})
	if r.Flagged > 1 || r.Weak {
		t.Error(r.Summary())
	}
}

func TestShuffledLabelsWarn(t *testing.T) {
	for seed := range uint64(6) {
		stream := rand.New(rand.NewPCG(seed, 0))
		lines := blobs(60+30*int(seed), func(_, _ int) int { return stream.IntN(2 + int(seed)%3) })
		// Copies that vouched for each other would make the judge seem good.
		lines = slices.Concat(lines, lines[1:], lines[1:])
		r := run(t, tableOf(t, lines), audit.Files{})
		if !r.Weak || r.Flagged > 0 || !strings.Contains(fmt.Sprint(r.Warnings), "too weak to trust") {
			t.Errorf("seed %d: %v %v", seed, r.Summary(), r.Warnings)
		}
	}
}

func TestAClassThatTheJudgeCannotSeeKeepsItsExamples(t *testing.T) {
	r := run(t, tableOf(t, blobs(300, func(row, class int) int {
		switch {
		case row < 3:
			return 3
		case row == 3:
			return 4
		}
		return class
	})), audit.Files{})
	examples := byID(r)
	if examples["0"].Flagged || examples["0"].Doubt < 0.5 || !strings.Contains(fmt.Sprint(r.Warnings), `first "k3"`) {
		t.Errorf("%+v, with the warnings %q", examples["0"], r.Warnings)
	}
	if slip := examples["3"]; !slip.Flagged || slip.Suggested != "k0" {
		t.Errorf("a class of one example: %+v", slip)
	}
}

func TestSettings(t *testing.T) {
	config := tableOf(t, blobs(300, func(_, class int) int { return class }))
	config.Noise, config.ValidLabels = 0.3, "noisy"
	changed, mistakes := map[string]int{}, 0
	for _, e := range run(t, config, audit.Files{}).Examples {
		row, _ := strconv.Atoi(e.ID)
		if e.OriginalLabel != fmt.Sprint("k", row%3) {
			t.Fatalf("%+v", e)
		}
		if e.Label != e.OriginalLabel {
			changed[e.Split]++
		}
		if e.Flagged != (e.Label != e.OriginalLabel) {
			mistakes++
		}
	}
	if changed["train"] < 50 || changed["valid"] == 0 || changed["test"] > 0 || mistakes > 9 {
		t.Errorf("the noise changed %v, and %d flags are wrong", changed, mistakes)
	}

	config.Noise, config.ValidLabels, config.Imbalance = 0, "", 4
	if r := run(t, config, audit.Files{}); len(r.Examples) != 80+40+20+60 {
		t.Errorf("imbalance leaves %d examples", len(r.Examples))
	}
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stopping := options(t)
	stopping.Log = func(message string) {
		if strings.HasPrefix(message, "fitting") {
			cancel()
		}
	}
	_, err := audit.Run(ctx, tableOf(t, blobs(60, everyTenth)), audit.Files{}, stopping)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTextsWithAPretrainedNet(t *testing.T) {
	lines := []string{"text,label"}
	for i, text := range sentences(80) {
		lines = append(lines, fmt.Sprint(text, ",", i%2))
	}
	lines[1] = strings.TrimSuffix(lines[1], "0") + "1"
	config := curbench.Config{Data: file(t, "a.csv", strings.Join(lines, "\n")), Net: "bert"}
	config.Pretrained = testnet.Checkpoint(t, "bert")
	// Its weights are random, so the blend must rely on the words.
	r := run(t, config, audit.Files{})
	if first := r.Examples[0]; len(r.Features) != 2 || first.ID != "0" || r.Flagged != 1 || r.Agreement < 0.95 {
		t.Errorf("%v; first is %+v", r.Summary(), first)
	}
}

func TestGeneratedGraphs(t *testing.T) {
	testenv.Full(t)
	r := run(t, curbench.Config{Data: "motifs-noise-0.4", Seed: 3}, audit.Files{})
	wrong, found := 0.0, 0.0
	for _, e := range r.Examples {
		if e.Label != e.OriginalLabel {
			wrong++
			if e.Flagged {
				found++
			}
		}
	}
	if found < 0.75*wrong || found < 0.85*float64(r.Flagged) {
		t.Errorf("%v of %v wrong labels are found: %v", found, wrong, r.Summary())
	}
}
