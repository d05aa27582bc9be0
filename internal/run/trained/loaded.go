package trained

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// Model is a finished run's net, which stays loaded. Several goroutines may use it, and take turns on its
// device. It needs the run's folder no more, and writes no file.
type Model struct {
	run         *predictor
	env         *setup.Env
	calibration Calibration

	mutex sync.Mutex
	work  frozen.Work // its Device is nil once the model is closed
	best  *model.Snapshot
	// net is nil until there are examples to fit it to, and body unless it is frozen.
	net  *model.Net
	body *frozen.Loaded
}

// Load reads all that a run predicts with.
func Load(ctx context.Context, dir string, env *setup.Env) (*Model, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	return p.load(ctx, env)
}

func (p *predictor) load(ctx context.Context, env *setup.Env) (*Model, error) {
	precision, err := p.precision()
	if err != nil {
		return nil, err
	}
	return p.loadIn(ctx, precision, env)
}

func (p *predictor) loadIn(ctx context.Context, precision string, env *setup.Env) (_ *Model, err error) {
	if err := p.Opened.Verify(store.Model); err != nil {
		return nil, err
	}
	m := &Model{run: p, env: new(*env)}
	m.env.Store.CacheDir = "" // the features of new data would only fill the disk
	if m.calibration, err = ReadCalibration(p.Opened, len(p.card.Classes)); err != nil {
		return nil, err
	}
	if m.best, err = p.Folder.ReadBest(); err != nil {
		return nil, err
	}
	if m.work, err = openDevice(precision, m.env); err != nil {
		return nil, err
	}

	blank, err := p.blank()
	if blank != nil && err == nil {
		err = m.use(ctx, &data.Dataset{Examples: blank}, func(*model.Net) error { return nil })
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// blank returns an example for a net that is planned from files, and otherwise nil.
func (p *predictor) blank() (data.Examples, error) {
	switch {
	case p.card.Domain == data.Text:
		return text.Blank(p.card.Inputs)
	case p.card.Domain == data.Vision && p.net.ByModel:
		return vision.NewSet([]image.Image{image.NewGray(image.Rect(0, 0, 1, 1))}, 32), nil
	}
	return nil, nil //nolint:nilnil // the first examples serve
}

// Classes returns their names, in the order of the probabilities.
func (m *Model) Classes() []string { return slices.Clone(m.run.card.Classes) }

// Close releases the device, once the call that is under way has ended.
func (m *Model) Close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.work.Device == nil {
		return
	}
	m.free()
	m.work.Device.Close()
	m.work.Device, m.best = nil, nil
}

func (m *Model) free() {
	if m.net != nil {
		m.net.Free()
	}
	if m.body != nil {
		m.body.Free()
	}
	m.net, m.body = nil, nil
}

// use gives new examples the form and the classes of training, and lends a function the net that reads
// them. It adds the net's warnings to theirs.
func (m *Model) use(ctx context.Context, d *data.Dataset, with func(net *model.Net) error) (err error) {
	card := &m.run.card
	examples, ok := d.Examples.(data.Portable)
	if !ok || d.Examples.Domain() != card.Domain {
		return usage.Errorf("the run's net reads %s data, not examples of the type %T", card.Domain, d.Examples)
	}
	if d.Examples, err = examples.Conform(card.Inputs); err != nil {
		return err
	}
	d.Classes = m.Classes()

	m.mutex.Lock()
	defer m.mutex.Unlock()
	defer device.Recover(&err)
	if m.work.Device == nil {
		return errors.New("the model has been closed")
	}
	m.run.Dataset = d
	defer func() { m.run.Dataset = nil }()
	inputs, warnings, err := m.inputs(ctx, d)
	if err != nil {
		return err
	}
	d.Warnings = slices.Concat(d.Warnings, warnings)
	return with(m.net.Reading(inputs))
}

// inputs also sees to it that there is a net for them.
func (m *Model) inputs(ctx context.Context, d *data.Dataset) (data.Inputs, []string, error) {
	p := m.run
	switch {
	case m.body != nil:
		return m.body.Reread(ctx, d)
	case m.net != nil && p.Plan.Reread != nil:
		return p.Plan.Reread(ctx, d)
	}
	if err := p.planVerified(ctx, p.net, m.env); err != nil {
		return nil, nil, err
	}
	// A graph net takes its shortcuts by its graphs, and a user's own net may hold on to its examples.
	if m.net == nil || p.card.Domain == data.Graph || p.net.Revision == 0 {
		if err := m.restore(); err != nil {
			return nil, nil, err
		}
	}
	return p.Plan.Inputs, p.Plan.Warnings, nil
}

func (m *Model) restore() (err error) {
	p := m.run
	m.free()
	if err := p.RestoreWords(); err != nil {
		return err
	}
	if m.net, err = p.Plan.Restore(m.work.Device, len(p.card.Classes), m.best); err != nil {
		return p.Folder.Damaged(store.Best, "it does not fit the net: "+err.Error())
	}
	if p.Plan.Reread != nil { // the net is for good, and may be large
		m.best = nil
	}
	if p.Record.Freeze {
		m.body, err = frozen.Load(p.Body, p.Head, m.work)
	}
	return err
}
