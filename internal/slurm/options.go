package slurm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Options is what a user gave for sbatch, with the two options apart that a sweep sets too.
type Options struct {
	others []string
	// AtOnce is the N of --array=%N, or "".
	AtOnce     string
	dependency string
}

// ParseOptions takes the options in any form that sbatch does: --array=V, --array V, -aV or -a V.
func ParseOptions(words []string) (o Options) {
	array, words := cutOption(words, "--array", "-a")
	_, o.AtOnce, _ = strings.Cut(array, "%")
	o.dependency, o.others = cutOption(words, "--dependency", "-d")
	// With these sbatch would not tell the job's id.
	o.others = slices.DeleteFunc(o.others, func(word string) bool { return word == "--quiet" || word == "-Q" })
	return o
}

// cutOption returns an option's last value, and the other words.
func cutOption(words []string, long, short string) (value string, others []string) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case (word == long || word == short) && i+1 < len(words):
			i++
			value = words[i]
		case strings.HasPrefix(word, long+"="):
			value = word[len(long)+1:]
		case strings.HasPrefix(word, short):
			value = word[len(short):]
		default:
			others = append(others, word)
		}
	}
	return value, others
}

// ForArray returns the options for an array of some size that starts when other jobs have ended.
func (o Options) ForArray(size int, after []string) []string {
	array := fmt.Sprint("--array=0-", size-1)
	if o.AtOnce != "" {
		array += "%" + o.AtOnce
	}
	options := slices.Concat(o.others, []string{"--parsable", array})

	var conditions []string
	// Slurm cannot join "any of" to "all of", and the earlier jobs have waited for it.
	if o.dependency != "" && (len(after) == 0 || !strings.Contains(o.dependency, "?")) {
		conditions = append(conditions, o.dependency)
	}
	if len(after) > 0 {
		// After a failed teacher its students fail with the reason, rather than wait for ever.
		conditions = append(conditions, "afterany:"+strings.Join(after, ":"))
	}
	if conditions != nil {
		options = append(options, "--dependency="+strings.Join(conditions, ","))
	}
	return options
}

var plainWord = regexp.MustCompile(`^[\w%+,./:=@-]+$`)

// Quote returns a line that a shell reads as these words.
func Quote(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
