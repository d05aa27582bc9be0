// Package hooks finds the mistakes that would keep a method's hook from ever being called.
package hooks

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Check compares a method with interfaces that have one function each. The method need not
// implement them, but a function that has a hook's name must be that hook.
func Check(method any, contracts ...reflect.Type) error {
	if method == nil {
		return nil
	}
	t := reflect.TypeOf(method)
	for _, contract := range contracts {
		if t.Implements(contract) {
			continue
		}
		hook := contract.Method(0)
		wanted := hook.Name + strings.TrimPrefix(hook.Type.String(), "func")
		if has(t, hook.Name) {
			return fmt.Errorf("%v.%s has the wrong signature; write %s", t, hook.Name, wanted)
		}
		if t.Kind() == reflect.Struct && has(reflect.PointerTo(t), hook.Name) {
			return fmt.Errorf("the hook %s is one of *%v; pass a pointer to the struct", hook.Name, t)
		}
		if parts := embeddedWith(t, contract); len(parts) > 1 {
			return fmt.Errorf("%v gets %s from %s, and Go then calls neither; write %s to call them",
				t, hook.Name, strings.Join(parts, " and "), wanted)
		}
	}
	return nil
}

// Taking is for hooks with everyday names. It leaves out the contracts whose name the method uses for
// a function that takes no T.
func Taking[T any](method any, contracts ...reflect.Type) []reflect.Type {
	if method == nil {
		return nil
	}
	return slices.DeleteFunc(contracts, func(contract reflect.Type) bool {
		own, found := reflect.TypeOf(method).MethodByName(contract.Method(0).Name)
		return found && !slices.ContainsFunc(slices.Collect(own.Type.Ins()), func(in reflect.Type) bool {
			return in == reflect.TypeFor[T]() || in == reflect.TypeFor[*T]()
		})
	})
}

func has(t reflect.Type, name string) bool {
	_, found := t.MethodByName(name)
	return found
}

// embeddedWith names the embedded fields, at any depth, that implement a contract.
func embeddedWith(t, contract reflect.Type) (names []string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, f := range reflect.VisibleFields(t) {
		if f.Anonymous && (f.Type.Implements(contract) || reflect.PointerTo(f.Type).Implements(contract)) {
			names = append(names, f.Name)
		}
	}
	return names
}
