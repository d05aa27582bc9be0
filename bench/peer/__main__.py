"""Trains one of the peer's nets, and prints as JSON the seconds of each epoch, with its validation, and the GPU's peak memory."""

import argparse
import importlib
import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import torch

from .recipe import Batch


class Autocast(torch.nn.Module):
    """Runs a net in bf16, with its hooks."""

    def __init__(self, net: torch.nn.Module, device: str) -> None:
        super().__init__()
        self.net = net
        self.device = device

    def forward(self, inputs: object) -> object:
        with torch.autocast(self.device, torch.bfloat16):
            return self.net(inputs)


def moved(batches: Iterable[Batch], device: str) -> Iterator[Batch]:
    for inputs, labels in batches:
        if isinstance(inputs, dict):
            there = {key: x.to(device, non_blocking=True) for key, x in inputs.items()}
        else:
            there = inputs.to(device, non_blocking=True)
        yield there, labels.to(device, non_blocking=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {"domain": str, "net": str, "data-dir": Path, "epochs": int, "threads": int, "device": str}.items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = args.precision == "tf32"
    task = importlib.import_module(f"peer.{args.domain}").task(args.net, args.data_dir, args.device)
    net = task.net.to(args.device)
    optimizer = task.recipe.optimizer(net)
    if args.compile:
        net = cast(torch.nn.Module, torch.compile(net, dynamic=args.domain != "vision"))
    if args.precision == "bf16":
        net = Autocast(net, args.device)
    batches = (lambda source: source()) if args.device == "cpu" else (lambda source: moved(source(), args.device))
    seconds = []
    for _ in range(args.epochs):
        start = time.perf_counter()
        net.train()
        for batch in batches(task.train):
            task.recipe.step(net, optimizer, batch)
        net.eval()
        with torch.no_grad() if args.compile else torch.inference_mode():
            int(sum((net(inputs).argmax(1) == labels).sum() for inputs, labels in batches(task.valid)))
        seconds.append(time.perf_counter() - start)
    gpu_bytes = torch.cuda.max_memory_allocated() if args.device == "cuda" else 0
    print(json.dumps({"seconds": seconds, "gpu_bytes": gpu_bytes}))


main()
