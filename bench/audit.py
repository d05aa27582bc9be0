"""Compares `curbench audit` with cleanlab at finding wrong labels, and times it as the rows grow.

    python bench/audit.py ./curbench precision news --truth news-truth.csv
    python bench/audit.py ./curbench precision banking77 --noise 0.4
    python bench/audit.py ./curbench time

The data is a folder with train.csv and test.csv. `precision` audits it as a user would. Then it gives the
pretrained features and the labels of the training rows, and nothing else, to both audit and cleanlab.
cleanlab reads logistic regression's probabilities from five folds. Of its two scores and several
penalties, the one with the best result counts, although a user could not know which that is.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from stored import read_features, read_rows

Example = dict[str, Any]


def audit(arguments: argparse.Namespace, data: Path, *flags: str, cache: Path | None = None) -> dict[str, Example]:
    command = [arguments.curbench, "audit", "--data", data, "--json", "--quiet", "--threads", str(arguments.threads), *flags]
    environment = os.environ | ({"CURBENCH_FEATURES": str(cache)} if cache else {})
    result = json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)
    return {example["id"]: example for example in result["examples"]}


def audit_arrays(arguments: argparse.Namespace, features: np.ndarray, labels: np.ndarray) -> list[Example]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "arrays.npz")
        np.savez(path, x=features, label=labels)
        examples = audit(arguments, path)
    return [examples[str(row)] for row in range(len(labels))]


def cleanlab_doubts(features: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    doubts = {}
    for c in (0.1, 1, 10):
        p = cross_val_predict(LogisticRegression(C=c, max_iter=1000), features, labels, cv=5, method="predict_proba")
        for method in ("self_confidence", "normalized_margin"):
            doubts[f"C={c}, {method}"] = -get_label_quality_scores(labels, p, method=method)
    return doubts


def precision(arguments: argparse.Namespace) -> None:
    cache = arguments.features / arguments.data.name
    examples = audit(arguments, arguments.data, "--noise", str(arguments.noise), "--seed", str(arguments.seed), cache=cache)
    ids = [row.get("id", str(number)) for number, row in enumerate(read_rows(arguments.data / "train.csv"))]
    if arguments.truth:
        truth = {row["id"]: row["label"] for row in read_rows(arguments.truth)}
    else:  # the noise reaches only the rows that the seed leaves for training
        truth = {name: e["original_label"] for name, e in examples.items() if e["split"] == "train"}
    rows = np.array([number for number, name in enumerate(ids) if name in truth])
    judged = [examples[ids[row]] for row in rows]
    wrong = np.array([e["label"] != truth[e["id"]] for e in judged])
    labels = np.unique([e["label"] for e in judged], return_inverse=True)[1]
    features = read_features(cache)[rows]

    # The truth of the even rows of news had a say in the design of the audit.
    scored = rows % 2 == 1 if arguments.truth else np.full(len(rows), True)
    print(f"{arguments.data.name}: {scored.sum()} rows are scored, and {wrong[scored].mean():.1%} of their labels are wrong")

    def average_precision(doubts: np.ndarray) -> float:
        return float(average_precision_score(wrong[scored], doubts[scored]))

    for name, verdicts in (("the whole folder", judged), ("the same features", audit_arrays(arguments, features, labels))):
        flagged = np.array([e["flagged"] for e in verdicts]) & scored
        found = (flagged & wrong).sum()
        print(
            f"audit, on {name}: average precision {average_precision(np.array([e['doubt'] for e in verdicts])):.4f};",
            f"its flags have the precision {found / flagged.sum():.2f} and the recall {found / wrong[scored].sum():.2f}",
            flush=True,
        )
    peer = {name: average_precision(doubts) for name, doubts in cleanlab_doubts(features, labels).items()}
    best = max(peer, key=peer.__getitem__)
    print(f"cleanlab: average precision {peer[best]:.4f} ({best}); {peer['C=1, self_confidence']:.4f} with the defaults")


def growth(arguments: argparse.Namespace) -> None:
    """Times the whole command on embeddings of 64 numbers in 10 classes, with a fifth of the labels drawn anew."""
    stream = np.random.default_rng(0)
    centres = 0.4 * stream.normal(size=(10, 64))
    for size in arguments.rows:
        classes = stream.integers(10, size=size)
        features = (centres[classes] + stream.normal(size=(size, 64))).astype(np.float32)
        labels = np.where(stream.random(size) < 0.2, stream.integers(10, size=size), classes)
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        audit_arrays(arguments, features, labels)
        seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        busy = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{size} rows: {seconds:.1f} s, {1000 * seconds / size:.2f} ms a row; {busy:.1f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", help="the binary")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    commands = parser.add_subparsers(required=True)

    compare = commands.add_parser("precision")
    compare.set_defaults(run=precision)
    compare.add_argument("data", type=Path)
    source = compare.add_mutually_exclusive_group(required=True)
    source.add_argument("--truth", type=Path, help="a CSV file with the id and the right label of each training row")
    source.add_argument("--noise", type=float, default=0)
    compare.add_argument("--seed", type=int, default=42)
    compare.add_argument("--features", type=Path, default=Path.home() / ".cache/curbench/bench", help="where they are kept")

    timing = commands.add_parser("time")
    timing.set_defaults(run=growth)
    timing.add_argument("--rows", type=int, nargs="+", default=[10_000, 30_000, 100_000])

    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
