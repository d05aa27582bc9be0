package audit_test

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/image/draw"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

func wantCopies(t *testing.T, r *audit.Result, want ...audit.Copies) {
	t.Helper()
	if !reflect.DeepEqual(r.Copies, want) {
		t.Errorf("got %+v\nwant %+v", r.Copies, want)
	}
	originals := map[string]string{}
	for _, group := range want {
		for _, id := range group.IDs[1:] {
			originals[id] = group.IDs[0]
		}
	}
	for _, e := range r.Examples {
		if e.CopyOf != originals[e.ID] {
			t.Errorf("%s is a copy of %q, not of %q", e.ID, e.CopyOf, originals[e.ID])
		}
	}
}

func TestCopiesOfTextsComeByTheirHarm(t *testing.T) {
	texts := sentences(60)
	lines := []string{"id,text,label,split"}
	for i, text := range texts {
		lines = append(lines, fmt.Sprintf("%d,%s,%d,train", i, text, i%2))
	}
	lines = append(lines,
		"twice,"+strings.ToUpper(texts[0])+",0,train",
		"leak,"+texts[2]+" thanks!,0,val",
		"clash,"+texts[4]+",1,train",
		"both,RT: "+texts[6]+",1,val",
		"half,"+texts[8][:40]+texts[10][40:]+",0,val",
	)
	r := run(t, curbench.Config{Data: file(t, "a.csv", strings.Join(lines, "\n")), Net: "lstm"}, audit.Files{})
	wantCopies(t, r,
		audit.Copies{IDs: []string{"6", "both"}, LabelsDiffer: true, AcrossSplits: true},
		audit.Copies{IDs: []string{"4", "clash"}, LabelsDiffer: true, Exact: true},
		audit.Copies{IDs: []string{"2", "leak"}, AcrossSplits: true},
		audit.Copies{IDs: []string{"0", "twice"}, Exact: true},
	)
	if examples := byID(r); !examples["clash"].Flagged || examples["4"].Flagged {
		t.Errorf("the wrong one of two copies is not told: %+v, %+v", examples["clash"], examples["4"])
	}
}

// patches is a smooth random picture, in which one channel is brighter.
func patches(stream *rand.Rand, channel, width, height int) *image.RGBA {
	coarse := image.NewRGBA(image.Rect(0, 0, 5, 5))
	for i := range 25 {
		c := [3]uint8{uint8(stream.IntN(150)), uint8(stream.IntN(150)), uint8(stream.IntN(150))}
		c[channel] += 100
		coarse.Set(i%5, i/5, color.RGBA{c[0], c[1], c[2], 255})
	}
	return resized(coarse, width, height)
}

func resized(picture image.Image, width, height int) *image.RGBA {
	other := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.BiLinear.Scale(other, other.Bounds(), picture, picture.Bounds(), draw.Src, nil)
	return other
}

// photoFolder has red and green pictures. Training's green/wrong.png is red, and the test's red/small.jpg is
// red/0.png at half its size.
func photoFolder(t *testing.T) string {
	stream := rand.New(rand.NewPCG(5, 6))
	files := map[string]string{"train/green/wrong.png": testenv.PNG(patches(stream, 0, 96, 48))}
	for i := range 40 {
		picture := patches(stream, i%2, 96, 48)
		files[fmt.Sprintf("train/%s/%d.png", []string{"red", "green"}[i%2], i)] = testenv.PNG(picture)
		if i == 0 {
			files["test/red/small.jpg"] = testnet.JPEG(resized(picture, 48, 24), 1)
		}
	}
	return testenv.Folder(t, files)
}

func TestImages(t *testing.T) {
	for _, net := range []string{"lenet", testnet.ImageModel(t, "resnet18")} {
		r := run(t, curbench.Config{Data: photoFolder(t), Net: net}, audit.Files{})
		wantCopies(t, r, audit.Copies{IDs: []string{"train/red/0.png", "test/red/small.jpg"}, AcrossSplits: true})
		if first := r.Examples[0]; first.ID != "train/green/wrong.png" || first.Suggested != "red" {
			t.Errorf("%s doubts %+v most", net, first)
		}
	}
}

func TestRowsThatWereRounded(t *testing.T) {
	lines := blobs(200, everyTenth)
	var a, b, c float64
	var rest string
	_, err := fmt.Sscanf(lines[2], "%f,%f,%f,%s", &a, &b, &c, &rest)
	testenv.Must(t, err)
	r := run(t, tableOf(t, append(lines, fmt.Sprintf("%.2f,%.2f,%.2f,%s", a, b, c, rest))), audit.Files{})
	if len(r.Copies) != 1 || r.Copies[0].Exact || fmt.Sprint(r.Copies[0].IDs) != "[1 200]" {
		t.Errorf("%+v", r.Copies)
	}
}

func TestSimilarPeopleAreNoCopiesButSimilarEmbeddingsAre(t *testing.T) {
	stream := rand.New(rand.NewPCG(7, 8))
	people, vectors := []string{"age,income,job,town,label"}, []string{"x,label"}
	var first []float64
	for i := range 201 {
		people = append(people, fmt.Sprintf("%d,%d,j%d,t%d,%d", 20+i/4, stream.IntN(9999), stream.IntN(5), stream.IntN(5), i%2))
		vector := make([]float64, 48)
		for j := range vector {
			vector[j] = stream.NormFloat64()
			if i == 200 {
				vector[j] = first[j] + 0.15*vector[j]
			}
		}
		if i == 0 {
			first = vector
		}
		vectors = append(vectors, fmt.Sprintf("%.3f,%d", vector, i%2))
	}
	people = append(people, "30,5000,j1,t1,0", "31,5000,j1,t1,0")
	if r := run(t, tableOf(t, people), audit.Files{}); len(r.Copies) > 0 {
		t.Errorf("people: %+v", r.Copies)
	}
	if r := run(t, tableOf(t, vectors), audit.Files{}); len(r.Copies) != 1 || fmt.Sprint(r.Copies[0].IDs) != "[0 200]" {
		t.Errorf("embeddings: %+v", r.Copies)
	}
}

func TestRowsOfFewValuesAreNoCopies(t *testing.T) {
	lines := []string{"size,colour,label"}
	for i := range 90 {
		lines = append(lines, fmt.Sprintf("%d,c%d,%d", i%3, i%2, i%2))
	}
	if r := run(t, tableOf(t, lines), audit.Files{}); len(r.Copies) > 0 || r.Weak {
		t.Error(r.Summary())
	}
}

// graphs has a path a-b-c, a triangle, the path numbered from its middle, and then paths of 2, 4, 5… nodes.
func graphs() map[string]string {
	edges := "1, 2\n2, 3\n4, 5\n5, 6\n6, 4\n7, 8\n7, 9\n"
	members, kinds, labels := "1\n1\n1\n2\n2\n2\n3\n3\n3\n", "0\n1\n2\n0\n1\n2\n1\n2\n0\n", "1\n-1\n-1\n"
	node := 10
	for graph, size := range []int{2, 4, 5, 6, 7, 8, 9} {
		for i := range size {
			members += fmt.Sprintln(graph + 4)
			kinds += "0\n"
			if i > 0 {
				edges += fmt.Sprintf("%d, %d\n", node-1, node)
			}
			node++
		}
		labels += "1\n"
	}
	return map[string]string{
		"G_A.txt":               edges,
		"G_graph_indicator.txt": members,
		"G_node_labels.txt":     kinds,
		"G_graph_labels.txt":    labels,
	}
}

func TestGraphsAreCopiesHoweverTheirNodesAreNumbered(t *testing.T) {
	r := run(t, curbench.Config{Data: testenv.Folder(t, graphs())}, audit.Files{})
	if len(r.Copies) != 1 || !r.Copies[0].LabelsDiffer || fmt.Sprint(r.Copies[0].IDs) != "[1 3]" {
		t.Errorf("%+v", r.Copies)
	}
}

func TestWhatTrainingLeavesOutIsAudited(t *testing.T) {
	lines := blobs(90, everyTenth)
	folder := testenv.Folder(t, map[string]string{
		"train.csv": strings.Join(lines, "\n"),
		"test.csv":  strings.Join(lines[:4], "\n"),
	})
	r := run(t, curbench.Config{Data: folder, Net: "mlp"}, audit.Files{})
	if len(r.Examples) != 93 || len(r.Copies) != 3 || len(r.Warnings) > 0 {
		t.Errorf("%v %v", r.Summary(), r.Warnings)
	}
}
