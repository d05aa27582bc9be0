package promises

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
)

func TestMethodsGiveTheReleasesWeights(t *testing.T) {
	full(t)
	var methods []struct{ Name string }
	listed := must(call(".", old.curbench, "list", "methods", "--json"))
	must(0, json.Unmarshal([]byte(listed), &methods))

	var compared sync.Map
	t.Cleanup(func() {
		for _, method := range methods {
			if _, ok := compared.Load(method.Name); !ok {
				t.Errorf("%s was compared on no net", method.Name)
			}
		}
	})
	for name, task := range map[string]string{
		"graphs":       onGraphs + " --noise 0.2",
		"images":       onImages + " --noise 0.2",
		"texts":        onTexts + " --noise 0.2",
		"rare classes": onGraphs + " --imbalance 10",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scratch, count := t.TempDir(), 0 // the methods share their teachers and probes
			for _, method := range methods {
				broken, err := trainsAlike(task, method.Name)(old, now, scratch)
				if err != nil && strings.Contains(err.Error(), "does not apply") {
					continue
				}
				for _, message := range must(broken, err) {
					t.Errorf("%s: %s", method.Name, message)
				}
				compared.Store(method.Name, true)
				count++
			}
			t.Logf("%d of %d methods apply", count, len(methods))
		})
	}
}
