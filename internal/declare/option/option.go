// Package option reads settings from the tags of a struct, so that one field gives a flag with its
// check and its completion, an axis of sweeps, a key of their files, the words that describe a run,
// and the command that repeats it:
//
//	flag:"image-size"      the name
//	help:"…"               shown by --help
//	range:"(0,1]"          as for a method's parameter
//	choices:"none crop"    likewise
//	default:"fp32"         the flag's default, if it is not the zero value
//	except:"audit"         the commands that lack the flag, or have one of their own by its name
//	axis:"seeds"           its name in a sweep, if that is another
//	vary:"2"               in a sweep a higher one varies faster, and else a later field
//	tuned:"%v schedule"    recommend tunes it, and names a candidate with this; journals hold the names
//
// A field is a string, an int, an int64, a float64, a bool or a list of strings.
package option

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/curbench-go/curbench/internal/declare/param"
)

// Field is one setting of one struct.
type Field struct {
	*declaration
	value reflect.Value
}

// declaration is what a field's tags say.
type declaration struct {
	param.Rule
	// Key is its name in JSON.
	Key                        string
	Help, Default, Axis, Tuned string
	Except                     []string
	Vary                       int

	omitEmpty bool
	index     []int
}

// declared holds the declarations of each type, since a plan checks thousands of configs.
var declared sync.Map

// Fields lists the settings of a pointer to a struct, and of the structs in it. It passes over a field
// whose flag is "-", and panics on one without a flag.
func Fields(options any) []Field {
	owner := reflect.ValueOf(options).Elem()
	known, ok := declared.Load(owner.Type())
	if !ok {
		known = declarationsOf(owner.Type(), nil)
		declared.Store(owner.Type(), known)
	}
	declarations := known.([]*declaration)
	fields := make([]Field, len(declarations))
	for i, d := range declarations {
		fields[i] = Field{declaration: d, value: owner.FieldByIndex(d.index)}
	}
	return fields
}

func declarationsOf(owner reflect.Type, outer []int) (all []*declaration) {
	for f := range owner.Fields() {
		name := f.Tag.Get("flag")
		index := slices.Concat(outer, f.Index)
		switch {
		case f.Type.Kind() == reflect.Struct:
			all = append(all, declarationsOf(f.Type, index)...)
		case name == "":
			panic(fmt.Sprintf("%v.%s has no flag", owner, f.Name))
		case name != "-":
			key, omit, _ := strings.Cut(f.Tag.Get("json"), ",")
			vary, _ := strconv.Atoi(f.Tag.Get("vary"))
			all = append(all, &declaration{
				Rule:      param.RuleOf(name, f.Tag),
				Key:       key,
				Help:      f.Tag.Get("help"),
				Default:   f.Tag.Get("default"),
				Axis:      cmp.Or(f.Tag.Get("axis"), name),
				Tuned:     f.Tag.Get("tuned"),
				Except:    strings.Fields(f.Tag.Get("except")),
				Vary:      vary,
				omitEmpty: omit != "",
				index:     index,
			})
		}
	}
	return all
}

// Target returns a pointer to the field, which is a *string for any type of string.
func (f Field) Target() any {
	address := f.value.Addr()
	if f.value.Kind() == reflect.String {
		address = address.Convert(reflect.TypeFor[*string]())
	}
	return address.Interface()
}

// Value returns what the field holds.
func (f Field) Value() any { return f.value.Interface() }

// String returns the value as a user would write it.
func (f Field) String() string {
	if list, ok := f.Value().([]string); ok {
		return strings.Join(list, ",")
	}
	return fmt.Sprint(f.Value())
}

// IsSet reports whether the field is not empty.
func (f Field) IsSet() bool {
	if f.value.Kind() == reflect.Slice {
		return f.value.Len() > 0
	}
	return !f.value.IsZero()
}

// Differs reports whether the field is set, and not to its default.
func (f Field) Differs() bool { return f.IsSet() && f.String() != f.Default }

// Set checks and takes a value as a user writes it. A list takes several.
func (f Field) Set(texts ...string) error {
	if list, ok := f.Target().(*[]string); ok {
		*list = texts
		return nil
	}
	return f.Parse(texts[0], f.Target())
}

// Check holds each field that is set to its range or choices, and gives it its one spelling. A field
// that JSON omits when empty is emptied at its default, so that a new one leaves hashes as they were.
func Check(options any) error {
	for _, f := range Fields(options) {
		if (f.Range != "" || len(f.Choices) > 0) && f.IsSet() {
			if err := f.Set(f.String()); err != nil {
				return err
			}
		}
		if f.omitEmpty && f.Default != "" && !f.Differs() {
			f.value.SetZero()
		}
	}
	return nil
}

// Describe gives the name and the value of each setting that differs from its default.
func Describe(options any) string {
	var parts []string
	for _, f := range Fields(options) {
		if f.Differs() && f.String() != "" {
			parts = append(parts, f.Name, f.String())
		}
	}
	return strings.Join(parts, " ")
}

// Arguments returns the words of a command line that give the field its value.
func (f Field) Arguments() (words []string) {
	flag := "--" + f.Name
	switch value := f.Value().(type) {
	case bool:
		if !value {
			flag += "=false"
		}
		return []string{flag}
	case []string:
		for _, item := range value {
			if item == "" || strings.ContainsAny(item, ",\"\r\n") { // such a flag reads a line of CSV
				item = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
			}
			words = append(words, flag, item)
		}
		return words
	}
	return []string{flag, f.String()}
}
