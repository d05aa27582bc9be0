package cli

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/terminal"
	"github.com/curbench-go/curbench/train"
)

// display shows progress: a bar on a terminal, and lines otherwise, both with the time left. A nil one is
// silent.
type display struct {
	out      *os.File
	terminal bool

	task        string
	pace        pace
	done, total int64
	shown       time.Time
	bars        *mpb.Progress
	bar         *mpb.Bar
	caption     atomic.Value // the last epoch, in words
}

func newDisplay(out *os.File) *display {
	return &display{out: out, terminal: term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (d *display) log(message string) {
	if d != nil {
		d.close()
		fmt.Fprintln(d.out, terminal.Text(message))
	}
}

func (d *display) epoch(e train.Epoch, epochs int) {
	scores := fmt.Sprint("loss ", e.Loss)
	if e.Valid.Defined() { // a refit has no validation set
		scores += fmt.Sprint("  valid ", e.Valid)
	}
	brief := fmt.Sprintf("epoch %d/%d  %s", e.Epoch, epochs, scores)
	d.step(brief, fmt.Sprintf("epoch %d/%d  examples %d  %s  %s", e.Epoch, epochs, e.Examples, scores, quantity.Seconds(e.Seconds)))
}

// step shows a caption beside the bar or, without one, a line.
func (d *display) step(caption, line string) {
	switch {
	case d == nil:
	case d.terminal:
		d.caption.Store(terminal.Line(caption))
	default:
		d.shown = time.Now()
		fmt.Fprintln(d.out, terminal.Line(line)+d.timeLeft())
	}
}

func (d *display) progress(task string, done, total int64) {
	if task != d.task {
		d.close()
		d.task = task
		d.shown = time.Now()
		d.pace = pace{start: d.shown, first: done}
		if d.terminal {
			d.open()
		}
	}
	d.done, d.total = done, total
	// Steps come far more often than a bar is drawn. In a log, only a long silence is broken.
	switch since := time.Since(d.shown); {
	case d.terminal && since > 100*time.Millisecond:
		d.bar.SetTotal(total, false)
		d.bar.SetCurrent(min(done, total-1))
	case !d.terminal && since > time.Minute && total > 0:
		fmt.Fprintf(d.out, "%s: %.1f%%%s\n", terminal.Line(task), 100*float64(done)/float64(total), d.timeLeft())
	default:
		return
	}
	d.shown = time.Now()
}

// pace is when a task began, and how far it was then: a resumed one starts in the middle.
type pace struct {
	start time.Time
	first int64
}

// left is not known until the task has moved, nor without a total.
func (p pace) left(done, total int64) (rest time.Duration, known bool) {
	if done <= p.first || total <= 0 {
		return 0, false
	}
	return time.Duration(float64(time.Since(p.start)) * float64(total-done) / float64(done-p.first)), true
}

// timeLeft returns the end of a line, or "" if there is nothing to wait for.
func (d *display) timeLeft() string {
	rest, known := d.pace.left(d.done, d.total)
	if !known || rest < time.Second {
		return ""
	}
	return "  about " + quantity.Roughly(rest.Seconds()) + " left"
}

func (d *display) open() {
	pace := d.pace // the bar is drawn by another goroutine
	left := decor.Any(func(s decor.Statistics) string {
		rest, known := pace.left(s.Current, s.Total)
		if !known {
			return ""
		}
		return fmt.Sprintf("%3d%%  %v left  %s", 100*s.Current/s.Total, rest.Round(time.Second), d.caption.Load())
	})
	d.caption.Store("")
	d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithWidth(24))
	d.bar = d.bars.AddBar(0, mpb.PrependDecorators(decor.Name(terminal.Line(d.task))), mpb.AppendDecorators(left))
}

// close removes the bar, if there is one.
func (d *display) close() {
	if d == nil {
		return
	}
	if d.bar != nil {
		d.bar.Abort(true)
		d.bars.Wait()
	}
	d.task, d.bar = "", nil
	d.done, d.total = 0, 0
}
