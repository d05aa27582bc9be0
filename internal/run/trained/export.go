package trained

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"

	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// Export writes a run's pretrained net with its best weights into a new folder, and returns the Python that
// loads it. The softmax of its logits is the run's probabilities.
func Export(ctx context.Context, dir, target string, options setup.Options) (python string, err error) {
	p, err := openPredictor(dir)
	if err != nil {
		return "", err
	}
	calibration, err := ReadCalibration(p.Opened, len(p.card.Classes))
	if err != nil {
		return "", err
	}
	var trained model.Trained
	if p.Record.Freeze {
		trained, err = p.readFrozen(ctx, options)
	} else {
		trained, err = p.readFineTuned()
	}
	if err != nil {
		return "", err
	}
	trained.Classes = p.card.Classes
	trained.MaxTokens = cmp.Or(p.Record.DataOptions.MaxTokens, protocol.MaxTokens)
	trained.Scale, trained.Biases = calibration.Scale, calibration.Biases

	python, err = trained.Export(target)
	if errors.Is(err, atomicfile.ErrTaken) {
		return "", usage.Errorf("%s is there already, and is not an empty folder; give a new one", target)
	}
	return python, err
}

// readFrozen needs the pretrained model, as predicting does.
func (p *predictor) readFrozen(ctx context.Context, options setup.Options) (model.Trained, error) {
	options.Device = "cpu" // the weights are only copied
	env := setup.NewEnv(options)
	m, err := p.loadIn(ctx, "fp32", env)
	if err != nil {
		return model.Trained{}, err
	}
	defer m.Close()
	if m.body == nil {
		return model.Trained{}, usage.Errorf("no library has the architecture of %s", p.card.Net)
	}
	if precision, _ := p.precision(); precision == "int8" {
		env.Logf("the run's features were computed in int8 and the export's are in fp32, so their " +
			"probabilities differ a little; a run with --precision fp32 is exported exactly")
	}
	return m.body.Fold(m.best)
}

func (p *predictor) readFineTuned() (trained model.Trained, err error) {
	if !p.Folder.Has(path.Join(store.Model, "config.json")) {
		return trained, usage.Errorf("%s is trained from scratch, and no library has its architecture; "+
			"its weights are in %s, under PyTorch's names", p.card.Net, p.Folder.Path(store.Best))
	}
	if trained.Weights, err = p.Folder.ReadBest(); err != nil {
		return trained, err
	}
	entries, err := os.ReadDir(p.Folder.Path(store.Model))
	trained.Files = map[string][]byte{}
	for _, entry := range entries {
		name := path.Join(store.Model, entry.Name())
		if name != store.ModelCard && err == nil {
			trained.Files[entry.Name()], err = p.Opened.Read(name)
		}
	}
	return trained, err
}
