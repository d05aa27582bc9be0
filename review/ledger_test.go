package review_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/review"
)

const decisionsHeader = "id,label,decision,new_label\n"

func TestEachAnswerIsInTheFileAndCanBeTakenBack(t *testing.T) {
	d := blobDesk(t, 60)
	s := d.open()
	if _, err := os.Stat(d.file); err == nil {
		t.Error("there is a file before any answer")
	}
	d.decide(s, "r1", review.Keep, 0)
	d.wantFile(decisionsHeader + "r1,k1,keep,\n")
	d.decide(s, "r0", review.Relabel, 0)
	d.decide(s, "r2", review.Relabel, 2)
	d.decide(s, "r3", review.Skip, 0)
	d.decide(s, "r1", review.Drop, 0)
	d.decide(s, "r2", review.Withdraw, 0)
	d.wantFile(decisionsHeader + "r1,k1,drop,\nr0,k1,relabel,k0\nr3,k0,skip,\n")

	for _, bad := range []review.Decision{{ID: "r99", Decision: "keep"}, {ID: "r4", Decision: "relabel", Class: 3}, {ID: "r4", Decision: "?"}} {
		if s.Decide(review.Decision{ID: "r5", Decision: review.Keep}, bad) == nil {
			t.Errorf("%v is taken", bad)
		}
	}
	if ids := slices.Concat(d.undo(s), d.undo(s), d.undo(s)); !slices.Equal(ids, []string{"r2", "r1", "r3"}) {
		t.Errorf("undone: %v", ids)
	}
	d.wantFile(decisionsHeader + "r1,k1,keep,\nr0,k1,relabel,k0\nr2,k2,keep,\n")
	if current := d.next(s, 1)[0].ID; current != "r3" {
		t.Errorf("the question after an undo is %s", current)
	}
}

func TestAFileOfTheUsersLosesNothing(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"a spreadsheet's": {
			"\ufeffsep=;\r\nNote;Decision;ID;new_label\r\n\"two\r\nlines\";\"KEEP\";r1;\r\nmine;;r0;\r\nkept;drop;r2\r\n;;;\r\ncaf\u00e9;skip;r4;",
			"\ufeffsep=;\r\nNote;Decision;ID;new_label;label\r\n\"two\r\nlines\";KEEP;r1;;\r\nmine;relabel;r0;k0;k1\r\nkept;;r2;;\r\n" +
				";;;;\r\ncaf\u00e9;skip;r4;;\r\n;keep;r5;;k2\r\n",
		},
		"true labels": {
			"id,label\nr7,k1\nr2,k2\n",
			decisionsHeader + "r7,k2,relabel,k1\nr0,k1,relabel,k0\nr5,k2,keep,\n",
		},
		"two, joined": {
			decisionsHeader + "r0,k1,skip,\n\"r1\",k1,keep,\n" + decisionsHeader + "r0,k1,drop,",
			decisionsHeader + "r0,k1,relabel,k0\n\"r1\",k1,keep,\n" + decisionsHeader + "r0,k1,relabel,k0\nr5,k2,keep,\n",
		},
		"an empty one": {"", decisionsHeader + "r0,k1,relabel,k0\nr5,k2,keep,\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := blobDesk(t, 60)
			d.write(c.before)
			s := d.open()
			d.wantFile(c.before)
			d.decide(s, "r0", review.Relabel, 0)
			d.decide(s, "r2", review.Withdraw, 0)
			d.decide(s, "r5", review.Keep, 0)
			d.wantFile(c.after)
			before := s.Progress()
			testenv.Must(t, s.Close())
			if after := d.open().Progress(); after.Reviewed != before.Reviewed || after.Relabelled != before.Relabelled {
				t.Errorf("the file gives %+v, not %+v", after, before)
			}
		})
	}
}

func TestAnEditFromOutsideIsKept(t *testing.T) {
	d := blobDesk(t, 60)
	s := d.open()
	d.decide(s, "r1", review.Keep, 0)
	d.write(decisionsHeader + "r1,k1,drop,\nr2,k2,skip,\n")
	d.decide(s, "r3", review.Keep, 0)
	d.wantFile(decisionsHeader + "r1,k1,drop,\nr2,k2,skip,\nr3,k0,keep,\n")
	if p := s.Progress(); p.Reviewed != 3 || p.Dropped != 1 {
		t.Errorf("%+v", p)
	}

	d.write(decisionsHeader + "r1,k1,dorp,\n")
	testenv.WantError(t, s.Decide(review.Decision{ID: "r4", Decision: review.Keep}), "line 2", "dorp")
	d.wantFile(decisionsHeader + "r1,k1,dorp,\n")
	testenv.Must(t, os.Remove(d.file))
	testenv.WantError(t, s.Decide(review.Decision{ID: "r4", Decision: review.Keep}), "moved or deleted")
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	d := blobDesk(t, 60)
	folder := filepath.Join(t.TempDir(), "answers")
	d.file = filepath.Join(folder, "answers.csv")
	testenv.Must(t, os.Mkdir(folder, 0o777))
	s := d.open()
	first := d.next(s, 1)[0].ID
	testenv.Must(t, os.Remove(folder))
	testenv.WantError(t, s.Decide(review.Decision{ID: first, Decision: review.Drop}), "cannot write")
	if p := s.Progress(); p.Reviewed != 0 || p.CanUndo || d.next(s, 1)[0].ID != first {
		t.Errorf("%+v", p)
	}
	testenv.Must(t, os.Mkdir(folder, 0o777))
	d.decide(s, "r1", review.Keep, 0)
	d.wantFile(decisionsHeader + "r1,k1,keep,\n")
}

func TestOneReviewWritesAFile(t *testing.T) {
	d := blobDesk(t, 60)
	first := d.open()
	_, err := d.try(review.Request{Decisions: d.file})
	testenv.WantError(t, err, "another review is writing")
	reading, err := d.try(review.Request{Decisions: d.file, ReadOnly: true})
	testenv.Must(t, err)
	testenv.WantError(t, reading.Decide(review.Decision{ID: "r1", Decision: review.Keep}), "takes no answers")
	testenv.Must(t, first.Close())
	d.decide(d.open(), "r1", review.Keep, 0)
}

func TestRowNumbersAreTiedToTheData(t *testing.T) {
	rows := regexp.MustCompile(`(?m)^\w+,`).ReplaceAllString(blobLines(0, 60), "")
	d := deskWith(t, "rows.csv", "mlp", map[string]string{"rows.csv": rows})
	d.write("id,decision\n3,drop\n")
	s := d.open()
	d.decide(s, "4", review.Drop, 0)
	if got := testenv.Read(t, d.file); strings.Count(got, ",v") != 2 || !strings.Contains(got, "data_version") {
		t.Errorf("the file is %q", got)
	}
	testenv.Must(t, s.Close())
	testenv.Must(t, os.WriteFile(d.config.Data, []byte(rows+"1,2,3,4,k0\n"), 0o666))
	_, err := d.try(review.Request{Decisions: d.file})
	testenv.WantError(t, err, "has changed")
}

func TestTheDefaultFileLiesBesideTheData(t *testing.T) {
	files := map[string]string{
		"rows.v2.csv": blobLines(0, 60), "set/train.csv": blobLines(0, 60), "set/test.csv": blobLines(60, 90),
	}
	for data, want := range map[string]string{
		"rows.v2.csv":           "rows.v2-decisions.csv",
		"rows.v2.csv-noise-0.2": "rows.v2-noise-0.2-seed42-decisions.csv",
		"set":                   "set-decisions.csv",
		"set/train.csv":         "set-train-decisions.csv",
	} {
		d := deskWith(t, data, "mlp", files)
		s, err := d.try(review.Request{})
		testenv.Must(t, err)
		if got := s.About().File; got != filepath.Join(filepath.Dir(d.file), want) {
			t.Errorf("%s has %s", data, got)
		}
	}

	d := deskWith(t, "set", "mlp", files)
	for name, want := range map[string]string{
		"set/answers.csv": "a part of the data", "answers.xlsx": "as CSV", "nowhere/answers.csv": "there is no folder",
	} {
		_, err := d.try(review.Request{Decisions: filepath.Join(filepath.Dir(d.file), name)})
		testenv.WantError(t, err, want)
	}
}
