"""Differentiates a method's loss in PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy
import torch
from numpy.typing import NDArray

from curbench.method import Step

torch.set_num_threads(1)  # a step's tensors are small, and the net wants the cores


class TorchStep(Step):
    """A step whose logits have a gradient."""

    def __init__(self, step: Step) -> None:
        self.run = step.run
        self.ids = torch.from_numpy(step.ids)
        self.labels = torch.from_numpy(step.labels)
        self.logits = torch.from_numpy(step.logits).requires_grad_()
        self._plain = step

    @property
    def losses(self) -> torch.Tensor:
        targets = self.labels if self._plain._soft is None else self.targets
        return torch.nn.functional.cross_entropy(self.logits, targets, reduction="none")

    @property
    def probabilities(self) -> torch.Tensor:
        return torch.softmax(self.logits, 1)

    @property
    def targets(self) -> torch.Tensor:
        return torch.from_numpy(self._plain.targets)


def tangent_planes(hook: Callable[[Step], Any], plain: Step) -> list[NDArray[numpy.float32]]:
    """Returns c and g, with which each example's loss is g·z + c near its logits z."""
    step = TorchStep(plain)
    logits = step.logits
    loss = hook(step)
    if loss is None:
        return []
    size = len(plain.ids)
    if not isinstance(loss, torch.Tensor) or loss.shape not in ((), (size,)):
        raise ValueError(
            f"loss must return a tensor with a loss for each of {size} examples, or with their "
            f"mean, and not {getattr(loss, 'shape', loss)!r:.60}"
        )
    if loss.requires_grad:
        (loss.mean() if loss.ndim else loss).backward()  # type: ignore[no-untyped-call]
    if logits.grad is None:
        raise ValueError("the loss does not depend on step.logits; is something in it detached?")
    gradient = logits.grad.numpy() * size
    constants = loss.numpy(force=True) - numpy.einsum("ij,ij->i", gradient, plain.logits)
    if not numpy.isfinite(constants).all():
        raise ValueError(f"the loss or its gradient is not finite in epoch {plain.run.epoch}")
    return [constants.astype(numpy.float32), gradient]
