package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/setup"
)

// Record is run.json: the resolved config, and all else that changes the result. A field that is
// added must be left out when empty, and the others keep their keys and their order, or stored runs
// would no longer be found under their hash.
type Record struct {
	Format int `json:"format"`
	// Config has the setting in the name of its Data, the recipe's epochs and rate where the user gave
	// none, and no Precision or Schedule that is the default. Reviews also counts a person's Decisions.
	setup.Config
	// Outside says that the net was trained in its owner's loop. Data and Net are then only names, there
	// are no weights, and a BatchSize or LearningRate that the owner did not tell is 0.
	Outside bool `json:"outside,omitempty"`

	// Path is where a user's own data lay. The data's hash covers that and the DataOptions.
	Path string `json:"path,omitempty"`

	NetRevision    int `json:"net_revision"`
	MethodRevision int `json:"method_revision"`
	// Hashes holds those of the data, of the pretrained files, of the teacher's config, of the
	// executable where the net or the method has no revision, and under "param.NAME" of what a
	// parameter's path leads to.
	Hashes map[string]string `json:"hashes"`
}

// Keys in Hashes.
const (
	Executable = "executable" // the program itself
	Source     = "source"     // the code of a method in Python
	Words      = "words"      // the revision of a frozen head that reads them
	Labels     = "labels"     // a setting's human labels, and a person's answers
	First      = "first"      // the run whose scores a refit has
	// Control leads to the run whose cost a control has. It is also the Method of a control.
	Control = "control"
)

// Hash identifies the run. In it a file counts by its content, not its path.
func (r Record) Hash() string {
	r.Pretrained = ""
	r.Path = ""
	r.Decisions = nil
	r.DataOptions = data.Options{}
	r.Params = maps.Clone(r.Params)
	maps.DeleteFunc(r.Params, func(name string, _ any) bool { return r.Hashes["param."+name] != "" })
	text, _ := json.Marshal(r) // its numbers are finite
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

var unsafeInName = regexp.MustCompile(`^[.-]|[^\pL\pN._-]+`)

// Name returns that of the run's folder.
func (r Record) Name() string {
	net := r.Net
	if strings.Contains(net, "/") || r.Outside {
		net = fmt.Sprintf("%.48s", unsafeInName.ReplaceAllString(path.Base(net), "_"))
	}
	if r.Freeze {
		net += "-frozen"
	}
	if r.Reviews > 0 {
		net += fmt.Sprint("_checked", r.Reviews)
	}
	if r.Refit {
		net += "_refit"
	}
	return fmt.Sprintf("%s_%s_%s_seed%d_%.10s", NamePrefix(r.Data), net, r.Method, r.Seed, r.Hash())
}

// NamePrefix returns how the names of a dataset's runs begin.
func NamePrefix(dataset string) string {
	return fmt.Sprintf("%.48s", unsafeInName.ReplaceAllString(dataset, "_"))
}

// Card is model.json: what it takes, beside the weights and the files next to it, to use the net on
// new data.
type Card struct {
	Format       int         `json:"format"`
	Net          string      `json:"net"`
	Domain       data.Domain `json:"domain"`
	Classes      []string    `json:"classes"`
	Architecture any         `json:"architecture"`
	// Inputs is the Form of the examples.
	Inputs json.RawMessage `json:"inputs,omitempty"`
}
