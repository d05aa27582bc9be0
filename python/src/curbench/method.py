"""A method of your own, and what its hooks are given."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy
from numpy.typing import ArrayLike, NDArray

__all__ = ["Method", "Run", "Step"]

Ids = NDArray[numpy.int64]
Floats = NDArray[numpy.floating[Any]]


class Method:
    """A curriculum. A subclass has any of these hooks, and one that returns None changes nothing.

        start(run)      prepares, also before a run resumes
        select(run)     returns the epoch's examples: ids, or a truth value for each
        targets(step)   returns a row of probabilities, or a class, for each example of the batch
        loss(step)      returns each example's loss, or their mean, in PyTorch
        weights(step)   returns how much each example's loss counts

    The arguments of its constructor, which are a dataclass's fields, are its parameters. What it
    keeps on self is its state, and resumes. It is called small_loss if the class is SmallLoss,
    unless that has a name. Methods stack with +, also with the names of built-in ones.
    """

    def __add__(self, other: "Method | Stack | str") -> "Stack":
        return Stack(self) + other

    def __radd__(self, other: str) -> "Stack":
        return Stack(other) + self


class Stack:
    """Methods that work together."""

    def __init__(self, *parts: Method | str) -> None:
        self.parts = parts

    def __add__(self, other: "Method | Stack | str") -> "Stack":
        return Stack(*self.parts, *(other.parts if isinstance(other, Stack) else [other]))

    def __radd__(self, other: str) -> "Stack":
        return Stack(other) + self


class Run:
    """A training in progress. An example's id is a number from 0 to size − 1.

    Attributes:
        epoch, epochs: the current one, from 1, and their number.
        steps: the batches so far, over all epochs.
        size, classes: the numbers of training examples and of classes.
        labels: each example's label, with whatever noise the setting added.
        rng: a generator that follows the run's seed, and resumes.
    """

    def __init__(
        self,
        ask: Callable[[str, Ids | None], NDArray[Any]],
        labels: Ids,
        classes: int,
        epochs: int,
        seed: int,
    ) -> None:
        self._ask = ask
        self.labels = labels
        self.size = len(labels)
        self.classes = classes
        self.epochs = epochs
        self.epoch = 1
        self.steps = 0
        self.rng = numpy.random.default_rng(seed)
        self._scored: dict[str, Floats] = {}  # since the net last changed

    def _move_to(self, epoch: int, steps: int) -> None:
        self.epoch = epoch
        self.steps = steps
        self._scored.clear()

    def _of_all(self, what: str) -> Floats:
        if what not in self._scored:
            self._scored[what] = self._ask(what, numpy.arange(self.size))
        return self._scored[what]

    @property
    def last_losses(self) -> Floats:
        """Each example's loss in the last epoch that trained on it, or 0. It costs no pass."""
        return self._of_all("last_losses")

    @property
    def losses(self) -> Floats:
        """Each example's cross-entropy under the net as it is, which costs a pass."""
        return self._of_all("losses")

    @property
    def logits(self) -> Floats:
        """Each example's logits, in evaluation mode and without augmentation."""
        return self._of_all("logits")

    @property
    def features(self) -> Floats:
        """Each example's features before the head, likewise."""
        return self._of_all("features")

    def losses_of(self, ids: ArrayLike) -> Floats:
        """Returns losses[ids], at the cost of those examples alone."""
        return self._ask("losses", self._ids(ids))

    def logits_of(self, ids: ArrayLike) -> Floats:
        """Returns logits[ids], likewise."""
        return self._ask("logits", self._ids(ids))

    @cached_property
    def judge_scores(self) -> Floats:
        """An estimate of each example's one-hot label, by a judge that never saw that label."""
        return self._ask("judge_scores", None)

    def rank(self, scores: ArrayLike) -> Ids:
        """Returns all ids, the lowest score first. The seed orders equal ones, and not the file."""
        values = numpy.asarray(scores)
        if values.shape != (self.size,):
            raise ValueError(f"rank takes {self.size} scores, and not the shape {values.shape}")
        return self._order[values[self._order].argsort(kind="stable")]

    @cached_property
    def _order(self) -> Ids:
        return self._ask("order", None)

    def _ids(self, given: ArrayLike) -> Ids:
        ids = numpy.asarray(given)
        if ids.dtype == bool and ids.shape == (self.size,):
            return numpy.flatnonzero(ids)
        if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
            raise ValueError(
                f"examples are given by their ids, or by {self.size} truth values, "
                f"and not by {ids.dtype} in the shape {ids.shape}"
            )
        if ids.size and not 0 <= ids.min() <= ids.max() < self.size:
            raise ValueError(
                f"ids are from 0 to {self.size - 1}, and not from {ids.min()} to {ids.max()}"
            )
        return ids.astype(numpy.int64)


class Step:
    """One batch after the forward pass. Its arrays are NumPy's, but in loss they are PyTorch's.

    Attributes:
        run: the training that it is a step of.
        ids, labels: those of its examples.
        logits: a row for each of them.
    """

    def __init__(
        self, run: Run, ids: Any, labels: Any, logits: Any, losses: Any, soft: Any
    ) -> None:
        self.run = run
        self.ids = ids
        self.labels = labels
        self.logits = logits
        self._losses = losses
        self._soft = soft

    @property
    def losses(self) -> Any:
        """Each example's cross-entropy."""
        return self._losses

    @property
    def probabilities(self) -> Any:
        """The softmax of the logits."""
        shares = numpy.exp(self.logits - self.logits.max(axis=1, keepdims=True))
        return shares / shares.sum(axis=1, keepdims=True)

    @property
    def targets(self) -> Any:
        """What the hook targets or another part of a stack gave, or else the one-hot labels."""
        return one_hot(self.labels, self.run.classes) if self._soft is None else self._soft


def one_hot(labels: ArrayLike, classes: int) -> NDArray[numpy.float32]:
    return numpy.equal.outer(labels, numpy.arange(classes)).astype(numpy.float32)
