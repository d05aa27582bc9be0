"""Reads tables, and the frozen features that the product keeps."""

import csv
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_features(cache: Path) -> np.ndarray:
    """The cache must hold one dataset's, in parts that are named by their first row."""
    (shelf,) = {part.parent for part in cache.glob("*/*.safetensors")}
    parts = sorted(shelf.glob("*.safetensors"), key=lambda part: int(part.stem))
    return np.concatenate([load_file(part)["features"] for part in parts])
