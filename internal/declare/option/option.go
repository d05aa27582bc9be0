// Package option reads settings from the tags of a struct, so that one field gives a flag of run, an
// axis of sweeps, a key of their files and the words that describe a run:
//
//	flag:"image-size"   the name
//	help:"…"            shown by --help
//
// A field is a string, an int, a bool or a list of strings. Its zero value takes the default.
package option

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Field is one setting of one struct.
type Field struct {
	Name string
	Help string
	// Key is its name in JSON.
	Key string

	value reflect.Value
}

// Fields lists the settings of a pointer to a struct, and of the structs in it. It passes over a field
// whose flag is "-", and panics on one without a flag.
func Fields(options any) (fields []Field) {
	for f, value := range reflect.ValueOf(options).Elem().Fields() {
		name := f.Tag.Get("flag")
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case value.Kind() == reflect.Struct:
			fields = append(fields, Fields(value.Addr().Interface())...)
		case name == "":
			panic(fmt.Sprintf("%T.%s has no flag", options, f.Name))
		case name != "-":
			fields = append(fields, Field{Name: name, Help: f.Tag.Get("help"), Key: key, value: value})
		}
	}
	return fields
}

// Target returns the field as a *string, *int, *bool or *[]string.
func (f Field) Target() any {
	address := f.value.Addr()
	if f.value.Kind() == reflect.String { // it may have a type of its own
		address = address.Convert(reflect.TypeFor[*string]())
	}
	return address.Interface()
}

// Value returns what the field holds.
func (f Field) Value() any { return f.value.Interface() }

// IsSet reports whether the field is not at its default.
func (f Field) IsSet() bool {
	if f.value.Kind() == reflect.Slice {
		return f.value.Len() > 0
	}
	return !f.value.IsZero()
}

// Set takes a value as a user writes it. A list takes several, and a number must be above 0.
func (f Field) Set(texts ...string) error {
	switch target := f.Target().(type) {
	case *[]string:
		*target = texts
	case *string:
		*target = texts[0]
	case *int:
		number, err := strconv.ParseFloat(texts[0], 64)
		if err != nil || number < 1 || number != float64(int32(number)) {
			return usage.Errorf("%q is not a whole number above 0", texts[0])
		}
		*target = int(number)
	case *bool:
		on, err := strconv.ParseBool(strings.ToLower(texts[0]))
		if err != nil {
			return usage.Errorf("%q is neither true nor false", texts[0])
		}
		*target = on
	}
	return nil
}

// Describe gives the name and the value of each setting that is not at its default.
func Describe(options any) string {
	var parts []string
	for _, f := range Fields(options) {
		text := fmt.Sprint(f.value.Interface())
		if list, ok := f.Target().(*[]string); ok {
			text = strings.Join(*list, ",")
		}
		if !f.value.IsZero() && text != "" {
			parts = append(parts, f.Name, text)
		}
	}
	return strings.Join(parts, " ")
}
