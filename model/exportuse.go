package model

import (
	"fmt"
	"strings"
)

// exportUse is the Python that uses an export. It holds nothing of a run's, so no text of a user's becomes code.
type exportUse struct {
	library string
	// load is the expression for the net in the folder DIR.
	load string
	// predict makes "probabilities" and "classes" of "net" and "inputs".
	predict string
	// inputs says what these are.
	inputs string
}

const (
	textInputs  = "a list of texts, or of pairs of texts if the run read pairs"
	imageInputs = "a list of Pillow's images, upright and in RGB"

	sentencePredict = `probabilities = net.encode(inputs, convert_to_tensor=True).softmax(1)
classes = net[0].auto_model.config.id2label`
)

var (
	sentenceUse = exportUse{
		library: "sentence_transformers",
		load:    "sentence_transformers.SentenceTransformer(DIR)",
		predict: sentencePredict,
		inputs:  textInputs,
	}
	wordsUse = exportUse{
		library: "sentence_transformers",
		load:    "sentence_transformers.SentenceTransformer(DIR, trust_remote_code=True)",
		predict: sentencePredict,
		inputs:  textInputs + ".\nThe code that you trust is `" + wordsModule + ".py` in this folder, which counts their words",
	}
	textClassifierUse = exportUse{
		library: "transformers",
		load:    "transformers.AutoModelForSequenceClassification.from_pretrained(DIR)",
		predict: `tokenizer = transformers.AutoTokenizer.from_pretrained(DIR)
probabilities = net(**tokenizer(inputs, padding=True, truncation=True, return_tensors="pt")).logits.softmax(1)
classes = net.config.id2label`,
		inputs: textInputs,
	}
	imageClassifierUse = exportUse{
		library: "transformers",
		load:    "transformers.AutoModelForImageClassification.from_pretrained(DIR)",
		predict: `processor = transformers.AutoImageProcessor.from_pretrained(DIR, backend="pil")
probabilities = net(**processor(inputs, return_tensors="pt")).logits.softmax(1)
classes = net.config.id2label`,
		inputs: imageInputs,
	}
	timmUse = exportUse{
		library: "timm, torch",
		load:    `timm.create_model("local-dir:" + DIR, pretrained=True)`,
		predict: `transform = timm.data.create_transform(**timm.data.resolve_model_data_config(net))
probabilities = net.eval()(torch.stack([transform(image) for image in inputs])).softmax(1)
classes = net.pretrained_cfg["label_names"]`,
		inputs: imageInputs,
	}
)

func (u exportUse) readme() []byte {
	code := strings.ReplaceAll(fmt.Sprintf("import %s\n\nnet = %s\n%s", u.library, u.load, u.predict), "DIR", "folder")
	return fmt.Appendf(nil, "# A classifier trained with CurBench\n\n```python\n%s\n```\n\n"+
		"`folder` is the path of this folder, and `inputs` is %s.\n\n"+
		"The probabilities are those of `curbench predict`, and `classes[i]` names column `i`.\n"+
		"The licence of the pretrained model applies to its weights.\n", code, u.inputs)
}
