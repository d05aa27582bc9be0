"""The nets for tables and embeddings."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .recipe import Recipe

WIDTH, DROPOUT = 256, 0.1


def mlp(inputs: int, classes: int) -> nn.Module:
    layers: OrderedDict[str, nn.Module] = OrderedDict(
        fc1=nn.Linear(inputs, WIDTH),
        relu1=nn.ReLU(),
        dropout1=nn.Dropout(DROPOUT),
        fc2=nn.Linear(WIDTH, WIDTH),
        relu2=nn.ReLU(),
        dropout2=nn.Dropout(DROPOUT),
        head=nn.Linear(WIDTH, classes),
    )
    return nn.Sequential(layers)


def linear(inputs: int, classes: int) -> nn.Module:
    layers: OrderedDict[str, nn.Module] = OrderedDict(head=nn.Linear(inputs, classes))
    return nn.Sequential(layers)


class TabMLP(nn.Module):
    """Its steps stand at the quantiles of a table of numbers. It has no tree's cuts, which chance labels do not get."""

    WIDTH, QUANTILES, BY_TREE = 192, 16, 64

    def __init__(self, table: Tensor, classes: int) -> None:
        super().__init__()
        rows, inputs = table.shape
        places = (rows - 1) * torch.arange(2 * self.QUANTILES + 1) // (2 * self.QUANTILES)
        edges = table.sort(0).values[places].T
        low, middle, high = edges[:, :-1:2], edges[:, 1::2], edges[:, 2::2]
        self.kept = low < high
        self.at = torch.where((middle == low) | (middle == high), (low + high) / 2, middle)
        self.width = torch.minimum(self.at - low, high - self.at) / 2
        self.steps = inputs * self.QUANTILES + self.BY_TREE
        self.smooth, self.stepped = self.member(inputs), self.member(inputs + self.steps)
        self.head = nn.Linear(2 * self.WIDTH, classes)

    def member(self, inputs: int) -> nn.Module:
        layers: OrderedDict[str, nn.Module] = OrderedDict(
            fc1=nn.Linear(inputs, self.WIDTH), relu1=nn.ReLU(), fc2=nn.Linear(self.WIDTH, self.WIDTH), relu2=nn.ReLU()
        )
        return nn.Sequential(layers)

    def forward(self, x: Tensor) -> Tensor:
        steps = torch.tanh((x[:, :, None] - self.at.to(x)) / self.width.to(x))[:, self.kept]
        clipped = 3 * torch.tanh(x / 3)
        both = torch.cat([clipped, F.pad(steps, (0, self.steps - steps.shape[1]))], 1)
        features = [self.smooth(clipped), self.stepped(both)]
        logits: Tensor = self.head(torch.cat(features, 1) / 2)
        return logits


NETS = {"mlp": mlp, "linear": linear}
# The rate of linear is that for up to 16 inputs.
RECIPES = {"mlp": Recipe("adamw", 3e-3), "linear": Recipe("adamw", 3e-2), "tabmlp": Recipe("adamw", 5e-3, decay=0.12)}
