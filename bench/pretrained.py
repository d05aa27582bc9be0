"""What Transformers and sentence-transformers make of pretrained text models, for oracle.py."""

from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

LIMIT = 128

TINY = {
    "distilbert": {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 24},
    "gpt2": {"n_embd": 16, "n_layer": 2, "n_head": 2},
}
TINY_ENCODER = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}


def is_sentence_model(model: str) -> bool:
    return model.startswith("sentence-transformers/") or Path(model, "modules.json").exists()


def shrink(folders: dict[str, str]) -> None:
    """Saves each model with its own tokeniser, but with a few random weights."""
    torch.manual_seed(0)
    for folder, model in folders.items():
        config = AutoConfig.from_pretrained(model)
        config.update(TINY.get(config.model_type, TINY_ENCODER) | {"initializer_range": 0.3})
        AutoModel.from_config(config).save_pretrained(folder)
        AutoTokenizer.from_pretrained(model).save_pretrained(folder)
        if is_sentence_model(model):
            from sentence_transformers import SentenceTransformer

            SentenceTransformer(folder, device="cpu").save(folder)


def sentence_vectors(model: str, texts: list[str], limit: int | None) -> list[list[float]]:
    from sentence_transformers import SentenceTransformer

    net = SentenceTransformer(model, device="cpu")
    net.max_seq_length = limit or net.max_seq_length
    return net.encode(texts).tolist()


@torch.inference_mode()
def features(model: str, texts: list[str]) -> list[list[float]]:
    """Those of a frozen net: the model's own pooling, or else the mean over the tokens."""
    if is_sentence_model(model):
        return sentence_vectors(model, texts, LIMIT)
    tokenizer, net = AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model).eval()
    inputs = (tokenizer(text, truncation=True, max_length=LIMIT, return_tensors="pt") for text in texts)
    return [net(**tokens).last_hidden_state[0].mean(0).tolist() for tokens in inputs]


@torch.inference_mode()
def exported(folder: str, texts: list[str]) -> dict[str, object]:
    """Loads a folder with no option, and refuses one that has a tensor too many or too few."""
    loader = AutoModel if is_sentence_model(folder) else AutoModelForSequenceClassification
    net, loading = loader.from_pretrained(folder, output_loading_info=True)
    if any(loading.values()):
        raise ValueError(f"{folder}: {loading}")
    if is_sentence_model(folder):
        logits = torch.tensor(sentence_vectors(folder, texts, None))
    else:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        logits = net(**tokenizer(texts, padding=True, truncation=True, return_tensors="pt")).logits
    classes = [net.config.id2label[i] for i in range(net.config.num_labels)]
    return {"classes": classes, "probabilities": logits.softmax(1).tolist()}


@torch.inference_mode()
def as_readme_says(folder: str, inputs: list[list[str]], images: bool) -> dict[str, object]:
    """Runs the code in an export's README. An input is a text, a pair of texts or an image's path."""
    examples = [Image.open(e[0]).convert("RGB") if images else e[0] if len(e) == 1 else tuple(e) for e in inputs]
    names: dict[str, Any] = {"folder": folder, "inputs": examples}
    exec(Path(folder, "README.md").read_text().split("```")[1].removeprefix("python"), names)
    classes = names["classes"]
    return {"classes": [classes[i] for i in range(len(classes))], "probabilities": names["probabilities"].tolist()}
