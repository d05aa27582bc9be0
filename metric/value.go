package metric

import (
	"encoding/json"
	"math"
	"strconv"
)

// Value is a score that may be undefined or absent. Such a one is NaN, and null in JSON.
type Value float64

// Defined reports whether the value is a number.
func (v Value) Defined() bool { return !math.IsNaN(float64(v)) }

// String gives four decimals, or "undefined".
func (v Value) String() string {
	if !v.Defined() {
		return "undefined"
	}
	return strconv.FormatFloat(float64(v), 'f', 4, 64)
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value(math.NaN())
	return json.Unmarshal(text, (*float64)(v))
}
