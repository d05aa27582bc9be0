"""Sets a refit beside scikit-learn's logistic regression, on the same frozen features and rows.

    python bench/refit.py ./curbench banking77 news

Each folder has train.csv and test.csv, with the labels in the last column. Both sides get train.csv alone. It exits with 1 if the
default refit is behind.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import StandardScaler

from process import call
from stored import read_features, read_rows


def curbench(arguments: argparse.Namespace, table: Path, *words: object) -> dict[str, Any]:
    flags = ["--json", "--quiet", "--threads", arguments.threads, "--out", arguments.out.resolve()]
    output, _, _ = call(arguments.curbench.resolve(), *words, *flags, env={"CURBENCH_FEATURES": str(cache_of(arguments, table))})
    return dict(json.loads(output))


def cache_of(arguments: argparse.Namespace, table: Path) -> Path:
    return Path(arguments.out.resolve(), "features", table.parent.name, table.stem)


def examples(arguments: argparse.Namespace, table: Path) -> tuple[np.ndarray, np.ndarray]:
    """Returns the features that the product computes, and the labels."""
    curbench(arguments, table, "run", "--data", table, "--no-words", "--epochs", 1)
    return read_features(cache_of(arguments, table)), np.array([[*row.values()][-1] for row in read_rows(table)])


def regression(arguments: argparse.Namespace, folder: Path) -> float:
    """Five folds choose C, and the model is then fitted on all rows."""
    (x, y), (test_x, test_y) = (examples(arguments, folder / name) for name in ("train.csv", "test.csv"))
    # One factor for all features changes only the range of C, and lets the solver converge.
    centre, factor = StandardScaler(with_std=False).fit(x), 1 / np.sqrt(x.var(axis=0).mean())
    model = LogisticRegressionCV(
        Cs=np.logspace(-4, 0, 9), cv=5, scoring="accuracy", l1_ratios=[0], max_iter=1000, use_legacy_attributes=False
    )
    model.fit(centre.transform(x) * factor, y)
    print(f"{folder.name}: C = {model.C_:.2g}", file=sys.stderr)
    return 100 * float(model.score(centre.transform(test_x) * factor, test_y))


def ours(arguments: argparse.Namespace, folder: Path, *flags: str) -> float:
    train, scores = folder / "train.csv", []
    for seed in arguments.seeds:
        run = curbench(arguments, train, "run", "--data", train, "--seed", seed, *flags)
        scores.append(curbench(arguments, train, "evaluate", run["dir"], folder / "test.csv")["score"])
    print(f"{folder.name} {' '.join(flags)}: {np.round(scores, 4)}", file=sys.stderr)
    return 100 * float(np.mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=Path)
    parser.add_argument("folders", type=lambda name: Path(name).resolve(), nargs="+")
    parser.add_argument("--out", type=Path, default=Path("runs"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 666, 777])
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()

    print("| Data | Logistic regression | `--refit --no-words` | `--refit` | Without `--refit` |\n|---|--:|--:|--:|--:|")
    behind = False
    for folder in arguments.folders:
        peer = regression(arguments, folder)
        alone, refit, plain = (ours(arguments, folder, *flags) for flags in (["--refit", "--no-words"], ["--refit"], []))
        print(f"| `{folder.name}` | {peer:.1f} | {alone:.1f} | {refit:.1f} | {plain:.1f} |", flush=True)
        behind |= refit < peer
    sys.exit(behind)


if __name__ == "__main__":
    main()
