package review_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/tiff"

	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/subject"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/review"
)

func TestAReviewFindsTheMistakesAndTheirShare(t *testing.T) {
	d := deskWith(t, "set", "mlp", map[string]string{"set/train.csv": blobLines(0, 280), "set/test.csv": blobLines(280, 330)})
	s := d.open()
	if p := s.Progress(); p.Wrong != nil || p.WrongRange != nil || s.About().Examples != 280 {
		t.Fatalf("%+v, %+v", p, s.About())
	}
	asked := d.answer(s, 100)
	for i, q := range asked {
		leads := q.Suggested != nil || q.Doubt != nil || len(q.Neighbours) > 0 || len(q.Unusual) > 0
		if leads == q.Random || i < 50 && !q.Random || q.Split == "test" {
			t.Errorf("question %d is %+v", i, q)
		}
	}
	p := s.Progress()
	if p.Relabelled < 30 || p.WrongRange[0] > 1.0/7 || p.WrongRange[1] < 1.0/7 || len(p.Confusions) != 3 {
		t.Errorf("of 40 mistakes: %+v", p)
	}

	result, err := audit.Run(t.Context(), d.config, audit.Files{Decisions: []string{d.file}}, d.options)
	testenv.Must(t, err)
	if *result.Wrong != *p.Wrong || *result.WrongRange != *p.WrongRange {
		t.Errorf("the audit has %v, and the review %v", *result.WrongRange, *p.WrongRange)
	}
	testenv.Must(t, s.Settle(t.Context()))
	again, err := d.try(review.Request{Decisions: d.file, ReadOnly: true})
	testenv.Must(t, err)
	if got, want := idsOf(d.next(again, 20)), idsOf(d.next(s, 20)); !slices.Equal(got, want) {
		t.Errorf("from the file it asks %v, not %v", got, want)
	}

	if rest := d.answer(s, 200); len(rest) != 180 {
		t.Errorf("%d more questions", len(rest))
	}
	if p := s.Progress(); math.Abs(*p.Wrong-1.0/7) > 1e-12 || p.WrongRange[0] != p.WrongRange[1] {
		t.Errorf("with all answers it is %v", *p.WrongRange)
	}
}

func TestTheSampleDependsOnTheSeedAndTheIdsAlone(t *testing.T) {
	d := blobDesk(t, 120)
	want := idsOf(d.next(d.open(), 20))
	lines := strings.SplitAfter(strings.ReplaceAll(blobLines(0, 120), "k2", "k0"), "\n")
	slices.Reverse(lines[1:])
	other := deskWith(t, "rows.csv", "mlp", map[string]string{"rows.csv": strings.Join(lines, "")})
	if got := idsOf(other.next(other.open(), 20)); !slices.Equal(got, want) {
		t.Errorf("it asks %v, not %v", got, want)
	}
	other = blobDesk(t, 120)
	other.config.Seed = 1
	if slices.Equal(idsOf(other.next(other.open(), 20)), want) {
		t.Error("another seed asks the same")
	}
}

func TestNoTruthShows(t *testing.T) {
	d := blobDesk(t, 120)
	read, err := subject.Read(t.Context(), d.config, d.options)
	testenv.Must(t, err)
	plain := read.Dataset
	shown := func(name string, truth []int) string {
		data.Register(data.Source{Name: name, Domain: data.Tabular, Unlisted: true,
			Read: func(context.Context, data.Store) (*data.Dataset, error) {
				return &data.Dataset{
					Examples: plain.Examples, Labels: plain.Labels, Classes: plain.Classes, Train: plain.Train, Truth: truth,
				}, nil
			}})
		d.config.Data = name
		s, err := d.try(review.Request{Decisions: d.file, ReadOnly: true})
		testenv.Must(t, err)
		text, err := json.Marshal([]any{d.next(s, 120), d.list(s, review.Filter{Limit: 120})})
		testenv.Must(t, err)
		return string(text)
	}
	truth := make([]int, 120)
	for row := range truth {
		truth[row] = row % 3
	}
	if shown("withtruth", truth) != shown("withouttruth", nil) {
		t.Error("the truth changes what a review shows")
	}
}

func TestAQuestionSaysWhyItIsAsked(t *testing.T) {
	d := blobDesk(t, 300)
	q, err := d.open().Example("r21") // of k0, and labelled k1
	testenv.Must(t, err)
	if q.Label != 1 || *q.Suggested != 0 || len(q.Cells) != 5 || len(q.Neighbours) != 5 {
		t.Fatalf("%+v", q)
	}
	for _, near := range q.Neighbours {
		if near.ID == q.ID || trueClass(near.ID) != 0 || near.Cells == nil {
			t.Errorf("a neighbour is %+v", near)
		}
	}

	var rows strings.Builder
	rows.WriteString("id,size,kind,label\n")
	for row := range 200 {
		fmt.Fprintf(&rows, "r%d,%d,%s,k%d\n", row, row%2*1000+row, []string{"x", "y"}[row%2], row%2)
	}
	d = deskWith(t, "rows.csv", "mlp", map[string]string{"rows.csv": rows.String() + "odd,1100,y,k0\n"})
	s := d.open()
	for id, want := range map[string][]review.Cell{
		"odd":  {{Column: "size", Value: "1100", Usual: "mostly 10 to 190"}, {Column: "kind", Value: "y", Usual: "x in 99%"}},
		"r100": {},
	} {
		if q, err := s.Example(id); err != nil || !reflect.DeepEqual(q.Unusual, want) {
			t.Errorf("%s has %+v, %v", id, q.Unusual, err)
		}
	}
}

func TestATextIsWholeInAQuestionAndShortInAList(t *testing.T) {
	long := strings.Repeat("goal match ", 500) + "Finale"
	rows := "id,text,label\nlong," + long + ",sport\n"
	for i := range 20 {
		rows += fmt.Sprintf("a%d,goal number %d,sport\nb%d,oven number %d,food\n", i, 7919*i, i, 7907*i)
	}
	d := deskWith(t, "rows.csv", "lstm", map[string]string{"rows.csv": rows})
	s := d.open()
	if q, err := s.Example("long"); err != nil || q.Texts[0] != long {
		t.Errorf("%v, %v", q.Texts, err)
	}
	if found := d.list(s, review.Filter{Search: "finale GOAL"}); found.Total != 1 || len(found.Items[0].Texts[0]) > 2010 {
		t.Errorf("%+v", found)
	}
}

func TestPicturesHaveTheirFullSize(t *testing.T) {
	files := map[string]string{}
	picture := image.NewRGBA(image.Rect(0, 0, 90, 60))
	for i := range 20 {
		draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{uint8(12 * i), uint8(i % 2 * 200), 0, 255}), image.Point{}, draw.Src)
		files[fmt.Sprintf("photos/k%d/%d.png", i%2, i)] = testenv.PNG(picture)
	}
	var scan bytes.Buffer
	testenv.Must(t, tiff.Encode(&scan, picture, nil))
	files["photos/k1/scan.tif"] = scan.String()
	s := deskWith(t, "photos", "lenet", files).open()

	if content, kind, err := s.Picture("k0/2.png"); string(content) != files["photos/k0/2.png"] || kind != "image/png" {
		t.Errorf("%s, %v", kind, err)
	}
	content, kind, err := s.Picture("k1/scan.tif")
	testenv.Must(t, err)
	decoded, format, err := image.Decode(bytes.NewReader(content))
	testenv.Must(t, err)
	if kind != "image/png" || format != "png" || decoded.Bounds() != picture.Rect || decoded.At(80, 50) != picture.At(80, 50) {
		t.Errorf("a TIFF comes as %s of %v", kind, decoded.Bounds())
	}
	_, _, err = s.Picture("../photos/k0/2.png")
	testenv.WantError(t, err, "no example")
}
