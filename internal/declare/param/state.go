package param

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// A method's state is every field that is neither a parameter nor tagged state:"-". It is saved
// without the method's help, so that no method can forget a part and resume wrongly.

// stateOf returns the fields of a method's state by their keys in a checkpoint.
func stateOf(method any) (map[string]reflect.Value, error) {
	owner := reflect.ValueOf(method).Elem()
	fields := map[string]reflect.Value{}
	for _, f := range stateFields(owner.Type(), nil, "") {
		if !plain(f.Type, 0) {
			return nil, fmt.Errorf("%T.%s cannot be saved in a checkpoint: keep to numbers, strings, "+
				"and slices, maps and structs of those with exported fields, "+
				`or tag it state:"-" and set it in Start`, method, f.path)
		}
		key := f.key(owner.Type())
		if _, taken := fields[key]; taken {
			return nil, fmt.Errorf(`%T saves two fields as %q; tag one state:"NAME"`, method, key)
		}
		// Reflection hides unexported fields, but not their addresses.
		address := owner.FieldByIndex(f.Index).Addr().UnsafePointer()
		fields[key] = reflect.NewAt(f.Type, address).Elem()
	}
	return fields, nil
}

// stateField is a field whose Index leads to it from the method.
type stateField struct {
	reflect.StructField
	path string // such as "pacing.weights"
}

// key is the field's tag, or its name or, if another field hides that name, its path.
func (f stateField) key(owner reflect.Type) string {
	if tag := f.Tag.Get("state"); tag != "" {
		return tag
	}
	if visible, ok := owner.FieldByName(f.Name); ok && slices.Equal(visible.Index, f.Index) {
		return f.Name
	}
	return f.path
}

// stateFields goes into embedded structs, and misses none of the fields that Go's rules hide.
func stateFields(t reflect.Type, index []int, prefix string) (fields []stateField) {
	for f := range t.Fields() {
		f.Index = slices.Concat(index, f.Index)
		_, isParam := f.Tag.Lookup("param")
		path := prefix + f.Name
		switch {
		case isParam || f.Tag.Get("state") == "-":
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			fields = append(fields, stateFields(f.Type, f.Index, path+".")...)
		default:
			fields = append(fields, stateField{f, path})
		}
	}
	return fields
}

// plain reports whether gob keeps all of a type.
func plain(t reflect.Type, depth int) bool {
	if depth > 8 {
		return false
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return plain(t.Elem(), depth+1)
	case reflect.Map:
		return plain(t.Key(), depth+1) && plain(t.Elem(), depth+1)
	case reflect.Struct:
		for f := range t.Fields() {
			if !f.IsExported() || !plain(f.Type, depth+1) {
				return false
			}
		}
		return t.NumField() > 0
	}
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

// SaveState encodes a method's state. It fails on a field that cannot be saved.
func SaveState(method any) (map[string][]byte, error) {
	if holder, ok := method.(Holder); ok {
		return holder.SaveState()
	}
	fields, err := stateOf(method)
	if err != nil {
		return nil, err
	}
	saved := map[string][]byte{}
	for key, field := range fields {
		if field.IsZero() {
			continue
		}
		var buffer bytes.Buffer
		if err := gob.NewEncoder(&buffer).EncodeValue(field); err != nil {
			return nil, fmt.Errorf("the method's state %q: %w", key, err)
		}
		saved[key] = buffer.Bytes()
	}
	return saved, nil
}

// LoadState is the reverse of SaveState. It fails on a saved field that the method no longer has.
func LoadState(method any, saved map[string][]byte) error {
	if holder, ok := method.(Holder); ok {
		return holder.LoadState(saved)
	}
	fields, err := stateOf(method)
	if err != nil {
		return err
	}
	for _, field := range fields {
		field.SetZero()
	}
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		field, known := fields[key]
		if !known {
			return fmt.Errorf(`it has the state %q, which %T lacks (tag a renamed field state:%q)`,
				key, method, key)
		}
		if err := gob.NewDecoder(bytes.NewReader(saved[key])).DecodeValue(field); err != nil {
			return fmt.Errorf("the method's state %q: %w", key, err)
		}
	}
	return nil
}
