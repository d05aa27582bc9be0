"""TTCL on NCI1 with 40% noise in PyTorch alone: a second opinion on a score that differs from the paper's."""

import argparse
import copy
import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.data import Data

from peer.graph import TU_NETS, TU_RECIPE, batches, nci1

EPOCHS, GROW_EPOCHS, NOISE = 200, 100, 0.4


@torch.inference_mode()
def predict(net: nn.Module, graphs: list[Data]) -> tuple[Tensor, Tensor]:
    """The graphs' logits and labels."""
    net.eval()
    logits, labels = zip(*((net(g), y) for g, y in batches(graphs, False)), strict=True)
    return torch.cat(logits), torch.cat(labels)


def accuracy(net: nn.Module, graphs: list[Data]) -> float:
    logits, labels = predict(net, graphs)
    return 100 * float((logits.argmax(1) == labels).double().mean())


def fit(net: nn.Module, select: Callable[[int], list[Data]], valid: list[Data]) -> nn.Module:
    """Trains on what select gives for each epoch, and returns the net of the best validation epoch."""
    optimizer, best, kept = TU_RECIPE.optimizer(net), -1.0, net
    for epoch in range(1, EPOCHS + 1):
        net.train()
        for batch in batches(select(epoch), True):
            TU_RECIPE.step(net, optimizer, batch)
        if (score := accuracy(net, valid)) > best:
            best, kept = score, copy.deepcopy(net)
    return kept


def scores(name: str, data_dir: Path) -> tuple[float, float]:
    """The test accuracies of a teacher that saw the clean labels, and of its student."""
    net, train, valid, test = nci1(name, data_dir)
    teacher = fit(copy.deepcopy(net), lambda _: train, valid)
    for g in train:
        g.y = g.y ^ (torch.rand(1) < NOISE)
    logits, labels = predict(teacher, train)
    easy_first = [train[i] for i in F.cross_entropy(logits, labels, reduction="none").argsort()]
    student = fit(net, lambda epoch: easy_first[: math.ceil(len(train) * epoch / GROW_EPOCHS)], valid)
    return accuracy(teacher, test), accuracy(student, test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--net", choices=TU_NETS, default="gin")
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 666, 777, 888, 999])
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for seed in args.seeds:
        torch.manual_seed(seed)
        teacher, student = scores(args.net, args.data_dir)
        print(f"seed {seed}: teacher {teacher:.2f}, student {student:.2f}", flush=True)


if __name__ == "__main__":
    main()
