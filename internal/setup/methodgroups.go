package setup

import (
	"slices"
	"strings"

	"github.com/curbench-go/curbench/method"
)

// paperMethods is base, and the paper's fifteen.
var paperMethods = strings.Fields("base spl ttcl mcl screener_net lre mw_net dcl lgl " +
	"dds dihcl superloss cbs c2f adaptive_cl efficient_train")

// MethodGroup returns the methods that a word stands for, or nil if it names no group.
func MethodGroup(word string) []string {
	switch strings.ToLower(word) {
	case "all", "paper":
		return paperMethods
	case "new":
		return slices.Concat([]string{"base"}, newMethods())
	case "every":
		return slices.Concat(paperMethods, newMethods())
	}
	return nil
}

// newMethods lists those beyond the paper, but for any that cannot run with its defaults, as scores.
func newMethods() (names []string) {
	for _, spec := range method.Specs() {
		_, err := spec.Configure(nil, 200)
		if err == nil && !slices.Contains(paperMethods, spec.Name) {
			names = append(names, spec.Name)
		}
	}
	return names
}
