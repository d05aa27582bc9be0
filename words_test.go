package curbench_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/train"
)

// wordRuns trains heads on texts whose class is told by a word that the net's vocabulary lacks.
func wordRuns(t *testing.T) *frozenRuns {
	table, draw := "text,size,label\n", rand.New(rand.NewPCG(1, 1))
	for row := range 400 {
		word := []string{"ψηλός", "κοντός", "βαρύς", "ζεστός"}[row%4]
		table += fmt.Sprintf("%c %s %c,%d,class%d\n", 'a'+draw.IntN(26), word, 'a'+draw.IntN(26), draw.IntN(9), row%4)
	}
	path := filepath.Join(testenv.Folder(t, map[string]string{"t.csv": table}), "t.csv")
	config := curbench.Config{Data: path, Net: testnet.Checkpoint(t, "sentence"), Freeze: true, Epochs: 6}
	return &frozenRuns{t: t, config: config, cache: t.TempDir()}
}

func TestAFrozenHeadReadsWordsThatItsNetDoesNotKnow(t *testing.T) {
	f := wordRuns(t)
	with, _, _ := f.run(1)
	f.config.NoWords = true
	without, _, _ := f.run(1)
	if with.Words == 0 || with.Score < 0.95 || without.Words != 0 || without.Score > 0.6 {
		t.Errorf("%d words score %v, and %d score %v", with.Words, with.Score, without.Words, without.Score)
	}
	if filepath.Base(with.Dir) == filepath.Base(without.Dir) {
		t.Errorf("both runs are %s", with.Dir)
	}

	// One text alone would make no terms, so they must be the run's.
	path := filepath.Join(testenv.Folder(t, map[string]string{"new.csv": "text,size,label\nx βαρύς y,3,class2\n"}), "new.csv")
	p, err := curbench.PredictFiles(t.Context(), with.Dir, path, data.Options{}, curbench.Options{})
	testenv.Must(t, err)
	if p.Probabilities[0][2] < 0.7 {
		t.Errorf("it predicts %v", p.Probabilities)
	}
	testenv.Must(t, os.WriteFile(filepath.Join(with.Dir, "model", "terms.bin"), []byte("cut"), 0o666))
	for range 2 { // with checksums, and without
		_, err = curbench.PredictFiles(t.Context(), with.Dir, path, data.Options{}, curbench.Options{})
		testenv.WantError(t, err, "terms.bin", "damaged")
		testenv.Must(t, os.RemoveAll(filepath.Join(with.Dir, "SHA256SUMS")))
	}
}

func TestEveryMethodTrainsAHeadWithWordsAlikeOnAnyThreads(t *testing.T) {
	f := wordRuns(t)
	f.config.Noise, f.config.Reviews = 0.2, 20
	for _, spec := range method.Specs() {
		if spec.Domain == data.Vision || spec.Name == "scores" {
			continue
		}
		f.config.Method = spec.Name
		result, weights, _ := f.run(1)
		if _, again, _ := f.run(3); again != weights || result.Words == 0 {
			t.Errorf("%s reads %d words, or has other weights on three threads", spec.Name, result.Words)
		}
	}
}

func TestAHeadWithWordsResumes(t *testing.T) {
	f := wordRuns(t)
	f.config.Method = "coteaching"
	_, weights, _ := f.run(1)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options := curbench.Options{Out: t.TempDir(), FeatureDir: f.cache}
	options.OnEpoch = func(train.Epoch, int) { stop() }
	if _, err := curbench.Run(ctx, f.config, options); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	resumed := false
	options.Log = func(message string) { resumed = resumed || strings.Contains(message, "resuming") }
	result, err := curbench.Run(t.Context(), f.config, options)
	testenv.Must(t, err)
	if !resumed || testenv.Read(t, result.Dir, "best.safetensors") != weights {
		t.Errorf("it resumed: %t; or it has other weights", resumed)
	}
}

// In training a word tells the class as well as the first letter does, but in validation it tells the other.
func TestWordsAreDroppedWhereValidationSaysSo(t *testing.T) {
	table := func(rows, shift int) string {
		lines, draw := []string{"text,label"}, rand.New(rand.NewPCG(1, uint64(shift)))
		for row := range rows {
			word := []string{"ψηλός κοντός", "βαρύς ζεστός"}[(row+shift)%2]
			lines = append(lines, fmt.Sprintf("%c %s %c %d,class%d", "ab"[row%2], word, 'c'+draw.IntN(24), row, row%2))
		}
		return strings.Join(lines, "\n")
	}
	f := wordRuns(t)
	f.config.Data = testenv.Folder(t, map[string]string{
		"train.csv": table(300, 0),
		"valid.csv": table(100, 1),
		"test.csv":  table(100, 2), // as in training, so it would speak for the words
	})
	result, weights, _ := f.run(1)
	again, err := curbench.Evaluate(t.Context(), result.Dir, curbench.Options{FeatureDir: f.cache})
	testenv.Must(t, err)
	f.config.NoWords = true
	if _, alone, _ := f.run(1); result.Words != 0 || weights != alone || again.Valid != result.Valid {
		t.Errorf("it reads %d words, and scores %v and then %v", result.Words, result.Valid, again.Valid)
	}
}
