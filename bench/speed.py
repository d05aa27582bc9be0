"""Times an epoch, with validation, of curbench and of the PyTorch peer in turn, and prints the ratio."""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from slices import cut

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Row:
    data: str
    epochs: int
    examples: int = 0  # of a slice of the data


ROWS = {
    "gcn": Row("nci1", 11),
    "gin": Row("nci1", 11),
    "gat": Row("nci1", 4),
    "lenet": Row("cifar10", 8, 5000),
    "resnet18": Row("cifar10", 3, 278),
    "vit": Row("cifar10", 3, 278),
    "lstm": Row("rte", 3, 1000),
    "bert": Row("rte", 2, 100),
    "gpt2": Row("rte", 2, 100),
}


def time_peer(net: str, data_dir: Path, threads: int) -> list[float]:
    import torch

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    domain = {"nci1": "graph", "cifar10": "vision", "rte": "text"}[ROWS[net].data]
    task = importlib.import_module(f"peer.{domain}").task(net, data_dir)
    optimizer = task.recipe.optimizer(task.net)
    seconds = []
    for _ in range(ROWS[net].epochs):
        start = time.perf_counter()
        task.net.train()
        for batch in task.train():
            task.recipe.step(task.net, optimizer, batch)
        task.net.eval()
        with torch.inference_mode():
            sum((task.net(inputs).argmax(1) == labels).sum().item() for inputs, labels in task.valid())
        seconds.append(time.perf_counter() - start)
    return seconds


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, cwd=ROOT, text=True).stdout


def time_ours(net: str, data_dir: Path, threads: int, work: Path) -> list[float]:
    flags = {"data": ROWS[net].data, "net": net, "epochs": ROWS[net].epochs, "data-dir": data_dir, "threads": threads}
    words = [f"--{name}={value}" for name, value in flags.items()]
    result = json.loads(output(work / "curbench", "run", *words, "--out", work, "--rerun", "--json", "--quiet"))
    return [json.loads(line)["seconds"] for line in Path(result["dir"], "epochs.jsonl").read_text().splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nets", nargs="*", choices=[*ROWS], help="default: all")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer-only", action="store_true", help="print the peer's epoch times as JSON")
    args = parser.parse_args()
    data_dir = args.data_dir.resolve()
    if args.peer_only:
        print(json.dumps(time_peer(args.nets[0], data_dir, args.threads)))
        return
    with tempfile.TemporaryDirectory() as work:
        output("go", "build", "-o", work, "./cmd/curbench")
        print(f"{'net':9} {'data':8} {'ours, s':>9} {'PyTorch, s':>11}  ratio (least to most)")
        for net in args.nets or ROWS:
            ours, theirs = [], []
            data_dir = cut(ROWS[net].data, ROWS[net].examples, args.data_dir.resolve(), Path(work, net))
            for _ in range(args.rounds):
                # Each side has a process of its own, and its first epoch warms it up.
                ours.append(statistics.median(time_ours(net, data_dir, args.threads, Path(work))[1:]))
                peer = output(sys.executable, __file__, net, "--peer-only", "--data-dir", data_dir, "--threads", args.threads)
                theirs.append(statistics.median(json.loads(peer)[1:]))
            ratios = [b / a for a, b in zip(ours, theirs, strict=True)]
            times = f"{statistics.median(ours):9.3f} {statistics.median(theirs):11.3f}"
            spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"{net:9} {ROWS[net].data:8} {times}  {spread}", flush=True)


if __name__ == "__main__":
    main()
