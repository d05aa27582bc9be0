package mistakes

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// The originals have passed their checksums, so their columns and classes are taken on trust.

func newTables(inputs ...string) tables {
	header := slices.Concat([]string{"id"}, inputs, []string{"label"})
	return tables{train: [][]string{header}, test: [][]string{header}, truth: [][]string{{"id", "label"}}}
}

func (t *tables) addTrain(number int, given, truth string, inputs ...string) {
	id := "n" + strconv.Itoa(number)
	t.train = append(t.train, slices.Concat([]string{id}, inputs, []string{given}))
	t.truth = append(t.truth, []string{id, truth})
}

func (t *tables) addTest(truth string, inputs ...string) {
	id := "t" + strconv.Itoa(len(t.test)-1)
	t.test = append(t.test, slices.Concat([]string{id}, inputs, []string{truth}))
}

// separated returns each file's rows, without its header.
func separated(contents [][]byte, separator rune) (files [][][]string, err error) {
	for _, content := range contents {
		reader := csv.NewReader(bytes.NewReader(content))
		reader.Comma = separator
		rows, err := reader.ReadAll()
		if err != nil {
			return nil, err
		}
		files = append(files, rows[1:])
	}
	return files, nil
}

// squeezed has single spaces between its words, and no byte order marks.
func squeezed(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\ufeff", "")), " ")
}

// news has the columns label, true label and text.
func news(contents [][]byte) (tables, error) {
	classes := map[string]string{"0": "world", "1": "sports", "2": "business", "3": "science"}
	t := newTables("text")
	files, err := separated(contents, ',')
	if err != nil {
		return t, err
	}
	newDraws().shuffle(files[0])
	for i, row := range files[0] {
		t.addTrain(i, classes[row[0]], classes[row[1]], row[2])
	}
	for _, row := range newDraws().sample(files[1], 2000) {
		t.addTest(classes[row[1]], row[2])
	}
	return t, nil
}

// music has a song's name first in each row, and a class last. The name tells the genre, and is left out.
func music(contents [][]byte) (tables, error) {
	const features = 124
	var names []string
	for i := range features {
		names = append(names, "feature"+strconv.Itoa(i))
	}
	t := newTables(names...)
	files, err := separated(contents, ',')
	if err != nil {
		return t, err
	}
	songs, test, answers := files[0], files[1], files[2]
	votes := map[string][]string{}
	for _, row := range answers {
		votes[row[0]] = append(votes[row[0]], row[len(row)-1])
	}
	newDraws().shuffle(songs)
	ties := newDraws()
	for i, row := range songs {
		t.addTrain(i, ties.majority(votes[row[0]]), row[len(row)-1], row[1:][:features]...)
	}
	for _, row := range test {
		t.addTest(row[len(row)-1], row[1:][:features]...)
	}
	return t, nil
}

// sentiment has a line in each file for each sentence. The answers have a column for each crowdworker.
func sentiment(contents [][]byte) (tables, error) {
	const noAnswer = "-1"
	classes := map[string]string{"0": "negative", "1": "positive"}
	var files [][]string
	for _, content := range contents {
		files = append(files, strings.Split(strings.TrimSpace(string(content)), "\n"))
	}
	texts, truth, answers, testTexts, testTruth := files[0], files[1], files[2], files[3], files[4]
	t, workers := newTables("text"), newDraws()
	for i, text := range texts {
		votes := slices.DeleteFunc(strings.Fields(answers[i]), func(vote string) bool { return vote == noAnswer })
		t.addTrain(i, classes[workers.choice(votes)], classes[truth[i]], squeezed(text))
	}
	for i, text := range testTexts {
		t.addTest(classes[testTruth[i]], squeezed(text))
	}
	return t, nil
}

// hausa has a headline and a label in each row. The rules' file has the same rows, each after its number.
func hausa(contents [][]byte) (tables, error) {
	t := newTables("text")
	files, err := separated(contents, '\t')
	if err != nil {
		return t, err
	}
	clean, byRules, test := files[0], files[1], files[2]
	for i, row := range clean {
		t.addTrain(i, byRules[i][2], row[1], row[0])
	}
	for _, row := range test {
		t.addTest(row[1], row[0])
	}
	return t, nil
}

// wrench reads the format of the WRENCH benchmark. An example on which all rules abstain is left out.
func wrench(contents [][]byte) (tables, error) {
	t, ties := newTables("text"), newDraws()
	var classes map[int]string
	if err := json.Unmarshal(contents[0], &classes); err != nil {
		return t, err
	}
	train, err := wrenchExamples(contents[1])
	if err != nil {
		return t, err
	}
	for i, e := range train {
		var votes []string
		for _, class := range e.Votes {
			if class >= 0 {
				votes = append(votes, classes[class])
			}
		}
		if votes != nil {
			t.addTrain(i, ties.majority(votes), classes[e.Label], e.text())
		}
	}
	test, err := wrenchExamples(contents[2])
	for _, e := range test {
		t.addTest(classes[e.Label], e.text())
	}
	return t, err
}

type wrenchExample struct {
	Label int   `json:"label"`
	Votes []int `json:"weak_labels"`
	Data  struct{ Entity1, Entity2, Text string }
}

func (e wrenchExample) text() string {
	if e.Data.Entity1 == "" {
		return squeezed(e.Data.Text)
	}
	return squeezed(e.Data.Entity1 + " | " + e.Data.Entity2 + " | " + e.Data.Text)
}

// wrenchExamples returns an object's values in the file's order, which a map would lose.
func wrenchExamples(content []byte) (examples []wrenchExample, err error) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	if _, err := decoder.Token(); err != nil { // the opening brace
		return nil, err
	}
	for decoder.More() {
		if _, err := decoder.Token(); err != nil { // the key
			return nil, err
		}
		var e wrenchExample
		if err := decoder.Decode(&e); err != nil {
			return nil, err
		}
		examples = append(examples, e)
	}
	return examples, nil
}
