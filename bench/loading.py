"""Prints a Markdown table of the time and memory that large inputs take. Its argument is a built curbench."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from process import call

CLASSES = 4


def write_table(path: Path, rows: int) -> None:
    """Eight columns of numbers, six of categories and a label."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        print(*(f"column{i}" for i in range(14)), "label", sep=",", file=file)
        for row in range(rows):
            numbers = (f"{number:.3f}" for number in random.normal(size=8))
            categories = (f"kind{kind}" for kind in random.integers(10, size=6))
            print(*numbers, *categories, f"class{row % CLASSES}", sep=",", file=file)


def write_images(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    for i in range(count):
        path = folder / f"class{i % CLASSES}" / f"{i}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(path)


def print_row(name: str, binary: Path, data: Path, net: str) -> None:
    start = time.perf_counter()
    out, _, megabytes = call(
        binary, "run", "--data", data, "--net", net, "--epochs=1", "--out", data.parent / "runs", "--json", "--quiet"
    )
    seconds = time.perf_counter() - start - json.loads(out)["train_seconds"]
    print(f"| {name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    print("| Input | Seconds | Peak MB |")
    print("|---|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        for rows in (100_000, 1_000_000):
            table = Path(work, f"rows{rows}.csv")
            write_table(table, rows)
            print_row(f"a CSV file of {rows:,} rows", binary, table, "linear")
        for count in (10_000, 100_000):
            folder = Path(work, f"images{count}")
            write_images(folder, count)
            print_row(f"a folder of {count:,} images", binary, folder, "lenet")


if __name__ == "__main__":
    main()
