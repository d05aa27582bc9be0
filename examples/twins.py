"""Three built-in methods again, in Python. The tests hold each to its twin."""

import math
from dataclasses import dataclass

import curbench
import numpy as np
import torch


@dataclass
class GceTwin(curbench.Method):
    """generalised cross-entropy, as weights"""

    q: float = 0.7

    def weights(self, step: curbench.Step) -> np.ndarray:
        return np.asarray(np.exp(-self.q * step.losses))


@dataclass
class SplTwin(curbench.Method):
    """self-paced learning"""

    start_rate: float = 0

    def select(self, run: curbench.Run) -> np.ndarray | None:
        grown = min(run.epoch / math.ceil(run.epochs / 2), 1)
        share = self.start_rate + (1 - self.start_rate) * grown
        if share == 1:
            return None
        return run.rank(run.losses)[: math.ceil(round(share * run.size, 6))]


@dataclass
class ElrTwin(curbench.Method):
    """early-learning regularisation"""

    beta: float = 0.7
    lam: float = 3

    def start(self, run: curbench.Run) -> None:
        self.means = torch.zeros(run.size, run.classes)

    def loss(self, step: curbench.Step) -> torch.Tensor:
        p = step.probabilities.clamp(1e-4, 1 - 1e-4)
        with torch.no_grad():
            means = self.means[step.ids].lerp(p / p.sum(1, keepdim=True), 1 - self.beta)
            self.means[step.ids] = means
        return torch.add(step.losses, torch.log1p(-(means * p).sum(1)), alpha=self.lam)
