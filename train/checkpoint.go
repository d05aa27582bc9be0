package train

import (
	"archive/zip"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// A checkpoint is an uncompressed zip, which gives each part a checksum and lets large nets be
// written one tensor at a time. It holds a header, and a member of raw float32 for each tensor.
const (
	checkpointFormat = 1
	headerName       = "header.gob"
	bestPrefix       = "best/"
)

// header is saved under the names of its fields.
type header struct {
	Format int
	State  state
	// History is apart, as JSON, since gob cannot tell a pointer to 0 from nil.
	History   []byte
	Method    map[string][]byte
	AdamSteps map[string]int

	// Classes is 0, and the rest unset, for a net that lives elsewhere.
	Classes      int
	Smoothing    model.Smoothing
	Offset       []float32
	BestShapes   map[string][]int
	BestMetadata map[string]string
}

// member is a tensor under its name in the checkpoint.
type member struct {
	name   string
	tensor *tensor.Tensor
}

// tensors lists those to be saved, and the optimisers' moments by the name of their parameter.
func (r *Run) tensors() (members []member, moments map[string]*tensor.Moments) {
	moments = map[string]*tensor.Moments{}
	add := func(prefix string, entries []nn.Entry, optimizer *optim.Optimizer) {
		for _, e := range entries {
			name := prefix + e.Name
			members = append(members, member{name, e.Tensor})
			if !e.Learned {
				continue
			}
			if m := optimizer.Moments(e.Tensor); m != nil {
				moments[name] = m
				members = append(members, member{"mean/" + name, m.Mean})
				members = append(members, member{"square/" + name, m.Square})
			}
		}
	}
	if r.net != nil {
		add("net/", r.net.Entries(), r.optimizer)
	}
	for i, l := range r.learners {
		add(fmt.Sprint("learner", i, "/"), l.entries(), l.optimizer)
	}
	if r.state.Pass.Order != nil {
		members = append(members, member{"losses", r.losses})
	}
	return members, moments
}

func (r *Run) save() error {
	if r.job.Checkpoint == "" {
		return nil
	}
	r.tick()
	err := atomicfile.Write(r.job.Checkpoint, r.writeCheckpoint)
	r.lastTick = time.Now()
	r.lastSaved = r.lastTick
	return err
}

func (r *Run) writeCheckpoint(w io.Writer) error {
	members, moments := r.tensors()
	h, err := r.header(moments)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	var scratch weights.File
	for _, m := range members {
		scratch.Capture("", m.tensor)
		if err := writeValues(archive, m.name, scratch.Arrays[""].Values); err != nil {
			return err
		}
	}
	for name, array := range r.best.Arrays {
		if err := writeValues(archive, bestPrefix+name, array.Values); err != nil {
			return err
		}
	}
	file, err := archive.CreateHeader(&zip.FileHeader{Name: headerName, Method: zip.Store})
	if err != nil {
		return err
	}
	if err := gob.NewEncoder(file).Encode(h); err != nil {
		return err
	}
	return archive.Close()
}

func (r *Run) header(moments map[string]*tensor.Moments) (h header, err error) {
	h = header{
		Format:       checkpointFormat,
		State:        r.state,
		AdamSteps:    map[string]int{},
		BestShapes:   map[string][]int{},
		BestMetadata: r.best.Metadata,
	}
	if r.net != nil {
		h.Classes = r.net.Classes()
		h.Smoothing = r.net.Smoothing
		h.Offset = r.net.Offset
	}
	for name, m := range moments {
		h.AdamSteps[name] = m.Steps
	}
	for name, array := range r.best.Arrays {
		h.BestShapes[name] = array.Shape
	}
	if h.Method, err = param.SaveState(r.job.Method); err != nil {
		return h, err
	}
	h.History, err = json.Marshal(h.State.History)
	h.State.History = nil
	return h, err
}

func writeValues(archive *zip.Writer, name string, values []float32) error {
	file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err != nil {
		return err
	}
	_, err = file.Write(weights.Bytes(values))
	return err
}
