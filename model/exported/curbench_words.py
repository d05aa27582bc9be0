"""Modules of sentence-transformers for a classifier that reads a text's words beside its embedding.

CurBench writes this file unchanged into each such export. The head's config.json has the terms, which are hashes of words,
of pairs of words and of pieces of words. It also has the tables of Unicode that the run used, since Python's may differ.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from sentence_transformers.sentence_transformer import modules

MASK = 2**64 - 1
PIECE = 4  # characters, with a space before and after the word
SQUARED_LENGTHS = 2 / 3, 1 / 3  # of a text's words and pairs, and of its pieces

Example = str | Sequence[str]  # a text, or a pair of texts


def mix(z: int) -> int:
    """One step of SplitMix64."""
    z = (z + 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
    return z ^ z >> 31


@lru_cache(maxsize=2**16)
def hash_word(word: str) -> int:
    """FNV-1a."""
    value = 0xCBF29CE484222325
    for byte in word.encode():
        value = ((value ^ byte) * 0x100000001B3) & MASK
    return value


@lru_cache(maxsize=2**16)
def hash_piece(key: int, piece: str) -> int:
    for letter in piece:
        key = mix(key ^ mix(ord(letter)))
    return key


def any_of(ranges: list[list[int]]) -> str:
    return "[" + "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in ranges) + "]"


class Transformer(modules.Transformer):
    """Passes the texts on to the head."""

    def preprocess(self, inputs: Sequence[Example], *args: object, **kwargs: object) -> dict[str, object]:
        return {**super().preprocess(inputs, *args, **kwargs), "examples": list(inputs)}


class Head(modules.Dense):
    """Gives the logits: a linear map of the embedding, plus one of the terms' tf-idf."""

    config_keys = ("in_features", "out_features", "terms", "alphabet")

    def __init__(self, in_features: int, out_features: int, terms: list[int], alphabet: dict[str, Any]) -> None:
        super().__init__(in_features, out_features, activation_function=None)
        self.terms, self.alphabet = terms, alphabet
        self.places = {key: place for place, key in enumerate(terms)}
        self.lower = {int(capital): small for capital, small in alphabet["lower"].items()}
        self.word = re.compile(any_of(alphabet["letters"]) + "+")
        self.unspaced = re.compile(any_of(alphabet["unspaced"]))
        self.linear.register_buffer("rarity", torch.zeros(len(terms)))
        self.linear.register_buffer("words", torch.zeros(len(terms), out_features))

    def get_config_dict(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in self.config_keys}

    def __repr__(self) -> str:
        return f"Head({self.in_features} features and {len(self.terms)} terms, {self.out_features} classes)"

    def forward(self, features: dict[str, Any]) -> dict[str, Any]:
        sums = [sum(map(self.weigh, self.ngrams(example), SQUARED_LENGTHS)) for example in features["examples"]]
        features["sentence_embedding"] = self.linear(features["sentence_embedding"]) + torch.stack(sums)
        return features

    def ngrams(self, example: Example) -> tuple[list[int], list[int]]:
        """Returns the hashes of the words and their pairs, and those of the pieces."""
        words, pieces = [], []
        for number, text in enumerate([example] if isinstance(example, str) else example):
            root = mix(number)
            before = mix(root ^ hash_word("start"))
            for word in self.word.findall(text.translate(self.lower)):
                key = mix(root ^ hash_word(word))
                words += [key, mix(before ^ hash_word(word))]
                before = key
                letters = f" {word} "
                for i, letter in enumerate(letters):
                    if self.unspaced.match(letter):
                        pieces += [hash_piece(root, letter), hash_piece(root, letters[i : i + 2])]
                    elif i + PIECE <= len(letters):
                        pieces.append(hash_piece(root, letters[i : i + PIECE]))
        return words, pieces

    def weigh(self, keys: list[int], squared_length: float) -> torch.Tensor:
        """Returns what some n-grams add to the logits. Each weighs ln(1 + count)·rarity, before they are scaled together."""
        counts = Counter(self.places[key] for key in keys if key in self.places)
        rarity = self.linear.rarity
        places = torch.tensor(list(counts), dtype=torch.long, device=rarity.device)
        weights = rarity.new_tensor([math.log1p(count) for count in counts.values()]) * rarity[places]
        return weights * (math.sqrt(squared_length) / weights.norm()) @ self.linear.words[places]
