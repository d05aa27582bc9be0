// Package registry keeps datasets, nets and methods by name.
package registry

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// Names become parts of folder names and of comma-separated flags.
var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)

// Registry maps names, in any letter case, to values.
type Registry[T any] struct {
	Kind string // for messages

	mutex  sync.RWMutex
	names  []string
	byName map[string]T
	yields map[string]bool
}

// Add registers a value. It panics on a name that is taken or malformed.
func (r *Registry[T]) Add(value T, name string, aliases ...string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.byName == nil {
		r.byName, r.yields = map[string]T{}, map[string]bool{}
	}
	for _, n := range append([]string{name}, aliases...) {
		if r.yields[n] {
			delete(r.yields, n)
			delete(r.byName, n)
			r.names = slices.DeleteFunc(r.names, func(other string) bool { return other == n })
		}
		if _, taken := r.byName[n]; taken || !validName.MatchString(n) {
			panic(fmt.Sprintf("cannot register the %s %q: a name must be new, and of lower-case letters, digits, _ and -", r.Kind, n))
		}
		r.byName[n] = value
	}
	r.names = append(r.names, name)
	slices.Sort(r.names)
}

// AddYielding registers a value whose name a later Add may take.
func (r *Registry[T]) AddYielding(value T, name string) {
	r.Add(value, name)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.yields[name] = true
}

// Yields reports whether a name's value is one of AddYielding.
func (r *Registry[T]) Yields(name string) bool {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return r.yields[name]
}

// Get returns the value of a name or alias.
func (r *Registry[T]) Get(name string) (T, error) {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	value, ok := r.byName[strings.ToLower(name)]
	if !ok {
		return value, usage.Unknown(r.Kind, name, r.names)
	}
	return value, nil
}

// All returns the values in the order of their names.
func (r *Registry[T]) All() (values []T) {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	for _, name := range r.names {
		values = append(values, r.byName[name])
	}
	return values
}
