// Package review_test times the review's page in Chromium, which must be on the path:
//
//	go test ./bench/review -bench Review -benchtime 250x
package review_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/review"
)

const examples, width, classes = 100_000, 64, 10

func npy(b *testing.B, kind, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", kind, shape)
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	file, err := binary.Append(append(file, header...), binary.LittleEndian, values)
	testenv.Must(b, err)
	return string(file)
}

// embeddings puts the row i around the axis i%classes, and draws a fifth of the labels anew.
func embeddings(b *testing.B) (path string) {
	stream := rand.New(rand.NewPCG(1, 2))
	x, y := make([]float32, examples*width), make([]int32, examples)
	for i := range x {
		x[i] = float32(stream.NormFloat64())
	}
	for i := range y {
		x[i*width+i%classes] += 4
		y[i] = int32(i % classes)
		if stream.IntN(5) == 0 {
			y[i] = stream.Int32N(classes)
		}
	}
	archive := testenv.Zip(b, map[string]string{
		"x.npy": npy(b, "<f4", fmt.Sprint(examples, ",", width), x),
		"y.npy": npy(b, "<i4", fmt.Sprint(examples, ","), y),
	})
	return filepath.Join(testenv.Folder(b, map[string]string{"embeddings.npz": archive}), "embeddings.npz")
}

// stopwatch measures from a key's event until the frame with the next example has been painted.
const stopwatch = `window.delays = [];
	let pressed;
	addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
	new MutationObserver(() =>
		requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - pressed))),
	).observe(document.getElementById("question"), { attributeFilter: ["data-id"] });`

// BenchmarkReview gives simulated true answers: first each as soon as its example is shown, so that the choice of
// questions is being renewed all the time, and then with pauses.
func BenchmarkReview(b *testing.B) {
	b.Setenv("CURBENCH_TEST_TOOLS", "1")
	config := curbench.Config{Data: embeddings(b), Seed: 42}
	s, err := review.Open(b.Context(), config, review.Request{}, curbench.Options{DataDir: b.TempDir()})
	testenv.Must(b, err)
	defer s.Close()
	ready := make(chan string)
	go func() {
		if err := s.Serve(b.Context(), 0, func(address string) { ready <- address }); err != nil {
			panic(err)
		}
	}()
	page := browser.Visit(b, <-ready, browser.Desktop)
	page.Await(`document.body.ariaBusy === "false"`)
	browser.Eval[struct{}](page, stopwatch)

	for _, pause := range []time.Duration{0, 200 * time.Millisecond} {
		b.Run(fmt.Sprint("pause=", pause), func(b *testing.B) { answer(b, s, page, pause) })
	}
}

// answer reports as "renewing" the share of the keys that came while the choice was being renewed.
func answer(b *testing.B, s *review.Session, page *browser.Page, pause time.Duration) {
	browser.Eval[int](page, "delays.length = 0")
	before := s.Progress().Reviewed
	atOnce, cancel := context.WithCancel(b.Context())
	cancel()
	keys, renewing := 0, 0
	for b.Loop() {
		row, err := strconv.Atoi(browser.Eval[string](page, `document.getElementById("question").dataset.id`))
		testenv.Must(b, err)
		if s.Settle(atOnce) != nil {
			renewing++
		}
		page.Press(strconv.Itoa(row % classes))
		keys++
		time.Sleep(pause)
		page.Await(fmt.Sprintf(`delays.length === %d && document.body.ariaBusy === "false"`, keys))
	}
	if saved := s.Progress().Reviewed - before; saved != keys {
		b.Fatalf("%d keys gave %d answers", keys, saved)
	}
	delays := slices.Sorted(slices.Values(browser.Eval[[]float64](page, "delays")))
	b.ReportMetric(0, "ns/op") // which would count the pauses
	b.ReportMetric(delays[keys/2], "ms-median")
	b.ReportMetric(delays[keys*95/100], "ms-p95")
	b.ReportMetric(delays[keys-1], "ms-most")
	b.ReportMetric(float64(renewing)/float64(keys), "renewing")
}
