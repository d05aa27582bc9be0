"""Times a loaded model from Python: texts against warm Transformers, and rows of a table.

    python loaded.py CURBENCH TEXTS TABLE

It needs the package in python/. Both are CSV files with the labels in the last column, and TEXTS has its
texts in the first. The sides take turns, and each figure is the median of its calls.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import curbench
import numpy
import pandas
import torch
from transformers import AutoModel, AutoTokenizer

ROUNDS = 5


def medians(calls: int, *sides: Callable[[int], object]) -> list[float]:
    """Returns each side's milliseconds for a call, which is given its number. A first round warms up."""
    times: list[list[float]] = [[] for _ in sides]
    for turn in range(ROUNDS + 1):
        for side, own in zip(sides, times, strict=True):
            time.sleep(0.1)  # until the other side's threads have stopped spinning
            for number in range(turn * calls, (turn + 1) * calls):
                start = time.perf_counter()
                side(number)
                if turn > 0:
                    own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def transformers_of(net: str, classes: int) -> Callable[[list[str]], object]:
    """The same body, with mean pooling and a linear head. It is spared the words that our head reads too."""
    tokenizer, body = AutoTokenizer.from_pretrained(net), AutoModel.from_pretrained(net).eval()
    head = torch.nn.Linear(body.config.hidden_size, classes)

    @torch.inference_mode()
    def predict(texts: list[str]) -> object:
        shares = []
        texts = sorted(texts, key=len)  # for less padding, as sentence-transformers does
        for start in range(0, len(texts), 32):
            batch = tokenizer(texts[start : start + 32], padding=True, truncation=True, max_length=128, return_tensors="pt")
            mask = batch["attention_mask"].unsqueeze(-1)
            pooled = (body(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)
            shares.append(head(torch.nn.functional.normalize(pooled)).softmax(1))
        return torch.cat(shares).numpy()

    return predict


def sample(path: Path, rows: int) -> tuple[pandas.DataFrame, pandas.Series]:
    frame = pandas.read_csv(path, header=None, skiprows=1, skipinitialspace=True).add_prefix("c")
    frame = frame.sample(rows, replace=len(frame) < rows, random_state=0)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def time_texts(path: Path, net: str, options: dict[str, Any]) -> None:
    frame, labels = sample(path, 2000)
    texts = frame["c0"].tolist()
    model = curbench.Classifier(net=net, freeze=True, **options).fit(texts, labels)
    peer = transformers_of(net, len(model.classes_))
    print("| Texts a call | Ours, ms | Transformers, ms | Ratio |\n|--:|--:|--:|--:|")
    for size, calls in ((1, 60), (256, 1)):

        def some(number: int, size: int = size) -> list[str]:
            return list(texts[number * size : (number + 1) * size])

        ours, theirs = medians(calls, lambda n: model.predict_proba(some(n)), lambda n: peer(some(n)))
        print(f"| {size} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |")


def time_rows(path: Path, options: dict[str, Any]) -> None:
    frame, labels = sample(path, 10_000)
    numbers = pandas.get_dummies(frame).to_numpy(dtype=numpy.float32)
    on_frame = curbench.Classifier(epochs=2, **options).fit(frame, labels)
    on_array = curbench.Classifier(epochs=2, **options).fit(numbers, labels)
    print("\n| Rows as | One, ms | 10,000, ms |\n|---|--:|--:|")
    cases = {
        f"a frame of {frame.shape[1]} columns": (on_frame, frame),
        "a list of dicts": (on_frame, frame.to_dict("records")),
        f"an array of {numbers.shape[1]} numbers": (on_array, numbers),
    }
    for name, (model, rows) in cases.items():
        print(f"| {name} | " + " | ".join(time_table(model, rows)) + " |")


def time_table(model: curbench.Classifier, rows: pandas.DataFrame | numpy.ndarray | list[dict[str, object]]) -> list[str]:
    singles = [rows[row : row + 1] for row in range(200)]
    one = medians(len(singles), lambda n: model.predict_proba(singles[n % len(singles)]))
    whole = medians(1, lambda _: model.predict_proba(rows))
    return [f"{one[0]:.3f}", f"{whole[0]:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=Path, help="the binary")
    parser.add_argument("texts", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--net", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    options = {"binary": arguments.curbench.resolve(), "threads": arguments.threads, "device": "cpu"}
    time_texts(arguments.texts, arguments.net, options)
    time_rows(arguments.table, options)


if __name__ == "__main__":
    main()
