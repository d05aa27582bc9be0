// Package param reads a method's parameters from the tags of its struct, so that parsing, checking,
// listing and the stored config all come from one declaration. Package method documents the tags.
package param

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// referenceEpochs is the length of the run that defaults counted in epochs are stated for.
const referenceEpochs = 200

// Auto is what a number with the tag auto holds while it is left to the method. It is written "auto".
const Auto = -1.0

// Field is one parameter of one struct.
type Field struct {
	Rule
	Aliases   []string
	Help      string
	Scaled    bool // its default grows with the number of epochs
	File      bool // it names a file whose content changes the result
	MayBeAuto bool
	// Was, unless nil, says that the parameter was added later, and which value behaves as the method
	// did before.
	Was *string

	value reflect.Value
	owner string // its method, within a stack
}

// Holder is a method whose parameters and state are not the fields of its own struct.
type Holder interface {
	Parameters() []Field
	SaveState() (map[string][]byte, error)
	LoadState(saved map[string][]byte) error
}

// Fields lists the parameters of a pointer to a struct. It panics on a malformed declaration.
func Fields(method any) (fields []Field) {
	if holder, ok := method.(Holder); ok {
		return holder.Parameters()
	}
	owner := reflect.ValueOf(method).Elem()
	for _, f := range reflect.VisibleFields(owner.Type()) {
		names, ok := f.Tag.Lookup("param")
		if !ok {
			continue
		}
		list := strings.Split(names, ",")
		field := Field{
			Rule:      RuleOf(list[0], f.Tag),
			Aliases:   list[1:],
			Help:      f.Tag.Get("help"),
			Scaled:    f.Tag.Get("scale") == "epochs",
			File:      f.Tag.Get("file") == "true",
			MayBeAuto: f.Tag.Get("auto") == "true",
			value:     owner.FieldByIndex(f.Index),
		}
		if !f.IsExported() {
			panic(fmt.Sprintf("the field of the parameter %s must be exported", field.Name))
		}
		if err := field.set(field.String()); err != nil {
			panic(fmt.Sprintf("the default of %T is wrong: %v", method, err))
		}
		if was, added := f.Tag.Lookup("was"); added {
			before := field
			before.value = reflect.New(f.Type).Elem()
			if err := before.set(was); err != nil {
				panic(fmt.Sprintf("a tag was of %T is wrong: %v", method, err))
			}
			field.Was = new(before.String())
		}
		fields = append(fields, field)
	}
	return fields
}

// Of returns the parameter as a stack has it, under the name METHOD.KEY.
func (f Field) Of(method string) Field {
	f.Name = method + "." + f.Name
	f.owner = method
	return f
}

// Key returns the name without its method's.
func (f Field) Key() string { return strings.TrimPrefix(f.Name, f.owner+".") }

// Is reports whether KEY or METHOD.KEY is one of the parameter's names, in any letter case. Only in a
// stack does a parameter know its method.
func (f Field) Is(key string) bool {
	method, bare, named := strings.Cut(key, ".")
	return f.isCalled(key) ||
		named && f.isCalled(bare) && (f.owner == "" || strings.EqualFold(method, f.owner))
}

func (f Field) isCalled(key string) bool {
	matches := func(name string) bool { return strings.EqualFold(name, key) }
	return matches(f.Key()) || slices.ContainsFunc(f.Aliases, matches)
}

// AsBefore reports whether the parameter was added later, and is at the value that changes nothing.
func (f Field) AsBefore() bool { return f.Was != nil && *f.Was == f.String() }

// Value returns the parameter's value, with a list in its written form.
func (f Field) Value() any {
	if f.value.Kind() == reflect.Slice || f.isAuto() {
		return f.String()
	}
	return f.value.Interface()
}

// String returns the value as a user would write it.
func (f Field) String() string {
	if f.isAuto() {
		return "auto"
	}
	return Format(f.value.Interface())
}

func (f Field) isAuto() bool { return f.MayBeAuto && f.value.Float() == Auto }

// Format returns a value as a user would write it.
func Format(value any) string {
	switch v := value.(type) {
	case []int:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(v), "[]"), " ", ":")
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// Apply scales the defaults that count epochs, and then sets the given values.
func Apply(method any, owner string, values map[string]any, epochs int) error {
	fields := Fields(method)
	for _, f := range fields {
		if f.Scaled {
			scale(f.value, epochs)
		}
	}
	given := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		field, err := Find(fields, owner, key)
		if err != nil {
			return err
		}
		if other := given[field.Name]; other != "" {
			return usage.Errorf("%s and %s are the same parameter; set one", other, key)
		}
		given[field.Name] = key
		if err := field.set(strings.TrimSpace(Format(values[key]))); err != nil {
			return err
		}
	}
	return nil
}

// Find returns the one among a method's parameters that a key stands for.
func Find(fields []Field, owner, key string) (found Field, err error) {
	var names, matches []string
	for _, f := range fields {
		names = append(names, f.Name)
		if f.Is(key) {
			found = f
			matches = append(matches, f.Name)
		}
	}
	method, _, named := strings.Cut(strings.ToLower(key), ".")
	switch {
	case named && !found.isCalled(key) && !slices.Contains(strings.Split(owner, "+"), method):
		err = usage.Errorf("%s is a parameter of %s, and the method is %s", key, method, owner)
	case len(fields) == 0:
		err = usage.Errorf("%s has no parameters, so %q cannot be set", owner, key)
	case len(matches) == 0:
		err = usage.Unknown(owner+" parameter", key, names)
	case len(matches) > 1:
		err = usage.Errorf("%s has more than one %s; set %s", owner, key, strings.Join(matches, " or "))
	}
	return found, err
}

func scale(value reflect.Value, epochs int) {
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			scale(value.Index(i), epochs)
		}
		return
	}
	value.SetInt(max(1, (value.Int()*int64(epochs)+referenceEpochs-1)/referenceEpochs))
}

func (f Field) set(text string) error {
	if f.MayBeAuto && strings.EqualFold(text, "auto") {
		f.value.SetFloat(Auto)
		return nil
	}
	return f.Parse(text, f.value.Addr().Interface())
}
