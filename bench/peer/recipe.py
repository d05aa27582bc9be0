"""The protocol's optimisers, and one training step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

BATCH_SIZE = 50

# A batch is what a net reads, and the labels.
Batch = tuple[Any, Tensor]


@dataclass(frozen=True)
class Recipe:
    kind: str
    rate: float
    clip: float = 0
    decay: float = 0.01  # AdamW's

    def optimizer(self, net: nn.Module) -> torch.optim.Optimizer:
        if self.kind == "sgd":
            return torch.optim.SGD(net.parameters(), self.rate, fused=True)
        if self.kind == "adamw":
            return torch.optim.AdamW(net.parameters(), self.rate, weight_decay=self.decay, fused=True)
        return torch.optim.Adam(net.parameters(), self.rate, fused=True)

    def step(self, net: nn.Module, optimizer: torch.optim.Optimizer, batch: Batch) -> Tensor:
        inputs, labels = batch
        loss = F.cross_entropy(net(inputs), labels)
        optimizer.zero_grad()
        loss.backward()
        if self.clip:
            nn.utils.clip_grad_norm_(net.parameters(), self.clip, foreach=True)
        optimizer.step()
        return loss.detach()


@dataclass(frozen=True)
class Task:
    """A net with its data. Each call of train or valid gives one epoch's batches."""

    net: nn.Module
    recipe: Recipe
    train: Callable[[], Iterable[Batch]]
    valid: Callable[[], Iterable[Batch]]
