package setup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/train"
)

// Choice is a Config whose names and values have been checked, as far as they can be without the
// data.
type Choice struct {
	Config Config
	Data   data.Name
	Net    *model.Spec
	Method *method.Spec
	Hooks  any // the configured method
	// Read is the data, if it was read to choose the net.
	Read *data.Dataset
}

// Resolve checks a config, and looks up its names.
func Resolve(config Config) (c Choice, err error) {
	if c.Config, err = CheckRecipe(config); err != nil {
		return c, err
	}
	if c.Data, err = dataName(config); err != nil {
		return c, err
	}
	if c.Net, err = netFor(config.Net, c.Data.Source); err != nil {
		return c, err
	}
	source := c.Data.Source.As(c.Net.Domain)
	if c.Net.ByModel {
		source = source.Streamed()
	}
	c.Data.Source = source
	if err := settingApplies(c.Data); err != nil {
		return c, err
	}
	if c.Config.DataOptions, err = source.Check(config.DataOptions); err != nil {
		return c, err
	}
	if err := c.checkPretrained(); err != nil {
		return c, err
	}
	if c.Method, err = method.Lookup(cmp.Or(config.Method, "base")); err != nil {
		return c, err
	}
	if config.Control && c.Method.Name == "base" {
		return c, usage.Errorf("a control is plain training at a method's cost; name one with --method")
	}
	if err := c.checkRefit(); err != nil {
		return c, err
	}
	// The recipe's epochs are known only later, and only scale defaults.
	if c.Hooks, err = c.Method.Configure(config.Params, cmp.Or(config.Epochs, 200)); err != nil {
		return c, err
	}
	return c, c.MethodApplies(source.Classes)
}

// IsPretrained reports whether the net has weights that can be frozen.
func (c Choice) IsPretrained() bool { return c.Net.Pretrained != "" && !c.Net.TokenizerOnly }

// ErrIntegers refuses int8 for a net that is trained.
var ErrIntegers = usage.Errorf("--precision int8 %w: it is for the features of a pretrained net with --freeze",
	method.ErrNotApplicable)

func (c Choice) checkPretrained() error {
	switch {
	case c.Config.Pretrained != "" && c.Net.ByModel:
		return usage.Errorf("--net names a pretrained model already, so leave --pretrained out")
	case c.Config.Pretrained != "" && c.Net.Pretrained == "":
		return usage.Errorf("%s is trained from scratch, and takes no pretrained model", c.Net.Name)
	case c.Config.Freeze && !c.IsPretrained():
		return usage.Errorf("--freeze %w: %s is trained from scratch, and has no pretrained weights to keep",
			method.ErrNotApplicable, c.Net.Name)
	case c.Config.Precision == "int8" && !c.IsPretrained():
		return ErrIntegers
	case c.Config.Freeze && c.Config.augments():
		return usage.Errorf("--freeze computes each image's features once, so it takes no --augment")
	}
	return nil
}

func (c Choice) checkRefit() error {
	switch {
	case !c.Config.Refit:
	case c.Config.Control:
		return usage.Errorf("a control is for comparing scores, and --refit adds none; leave one of them out")
	case c.Data.Setting != (data.Setting{}):
		return usage.Errorf("--refit makes a model for use, from the labels as given; leave out the made-up %s",
			c.Data.Setting)
	}
	return nil
}

// MethodApplies says why the method cannot train the net on so many classes, if so.
func (c Choice) MethodApplies(classes int) error {
	if c.Config.Freeze && c.Method.Domain == data.Vision && c.Net.Domain == data.Vision {
		return usage.Errorf("%s %w: it works on the images, and with --freeze only their features are left",
			c.Method.Name, method.ErrNotApplicable)
	}
	if slices.Contains(c.Method.Needs, method.NeedsAnswers) && !HasAnswers(c.Config) {
		return usage.Errorf("%s %w: it needs checked labels, from --decisions or --reviews",
			c.Method.Name, method.ErrNotApplicable)
	}
	return c.Method.Applies(c.Hooks, c.Net.Domain, classes)
}

// CheckRecipe checks each setting on its own, and returns the config with its batch size.
func CheckRecipe(c Config) (_ Config, err error) {
	if c.DataOptions, err = c.DataOptions.Check(); err != nil {
		return c, err
	}
	c.BatchSize = cmp.Or(c.BatchSize, protocol.BatchSize)
	err = option.Check(&c)
	if c.Reviews == 0 {
		c.ReviewBy = ""
	}
	return c, err
}

func netFor(name string, source *data.Source) (*model.Spec, error) {
	net, err := model.Find(name)
	if err != nil {
		return nil, err
	}
	if net.Domain == "" { // its config.json will tell
		net.Domain = data.Text
		if source.Domain == data.Vision {
			net.Domain = data.Vision
		}
	}
	if net.Domain == source.As(net.Domain).Domain {
		return net, nil
	}
	var fitting []string
	for _, spec := range model.Specs() {
		if spec.Domain == source.As(spec.Domain).Domain {
			fitting = append(fitting, spec.Name)
		}
	}
	return nil, usage.Errorf("%s %w: it is a %s net, and %s is %s data; use one of %s",
		net.Name, method.ErrNotApplicable, net.Domain, source.Name, source.Domain,
		strings.Join(fitting, ", "))
}

// spelled returns the config in its one spelling.
func (c Choice) spelled() Config {
	config := In(c.Config, c.Data.Setting)
	config.Data = c.Data.Source.String()
	config.Net = c.Net.Name
	config.Method = c.Method.Name
	if config.Precision == "fp32" && !c.IsPretrained() {
		config.Precision = ""
	}
	config.Params = nil
	if len(c.Config.Params) > 0 {
		config.Params = map[string]any{}
	}
	for _, field := range param.Fields(c.Hooks) {
		for key := range c.Config.Params {
			if field.Is(key) {
				config.Params[field.Name] = field.Value()
			}
		}
	}
	return config
}

// ResolveWithNet is Resolve for a config that may leave the net to its data.
func ResolveWithNet(ctx context.Context, config Config, env *Env) (Choice, error) {
	config, read, err := config.withNet(ctx, env.Options)
	if err != nil {
		return Choice{}, err
	}
	chosen, err := Resolve(config)
	chosen.Read = read
	return chosen, err
}

// TeacherName returns "" for a method without a teacher.
func (c Choice) TeacherName() string {
	if teacher := train.PartsOf(c.Hooks).Teacher; teacher != nil {
		return teacher()
	}
	return ""
}

// BaseTeacher returns the base run that the method learns from, if there is one.
func (c Choice) BaseTeacher() (base Choice, ok bool) {
	config := c.Config.Base()
	switch c.TeacherName() {
	case "clean":
		config.Data = c.Data.Source.String()
		config = In(config, data.Setting{})
		if c.Data.Setting != (data.Setting{}) {
			config = WithoutAnswers(config)
		}
	case "same":
	default:
		return base, false
	}
	base, err := Resolve(config)
	return base, err == nil
}

// CheckFor is Config.Check for a caller that has read the data, and knows the number of classes.
func CheckFor(c Config, classes int) (Config, error) {
	chosen, err := Resolve(c)
	if err != nil {
		return c, err
	}
	return chosen.spelled(), chosen.MethodApplies(classes)
}
