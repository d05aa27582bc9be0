package review_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/review"
)

func TestAnswersInBulkCountInNoEstimate(t *testing.T) {
	d := blobDesk(t, 210)
	s := d.open()
	doubtful := d.list(s, review.Filter{Show: "doubtful", Limit: 10, Offset: 25})
	if doubtful.Total != 30 || len(doubtful.Items) != 5 {
		t.Fatalf("of 30 mistakes: %+v", doubtful)
	}
	if n, err := s.DecideAll(review.Filter{Show: "doubtful", Limit: 10}, review.Suggested, 0); n != 30 {
		t.Fatal(n, err)
	}
	if !strings.Contains(testenv.Read(t, d.file), "\nr7,k2,relabel,k1,bulk\n") {
		t.Error(testenv.Read(t, d.file))
	}
	if n, err := s.DecideAll(review.Filter{Show: "open"}, review.Keep, 0); n != 180 {
		t.Fatal(n, err)
	}
	if p := s.Progress(); p.Wrong != nil || p.Reviewed != 210 || len(d.next(s, 1)) != 0 {
		t.Errorf("%+v", p)
	}
	d.undo(s)

	// The sample is the one that a review without them has.
	testenv.Must(t, s.Close())
	s = d.open()
	plain := blobDesk(t, 210)
	unaided := plain.open()
	d.answer(s, 50)
	plain.answer(unaided, 50)
	if got, want := *s.Progress().WrongRange, *unaided.Progress().WrongRange; got != want {
		t.Errorf("the interval is %v, not %v", got, want)
	}
}

func TestSeveralTabsLoseNoAnswer(t *testing.T) {
	d := blobDesk(t, 120)
	s := d.open()
	var tabs errgroup.Group
	for tab := range 4 {
		tabs.Go(func() error {
			for row := tab; row < 120; row += 4 {
				id := fmt.Sprint("r", row)
				_, asked := s.Next(2)
				_, listed := s.List(review.Filter{Search: id})
				_, shown := s.Example(id)
				s.Progress()
				if err := errors.Join(asked, listed, shown, s.Decide(review.Decision{ID: id, Decision: review.Keep})); err != nil {
					return err
				}
			}
			return s.Settle(t.Context())
		})
	}
	testenv.Must(t, tabs.Wait())
	testenv.Must(t, s.Close())
	if p := d.open().Progress(); p.Kept != 120 {
		t.Errorf("%+v", p)
	}
}

func TestSkipsWidenTheIntervalAndDropsLeaveTheData(t *testing.T) {
	d := blobDesk(t, 20)
	s := d.open()
	testenv.Must(t, s.Decide(review.Decision{ID: "r0", Decision: "skip"}, review.Decision{ID: "r1", Decision: "skip"}))
	for _, id := range []string{"r2", "r3", "r4", "r7"} {
		d.decide(s, id, review.Drop, 0)
	}
	d.answer(s, 20) // r14 is wrong
	if p := s.Progress(); *p.Wrong != 1.0/14 || *p.WrongRange != [2]float64{1.0 / 16, 3.0 / 16} {
		t.Errorf("%v in %v", *p.Wrong, *p.WrongRange)
	}
}

func TestCopiesAreDroppedAtOnce(t *testing.T) {
	twin := func(id, value string) string { return id + "," + strings.Repeat(value+",", 4) + "k0\n" }
	d := deskWith(t, "set", "mlp", map[string]string{
		"set/train.csv": blobLines(0, 90) + twin("a1", "1.5") + twin("a2", "1.5") + twin("a3", "1.5") + twin("b1", "2.5"),
		"set/test.csv":  blobLines(90, 120) + twin("b2", "2.5") + twin("c1", "3.5") + twin("c2", "3.5"),
	})
	s := d.open()
	d.decide(s, "a2", review.Keep, 0)
	if p := s.Progress(); p.Copies != 4 || p.CopiesInTest != 1 || d.list(s, review.Filter{Show: "copies"}).Total != 7 {
		t.Fatalf("%+v", p)
	}
	const start = "id,label,decision,new_label,purpose\na2,k0,keep,,\n"
	_, err := s.DecideCopies(review.DropInTest)
	testenv.Must(t, err)
	d.wantFile(start + "test:b2,k0,drop,,bulk\n")
	d.undo(s)
	_, err = s.DecideCopies(review.KeepOne)
	testenv.Must(t, err)
	d.wantFile(start + "a1,k0,drop,,bulk\na3,k0,drop,,bulk\ntest:b2,k0,drop,,bulk\ntest:c2,k0,drop,,bulk\n")
	if p := s.Progress(); p.Copies != 0 || p.CopiesInTest != 0 {
		t.Errorf("%+v", p)
	}
}
