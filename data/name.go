package data

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Name is a dataset in a setting.
type Name struct {
	Source  *Source
	Setting Setting
}

// String returns the one spelling of the name that runs are stored under.
func (n Name) String() string {
	if n.Setting == (Setting{}) {
		return n.Source.Name
	}
	return n.Source.Name + "-" + n.Setting.String()
}

var withSetting = regexp.MustCompile(`^(.+?)-([a-z]+)-(.*)$`)

// RegisterYielding adds a dataset under a name that users' own data may well have, such as "news". A file or
// folder of that name comes first, and Register may take the name.
func RegisterYielding(source Source) { sources.AddYielding(&source, source.Name) }

// ParseName reads DATASET or DATASET-SETTING, with a setting as for ParseSetting. The dataset is a
// registered name, in any letter case, or else a path. RegisterYielding turns that order round.
func ParseName(name string) (Name, error) {
	n, err := ParseRegistered(name)
	if err == nil && !sources.Yields(n.Source.Name) {
		return n, nil
	}
	path, setting := name, Setting{}
	if _, missing := os.Stat(path); missing != nil {
		path, setting = cutPath(name)
	}
	switch _, missing := os.Stat(path); {
	case missing == nil:
		source, err := sourceAt(path)
		return Name{source, setting}, err
	case n.Source == nil && strings.ContainsAny(path, `./\`):
		return n, usage.Errorf("cannot read the data: %w", missing)
	}
	return n, err
}

// cutPath is CutSetting for a path whose own name may end as a setting does.
func cutPath(name string) (path string, setting Setting) {
	for _, start := range slices.Backward(settingStart.FindAllStringIndex(name, -1)) {
		_, missing := os.Stat(name[:start[0]])
		if setting, err := ParseSetting(name[start[0]+1:]); err == nil && missing == nil {
			return name[:start[0]], setting
		}
	}
	return CutSetting(name)
}

// ParseRegistered is ParseName for a name that is no path.
func ParseRegistered(name string) (Name, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	source, err := lookUp(name)
	if err == nil {
		return Name{Source: source}, nil
	}
	// A dataset's own name may hold hyphens, so each is tried as the start of the setting.
	for i, c := range name {
		if c != '-' {
			continue
		}
		if source, missing := lookUp(name[:i]); missing == nil {
			setting, err := ParseSetting(name[i+1:])
			return Name{source, setting}, err
		}
	}
	if parts := withSetting.FindStringSubmatch(name); parts != nil {
		_, err = sources.Get(parts[1])
	}
	if err != nil {
		err = fmt.Errorf("%w, a TUDataset's name, or a path", err)
	}
	return Name{}, err
}

// CutSetting splits what Name.String returned, whether or not its dataset is known to this program.
func CutSetting(name string) (dataset string, setting Setting) {
	for _, start := range settingStart.FindAllStringIndex(name, -1) {
		if setting, err := ParseSetting(name[start[0]+1:]); err == nil && start[0] > 0 {
			return name[:start[0]], setting
		}
	}
	return name, setting
}
