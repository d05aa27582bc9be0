"""Compares a frozen net's features and scores in int8 with those in fp32.

    python bench/features_precision.py ./curbench news/ banking77/ --net all-MiniLM-L6-v2

The features are kept under --features, so that a second call computes none.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

SEEDS = [42, 666, 777, 888, 999, *range(1, 26)]


def measure(arguments: argparse.Namespace, data: Path, precision: str) -> tuple[np.ndarray, float]:
    """Returns the features at length 1, and the mean test score in points."""
    cache = arguments.features / f"{data.name}-{Path(arguments.net).name}-{precision}"
    command = [arguments.curbench, "run", "--data", data, "--net", arguments.net, "--freeze", "--json"]
    command += ["--precision", precision, "--device", "cpu", "--threads", str(arguments.threads)]
    environment = os.environ | {"CURBENCH_FEATURES": str(cache)}
    scores = []
    with tempfile.TemporaryDirectory() as out:
        for seed in SEEDS[: arguments.seeds]:
            printed = subprocess.check_output([*command, "--seed", str(seed), "--out", out], env=environment)
            scores.append(100 * json.loads(printed)["score"])
    features = np.concatenate([load_file(part)["features"] for part in sorted(cache.glob("*/*.safetensors"))])
    return features / np.linalg.norm(features, axis=1, keepdims=True), float(np.mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=Path, help="the binary")
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--net", default="all-MiniLM-L6-v2")
    parser.add_argument("--seeds", type=int, default=5, help=f"up to {len(SEEDS)}")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--features", type=Path, default=Path("features"))
    arguments = parser.parse_args()
    arguments.curbench = arguments.curbench.resolve()
    print("| Net | Data | Examples | Least cosine | Mean cosine | Score, `fp32` | Score, `int8` |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for data in arguments.data:
        (exact, before), (rounded, after) = (measure(arguments, data, precision) for precision in ("fp32", "int8"))
        cosines = (exact * rounded).sum(1)
        figures = f"{len(cosines):,} | {cosines.min():.4f} | {cosines.mean():.4f} | {before:.2f} | {after:.2f}"
        print(f"| `{arguments.net}` | `{data.name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
