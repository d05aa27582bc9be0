package userfiles

import (
	"regexp"
	"strings"
)

// wordsOfName cuts at all but letters, and where the case rises, as in TrainingSet.
var wordsOfName = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// nouns are what follows a split's word without a break, as in trainset.
var nouns = []string{"", "set", "data", "dataset", "images", "imgs", "img", "dir", "folder", "split"}

// SplitOfFolder returns the split that a folder's name mentions last, or "", and the name's other
// words in lower case.
func SplitOfFolder(name string) (split, rest string) {
	for _, word := range wordsOfName.FindAllString(name, -1) {
		mentioned, noun := cutSplit(strings.ToLower(word))
		if mentioned != "" {
			split = mentioned
		}
		rest += noun
	}
	return split, rest
}

func cutSplit(word string) (split, rest string) {
	for _, noun := range nouns {
		stem, ok := strings.CutSuffix(word, noun)
		switch {
		case !ok:
		case splitWords[stem] != "":
			return splitWords[stem], noun
		case stem == "eval" || stem == "evaluation" || stem == "holdout":
			return Test, noun
		}
	}
	return "", word
}
