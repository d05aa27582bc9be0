package sweep

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
)

// An axis is one of the settings of a run.
type axis struct {
	name     string
	defaults []string
	// list says that its values are not alternatives, but together make one, as a pair of columns does.
	// set is given them with listSeparator between.
	list bool
	set  func(c *curbench.Config, text string) error
}

const listSeparator = "\n"

// axes lists them all. The later ones vary faster.
var axes = slices.Concat([]axis{{name: "data", set: setData}}, dataAxes(), []axis{
	{name: "net", set: setNet},
	{name: "pretrained", set: func(c *curbench.Config, text string) error {
		c.Pretrained = text
		return nil
	}},
	{name: "freeze", set: func(c *curbench.Config, text string) error { return truth(&c.Freeze, text) }},
	{name: "epochs", set: func(c *curbench.Config, text string) error {
		return number(&c.Epochs, text, 1, 1e6)
	}},
	{name: "batch-size", set: func(c *curbench.Config, text string) error {
		return number(&c.BatchSize, text, 1, math.MaxInt32)
	}},
	{name: "lr", set: func(c *curbench.Config, text string) error {
		return number(&c.LearningRate, text, 1e-30, 1e30)
	}},
	{name: "schedule", set: func(c *curbench.Config, text string) error {
		return word(&c.Schedule, "schedule", text, setup.Schedules())
	}},
	{name: "precision", set: func(c *curbench.Config, text string) error {
		return word(&c.Precision, "precision", text, tensor.Precisions())
	}},
	{name: "noise", set: func(c *curbench.Config, text string) error {
		return number(&c.Noise, text, 0, 1)
	}},
	{name: "noise-kind", set: func(c *curbench.Config, text string) error {
		return word(&c.NoiseKind, "kind of noise", text, data.NoiseKinds())
	}},
	{name: "valid-labels", set: func(c *curbench.Config, text string) error {
		return word(&c.ValidLabels, "kind of validation labels", text, setup.ValidLabels())
	}},
	{name: "imbalance", set: func(c *curbench.Config, text string) error {
		return number(&c.Imbalance, text, 1, 1e9)
	}},
	{name: "seeds", defaults: []string{"42", "666", "777", "888", "999"}, set: setSeed},
	{name: "method", defaults: []string{"base"}, set: setMethod},
	{name: "control", set: setControl},
})

// Keys lists what Set takes beside METHOD.KEY. They are the names of the command's flags.
func Keys() (keys []string) {
	for _, a := range axes {
		keys = append(keys, a.name)
	}
	return keys
}

// dataAxes has one for each field of data.Options.
func dataAxes() (axes []axis) {
	for i, field := range option.Fields(&data.Options{}) {
		_, list := field.Target().(*[]string)
		set := func(c *curbench.Config, text string) error {
			texts := []string{text}
			if list {
				texts = strings.Split(text, listSeparator)
			}
			if err := option.Fields(&c.DataOptions)[i].Set(texts...); err != nil {
				return err
			}
			_, err := c.DataOptions.Check()
			return err
		}
		axes = append(axes, axis{name: field.Name, list: list, set: set})
	}
	return axes
}

func setData(c *curbench.Config, text string) error {
	c.Data = text
	_, err := data.ParseName(text)
	return err
}

func setNet(c *curbench.Config, text string) error {
	c.Net = text
	_, err := model.Find(text)
	return err
}

// setControl comes after setMethod. Base has no control.
func setControl(c *curbench.Config, text string) error {
	err := truth(&c.Control, text)
	c.Control = c.Control && c.Method != "base"
	return err
}

func truth(target *bool, text string) (err error) {
	if *target, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
		return usage.Errorf("%q is neither true nor false", text)
	}
	return nil
}

func setSeed(c *curbench.Config, text string) error {
	seed, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return usage.Errorf("%q is not a whole number", text)
	}
	c.Seed = seed
	return nil
}

func setMethod(c *curbench.Config, text string) error {
	spec, err := method.Lookup(text)
	if err != nil {
		return err
	}
	c.Method = spec.Name
	return nil
}

func word(target *string, kind, text string, valid []string) error {
	if !slices.Contains(valid, strings.ToLower(text)) {
		return usage.Unknown(kind, text, valid)
	}
	*target = text
	return nil
}

func number[T int | float64](target *T, text string, least, most float64) error {
	kind := "number"
	if _, whole := any(target).(*int); whole {
		kind = "whole number"
	}
	value, err := strconv.ParseFloat(text, 64)
	inside := value >= least && value <= most
	if err != nil || !inside || float64(T(value)) != value {
		return usage.Errorf("%q is not a %s from %v to %v", text, kind, least, most)
	}
	*target = T(value)
	return nil
}
