// Package review asks a person about the labels whose answers tell most, and keeps the answers in a file of
// decisions.
//
//	review.go      a session's life
//	view.go        what it shows
//	choice.go      the judge, which renews the choice of questions in the background
//	questions.go   the next questions; neighbours.go and unusual.go say why they are asked
//	previews.go    the examples themselves; print.go writes questions as CSV
//	decide.go      answers, and taking them back; ledger.go and sheet.go keep them in a file, which paths.go names
//	list.go        searching, and deciding on many examples at once; copies.go does that for copies
//	progress.go    what the answers have bought; commands.go has the next steps
//	measure.go     the true score of a run, or the gain of one over another; runs.go opens them
//	server.go      the page's server
package review

import (
	"context"
	"sync"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/subject"
)

// Request says what a review is for.
type Request struct {
	// Decisions is the file of the answers, which need not exist. By default it lies beside the data.
	Decisions string
	// Measure has the folders of one or two runs, to ask about their test examples.
	Measure []string
	// ReadOnly is for a session that only puts questions, and takes no answers.
	ReadOnly bool
}

// Session is a review of one dataset. Its methods are safe for concurrent use, and only Settle and Close wait for
// the judge.
//
// A row is the dataset's, and a place is a position among the examples that are asked about.
type Session struct {
	about    About
	commands []Command
	// The list has all examples. asked lacks those of a test set that the data names.
	all, asked *subject.Subject
	rowOf      map[string]int // by id
	// These are by row. indexOf is the position among all, and both it and placeOf may be −1.
	indexOf, placeOf []int
	asker            *judge.Asker
	previews         *previews
	// A session has either a measure, or the other three.
	measure    *measure
	copies     copyGroups
	neighbours *neighbours
	habits     habits

	ctx                context.Context // ends with Close
	stop               func()
	background         sync.WaitGroup
	answered, nextUsed chan struct{} // wake the background's two loops

	mu      sync.Mutex
	ledger  *ledger
	answers map[int]subject.Answer // by row
	counted data.Answers           // by place, those that may stand in the sample
	changes int                    // to the answers, since Open
	steps   []step
	current *judge.Question // nil until Next has chosen it
	choice  *choice
}

// Open reads the data and the earlier answers, and fits a judge. Of the config it takes what an audit takes. To
// measure runs it takes only the seed and, if their data has moved, its path.
func Open(ctx context.Context, config curbench.Config, request Request, options curbench.Options) (_ *Session, err error) {
	s := &Session{answered: make(chan struct{}, 1), nextUsed: make(chan struct{}, 1)}
	s.ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	defer device.Recover(&err)

	if request.Measure != nil {
		s.measure, s.asked, err = openMeasure(ctx, request.Measure, config, options)
		s.all = s.asked
	} else if s.all, err = subject.Read(ctx, config, options); err == nil {
		s.asked = s.all.Asked()
	}
	if err != nil {
		return nil, err
	}
	s.indexOf, s.placeOf = s.all.Places(), s.asked.Places()
	s.rowOf = map[string]int{}
	for i, row := range s.all.Rows {
		s.rowOf[s.all.ID(i)] = row
	}
	s.asker = s.asked.NewAsker()

	if s.ledger, err = openLedger(s.all, request); err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		return nil, err
	}
	if _, err := s.all.DecidedOn().RememberVersion(); err != nil {
		return nil, err
	}
	s.about = About{
		Data:      s.all.Data.String(),
		File:      s.ledger.path,
		Classes:   s.all.Dataset.Classes,
		Examples:  len(s.asked.Rows),
		Measuring: append([]string{}, request.Measure...),
		Warnings:  append([]string{}, s.all.Dataset.Warnings...),
	}
	s.commands = s.nextSteps(config, options)
	if s.previews, err = newPreviews(ctx, s.all); err != nil {
		return nil, err
	}
	if s.measure != nil {
		s.choice = &choice{}
	} else if err := s.startJudge(ctx, request.ReadOnly); err != nil {
		return nil, err
	}
	s.background.Go(s.prepareQuestions)
	return s, nil
}

// Close lets another process have the file of decisions, which holds every answer already.
func (s *Session) Close() error {
	s.stop()
	s.background.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ledger != nil {
		s.ledger.close()
	}
	return nil
}

// About returns what stays the same through the review.
func (s *Session) About() About { return s.about }

// label returns a row's as it was given.
func (s *Session) label(row int) int { return s.all.Labels[s.indexOf[row]] }

func wake(loop chan struct{}) {
	select {
	case loop <- struct{}{}:
	default:
	}
}

// await reports false once the session is closed.
func (s *Session) await(loop chan struct{}) bool {
	select {
	case <-loop:
		return s.ctx.Err() == nil
	case <-s.ctx.Done():
		return false
	}
}
