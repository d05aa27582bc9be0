package tokenizer_test

import (
	"encoding/csv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// awkward returns texts that real rows have little of, and seeded mixtures of their characters.
func awkward() (examples [][]string) {
	texts := []string{
		"Crème brûlée à İstanbul, STRAẞE ﬁn ÅÅ e\u0301 ΟΔΟΣ ǅ", "中文と日本語、한국어。ｆｕｌｌ 𠀀豈", "🙂👩‍👩‍👧 🇩🇪 ❤️!",
		"a\x00b\x07c\u200bd\ufeffe\ufffdf\u00adg\u0085h\x1c\ue000", "  two\t\ttabs \n\r\n\u00a0\u2003\u2028\u3000end  ",
		"it's we'LL they've 'd ''s 1,234.5 ½ ² ٣ $^`~+=«»—…¿", "[SEP] [MASK][sep] <|endoftext|> a <mask> <s></s>", "हिन्दी ไทย น้ำ עִבְרִית العربية Привет ｶﾞ ▁",
		strings.Repeat("x", 101),
	}
	runes, stream := []rune(strings.Join(texts[:8], "   ")), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		mixed := make([]rune, 1+stream.IntN(120))
		for i := range mixed {
			mixed[i] = runes[stream.IntN(len(runes))]
		}
		texts = append(texts, string(mixed))
	}
	for i, text := range texts {
		examples = append(examples, []string{text}, []string{text, texts[(i+1)%len(texts)]})
	}
	return examples
}

func glueRows(t *testing.T) (examples [][]string) {
	for dir, names := range map[string]string{"": "rte mrpc stsb cola sst2", "excerpts": "qnli qqp mnli"} {
		for name := range strings.FieldsSeq(names) {
			d, err := testenv.Load(t, name, filepath.Join(testenv.Data(t), dir))
			testenv.Must(t, err)
			set := d.Examples.(*text.Set)
			for row, first := range set.First {
				example := []string{first}
				if set.Second != nil {
					example = append(example, set.Second[row])
				}
				examples = append(examples, example)
			}
		}
	}
	return examples
}

// ownRows returns news and questions to a bank.
func ownRows(t *testing.T) (examples [][]string) {
	for _, name := range []string{"news", "banking77"} {
		files := testenv.Unzip(t, testenv.Data(t), "own", name+".zip")
		for _, split := range []string{"/train.csv", "/test.csv"} {
			rows, err := csv.NewReader(strings.NewReader(files[name+split])).ReadAll()
			testenv.Must(t, err)
			column := slices.Index(rows[0], "text")
			for _, row := range rows[1:] {
				examples = append(examples, []string{row[column]})
			}
		}
	}
	return examples
}

func TestIDsEqualHuggingFaces(t *testing.T) {
	testenv.Python(t)
	rows := slices.Concat(glueRows(t), ownRows(t))
	var tenth [][]string
	for i := 0; i < len(rows); i += 10 {
		tenth = append(tenth, rows[i])
	}
	for _, c := range []struct {
		name string
		kind tokenizer.Kind
		// standard says that the first release read it right, so that its runs keep their identity.
		standard bool
		// related says that it has the stages of one above, so that fewer rows will do.
		related bool
	}{
		{"google-bert/bert-base-uncased", tokenizer.WordPiece, true, false},
		{"openai-community/gpt2", tokenizer.BPE, true, false},
		{"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", tokenizer.WordPiece, false, false},
		{"google-bert/bert-base-cased", tokenizer.WordPiece, true, true},
		{"google-bert/bert-base-multilingual-cased", tokenizer.WordPiece, true, true},
		{"sentence-transformers/all-MiniLM-L6-v2", tokenizer.WordPiece, true, true},
		{"distilbert/distilbert-base-uncased", tokenizer.WordPiece, true, true},
		{"FacebookAI/roberta-base", tokenizer.BPE, false, true},
		{"FacebookAI/xlm-roberta-base", tokenizer.WordPiece, false, true},
	} {
		t.Run(filepath.Base(c.name), func(t *testing.T) {
			examples := slices.Concat(awkward(), tenth)
			if c.related {
				testenv.Full(t)
			} else if os.Getenv("CURBENCH_TEST_FULL") != "" {
				examples = slices.Concat(awkward(), rows)
			}
			files, err := hub.Open(t.Context(), c.name, data.Store{})
			testenv.Must(t, err)
			loaded, kept, err := tokenizer.Load(files, c.kind)
			testenv.Must(t, err)
			if c.standard != (len(kept) == 1) {
				t.Errorf("a run keeps the files %v", names(kept))
			}
			want := testenv.Oracle[[]struct {
				IDs   []int32
				First int
			}](t, "tokens", map[string]any{"model": c.name, "limit": 128, "examples": examples})
			encoder := loaded.Encoder(128)
			wrong := 0
			for i, example := range examples {
				ids, first := encoder.Encode(nil, example...)
				if slices.Equal(ids, want[i].IDs) && first == want[i].First {
					continue
				}
				wrong++
				if wrong <= 3 {
					t.Errorf("%+q:\n got %v, %d\nwant %v", example, ids, first, want[i])
				}
			}
			t.Logf("%d of %d examples differ", wrong, len(examples))
		})
	}
}
