"""Trains one of the peer's nets, and prints the seconds of each epoch, with its validation, as JSON."""

import argparse
import importlib
import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

import torch

from .recipe import Batch


def moved(batches: Iterable[Batch], device: str) -> Iterator[Batch]:
    for inputs, labels in batches:
        there = {key: x.to(device) for key, x in inputs.items()} if isinstance(inputs, dict) else inputs.to(device)
        yield there, labels.to(device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {"domain": str, "net": str, "data-dir": Path, "epochs": int, "threads": int, "device": str}.items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark, torch.backends.cudnn.allow_tf32 = True, False
    task = importlib.import_module(f"peer.{args.domain}").task(args.net, args.data_dir)
    net = task.net.to(args.device)
    optimizer = task.recipe.optimizer(net)
    if args.compile:
        net = cast(torch.nn.Module, torch.compile(net, dynamic=args.domain != "vision"))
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
    print(json.dumps(seconds))


main()
