package data_test

import (
	"errors"
	"testing"

	"github.com/curbench-go/curbench/data"
	_ "github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestNamesHaveOneSpelling(t *testing.T) {
	for given, want := range map[string]string{
		"NCI1": "nci1", "nci1-Noise-.40": "nci1-noise-0.4", "nci1-noise-0": "nci1", "nci1-imbalance-1": "nci1",
		"ogbg-molhiv-imbalance-5e1": "molhiv-imbalance-50", "mutag-noise-1": "mutag-noise-1",
		"nci1-noise-Pair-4e-1": "nci1-noise-pair-0.4", "nci1-noise-symmetric-0.4": "nci1-noise-0.4",
		"nci1-noise-pair-0-noisy-valid": "nci1", "nci1-noise-.2-noisy-valid": "nci1-noise-0.2-noisy-valid",
		"nci1-imbalance-10-noise-.2": "nci1-noise-0.2-imbalance-10", "nci1-noise-0-imbalance-2": "nci1-imbalance-2",
		"nci1-noise-pair-0.2-noisy-valid-imbalance-2": "nci1-noise-pair-0.2-noisy-valid-imbalance-2",
		"cifar-10-noise-human-worst-noisy-valid":      "cifar10-noise-human-worst-noisy-valid",
	} {
		if name, err := data.ParseName(given); err != nil || name.String() != want {
			t.Errorf("%s: %v, %v; want %s", given, name.Setting, err, want)
		} else if dataset, setting := data.CutSetting(want); dataset != name.Source.Name || setting != name.Setting {
			t.Errorf("%s is cut into %s and %v", want, dataset, setting)
		}
	}
}

func TestWrongNames(t *testing.T) {
	for given, want := range map[string]string{
		"nci": `did you mean "nci1"`, "nci-noise-0.4": `did you mean "nci1"`, "nci1-nose-0.4": `did you mean "noise"`,
		"nci1-noise-1.5": "from 0 to 1", "nci1-noise-nan": "from 0 to 1", "nci1-noise": "from 0 to 1",
		"nci1-imbalance-0.5": "at least 1", "nci1-imbalance-inf": "at least 1", "nci1-noise-0.1-noise-0.2": "twice",
		"nci1-noise-0.1-imbalance-2-noise-0.2": "at least 1", "cifar10-noise-human-worst-imbalance-2": "no imbalance",
		"nci1-noise-par-0.4": `did you mean "pair"`, "nci1-noise-pair": "as in noise-0.4 or noise-pair-0.4",
		"cifar10-noise-human-worse": `did you mean "human-worst"`, "nci1-imbalance-2-noisy-valid": "at least 1",
	} {
		_, err := data.ParseName(given)
		if testenv.WantError(t, err, want); !errors.Is(err, usage.Err) {
			t.Errorf("%s is not called a wrong call", given)
		}
	}
}
