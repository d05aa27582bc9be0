package loopserver

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/wire"
)

// The Python package's tests compare every method with our own loop, through this server.

// call returns a message with the bytes of some slices.
func call(t *testing.T, kind, fields string, numbers ...any) string {
	t.Helper()
	var payload bytes.Buffer
	for _, slice := range numbers {
		testenv.Must(t, binary.Write(&payload, binary.NativeEndian, slice))
	}
	return fmt.Sprintf("%s %d %s\n%s", kind, payload.Len(), fields, &payload)
}

func TestASessionAsksForLogitsAndGivesAGradient(t *testing.T) {
	const config = `{"method": "spl", "params": {"grow_epochs": 2}, "labels": [0, 1], "epochs": 2,` +
		`"data": "d", "net": "n", "metric": "accuracy"}`
	exchanges := []struct{ send, want string }{
		{call(t, "begin", "null"), "error: \"the call \\\"begin\\\" is out of place"},
		{call(t, "open", `{"seed": "x"}`), "seed: expected a whole number, and got a string"},
		{call(t, "open", `{"teacher_shape": [9, 9]}`), "lacks the values of a 9 × 9 matrix"},
		{call(t, "open", config), `"needs_logits":true`},
		{call(t, "step", "null"), "no epoch is under way"},
		{call(t, "begin", "null"), "logits: [0,1]"},
		{call(t, "error", "null"), "the net gave no logits"},
		{call(t, "begin", "null"), "logits: [0,1]"},
		{call(t, "done", "[2, 2]", []float32{0, 5, 0, 5}), `"ids":[1]`},
		{call(t, "step", "null", []int64{1}, []float32{0, 0, 0}), "3 logits are not those of"},
		// The gradient is p − onehot, and the loss ln 2.
		{call(t, "step", "null", []int64{1}, []float32{0, 0}), "done: 0 [0.500 -0.500 0.693]"},
		{call(t, "end", "0.5"), "done: 2"},
		{call(t, "finish", `{"test": null}`), `"score":0.5`},
	}
	var in, out bytes.Buffer
	for _, e := range exchanges {
		in.WriteString(e.send)
	}
	testenv.Must(t, Serve(t.Context(), &in, &out))

	out.Next(len(greeting) + 2)
	answers := wire.New(&out, nil)
	for i, e := range exchanges {
		m, err := answers.Read()
		testenv.Must(t, err)
		got := fmt.Sprintf("%s: %s %.3f", m.Kind, bytes.TrimSpace(m.Fields), m.Payload)
		if !strings.Contains(got, e.want) {
			t.Errorf("answer %d is %s, which lacks %s", i, got, e.want)
		}
	}
}

func TestOtherInputIsRefused(t *testing.T) {
	err := Serve(t.Context(), strings.NewReader("hello\n"), &bytes.Buffer{})
	testenv.WantError(t, err, "this command is for the Python package")
}
