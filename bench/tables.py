"""Compares the default net for tables with LightGBM, each with its defaults and on the same rows.

    python bench/tables.py ./curbench --data DATA [--part chosen|unseen] [TABLE...]

DATA holds the files named below, from github.com/selva86/datasets and github.com/jbrownlee/Datasets, and the UCI's
adult.test as adult-test.csv. It needs `pip install lightgbm`. Times are those of the processor, on one thread.
"""

import argparse
import io
import json
import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from process import call


@dataclass(frozen=True)
class Table:
    file: str
    label: str | None = None  # without one the file has no header, and its last column is the label
    ignored: tuple[str, ...] = ()
    rows: int | None = None  # to train on, if not three quarters


# The net and its recipe were chosen on the first part. The second was set aside before that, and run once they were fixed.
PARTS = {
    "chosen": {
        "letters-300": Table("LetterRecognition.csv", "lettr", rows=300),
        "ionosphere": Table("ionosphere.csv"),
        "vehicle": Table("Vehicle.csv", "Class"),
        "german": Table("german.csv"),
        "wine-red": Table("winequality-red.csv"),
        "spam": Table("spam.csv", "type"),
        "phoneme": Table("phoneme.csv"),
        "churn": Table("Churn_Modelling.csv", "Exited", ("RowNumber", "CustomerId", "Surname")),
        "lifting": Table("har_train.csv", "classe"),
        "adult": Table("adult-test.csv"),
        "letters": Table("LetterRecognition.csv", "lettr"),
    },
    "unseen": {
        "ecoli": Table("ecoli.csv"),
        "penguins": Table("penguins.csv", "species"),
        "votes": Table("HouseVotes84.csv", "Class"),
        "musk": Table("musk.csv", "Class"),
        "soybean": Table("Soybean.csv", "Class"),
        "pima": Table("pima-indians-diabetes.csv"),
        "college": Table("College.csv", "Private"),
        "vowel": Table("Vowel.csv", "Class"),
        "juice": Table("orange_juice_withmissing.csv", "Purchase"),
        "cells": Table("segmentationData.csv", "Class", ("Cell", "Case")),
        "wine-white": Table("winequality-white.csv"),
        "mammography": Table("mammography.csv"),
        "bank": Table("bank_marketing_test.csv", "y"),
    },
}


def read(table: Table, folder: Path) -> pd.DataFrame:
    """Leaves out copies, which would have a model tested on rows that it was trained on."""
    frame = pd.read_csv(folder / table.file, header=0 if table.label else None, skipinitialspace=True)
    frame = frame.drop(columns=list(table.ignored))
    labels = "class " + frame.pop(table.label or frame.columns[-1]).astype(str)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    frame.columns = [f"x{i}" for i in range(frame.shape[1])]
    return pd.concat([frame, labels.rename("label")], axis=1)[~frame.duplicated()]


def ours(curbench: Path, train: pd.DataFrame, test: pd.DataFrame, seed: int, flags: list[str]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.to_csv(folder / "table.csv", index=False)
        test.to_csv(folder / "new.csv", index=False)
        shared = ["--threads", 1, "--device", "cpu", "--quiet"]
        data = ["--data", folder / "table.csv", "--label-column", "label", "--exact-labels"]  # vowel has hid and hId
        out, _, _ = call(curbench, "run", *data, "--refit", "--seed", seed, "--out", folder, "--json", *shared, *flags)
        out, _, _ = call(curbench, "predict", json.loads(out)["dir"], folder / "new.csv", "--with-input", *shared)
    return np.array(pd.read_csv(io.StringIO(out))["label"])


def theirs(train: pd.DataFrame, test: pd.DataFrame, seed: int) -> np.ndarray:
    model = LGBMClassifier(n_jobs=1, random_state=seed, verbose=-1)
    return np.array(model.fit(train.drop(columns="label"), train["label"]).predict(test))


def processor_time() -> float:
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def compare(name: str, table: Table, arguments: argparse.Namespace) -> float:
    """Prints a table's row, and returns our lead."""
    frame = read(table, arguments.data)
    size = table.rows or len(frame) * 3 // 4
    scores, seconds = [], []
    for seed in range(arguments.splits * (3 if size < 2000 else 1)):
        shuffled = frame.sample(frac=1, random_state=100 + seed)
        train, test = shuffled[:size], shuffled[size:]
        labels = np.array(test.pop("label"))
        start = processor_time()
        ours_right = ours(arguments.curbench.resolve(), train, test, seed, arguments.flags.split()) == labels
        between = processor_time()
        theirs_right = theirs(train, test, seed) == labels
        seconds.append((between - start, processor_time() - between))
        scores.append((100 * ours_right.mean(), 100 * theirs_right.mean()))
    leads = -np.diff(scores)
    cells = [f"{score:.1f}" for score in np.mean(scores, 0)]
    cells.append(f"{leads.mean():+.1f} ± {leads.std(ddof=1) / len(leads) ** 0.5:.1f}")
    cells += [f"{mean:.1f}" for mean in np.mean(seconds, 0)]
    print(f"| {name} | {size:,} |", " | ".join(cells), "|", flush=True)
    return float(leads.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=Path)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=PARTS)
    parser.add_argument("--splits", type=int, default=2, help="of a large table; a small one gets three times as many")
    parser.add_argument("--flags", default="", help='more for run, as in --flags="--net mlp"')
    arguments = parser.parse_intermixed_args()
    for part in [arguments.part] if arguments.part else PARTS:
        names = [name for name in PARTS[part] if name in (arguments.tables or PARTS[part])]
        if names:
            print(f"| {part} | Training rows | Ours | LightGBM | Lead | Our seconds | Its seconds |")
            leads = [compare(name, PARTS[part][name], arguments) for name in names]
            print(f"The mean lead is {np.mean(leads):+.2f}, and the least {min(leads):+.2f}.\n")


if __name__ == "__main__":
    main()
