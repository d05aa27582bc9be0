package setup

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/method"
)

const noisy = "noisy"

// dataName takes the setting from the data's name and the config's own fields.
func dataName(c Config) (data.Name, error) {
	name, err := data.ParseName(c.Data)
	if err != nil {
		return name, err
	}
	name.Source = name.Source.With(c.DataOptions)
	if name.Setting, err = withLevels(name.Setting, c); err != nil {
		return name, err
	}
	if name.Setting, err = withDetails(name.Setting, c); err != nil {
		return name, err
	}
	name.Setting, err = withReviews(name.Setting, c)
	return name, err
}

// withLevels takes the config's noise and imbalance, where the data's name does not give them.
func withLevels(s data.Setting, c Config) (data.Setting, error) {
	switch {
	case c.Noise != 0 && s.Noisy():
		return s, usage.Errorf("give the noise once: in the data's name, or as --noise")
	case c.Imbalance != 0 && s.Imbalance != 0:
		return s, usage.Errorf("give the imbalance once: in the data's name, or as --imbalance")
	}
	given, err := data.ParseSetting(fmt.Sprint("noise-", c.Noise, "-imbalance-", cmp.Or(c.Imbalance, 1)))
	s.Noise = cmp.Or(s.Noise, given.Noise)
	s.Imbalance = cmp.Or(s.Imbalance, given.Imbalance)
	return s, err
}

// withDetails takes the config's kind of noise and validation labels.
func withDetails(s data.Setting, c Config) (data.Setting, error) {
	kind, valid := strings.ToLower(c.NoiseKind), strings.ToLower(c.ValidLabels)
	switch {
	case s.NoiseKind != "" && kind != "" && kind != s.NoiseKind:
		return s, usage.Errorf("the data's name asks for %s noise, and --noise-kind for %s", s.NoiseKind, kind)
	case s.NoisyValid && valid != "" && valid != noisy:
		return s, usage.Errorf("the data's name asks for noisy validation labels, and --valid-labels does not")
	}
	s.NoiseKind = cmp.Or(s.NoiseKind, kind)
	s.NoisyValid = s.NoisyValid || valid == noisy
	return s.Check()
}

// settingApplies says why the data cannot be given its setting, if so.
func settingApplies(name data.Name) error {
	if err := name.Source.Allows(name.Setting); err != nil {
		return usage.Errorf("%s noise %w: %w", name.Setting.NoiseKind, method.ErrNotApplicable, err)
	}
	return nil
}

// In returns the config with a setting in its own fields.
func In(c Config, s data.Setting) Config {
	c.Noise = s.Noise
	c.Imbalance = s.Imbalance
	c.NoiseKind = s.NoiseKind
	c.ValidLabels = ""
	if s.NoisyValid {
		c.ValidLabels = noisy
	}
	return c
}

// SettingOf is the reverse of In.
func SettingOf(c Config) data.Setting {
	return data.Setting{
		Noise:      c.Noise,
		Imbalance:  c.Imbalance,
		NoiseKind:  c.NoiseKind,
		NoisyValid: c.ValidLabels == noisy,
	}
}

// HasNoise reports whether the config's setting changes labels, or has a mistake.
func HasNoise(c Config) bool {
	name, err := dataName(c)
	return err != nil || name.Setting.Noisy()
}

// DescribesNoise reports whether the config asks for other noise than the default.
func DescribesNoise(c Config) bool {
	return !strings.EqualFold(cmp.Or(c.NoiseKind, "symmetric"), "symmetric") || strings.EqualFold(c.ValidLabels, noisy)
}

// ErrNoNoise is for a command that describes noise, and has none.
var ErrNoNoise = usage.Errorf("--noise-kind and --valid-labels change nothing without noise; " +
	"add --noise P (labels that come with the data are taken as they are, right or wrong)")
