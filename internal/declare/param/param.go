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

// Is reports whether a key is one of the parameter's names, in any letter case.
func (f Field) Is(key string) bool {
	matches := func(name string) bool { return strings.EqualFold(name, key) }
	return matches(f.Name) || slices.ContainsFunc(f.Aliases, matches)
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
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
		if f.Scaled {
			scale(f.value, epochs)
		}
	}
	given := map[int]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Is(key) })
		switch {
		case len(fields) == 0:
			return usage.Errorf("%s has no parameters, so %q cannot be set", owner, key)
		case i < 0:
			return usage.Unknown(owner+" parameter", key, names)
		case given[i] != "":
			return usage.Errorf("%s and %s are the same parameter; set one", given[i], key)
		}
		given[i] = key
		if err := fields[i].set(strings.TrimSpace(Format(values[key]))); err != nil {
			return err
		}
	}
	return nil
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
