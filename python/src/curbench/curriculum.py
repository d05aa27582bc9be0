"""A curriculum for your own PyTorch loop: a sampler, and a loss."""

import hashlib
import math
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy
import torch

from curbench import _ranks
from curbench._child import Child, Matrix, Net
from curbench._indexed import indexed
from curbench._method_files import Packed
from curbench._sampler import Pass, Sampler
from curbench._tensors import Ids, Score, matrix, scored, whole_numbers, with_gradient

__all__ = ["Curriculum", "indexed"]

_MASKED = -1e30  # a score takes this for −∞


class Curriculum:
    """One training with a method. An example's id is its place in labels, and in the dataset.

        curriculum = Curriculum("superloss", labels, epochs=20, lam=0.5)
        loader = DataLoader(indexed(dataset), batch_size=50, sampler=curriculum.sampler)
        for epoch in curriculum.epochs():
            for ids, (x, y) in loader:
                loss = curriculum.loss(model(x), ids)
                ...
            curriculum.validated(valid_accuracy)
        curriculum.finish(logits=model(test_inputs), labels=test_labels)

    Args:
        method: its name, as `curbench list methods` shows it, or a Method of your own.
        labels: each training example's class, from 0 on.
        epochs: how many; the method's pace follows it.
        seed: of the order and the method's draws. A report pairs the runs of one seed.
        data, net, metric: names for the report, which compares the runs that share them.
        out: the folder of runs. With None, finish stores nothing.
        classes: their number, if the last ones have no training example.
        teacher: a trained model's logits for the training examples, or "crossfit".
        features: a fixed row of numbers for each training example, for crossfit's judge.
        batch_size: on each rank, if the sampler is not given to a DataLoader that batches.
        learning_rate: for the record, and for a method that reads it.
        binary: your own build of curbench.
        params, **parameters: the method's.
    """

    def __init__(
        self,
        method: Any,
        labels: Any,
        *,
        epochs: int,
        seed: int = 42,
        data: str = "data",
        net: str = "net",
        metric: str = "accuracy",
        out: str | os.PathLike[str] | None = "runs",
        classes: int | None = None,
        teacher: Any = None,
        features: Any = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        binary: str | os.PathLike[str] | None = None,
        params: Mapping[str, Any] | None = None,
        **parameters: Any,
    ) -> None:
        labels = whole_numbers(labels, "the labels")
        packed = Packed([method])
        is_built_in = isinstance(method, str)
        (method,) = packed.names
        parameters = {**(params or {}), **parameters}
        if isinstance(teacher, str):
            parameters["teacher"] = teacher
            teacher = None
        given = {
            name: matrix(values, name, len(labels))
            for name, values in (("teacher", teacher), ("features", features))
            if values is not None
        }
        self._ranks = _ranks.Ranks()
        given = self._ranks.first(given)  # each GPU may have rounded them in its own way
        stores = out is not None and self._ranks.own == 0
        config = {
            "method": method,
            "params": {name: _spelled(value) for name, value in parameters.items()},
            "labels": labels,
            "classes": classes,
            "epochs": epochs,
            "seed": seed,
            "data": data,
            "net": net,
            "metric": metric,
            "batch_size": batch_size and batch_size * self._ranks.count,
            "learning_rate": learning_rate,
            "out": str(Path(out or ".").expanduser().absolute()) if stores else "",
        }
        config |= {f"{name}_shape": values.shape for name, values in given.items()}

        self._child = Child(binary, pack=packed.write)
        try:
            opened, _ = self._child.call("open", config, list(given.values()), _too_early)
            self._ranks.require_same(opened["description"], "their curriculum")
        except BaseException:
            self.close()
            raise
        self._method = method
        self._description: str = opened["description"]
        self._classes: int = opened["classes"]
        self._needs_logits: bool = opened["needs_logits"]
        self._needs_features: bool = opened["needs_features"]
        self._features = given.get("features") if self._needs_features or not is_built_in else None
        self._labels = labels.copy()
        self._epochs = int(epochs)
        self._metric = metric
        self._sampler = Sampler(self._child, self._ranks, self._labels, batch_size)
        self._epoch = 1  # under way, or next
        self._device = torch.device("cpu")
        self._last_state: bytearray | None = None  # once it has finished

    @property
    def sampler(self) -> torch.utils.data.Sampler[int]:
        """The ids of the current epoch, shuffled, and under DistributedDataParallel this rank's."""
        return self._sampler

    @property
    def extra(self) -> bool:
        """Whether this turn of epochs() is a pass before its epoch, which then comes again."""
        return self._sampler.current is not None and self._sampler.current.extra

    def epochs(
        self,
        score: Score | None = None,
        *,
        features: Score | None = None,
        score_batch_size: int = 256,
    ) -> Iterator[int]:
        """Selects each epoch's examples, and yields its number, from 1 or from where it was.

        score(ids) returns the model's logits for a tensor of ids, in evaluation mode and without
        augmentation. features(ids) returns those before the head. They are called without a
        gradient, and only if the method needs them.
        """
        if self._ranks.count != _ranks.count():
            raise ValueError("make the curriculum after init_process_group")
        return self._passes(self._net(score, features, score_batch_size))

    def _net(self, score: Score | None, features: Score | None, batch_size: int) -> Net:
        if features is None and self._features is not None:
            features = torch.tensor(self._features).__getitem__
        functions = {"logits": score, "features": features}
        method, ranks = self._method, self._ranks

        def require(kind: str) -> Score:
            function = functions[kind]
            if not callable(function):
                argument = "score" if kind == "logits" else kind
                raise ValueError(
                    f"{method} needs the model's {kind}: call epochs({argument}=f), "
                    "where f(ids) returns a row for each id"
                )
            return function

        if self._needs_logits:
            require("logits")
        if self._needs_features:
            require("features")
        if batch_size < 1:
            raise ValueError(f"score_batch_size must be above 0, not {batch_size}")
        return lambda kind, ids: scored(require(kind), ids, f"the {kind}", batch_size, ranks)

    def _passes(self, net: Net) -> Iterator[int]:
        while True:
            begun, _ = self._child.call("begin", net=net)
            if begun is None:
                return
            if self._ranks.count > 1:
                digest = hashlib.sha256(repr(begun).encode()).hexdigest()[:10]
                selection = f"{begun['left']} examples in epoch {begun['epoch']} ({digest})"
                self._ranks.require_same(selection, "their selection")
            self._end_here()
            current = self._sampler.current = Pass(**begun, net=net)
            self._epoch = current.epoch
            yield current.epoch
            if not current.ended:
                self.validated()

    def _end_here(self) -> None:
        if self._sampler.current is not None:
            self._sampler.current.ended = True

    def _under_way(self, call: str) -> Pass:
        current = self._sampler.current
        if current is None or current.ended:
            raise ValueError(
                f"no epoch is under way; call {call} within curriculum.epochs(), "
                "and validated once, at the epoch's end"
            )
        return current

    @torch.compiler.disable  # type: ignore[untyped-decorator]  # the method is another process
    def loss(self, logits: torch.Tensor, ids: Any) -> torch.Tensor:
        """Returns the method's loss for a batch, in place of the mean cross-entropy.

        This is a step of the method, so call it once for each batch, and on every rank. A logit of
        −∞ rules its class out.
        """
        current = self._under_way("loss")
        ids = whole_numbers(ids, "the ids")
        if not isinstance(logits, torch.Tensor) or not logits.is_floating_point():
            raise ValueError(f"the logits must be a tensor of floats, not {logits!r:.60}")
        values = matrix(logits, "the logits", len(ids))
        if values.shape[1] != self._classes:
            raise ValueError(
                f"there are {values.shape[1]} logits for each example, and {self._classes} "
                "classes; each needs its logit, and classes=… counts those that the labels lack"
            )
        self._device = logits.device
        step = self._step if self._ranks.count == 1 else self._step_together
        loss, gradient = step(current, ids, values)
        current.trained += len(ids)
        # In half precision that happens now and then, and a GradScaler skips the update.
        if math.isnan(loss) and logits.dtype != torch.float16:
            cause = self._why_not_finite(ids, values)
            raise ValueError(f"the loss is not finite in epoch {current.epoch}: {cause}")
        return with_gradient(logits, loss, gradient)

    def _why_not_finite(self, ids: Ids, logits: Matrix) -> str:
        for example, label, row in zip(ids, self._labels[ids], logits, strict=True):
            if row[label] == -math.inf:
                return f"the logits of example {example} mask its own label, {label}, with -inf"
        return "training diverged; try a smaller learning rate"

    def _step(self, current: Pass, ids: Ids, logits: Matrix) -> tuple[float, Matrix]:
        current.left, answer = self._child.call("step", None, (ids, logits), current.net)
        numbers = numpy.frombuffer(answer, numpy.float32)
        return numbers.item(-1), numbers[:-1].reshape(logits.shape)

    def _step_together(self, current: Pass, ids: Ids, logits: Matrix) -> tuple[float, Matrix]:
        """Takes one step on all ranks' batches, and returns this rank's part of its gradient."""
        rows = list(range(len(ids)))
        if current.padding is not None and current.padding in ids:
            rows.remove(ids.tolist().index(current.padding))
            current.padding = None
        batches = self._ranks.gather((ids[rows], logits[rows]))
        all_ids, all_logits = (numpy.concatenate(part) for part in zip(*batches, strict=True))
        sizes = [len(batch) for batch, _ in batches]
        # The sampler dealt the ids out as cards are, and this gathers them in that order.
        order = numpy.concatenate([numpy.arange(size) for size in sizes]).argsort(kind="stable")
        loss, dealt = self._step(current, all_ids[order], all_logits[order])
        if self._sampler.batch_size is None and 0 < current.left < self._ranks.count:
            raise ValueError(
                "too few examples are left for every rank to take a step; "
                "give the Curriculum your batch_size, so that it can prevent that"
            )

        own = order.argsort()[sum(sizes[: self._ranks.own]) :][: len(rows)]
        gradient = numpy.zeros_like(logits)
        gradient[rows] = dealt[own] * self._ranks.count  # the ranks' gradients will be averaged
        return loss, gradient

    def validated(self, score: float | torch.Tensor | None = None) -> None:
        """Ends the epoch, with any validation score: a fraction, of which more is better."""
        current = self._under_way("validated")
        self._sampler.refuse_stale_length(current)
        self._epoch, _ = self._child.call("end", _score(score))
        current.ended = True

    def finish(
        self,
        test: float | torch.Tensor | None = None,
        *,
        logits: Any = None,
        labels: Any = None,
        groups: Any = None,
    ) -> dict[str, Any]:
        """Stores the run for `curbench report`, and returns its result.json. Only rank 0 stores.

        Given the test set's logits and labels, it scores them by the metric, and a report can say
        what to expect of new examples. groups names each one's source, such as its patient, where
        several share one. In their place, test is a score of your own. Without either, the run's
        score is the best validation score.
        """
        ending: dict[str, Any] = {
            "test": _score(test),
            "batch_size": (self._sampler.batch_size or 0) * self._ranks.count,
            "device": self._device.type,
        }
        payload = []
        if any(given is not None for given in (logits, labels, groups)):
            if logits is None or labels is None or test is not None:
                raise ValueError("give finish the test set's logits and labels, or else its score")
            labels = whole_numbers(labels, "the test labels")
            values = matrix(logits, "the test logits", len(labels))
            payload.append(values.clip(min=_MASKED))
            ending["logits_shape"] = values.shape
            ending["test_set"] = {"labels": labels, "groups": _numbered(groups, len(labels))}
        net = self._sampler.current.net if self._sampler.current else None
        result: dict[str, Any]
        result, self._last_state = self._child.call("finish", ending, payload, net)
        self.close()
        if self._ranks.own == 0:
            for warning in result.get("warnings", ()):
                print("warning:", warning, file=sys.stderr)
        return result

    def state_dict(self) -> dict[str, Any]:
        """Returns where the training stands, after the latest loss. Any rank's serves all ranks."""
        state = self._last_state or self._child.call("save")[1]
        return {
            "curriculum": self._description,
            "epoch": self._epoch,
            "batch_size": self._sampler.batch_size,
            "state": torch.from_numpy(numpy.frombuffer(state, numpy.uint8)),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Has epochs() go on from a state of the same method, parameters, labels and seed."""
        keys = {"curriculum", "epoch", "batch_size", "state"}
        if not isinstance(state, Mapping) or not keys <= state.keys():
            raise ValueError("that is not what a curriculum's state_dict() returns")
        if state["curriculum"] != self._description:
            raise ValueError(
                f"the state is that of {state['curriculum']}, and this is {self._description}"
            )
        self._child.call("load", payload=[state["state"].cpu().numpy()])
        self._end_here()
        self._sampler.current = None
        self._sampler.batch_size = self._sampler.batch_size or state["batch_size"]
        self._epoch = state["epoch"]

    def close(self) -> None:
        """Ends the method's process, and stores nothing. finish and Python's end do so too."""
        self._child.close()


def _too_early(kind: str, _: list[int]) -> Matrix:
    raise ValueError(
        f"the method asks for the model's {kind} in Start; add that to its Spec's Needs"
    )


def _spelled(value: Any) -> str:
    """Spells a parameter as --set does."""
    return ":".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _numbered(groups: Any, examples: int) -> Ids:
    """Numbers the groups from 0 on. Without any, each example is its own."""
    if groups is None:
        return numpy.arange(examples)
    names = groups.tolist() if hasattr(groups, "tolist") else groups
    return numpy.unique([str(name) for name in names], return_inverse=True)[1]


def _score(score: Any) -> float | None:
    try:
        number = math.nan if score is None else float(score)
    except (TypeError, ValueError, RuntimeError):
        raise ValueError(f"a score is one number, not {score!r:.60}") from None
    if math.isinf(number):
        raise ValueError(f"a score is a fraction, not {number}")
    return None if math.isnan(number) else number
