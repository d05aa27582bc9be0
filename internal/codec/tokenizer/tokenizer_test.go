package tokenizer_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/codec/tokenizer"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// folder is a checkpoint in memory.
type folder map[string]string

func (f folder) Where(name string) string { return path.Join("model", name) }

func (f folder) Read(name string) ([]byte, error) {
	content, ok := f[name]
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return []byte(content), nil
}

func (f folder) kind() tokenizer.Kind {
	if _, ok := f["merges.txt"]; ok {
		return tokenizer.BPE
	}
	return tokenizer.WordPiece
}

func (f folder) load() (*tokenizer.Tokenizer, map[string][]byte, error) {
	return tokenizer.Load(f, f.kind())
}

func names(files map[string][]byte) string {
	return strings.Join(slices.Sorted(maps.Keys(files)), " ")
}

// bytePairs is GPT-2's kind, in which each byte's id is its value. The merged tokens follow.
func bytePairs(merges ...string) folder {
	bytes := tokenizer.ByteTokens()
	tokens := bytes[:]
	for _, merge := range merges {
		tokens = append(tokens, strings.ReplaceAll(merge, " ", ""))
	}
	vocabulary, _ := json.Marshal(tokenizer.Numbered(append(tokens, "<|endoftext|>")))
	return folder{"vocab.json": string(vocabulary), "merges.txt": strings.Join(merges, "\n")}
}

// reference is a checkpoint with the ids that Transformers gives. That named "all" has the inputs.
type reference struct {
	Files folder
	IDs   [][]int32
	First []int

	Examples [][]string
	Limit    int
}

func references(t testing.TB) (inputs reference, cases map[string]reference) {
	cases = testenv.Fixture[reference](t, "tokens")
	inputs = cases["all"]
	delete(cases, "all")
	return inputs, cases
}

func TestEachStageAgreesWithTransformers(t *testing.T) {
	inputs, cases := references(t)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, kept, err := c.Files.load()
			testenv.Must(t, err)
			// What a run keeps must be enough.
			stored := folder{}
			for name, content := range kept {
				stored[name] = string(content)
			}
			for _, files := range []folder{c.Files, stored} {
				loaded, _, err := files.load()
				testenv.Must(t, err)
				encoder := loaded.Encoder(inputs.Limit)
				for i, example := range inputs.Examples {
					ids, first := encoder.Encode(nil, example...)
					if !slices.Equal(ids, c.IDs[i]) || first != c.First[i] {
						t.Fatalf("%+q:\n got %v, %d\nwant %v, %d", example, ids, first, c.IDs[i], c.First[i])
					}
				}
			}
		})
	}
}

func TestWordPieceByHand(t *testing.T) {
	pieces, err := tokenizer.FromWords(strings.Fields("[UNK] [CLS] [SEP] un ##aff ##able cafe , 中"))
	testenv.Must(t, err)
	encoder := pieces.Encoder(9)
	// The first text has six tokens and the second three, of which six in all may stay.
	ids, first := encoder.Encode(nil, "UNaffable,Café中", "cafe\x00 dog,")
	if want := []int32{1, 3, 4, 5, 2, 6, 0, 7, 2}; !slices.Equal(ids, want) || first != 5 {
		t.Errorf("got %v with a first segment of %d, want %v and 5", ids, first, want)
	}
	encoder.Encode(nil, "dog cafe")
	encoder.Encode(nil, "")
	want := tokenizer.Tally{
		Examples: 3, Cut: 1, Unreadable: 1, Tokens: 11, Dropped: 3, Unknown: 2, Longest: 12,
	}
	if encoder.Tally != want {
		t.Errorf("the tally is %+v, not %+v", encoder.Tally, want)
	}
}

func TestBPEByHand(t *testing.T) {
	pairs, _, err := bytePairs("b c", "a b", "Ġ a").load()
	testenv.Must(t, err)
	for text, want := range map[string][]int32{
		"abc ab a's": {'a', 256, ' ', 257, 258, '\'', 's'},
		"":           {259},
	} {
		if ids, _ := pairs.Encoder(9).Encode(nil, text); !slices.Equal(ids, want) {
			t.Errorf("%q gives %v, not %v", text, ids, want)
		}
	}
}

func checkEncoding(t *testing.T, loaded *tokenizer.Tokenizer, first, second string) {
	limit := loaded.Specials(2) + 6
	ids, segment := loaded.Encoder(limit).Encode(nil, first, second)
	if len(ids) == 0 || len(ids) > limit || segment > len(ids) ||
		slices.Min(ids) < 0 || int(slices.Max(ids)) >= loaded.Size() {
		t.Errorf("the ids are %v, with a first segment of %d", ids, segment)
	}
}

// Without merges, byte pairs are the bytes. All tokenisers stay within their limit and vocabulary.
func FuzzEncoders(f *testing.F) {
	f.Add("it's  Crème\n中 [SEP]", "\xff▁\xe2")
	pairs, _, err := bytePairs().load()
	testenv.Must(f, err)
	var all []*tokenizer.Tokenizer
	_, cases := references(f)
	for _, c := range cases {
		loaded, _, err := c.Files.load()
		testenv.Must(f, err)
		all = append(all, loaded)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, loaded := range all {
			checkEncoding(t, loaded, first, second)
		}
		if first == "" || strings.Contains(first, "<|endoftext|>") {
			return
		}
		ids, _ := pairs.Encoder(len(first)).Encode(nil, first)
		if !slices.EqualFunc(ids, []byte(first), func(id int32, b byte) bool { return id == int32(b) }) {
			t.Errorf("the bytes are %v", ids)
		}
	})
}
