"""What the benchmarks of frozen features share."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import onnxruntime
import torch

HEADER = "| Net | Examples | Ours, s | Peer, s | Ratio | Peer |\n|---|---|--:|--:|--:|---|"


@dataclass(frozen=True)
class Job:
    curbench: Path
    net: str
    threads: int
    rounds: int = 3  # each side's best time counts


class Setup[Example](Protocol):
    """One way to run a peer. Its str says which."""

    def extract(self, examples: list[Example]) -> torch.Tensor: ...


def parser_of(description: str | None, net: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curbench", type=Path, help="the binary")
    parser.add_argument("--net", default=net)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3, help="each side's best time counts")
    return parser


def job_of(arguments: argparse.Namespace) -> Job:
    return Job(arguments.curbench.resolve(), arguments.net, arguments.threads, arguments.rounds)


def print_table(rows: list[list[str]]) -> None:
    print(HEADER)
    for row in rows:
        print("|", " | ".join(row), "|")


def onnx_session(model: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def fastest[Example](
    setups: Sequence[Setup[Example]], sample: list[Example], expected: torch.Tensor, tolerance: float = 1e-3
) -> Setup[Example]:
    """Tries each setup on a sample, whose features it must get right."""
    trials = []
    for setup in setups:
        # This also warms it up: the libraries plan at the first call.
        features = setup.extract(sample)
        torch.testing.assert_close(features, expected, rtol=1e-3, atol=tolerance)
        cosine = torch.cosine_similarity(features, expected).min()
        trials.append(seconds(setup.extract, sample))
        print(f"{len(sample) / trials[-1]:6.1f} examples/s, least cosine {cosine:.3f}  {setup}", file=sys.stderr)
    # One timing is too noisy to choose by, so the leaders take turns again.
    leaders = sorted(range(len(setups)), key=trials.__getitem__)[:4]
    for leader in leaders * 2:
        trials[leader] = min(trials[leader], seconds(setups[leader].extract, sample))
    return setups[trials.index(min(trials))]


def time_ours(job: Job, data: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(job.curbench), "run", "--data", str(data), "--net", job.net, "--freeze", "--device", "cpu"]
        command += ["--threads", str(job.threads), "--out", f"{folder}/runs"]
        environment = os.environ | {"CURBENCH_FEATURES": f"{folder}/features"}
        return seconds(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))


def compare[Example](job: Job, data: Path, examples: list[Example], noun: str, peers: list[Setup[Example]]) -> list[list[str]]:
    """Takes turns with the peers, and returns a row under HEADER for each."""
    turns = []
    for _ in range(job.rounds):
        turns.append([time_ours(job, data), *(seconds(peer.extract, examples) for peer in peers)])
        print("curbench and the peers:", ", ".join(f"{taken:.1f} s" for taken in turns[-1]), file=sys.stderr)
    ours, *theirs = map(min, zip(*turns, strict=True))
    return [
        [job.net, f"{len(examples):,} {noun}", f"{ours:.1f}", f"{taken:.1f}", f"{taken / ours:.2f}", str(peer)]
        for peer, taken in zip(peers, theirs, strict=True)
    ]
