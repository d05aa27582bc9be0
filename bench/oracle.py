"""Answers the Go tests with what Hugging Face's and Arrow's libraries make. JSON comes in on standard input, and goes out."""

import json
import sys
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import pretrained


def tokens(model: str, limit: int, examples: list[list[str]]) -> object:
    tokenizer = AutoTokenizer.from_pretrained(model).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit, strategy="longest_first")
    encodings = tokenizer.encode_batch([e[0] if len(e) == 1 else tuple(e) for e in examples])
    return [{"ids": e.ids, "first": e.type_ids.count(0)} for e in encodings]


def logits(model: str, weights: str, strict: bool, classes: int, examples: list[list[str]]) -> object:
    """Lays a file's weights over the model's own. If strict, they must be exactly those that it has."""
    tokenizer = AutoTokenizer.from_pretrained(model)
    net = AutoModelForSequenceClassification.from_pretrained(model, num_labels=classes, ignore_mismatched_sizes=True).eval()
    net.load_state_dict(load_file(weights), strict=strict)
    with torch.inference_mode():
        return [net(**tokenizer(*e, truncation=True, max_length=128, return_tensors="pt")).logits[0].tolist() for e in examples]


def photos(cases: list[dict[str, Any]]) -> None:
    from peer.photos import answer  # timm takes seconds to import

    for case in cases:
        answer(**case)


def shrink(folders: dict[str, str]) -> None:
    pretrained.shrink(folders)


def text_features(models: list[str], texts: list[str]) -> object:
    return [pretrained.features(model, texts) for model in models]


def text_exports(folders: list[str], texts: list[str]) -> object:
    return [pretrained.exported(folder, texts) for folder in folders]


def exports(cases: list[dict[str, Any]]) -> object:
    return [pretrained.as_readme_says(**case) for case in cases]


def parquet(tables: dict[str, dict[str, list[object]]]) -> None:
    for path, columns in tables.items():
        pq.write_table(pa.table(columns), path, row_group_size=1000)


if __name__ == "__main__":
    json.dump(globals()[sys.argv[1]](**json.load(sys.stdin)), sys.stdout)
