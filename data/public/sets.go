package public

import (
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

const (
	gitHub  = "https://raw.githubusercontent.com/"
	banking = gitHub + "PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/"
	fashion = gitHub + "zalandoresearch/fashion-mnist/b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion/"
	selva   = gitHub + "selva86/datasets/5d788b9286864a80bc7b23703f372823bf6c600e/"
)

// docs/data.md credits those who made and labelled these.
var sets = []set{
	{
		name: "banking77", domain: data.Text, classes: 77,
		sizes: data.Sizes{Train: 8996, Valid: 1000, Test: 3080},
		files: []archive.Remote{
			{
				Name: "train.csv", URL: banking + "train.csv",
				SHA256: "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
			},
			{
				Name: "test.csv", URL: banking + "test.csv",
				SHA256: "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
			},
		},
	},
	{
		name: "letters", domain: data.Tabular, classes: 26, table: true, archives: []string{"tables.zip"},
		sizes: data.Sizes{Train: 16000, Valid: 2000, Test: 2000},
		files: []archive.Remote{{
			Name: "letters.csv", URL: selva + "LetterRecognition.csv",
			SHA256: "b63c465dbba15552b15f1932b259704e5547c1b5a7a39fd9a15ef94c2ba99114",
		}},
	},
	{
		name: "fashion-mnist", domain: data.Vision, classes: 10,
		sizes: data.Sizes{Train: 54000, Valid: 6000, Test: 10000},
		files: []archive.Remote{
			{Name: "train-images-idx3-ubyte.gz", URL: fashion + "train-images-idx3-ubyte.gz"},
			{Name: "train-labels-idx1-ubyte.gz", URL: fashion + "train-labels-idx1-ubyte.gz"},
			{Name: "t10k-images-idx3-ubyte.gz", URL: fashion + "t10k-images-idx3-ubyte.gz"},
			{Name: "t10k-labels-idx1-ubyte.gz", URL: fashion + "t10k-labels-idx1-ubyte.gz"},
		},
	},
	{
		name: "clothing", domain: data.Vision, classes: 10,
		sizes: data.Sizes{Train: 900, Valid: 100, Test: 372},
		files: []archive.Remote{{Name: "train/dress/0.jpg"}, {Name: "test"}},
	},
}
