"""Measures what checked labels are worth on real mistakes, beside cleanlab, and what amend costs.

    python bench/mistakes.py ./curbench curve       amend with 0 to 500 simulated answers, and the other methods with 200
    python bench/mistakes.py ./curbench cleanlab    the gain of amend beside that of cleanlab's corrections
    python bench/mistakes.py ./curbench harm        labels that are all right, wrong answers, and 77 classes
    python bench/mistakes.py ./curbench time        100,000 embeddings with 500 answers

--data is a folder with NAME/train.csv, NAME/test.csv and NAME-truth.csv for each of the six sets, and with banking77.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

from stored import read_features, read_rows

SETS = ("news", "music", "sentiment", "hausa", "semeval", "youtube")
ANSWERS = 200


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.data: Path = arguments.data
        self.out: Path = arguments.out
        self.out.mkdir(parents=True, exist_ok=True)

    def run(self, data: Path, seed: int, *flags: object) -> dict[str, Any]:
        command = [self.arguments.curbench, "run", "--data", data, "--seed", seed, "--out", self.out, "--json", "--quiet", *flags]
        command += ["--threads", self.arguments.threads]
        environment = os.environ | {"CURBENCH_FEATURES": str(self.arguments.features / data.name.removesuffix("-true"))}
        done = subprocess.run([str(word) for word in command], env=environment, check=True, capture_output=True)
        return dict(json.loads(done.stdout))

    def score(self, name: str, seed: int, *flags: object) -> float:
        return 100 * float(self.run(self.data / name, seed, "--truth", self.data / f"{name}-truth.csv", *flags)["score"])

    def with_flags(self, *flags: object) -> Callable[[str, int], float]:
        return lambda name, seed: self.score(name, seed, *flags)

    def truth(self, name: str) -> dict[str, str]:
        return {row["id"]: row["label"] for row in read_rows(self.data / f"{name}-truth.csv")}

    def corrected(self, name: str) -> Path:
        """Returns a copy of a set with all its labels true."""
        folder, truth = self.out / f"{name}-true", self.truth(name)
        folder.mkdir(exist_ok=True)
        write_rows(folder / "train.csv", (row | {"label": truth[row["id"]]} for row in read_rows(self.data / name / "train.csv")))
        write_rows(folder / "test.csv", read_rows(self.data / name / "test.csv"))
        return folder

    def row(self, title: str, score: Callable[[str, int], float], names: Iterable[str] = SETS) -> np.ndarray:
        means = np.array([np.mean([score(name, seed) for seed in self.arguments.seeds]) for name in names])
        print(f"| {title} |", " | ".join(f"{mean:.1f}" for mean in (*means, means.mean())), "|", flush=True)
        return means


def write_rows(path: Path, rows: Iterable[dict[str, str]]) -> Path:
    listed = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(listed[0]))
        writer.writeheader()
        writer.writerows(listed)
    return path


def print_header() -> None:
    print("| |", " | ".join(f"`{name}`" for name in SETS), "| Mean |\n|---|" + "--:|" * (len(SETS) + 1))


def curve(bench: Bench) -> None:
    print_header()
    for method in ("base", "elr"):
        bench.row(f"`{method}`, no answers", bench.with_flags("--method", method))
    for answers in (0, 50, 100, 200, 500):
        bench.row(f"`amend`, {answers}", bench.with_flags("--method", "amend", "--reviews", answers))
    for way in ("random", "doubt"):
        bench.row(
            f"`amend`, {ANSWERS} by `{way}`", bench.with_flags("--method", "amend", "--reviews", ANSWERS, "--review-by", way)
        )
    for method in ("base", "crossfit", "elr", "reviewed_only", "glc", "lre", "mw_net", "dds"):
        bench.row(f"`{method}`, {ANSWERS}", bench.with_flags("--method", method, "--reviews", ANSWERS))
    for method in ("reviewed_only", "glc"):
        bench.row(
            f"`{method}`, {ANSWERS} by `random`",
            bench.with_flags("--method", method, "--reviews", ANSWERS, "--review-by", "random"),
        )
    bench.row("`base`, all labels true", lambda name, seed: 100 * bench.run(bench.corrected(name), seed)["score"])


def features_of(bench: Bench, name: str, rows: list[dict[str, str]], train: np.ndarray) -> np.ndarray | scipy.sparse.csr_matrix:
    """Those that the default net reads: the columns, or the frozen features and the tf-idf of words and characters."""
    if "text" not in rows[0]:
        columns = np.array([[float(cell) for key, cell in row.items() if key not in ("id", "label")] for row in rows])
        return StandardScaler().fit(columns[train]).transform(columns) / np.sqrt(columns.shape[1])
    texts, frozen = np.array([row["text"] for row in rows], object), read_features(bench.arguments.features / name)
    frozen = frozen - frozen[train].mean(0)
    counters = [TfidfVectorizer(ngram_range=(1, 2)), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))]
    counts = [
        counter.set_params(min_df=2, sublinear_tf=True).fit(texts[train]).transform(texts) / np.sqrt(2) for counter in counters
    ]
    return scipy.sparse.hstack([frozen / np.sqrt((frozen[train] ** 2).sum(1).mean()), *counts]).tocsr()


def cleanlab_scores(bench: Bench, name: str, seed: int) -> dict[str, float]:
    """Corrects the labels that cleanlab doubts most, and trains on them in four ways."""
    given, test = read_rows(bench.data / name / "train.csv"), read_rows(bench.data / name / "test.csv")
    trained = {row["id"] for row in read_rows(Path(bench.run(bench.data / name, seed)["dir"], "examples.csv"))}
    train = np.array([i for i, row in enumerate(given) if row["id"] in trained])
    x, truth = features_of(bench, name, given + test, train), bench.truth(name)
    ids, labels = np.array([given[i]["id"] for i in train]), np.array([given[i]["label"] for i in train], object)
    learner, numbers = LogisticRegression(C=3, max_iter=300), np.unique(labels, return_inverse=True)[1]
    p = cross_val_predict(learner, x[train], numbers, cv=5, method="predict_proba")
    asked = np.argsort(get_label_quality_scores(numbers, p), kind="stable")[:ANSWERS]
    labels[asked] = [truth[each] for each in ids[asked]]
    flagged = np.setdiff1d(np.flatnonzero(find_label_issues(numbers, p, n_jobs=1)), asked)

    scores = {}
    for way, dropped in (("corrected", flagged[:0]), ("corrected, its other flags dropped", flagged)):
        kept = np.setdiff1d(np.arange(len(train)), dropped)
        learner.fit(x[train[kept]], labels[kept])
        scores[f"{way}, logistic regression"] = 100 * learner.score(x[len(given) :], [row["label"] for row in test])
        lines = [{"id": ids[i], "decision": "relabel", "new_label": labels[i]} for i in asked]
        lines += [{"id": ids[i], "decision": "drop", "new_label": ""} for i in dropped]
        scores[f"{way}, our net"] = bench.score(name, seed, "--decisions", write_rows(bench.out / "cleanlab.csv", lines))
    return scores


def cleanlab(bench: Bench) -> None:
    print_header()
    base = bench.row("`base`, no answers", bench.with_flags())
    ours = bench.row("`amend`", bench.with_flags("--method", "amend", "--reviews", ANSWERS))
    scores = {(name, seed): cleanlab_scores(bench, name, seed) for name in SETS for seed in bench.arguments.seeds}

    def score_of(way: str, name: str, seed: int) -> float:
        return scores[name, seed][way]

    theirs = max(bench.row(f"cleanlab: {way}", partial(score_of, way)).mean() for way in next(iter(scores.values())))
    gain, peer = ours.mean() - base.mean(), theirs - base.mean()
    print(f"amend gains {gain:.2f}, and the best of cleanlab's ways {peer:.2f}: {gain / peer:.2f} times as much")


def harm(bench: Bench) -> None:
    def all_right(method: str, name: str, seed: int) -> float:
        flags = ("--truth", bench.data / f"{name}-truth.csv", "--reviews", ANSWERS, "--method", method)
        return 100 * float(bench.run(bench.corrected(name), seed, *flags)["score"])

    def careless(method: str, name: str, seed: int) -> float:
        truth, stream = bench.truth(name), np.random.default_rng(seed)
        classes = set(truth.values())
        said = {
            key: str(stream.choice(sorted(classes - {label}))) if stream.random() < 0.1 else label for key, label in truth.items()
        }
        path = write_rows(bench.out / "careless.csv", ({"id": key, "label": label} for key, label in said.items()))
        return 100 * float(bench.run(bench.data / name, seed, "--truth", path, "--reviews", ANSWERS, "--method", method)["score"])

    def many_classes(method: str, name: str, seed: int) -> float:
        return 100 * float(bench.run(bench.data / name, seed, "--noise", 0.4, "--reviews", ANSWERS, "--method", method)["score"])

    print_header()
    for title, score in (("all labels right", all_right), ("a tenth of the answers wrong", careless)):
        for method in ("base", "amend"):
            bench.row(f"`{method}`, {title}", partial(score, method))
    for method in ("base", "crossfit", "amend"):
        bench.row(f"`{method}`, banking77 with noise 0.4", partial(many_classes, method), ["banking77"])


def growth(bench: Bench) -> None:
    """Times whole commands, with nothing stored, on embeddings of 384 numbers in 10 classes."""
    stream = np.random.default_rng(0)
    centres = 0.12 * stream.normal(size=(10, 384))
    for size in (25_000, 100_000):
        classes = stream.integers(10, size=size)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "embeddings.npz")
            np.savez(
                path, x=(centres[classes] + stream.standard_normal((size, 384), np.float32)).astype(np.float32), label=classes
            )
            for flags in ([], ["--method", "amend", "--reviews", "500"]):
                start = time.perf_counter()
                command = [bench.arguments.curbench, "run", "--data", path, "--noise", "0.2", "--out", folder, "--quiet", *flags]
                _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
                if status:
                    raise RuntimeError(f"{command} failed")
                seconds = time.perf_counter() - start
                print(f"{size} rows, {' '.join(flags) or 'base'}: {seconds:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parts = {"curve": curve, "cleanlab": cleanlab, "harm": harm, "time": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench")
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, default=Path())
    parser.add_argument("--out", type=Path, default=Path("runs"))
    parser.add_argument("--features", type=Path, default=Path("features"), help="where each set's frozen features are kept")
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 666, 777, 888, 999])
    parser.add_argument("--threads", type=int, default=1, help="of the runs that are not timed")
    arguments = parser.parse_args()
    parts[arguments.part](Bench(arguments))


if __name__ == "__main__":
    main()
