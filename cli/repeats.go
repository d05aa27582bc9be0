package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeats keeps a flag of one value, of a command or those below it, from being given two.
// pflag would keep the last.
func refuseRepeats(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		switch flag.Value.(type) {
		case listValue, pflag.SliceValue:
		default:
			flag.Value = singleValue{flag.Value, flag}
		}
	})
	for _, below := range command.Commands() {
		refuseRepeats(below)
	}
}

type singleValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (v singleValue) Set(text string) error {
	earlier := v.String()
	if err := v.Value.Set(text); err != nil {
		return err
	}
	if v.flag.Changed && v.String() != earlier {
		return repeatError{v.flag.Name, earlier, text}
	}
	return nil
}

type repeatError struct{ flag, first, second string }

func (e repeatError) Error() string {
	return fmt.Sprintf("--%s takes one value, and was given %q and %q", e.flag, e.first, e.second)
}
