package hub

// The default models for text. Multilingual is for text that the English vocabulary cannot read.
const (
	English      = "sentence-transformers/all-MiniLM-L6-v2"
	Multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
