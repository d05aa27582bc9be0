package browsertest

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/browser"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// Each dataset has the examples 0 to 19, of the classes 3 and 7 in turn. Each example has a mark by which it can be
// told on the page, and in the corrected copy.
const examples = 20

func labelOf(i int) string { return []string{"3", "7"}[i%2] }

type domain struct {
	files map[string]string
	flags []string
	// id and mark are the example i's.
	id, mark func(i int) string
	// shown is a script that reads the mark off the page.
	shown string
	// cleaned is the name of the copy, and read gives its labels by their marks.
	cleaned string
	read    func(s *sitting) map[string]string
}

// inTable has the marks in a column.
func inTable(column, net, shown string, mark func(i int) string) domain {
	content := column + ",label\n"
	for i := range examples {
		content += mark(i) + "," + labelOf(i) + "\n"
	}
	read := func(s *sitting) map[string]string {
		labels := map[string]string{}
		for _, row := range s.table("cleaned.csv")[1:] {
			labels[row[0]] = row[1]
		}
		return labels
	}
	flags := []string{"--data", "data.csv", "--net", net}
	return domain{map[string]string{"data.csv": content}, flags, strconv.Itoa, mark, shown, "cleaned.csv", read}
}

const markup = `</script><img src=x onerror=alert(1)><!--`

// texts are longer than a list shows them.
func texts() domain {
	return inTable("text", "lstm", `document.querySelector("#shown p").textContent`, func(i int) string {
		words, stream := markup, rand.New(rand.NewPCG(1, uint64(i)))
		for range 300 {
			words += fmt.Sprintf(" %s%d", []string{"goal", "oven"}[i%2], stream.IntN(10_000))
		}
		return words
	})
}

func table() domain {
	return inTable("x", "mlp", `document.querySelector("#shown dd").textContent`, func(i int) string {
		return fmt.Sprintf("%d.5", i%2*100+i)
	})
}

// photos are marked by their widths, which a thumbnail does not keep.
func photos() domain {
	d := domain{
		files:   map[string]string{},
		flags:   []string{"--data", "photos", "--net", "lenet"},
		id:      func(i int) string { return fmt.Sprintf("%s/%d.png", labelOf(i), 300+i) },
		mark:    func(i int) string { return strconv.Itoa(300 + i) },
		shown:   `String(document.querySelector("#shown img").naturalWidth)`,
		cleaned: "cleaned",
	}
	for i := range examples {
		picture := image.NewGray(image.Rect(0, 0, 300+i, 40))
		for x := range 300 + i {
			for y := range 40 {
				picture.Set(x, y, color.Gray{uint8(x*(i+1)/4 + y*(i%2)*5)})
			}
		}
		d.files["photos/"+d.id(i)] = testenv.PNG(picture)
	}
	d.read = func(s *sitting) map[string]string {
		labels := map[string]string{}
		files, _ := filepath.Glob(filepath.Join(s.dir, "cleaned", "*", "*")) // the pattern is sound
		for _, file := range files {
			labels[strings.TrimSuffix(path.Base(file), ".png")] = path.Base(path.Dir(file))
		}
		return labels
	}
	return d
}

// graphs are chains, which are marked by their lengths.
func graphs() domain {
	var edges, members, labels string
	node := 1
	for i := range examples {
		for j := range i + 2 {
			members += fmt.Sprintln(i + 1)
			if j > 0 {
				edges += fmt.Sprintf("%d, %d\n%[2]d, %[1]d\n", node-1, node)
			}
			node++
		}
		labels += labelOf(i) + "\n"
	}
	read := func(s *sitting) map[string]string {
		sizes, labels := map[string]int{}, map[string]string{}
		for _, graph := range strings.Fields(testenv.Read(s, s.dir, "cleaned", "G_graph_indicator.txt")) {
			sizes[graph]++
		}
		for i, label := range strings.Fields(testenv.Read(s, s.dir, "cleaned", "G_graph_labels.txt")) {
			labels[strconv.Itoa(sizes[strconv.Itoa(i+1)])] = label
		}
		return labels
	}
	return domain{
		files:   map[string]string{"G/G_A.txt": edges, "G/G_graph_indicator.txt": members, "G/G_graph_labels.txt": labels},
		flags:   []string{"--data", "G"},
		id:      func(i int) string { return strconv.Itoa(i + 1) },
		mark:    func(i int) string { return strconv.Itoa(i + 2) },
		shown:   `String(document.querySelectorAll("#shown circle").length)`,
		cleaned: "cleaned",
		read:    read,
	}
}

func TestAWholeReviewByKeyboardWithAKill(t *testing.T) {
	for name, d := range map[string]domain{"texts": texts(), "photos": photos(), "table": table(), "graphs": graphs()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sit(t, d.files, d.flags...)
			var ids []string
			for i := range examples {
				ids = append(ids, d.id(i))
			}
			answers, labels := map[string]string{}, map[string]string{}
			for turn := range examples {
				id := s.asked()
				i := slices.Index(ids, id)
				if i < 0 || answers[id] != "" {
					t.Fatalf("after %v it asks about %q", answers, id)
				}
				s.page.Await(fmt.Sprintf("%s === %q", d.shown, d.mark(i)))
				switch turn {
				case 3, 15: // a slip
					s.press("d", "u")
				case examples / 2:
					killAndGoOn(s, answers)
					s.page.Resize(browser.Phone)
				}
				if s.asked() != id || s.page.Overflows() {
					t.Fatalf("it asks about %q in place of %q, or is too wide", s.asked(), id)
				}

				other := labelOf(i + 1)
				s.press([]string{"k", other, "d", "s", labelOf(i)}[i%5])
				answers[id] = []string{"keep", "relabel " + other, "drop", "skip", "keep"}[i%5]
				labels[d.mark(i)] = []string{labelOf(i), other, "", labelOf(i), labelOf(i)}[i%5]
				s.wantSaved(answers)
			}

			s.wantText("#finish:not([hidden]) h2", "No question is left")
			s.wantText("#progress", "8\u00a0kept, 4\u00a0relabelled, 4\u00a0dropped, 4\u00a0skipped")
			s.wantText("#commands", "--decisions answers.csv --cleaned")
			s.press("\t", "\t", "\t", "\r") // past the two commands
			testenv.Must(t, s.server.Wait())
			s.wantText("#farewell", "The server has stopped")

			testenv.Run(t, s.command("audit", "--decisions", "answers.csv", "--cleaned", d.cleaned))
			maps.DeleteFunc(labels, func(_, label string) bool { return label == "" })
			if got := d.read(s); !maps.Equal(got, labels) {
				t.Errorf("the copy has\n%.50q, not\n%.50q", got, labels)
			}
		})
	}
}

func killAndGoOn(s *sitting, answers map[string]string) {
	id := s.asked()
	testenv.Must(s, s.server.Process.Signal(os.Kill))
	_ = s.server.Wait() // it was killed
	s.press("d")
	s.wantText("dialog[open]", "The server does not answer")
	if s.asked() != id {
		s.Error("the page has moved on without the server")
	}
	s.wantSaved(answers)
	s.serve()
}
