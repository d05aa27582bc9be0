package mistakes

import "github.com/curbench-go/curbench/data"

// docs/data.md credits those who made and labelled these.
var sets = []set{
	{
		name: "news", domain: data.Text, labelledBy: "crowdworkers", derive: news,
		rows: 10000, sizes: data.Sizes{Train: 9000, Valid: 1000, Test: 2000}, classes: 4,
		folder: "hhf-hd/NoisyAG-News/dataset",
		commit: "94f5e5b24d49a64c0128caf90247869f991bd7c0",
		originals: []original{
			{name: "samples10000valMed.csv", sha256: "b8d073074344b16bcf53357ba236bc832abe125fe4ce9dea4e5a72371f6265f7"},
			{name: "samplesTest.csv", sha256: "24dde5bb65bdb9136d26010ae4fdc98070bed5a8ae41497978b3ffb406de4a32"},
		},
	},
	{
		name: "music", domain: data.Tabular, labelledBy: "the majority of crowdworkers' votes", derive: music,
		rows: 700, sizes: data.Sizes{Train: 629, Valid: 70, Test: 300}, classes: 10,
		folder: "shahanaibrahimosu/end-to-end-crowdsourcing/data/Music",
		commit: "7653680c475ba8faa5d4a7b104b42a2a5204cef9",
		originals: []original{
			{name: "music_genre_gold.csv", sha256: "28cd73e9bf555e5847de0b0fc4c4998264d4a272d657c452edf2c93c206bda64"},
			{name: "music_genre_test.csv", sha256: "952b423483bef4e0aa38b628815232b600a745d028fc8dfe8addd49e616931b8"},
			{
				name: "music_genre_mturk.csv", personal: true,
				sha256: "20abf70b06d77653742125d8ae57a6b46d3e6d5e0291de4fc9c76d433cd9b834",
			},
		},
	},
	{
		name: "sentiment", domain: data.Text, labelledBy: "one crowdworker each", derive: sentiment,
		rows: 4999, sizes: data.Sizes{Train: 4437, Valid: 494, Test: 3999}, classes: 2,
		folder: "fmenat/PyLearningCrowds/data/Sentiment",
		commit: "0edf617d0357a43b48dc53f10f4181ec0163d4db",
		originals: []original{
			{name: "Sentiment_text_train.txt", sha256: "bec8026c384e895f48c18e728519aa4dd3f4a362da656623e15d40470def716d"},
			{name: "Sentiment_Z_train.txt", sha256: "623ca5a651273e491bbdc39e8a49909323c15df20468780db1b26dd520ed399c"},
			{name: "answers.txt", sha256: "fb39e4103f326a2798e5a6b7eeb1840beceb2e826a619cc19089c6a24041f82a"},
			{name: "Sentiment_text_test.txt", sha256: "2da4301784fc621df456c7ece19b1a7f9df2d0735a81d32ffb6f04ebaaf094cd"},
			{name: "Sentiment_Z_test.txt", sha256: "261d1edd1bfe337c1d3d62f0df28cedc679e00bce9d6b53f46aa8cce7374b0fd"},
		},
	},
	{
		name: "hausa", domain: data.Text, labelledBy: "keyword rules", derive: hausa,
		rows: 2045, sizes: data.Sizes{Train: 1840, Valid: 205, Test: 582}, classes: 5,
		folder: "uds-lsv/transfer-distant-transformer-african/data/hausa_newsclass",
		commit: "a46ec8e90334c0fb8ee16a690af1aabf927be902",
		originals: []original{
			{name: "train_clean.tsv", sha256: "662bf8849d34f4163032afede21c2f2d103a956a6d6d6925b7a8b2577f8e5c62"},
			{name: "train_clean_noisy_labels.tsv", sha256: "6b9cedf948bc6ea1612f0a11ae52db128892152b9d2cd882fd4e4a25b2d9cb25"},
			{name: "test.tsv", sha256: "a174e3071e4d1e4713fb73aa93de583909d3bf5231abd0d09ab6ae4087a8f79b"},
		},
	},
	{
		name: "semeval", domain: data.Text, labelledBy: "the majority of 164 rules", derive: wrench,
		rows: 1749, sizes: data.Sizes{Train: 1574, Valid: 175, Test: 600}, classes: 9,
		folder: "JerrryNie/DyGen/datasets/semeval",
		commit: "41902c324779157a272548a008a6e487f6d81acc",
		originals: []original{
			{name: "label.json", sha256: "0bca8968ca96fc8bc5d44e1fc4eddad6bc5117ae0442bb11e4e6eed7d59513db"},
			{name: "train.json", sha256: "d547783e4a592d450c22518fec5f67dccf782b21bfbceca49e0b3d85b2c1a9c5"},
			{name: "test.json", sha256: "5994aeb4f8ed93f0776ecf14ffd5da06f42b57c97ee544a112ed3b6dde4849f8"},
		},
	},
	{
		name: "youtube", domain: data.Text, labelledBy: "the majority of 10 rules", derive: wrench,
		rows: 1506, sizes: data.Sizes{Train: 1229, Valid: 137, Test: 250}, classes: 2,
		folder: "JerrryNie/DyGen/datasets/youtube",
		commit: "41902c324779157a272548a008a6e487f6d81acc",
		originals: []original{
			{name: "label.json", sha256: "6837af4230238ed5c9d5d32ce309083b24491fe5d085f0b779298e7c67eeb74a"},
			{name: "train.json", sha256: "8c487acf4e3e16b340e28f3633d5613f83c4db2d3b287e4341c86ff8f2192705"},
			{name: "test.json", sha256: "ef04412aee047657e41d7ad1411f11d05fce13b642bf1bec8897d138343ee12d"},
		},
	},
}
