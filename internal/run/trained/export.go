package trained

import (
	"cmp"
	"errors"
	"os"
	"path"

	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// Export writes a fine-tuned run's best weights into a new folder, and returns the Python that loads it.
func Export(dir, target string) (python string, err error) {
	trained, err := readTrained(dir)
	if err != nil {
		return "", err
	}
	python, err = trained.Export(target)
	if errors.Is(err, atomicfile.ErrTaken) {
		return "", usage.Errorf("%s is there already, and is not an empty folder; give a new one", target)
	}
	return python, err
}

func readTrained(dir string) (trained model.Trained, err error) {
	p, err := openPredictor(dir)
	switch {
	case err != nil:
		return trained, err
	case p.Record.Freeze:
		return trained, usage.Errorf("%s is frozen, so its pretrained model is as it was; export is for "+
			"a run without --freeze, and this one's head is in %s", dir, store.Best)
	case !p.Folder.Has(path.Join(store.Model, "config.json")):
		return trained, usage.Errorf("%s is trained from scratch, and no library has its architecture; "+
			"its weights are in %s, under PyTorch's names", p.card.Net, p.Folder.Path(store.Best))
	}

	trained.Classes = p.card.Classes
	trained.MaxTokens = cmp.Or(p.Record.DataOptions.MaxTokens, protocol.MaxTokens)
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
