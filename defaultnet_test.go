package curbench_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// tableOf repeats a row's format with its number, and then its class.
func tableOf(t *testing.T, name, header, format string) string {
	for row := range 40 {
		header += fmt.Sprintf(format+"\n", row, row%2)
	}
	return filepath.Join(testenv.Folder(t, map[string]string{name: header}), name)
}

func wantDefaults(t *testing.T, options curbench.Options, nets map[string]string) {
	t.Helper()
	for dataset, want := range nets {
		config, err := curbench.Config{Data: dataset}.WithNet(t.Context(), options)
		testenv.Must(t, err)
		if config.Freeze {
			config.Net += " frozen"
		}
		if config.Net != want {
			t.Errorf("%s gets %s, not %s", dataset, config.Net, want)
		}
	}
}

func TestDefaultNets(t *testing.T) {
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_CACHE", "")
	options := curbench.Options{Offline: true}
	photos := map[string]string{}
	for i := range 20 {
		photos[fmt.Sprintf("%d/%d.png", i%2, i)] = testenv.PNG(testnet.Photo(i%2, i, 8, 8))
	}
	wantDefaults(t, options, map[string]string{
		testenv.Folder(t, photos): "facebook/dinov2-small frozen",
		"motifs-noise-0.4":        "gin",
		"shapes":                  "lenet",
		"phrases":                 "lstm",
		tableOf(t, "t.csv", "age,city,label\n", "%d,Oslo,%d"):              "tabmlp",
		tableOf(t, "t.csv", "age,label\n", "%d,%d"):                        "tabmlp",
		tableOf(t, "t.jsonl", "", `{"embedding": [%d, 0.5], "label": %d}`): "mlp",
	})

	// A fault in a table of texts must not make it one of categories.
	_, err := curbench.Config{Data: tableOf(t, "t.csv", "text,age,label\n", "\"open %d,3,%d")}.WithNet(t.Context(), options)
	testenv.WantError(t, err, "t.csv")
	_, err = curbench.Config{Data: tableOf(t, "t.csv", "text,label\n", "word %d,%d")}.WithNet(t.Context(), options)
	testenv.WantError(t, err, "the default net for text is pretrained", "downloads are off")
}

func TestDefaultNetsForText(t *testing.T) {
	testenv.Python(t) // for the hub
	const (
		english = "sentence-transformers/all-MiniLM-L6-v2"
		others  = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 frozen"
	)
	of := func(text string) string { return tableOf(t, "t.csv", "text,label\n", text+" %d,%d") }
	wantDefaults(t, curbench.Options{}, map[string]string{
		of("My card has still not arrived"):                                           english + " frozen",
		of("Dyspnea with bilateral pleural effusions"):                                english + " frozen",
		of("Ich habe meine Karte leider verloren"):                                    others,
		of("La comida estaba fría y el servicio fue lento"):                           others,
		of("Я потерял карту"):                                                         others,
		of("我的卡丢了"):                                                                   others,
		tableOf(t, "t.csv", "premise,hypothesis,label\n", "It rains,It is wet %d,%d"): english,
	})
}
