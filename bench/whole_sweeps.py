"""Times `curbench sweep` over the paper's methods, from the command to the report, with one seed and noisy labels."""

import time
from dataclasses import dataclass
from pathlib import Path

from process import call
from slices import cut


@dataclass(frozen=True)
class Sweep:
    net: str
    data: str
    epochs: int
    examples: int = 0  # of a slice of the data


SWEEPS = [
    Sweep("gcn", "nci1", 200),
    Sweep("lenet", "cifar10", 20, 5000),
]


def print_table(binary: Path, data_dir: Path, device: str, work: Path) -> None:
    print("| Net | Data | Epochs | Runs | Seconds | Peak MB |")
    print("|---|---|--:|--:|--:|--:|")
    for sweep in SWEEPS:
        folder = work / f"sweep-{sweep.net}"
        flags = [
            f"--data={sweep.data}-noise-0.4",
            f"--data-dir={cut(sweep.data, sweep.examples, data_dir, folder)}",
            f"--net={sweep.net}",
            f"--epochs={sweep.epochs}",
            f"--device={device}",
            f"--out={folder / 'runs'}",
        ]
        start = time.perf_counter()
        _, _, megabytes = call(binary, "sweep", "--method=paper", "--seeds=42", "--quiet", *flags)
        seconds = time.perf_counter() - start
        runs = len(list(folder.glob("runs/*/result.json")))
        print(f"| {sweep.net} | {sweep.data} | {sweep.epochs} | {runs} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
    print()
