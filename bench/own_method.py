"""Times methods in Python against base, on GCN: python own_method.py --data-dir DATA.

It needs the package in python/. The methods are those of examples/twins.py, and take turns.
"""

import argparse
import statistics
import sys
import tempfile
import time
from typing import Any

import curbench

from process import BENCH

sys.path.append(str(BENCH.parent / "examples"))
import twins


def seconds(method: object, flags: dict[str, Any]) -> tuple[float, float]:
    """Returns those of the training, and of the whole call."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        result = curbench.run(net="gcn", method=method, out=out, quiet=True, **flags)
        return result["train_seconds"], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="nci1-noise-0.4")
    parser.add_argument("--data-dir")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--rounds", type=int, default=3)
    flags = vars(parser.parse_args())
    rounds = flags.pop("rounds")

    print(f"{'times base':12} {'training':>9} {'whole call':>11} {'base, s':>8}")
    for method in (twins.GceTwin, twins.SplTwin, twins.ElrTwin):
        pairs = [(seconds("base", flags), seconds(method, flags)) for _ in range(rounds)]
        training, whole = (statistics.median(own[i] / base[i] for base, own in pairs) for i in (0, 1))
        plain = statistics.median(base[0] for base, _ in pairs)
        print(f"{method.__name__:12} {training:9.2f} {whole:11.2f} {plain:8.1f}")


if __name__ == "__main__":
    main()
