package hub

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The variables below mean what they do for huggingface_hub, so that both find the same files.

func homeFolder() string {
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join("~", ".cache"))
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(caches, "huggingface"))
}

func cacheFolder() string {
	standard := filepath.Join(homeFolder(), "hub")
	return expand(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), standard))
}

// noToken is the variable that keeps a token from being sent, wherever that is kept.
const noToken = "HF_HUB_DISABLE_IMPLICIT_TOKEN"

// token returns the one to send, or "", and the variable or file that holds it.
func token() (token, place string) {
	if isTrue(os.Getenv(noToken)) {
		return "", ""
	}
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"} {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token, name
		}
	}
	path := expand(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(homeFolder(), "token")))
	saved, _ := os.ReadFile(path)
	return strings.TrimSpace(string(saved)), path
}

func endpoint() string {
	return strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
}

func offline() bool {
	return isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE")))
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

var (
	tilde    = regexp.MustCompile(`^~[^/\\]*`)
	variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)
)

// expand replaces ~ or ~USER at the start of a path, and $NAME anywhere. What is not known stays.
// No shell has done so if the path comes from a Dockerfile, or was in quotes.
func expand(path string) string {
	path = tilde.ReplaceAllStringFunc(path, func(written string) string {
		return cmp.Or(homeOf(written[1:]), written)
	})
	return variable.ReplaceAllStringFunc(path, func(written string) string {
		if value, ok := os.LookupEnv(strings.Trim(written, "${}")); ok {
			return value
		}
		return written
	})
}

// homeOf takes "" for the current user, and returns "" for one who has no home.
func homeOf(name string) string {
	find := func() (*user.User, error) { return user.Lookup(name) }
	if name == "" {
		if home, err := os.UserHomeDir(); err == nil {
			return home
		}
		find = user.Current
	}
	account, err := find()
	if err != nil {
		return ""
	}
	return account.HomeDir
}
