"""Gives a loader this rank's share of the examples that the method selected."""

import itertools
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import torch.utils.data

from curbench._child import Child, Net
from curbench._indexed import Expecting
from curbench._ranks import Ranks
from curbench._tensors import Ids

_USUAL_BATCH = 50
# After the first pass, so many ids of each are checked: enough to notice a dataset shuffled anew.
_SPOT_CHECKS = 20


@dataclass
class Pass:
    """The training on one selection. Its counts are over all ranks."""

    epoch: int
    extra: bool
    size: int  # of the whole selection
    left: int  # the examples that have had no step
    ids: list[int]  # in their order, from where the pass began or was resumed
    by_batch: bool  # the method may add to them
    net: Net
    padding: int | None = None  # an id that this rank loads only to take part in the last step
    trained: int = 0  # the examples that have had a step on this rank
    ended: bool = False

    def __post_init__(self) -> None:
        self.expected = self.left


class Sampler(torch.utils.data.Sampler[int]):
    """Rank r of W has the selection's places r, r + W, …, so the ranks' batches join into one."""

    def __init__(self, child: Child, ranks: Ranks, labels: Ids, batch_size: int | None) -> None:
        self._child = child
        self._ranks = ranks
        self._labels = labels
        self._first: Pass | None = None  # that a loader went through
        self._told: set[int] = set()  # the lengths that it has given
        self._drop_last = False
        self.batch_size = batch_size
        self.current: Pass | None = None

    def __len__(self) -> int:
        """Before the first epoch it counts all examples. For a by-batch pass it is an estimate."""
        self._note_batches(sys._getframe(1).f_locals.get("self"))
        total = len(self._labels)
        if self.current is not None:
            total = self.current.expected if self.current.by_batch else len(self.current.ids)
        rows, rest = divmod(total, self._ranks.count)
        has_last = self._ranks.own < rest or (rest > 0 and self._pads(rows))
        self._told.add(rows + has_last)
        return rows + has_last

    def __iter__(self) -> Iterator[int]:
        caller = sys._getframe(1).f_locals.get("self")
        self._note_batches(caller)
        current = self.current
        if current is None:
            raise ValueError("no epoch has begun; go through the loader within curriculum.epochs()")
        whole = self._ranks.count == 1 and not current.by_batch
        ids = iter(current.ids) if whole else self._share(current)
        if not isinstance(caller, torch.utils.data.BatchSampler):
            return ids
        self._first = self._first or current
        checked = itertools.islice(ids, None if current is self._first else _SPOT_CHECKS)
        return itertools.chain(map(self._expecting, checked), ids)

    def _expecting(self, example: int) -> int:
        index = Expecting(example)
        index.examples = len(self._labels)
        index.label = self._labels.item(example)
        return index

    def refuse_stale_length(self, current: Pass) -> None:
        """A loop may cut a pass short, but not at the length that an earlier one had."""
        size = self.batch_size or 1
        dropped = size * self._ranks.count - 1 if self._drop_last else 0
        if current.left <= dropped or current.trained == 0:
            return
        if any(self._steps(told) * size == current.trained for told in self._told):
            raise ValueError(
                f"the loop left out {current.left} of the {current.size} examples of epoch "
                f"{current.epoch}: it stopped at an earlier len(loader), and epochs differ in "
                "length. Go through the loader to its end, or take len(loader) anew in each epoch. "
                'For Lightning, follow "Lightning" in docs/python-loop.md'
            )

    def _steps(self, rows: int) -> int:
        whole = math.floor if self._drop_last else math.ceil
        return whole(rows / (self.batch_size or 1))

    def _note_batches(self, caller: object) -> None:
        """A DataLoader tells its sampler nothing, but calls it from a BatchSampler that knows."""
        if isinstance(caller, torch.utils.data.BatchSampler):
            self.batch_size = caller.batch_size
            self._drop_last = caller.drop_last

    def _share(self, current: Pass) -> Iterator[int]:
        count, own = self._ranks.count, self._ranks.own
        rows = 0
        while True:
            # All ranks ask for more at the same row, since they score together.
            while current.by_batch and not current.ended and len(current.ids) < (rows + 1) * count:
                self._ask_for_more(current)
            row = current.ids[rows * count : (rows + 1) * count]
            if len(row) < count:
                break
            yield row[own]
            rows += 1
        if own < len(row):
            yield row[own]
        elif row and self._pads(rows):
            current.padding = row[0]
            yield row[0]

    def _ask_for_more(self, current: Pass) -> None:
        size = self.batch_size * self._ranks.count if self.batch_size else _USUAL_BATCH
        # The method cannot undo its offer. Ranks would not all be there to score again.
        more, _ = self._child.call("more", size, net=current.net, retry=self._ranks.count == 1)
        current.ids += more["ids"]
        current.left = more["left"]
        current.by_batch = bool(more["ids"])

    def _pads(self, rows: int) -> bool:
        """Would a rank with so many examples have a step fewer than one with an example more?"""
        if self.batch_size is None:
            return rows == 0
        return self._steps(rows) != self._steps(rows + 1)
