"""Measures a run's probabilities on examples that it never met, before its calibration and after.

    python bench/calibration.py ./curbench mammography.csv --label -1 --no-header -- --method logit_adjust
    python bench/calibration.py ./curbench letters.csv --label 0 --rows 300
    python bench/calibration.py ./curbench banking77

Each seed keeps three tenths of each class of a table for the test. A folder has train.csv and test.csv. The flags after -- are
for "curbench run".
"""

import argparse
import csv
import json
import sys
from pathlib import Path

import numpy as np
from scipy.special import softmax
from sklearn.model_selection import train_test_split

from process import call


def cut(arguments: argparse.Namespace, seed: int) -> tuple[Path, Path, np.ndarray]:
    """Returns the files to train and to test on, and the test labels."""
    source = arguments.data / "test.csv" if arguments.data.is_dir() else arguments.data
    with source.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    header = [] if arguments.no_header else [rows.pop(0)]
    if arguments.data.is_dir():
        return arguments.data / "train.csv", source, np.array([row[arguments.label] for row in rows])
    labels = [row[arguments.label] for row in rows]
    parts = train_test_split(rows, train_size=arguments.rows, test_size=0.3, stratify=labels, random_state=seed)
    paths = [arguments.out / f"{source.stem}-{seed}-{name}.csv" for name in (f"train{len(parts[0])}", "test")]
    for path, part in zip(paths, parts, strict=True):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(header + part)
    return paths[0], paths[1], np.array([row[arguments.label] for row in parts[1]])


def measures(p: np.ndarray, labels: np.ndarray) -> list[float]:
    """Returns the rarest class's mean probability, the log loss, and the expected calibration error over 15 bins."""
    sure, right = p.max(axis=1), p.argmax(axis=1) == labels
    error = np.abs(np.bincount((15 * sure).astype(int), sure - right)).sum() / len(labels)
    loss = -np.log(np.maximum(p[np.arange(len(labels)), labels], 1e-15)).mean()
    return [100 * p[:, np.bincount(labels).argmin()].mean(), loss, 100 * error]


def measure(arguments: argparse.Namespace, files: tuple[Path, Path, np.ndarray], *flags: object) -> list[list[float]]:
    train, test, names = files
    common = ["--quiet", "--threads", arguments.threads, *(["--no-header"] if arguments.no_header else [])]
    output, _, _ = call(arguments.curbench, "run", "--data", train, "--out", arguments.out, "--json", *common, *flags)
    run = Path(json.loads(output)["dir"])
    header, *rows = csv.reader(call(arguments.curbench, "predict", run, test, *common)[0].splitlines())
    labels = np.array([header.index(f"p_{name}") - 2 for name in names])
    before = after = np.array([row[2:] for row in rows], float)
    if (run / "calibration.json").exists():
        fitted = json.loads((run / "calibration.json").read_text())
        before = softmax((np.log(np.maximum(after, 1e-45)) - fitted["biases"]) / fitted["scale"], axis=1)
    return [measures(before, labels), measures(after, labels)]


def main() -> None:
    def whole(name: str) -> Path:
        return Path(name).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=whole)
    parser.add_argument("data", type=whole)
    parser.add_argument("--label", type=int, default=-1, help="the place of its column")
    parser.add_argument("--no-header", action="store_true")
    parser.add_argument("--rows", type=int, help="to train on")
    parser.add_argument("--out", type=whole, default=whole("runs"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 666, 777, 888, 999])
    parser.add_argument("--threads", type=int, default=1)
    end = [*sys.argv, "--"].index("--")
    arguments, flags = parser.parse_args(sys.argv[1:end]), sys.argv[end + 1 :]
    arguments.out.mkdir(parents=True, exist_ok=True)
    files = {seed: cut(arguments, seed) for seed in arguments.seeds}

    _, sizes = np.unique(files[arguments.seeds[0]][2], return_counts=True)
    print(f"The rarest class has {100 * sizes.min() / sizes.sum():.2f}% of the labels.\n")
    print("| Run | Its mean probability, % | Log loss | ECE, % |\n|---|--:|--:|--:|")
    for name, more in {"plain": [], "refit": ["--refit"]}.items():
        found = np.array([measure(arguments, files[seed], "--seed", seed, *flags, *more) for seed in arguments.seeds])
        means, losses, errors = found.transpose(2, 1, 0)  # each by side and by seed
        cells = [
            [f"{side.min():.2f} to {side.max():.2f}" for side in means],
            [f"{side.mean():.4f}" for side in losses],
            [f"{side.mean():.2f}" for side in errors],
        ]
        print(f"| {name} |", *(" → ".join(cell) + " |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
