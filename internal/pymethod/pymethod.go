// Package pymethod runs methods that are written in Python, each in a process of its own. The other end
// is python/src/curbench/_worker.py.
//
// A call is answered with "done" or "error". Before that the worker may ask the questions of ask.go.
package pymethod

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/method"
)

// declaration is what a worker says of a method.
type declaration struct {
	Name, Summary, Source string
	Hooks                 []string
	Fields                []parameter
	AsksJudge             bool `json:"asks_judge"`
}

// parameter has its default as a user would write it.
type parameter struct{ Name, Kind, Default string }

var kinds = map[string]reflect.Type{
	"bool":  reflect.TypeFor[bool](),
	"int":   reflect.TypeFor[int](),
	"float": reflect.TypeFor[float64](),
	"str":   reflect.TypeFor[string](),
	"ints":  reflect.TypeFor[[]int](),
}

// Register adds the methods in some files: Python's source, or what the package made of a user's objects.
func Register(files ...string) error {
	for _, given := range files {
		file, err := filepath.Abs(given)
		if err != nil {
			return err
		}
		w, found, err := hire(file)
		if err != nil {
			return usage.Errorf("%w", err)
		}
		w.release()
		for _, d := range found {
			if err := d.register(file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d declaration) register(file string) error {
	if _, err := method.Lookup(d.Name); err == nil || setup.MethodGroup(d.Name) != nil {
		return usage.Errorf(`there is a method called %s already; rename the class, or give it name = "my_%s"`,
			d.Name, d.Name)
	}
	spec := method.Spec{
		Name:     d.Name,
		Summary:  d.Summary,
		Kind:     method.Reweighting,
		Revision: 1,
		File:     file,
		Source:   d.Source,
		New:      func() any { return &remote{declaration: d, file: file, values: d.defaults()} },
	}
	if slices.Contains(d.Hooks, "select") {
		spec.Kind = method.Selection
	}
	if d.AsksJudge {
		spec.Needs = []method.Need{method.NeedsJudge}
	}
	method.Register(spec)
	return nil
}

// defaults returns a pointer to a struct, as a method in Go would have declared it.
func (d declaration) defaults() any {
	var fields []reflect.StructField
	for i, p := range d.Fields {
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("P", i),
			Type: kinds[p.Kind],
			Tag:  reflect.StructTag(fmt.Sprintf("param:%q", p.Name)),
		})
	}
	values := reflect.New(reflect.StructOf(fields))
	for i, p := range d.Fields {
		// The worker declares no value that could not be parsed.
		_ = param.Rule{}.Parse(p.Default, values.Elem().Field(i).Addr().Interface())
	}
	return values.Interface()
}
