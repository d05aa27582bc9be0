package data

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Setting is what is done to the training split: imbalance, noise, both in that order, or nothing.
type Setting struct {
	// Noise is the probability that a label becomes another. Human labels have none.
	Noise float64
	// Imbalance is the ratio of the largest class to the smallest.
	Imbalance float64
	// NoiseKind is one of NoiseKinds, or "" for symmetric.
	NoiseKind string
	// NoisyValid gives the validation labels the same kind of noise.
	NoisyValid bool
}

const (
	symmetric  = "symmetric"
	pair       = "pair"
	asymmetric = "asymmetric"
	instance   = "instance"
	human      = "human" // it starts the name of each set of human labels

	noisyValid = "-noisy-valid"
)

// NoiseKinds lists the ways in which labels can be wrong. Those from "human" on are people's labels.
func NoiseKinds() []string {
	return []string{
		symmetric, pair, asymmetric, instance, human,
		"human-aggregate", "human-random1", "human-random2", "human-random3", "human-worst",
	}
}

func (s Setting) isHuman() bool { return strings.HasPrefix(s.NoiseKind, human) }

// Noisy reports whether the setting changes labels.
func (s Setting) Noisy() bool { return s.Noise > 0 || s.isHuman() }

// String returns "standard", or what ParseSetting takes.
func (s Setting) String() string {
	number := func(x float64) string { return "-" + strconv.FormatFloat(x, 'f', -1, 64) }
	var parts []string
	if s.Noisy() {
		text := "noise"
		if s.NoiseKind != "" {
			text += "-" + s.NoiseKind
		}
		if s.Noise > 0 {
			text += number(s.Noise)
		}
		if s.NoisyValid {
			text += noisyValid
		}
		parts = append(parts, text)
	}
	if s.Imbalance > 1 {
		parts = append(parts, "imbalance"+number(s.Imbalance))
	}
	return cmp.Or(strings.Join(parts, "-"), "standard")
}

// Check refuses a kind of noise that is unknown or does not go with the rest, and returns the setting
// in its one spelling. Without noise, its kind and NoisyValid mean nothing, and are cleared.
func (s Setting) Check() (Setting, error) {
	s.NoiseKind = strings.ToLower(s.NoiseKind)
	switch {
	case s.NoiseKind != "" && !slices.Contains(NoiseKinds(), s.NoiseKind):
		return s, usage.Unknown("kind of noise", s.NoiseKind, NoiseKinds())
	case s.isHuman() && (s.Noise != 0 || s.Imbalance != 0):
		return s, usage.Errorf("%s labels are a setting of their own, and take no rate of noise "+
			"and no imbalance", s.NoiseKind)
	case !s.Noisy():
		return Setting{Imbalance: s.Imbalance}, nil
	case s.NoiseKind == symmetric:
		s.NoiseKind = ""
	}
	return s, nil
}

// ParseSetting reads imbalance-R, noise-P, noise-KIND-P, or noise-KIND for human labels. Noise may be
// followed by -noisy-valid. Noise and imbalance may both be given, in either order.
func ParseSetting(text string) (Setting, error) {
	second := settingStart.FindStringIndex(text)
	if second == nil {
		return parsePart(text)
	}
	noise, imbalance := text[:second[0]], text[second[0]+1:]
	if strings.HasPrefix(noise, "imbalance") {
		noise, imbalance = imbalance, noise
	}
	if strings.HasPrefix(noise, "imbalance") || strings.HasPrefix(imbalance, "noise") {
		return Setting{}, usage.Errorf("%q gives noise or imbalance twice", text)
	}
	noisy, err := parsePart(noise)
	if err != nil {
		return Setting{}, err
	}
	uneven, err := parsePart(imbalance)
	if err != nil {
		return Setting{}, err
	}
	noisy.Imbalance = uneven.Imbalance
	return noisy.Check()
}

var settingStart = regexp.MustCompile(`-(noise|imbalance)-`)

func parsePart(text string) (Setting, error) {
	switch word, rest, _ := strings.Cut(text, "-"); word {
	case "noise":
		return parseNoise(rest)
	case "imbalance":
		return parseImbalance(rest)
	default:
		return Setting{}, usage.Unknown("setting", word, []string{"noise", "imbalance"})
	}
}

var kindAndRate = regexp.MustCompile(`^([a-z]+)-(.*)$`)

func parseNoise(text string) (s Setting, err error) {
	text, s.NoisyValid = strings.CutSuffix(text, noisyValid)
	if strings.HasPrefix(text, human) {
		s.NoiseKind = text
		return s.Check()
	}
	if parts := kindAndRate.FindStringSubmatch(text); parts != nil {
		s.NoiseKind, text = parts[1], parts[2]
	}
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate >= 0 && rate <= 1) {
		return Setting{}, usage.Errorf("noise must be a number from 0 to 1, "+
			"as in noise-0.4 or noise-pair-0.4, not %q", text)
	}
	s.Noise = math.Abs(rate) // it may be −0
	return s.Check()
}

func parseImbalance(text string) (Setting, error) {
	ratio, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || !(ratio >= 1) || math.IsInf(ratio, 0):
		return Setting{}, usage.Errorf("imbalance must be a ratio of at least 1, "+
			"as in imbalance-50, not %q", text)
	case ratio == 1:
		return Setting{}, nil
	}
	return Setting{Imbalance: ratio}, nil
}

// Allows says why the source cannot be given a setting, if so.
func (s *Source) Allows(setting Setting) error {
	switch kind := setting.NoiseKind; {
	case kind == instance && s.Domain != Vision:
		return fmt.Errorf("it is for images, and %s is %s data", s.Name, s.Domain)
	case kind == asymmetric && s.Confusions == nil:
		return fmt.Errorf("it needs to know which classes are alike, as in cifar10 and cifar100; "+
			"for %s there is pair noise", s.Name)
	case setting.isHuman() && s.Human == nil:
		return fmt.Errorf("%s has no such labels; cifar10 and cifar100 do", s.Name)
	case setting.isHuman() && !slices.Contains(s.Human.Kinds, kind):
		return fmt.Errorf("the human labels of %s are %s", s.Name, strings.Join(s.Human.Kinds, ", "))
	}
	return nil
}
