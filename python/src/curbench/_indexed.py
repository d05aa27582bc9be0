"""Has a dataset say which examples it loads, and holds it to the curriculum's labels."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, TypeVar

import torch
from torch.utils.data import Dataset, IterableDataset

T = TypeVar("T")

_LABEL_KEYS = ("label", "labels", "target", "targets", "y")


class Expecting(int):
    """An id that carries what the curriculum expects of the dataset.

    Nothing else passes from a sampler to a dataset, which may be in a worker's process.
    """

    examples: int
    label: int


def require_length(found: int, examples: int) -> None:
    if found != examples:
        raise ValueError(
            f"the dataset has {found} examples, and the curriculum {examples} labels; "
            "give it the label of each example of this dataset, as labels[subset.indices] "
            "for a Subset"
        )


def other_label(example: int, found: int, label: int) -> str:
    return (
        f"the example {example} has the label {found} in the dataset, and {label} in the "
        "curriculum; take the labels from the dataset as it is after any shuffling or splitting"
    )


def _labels_in(item: Any) -> list[int]:
    """Returns the whole numbers that stand where an item usually has its label."""
    fields: list[Any]
    if isinstance(item, Mapping):
        fields = [item.get(key) for key in _LABEL_KEYS]
    elif isinstance(item, tuple | list) and not all(isinstance(f, Integral) for f in item):
        fields = list(item[1:])  # whole numbers alone are tokens
    else:
        fields = [getattr(item, "y", None)]  # a graph of PyTorch Geometric's
    return [int(field) for field in fields if _is_whole(field)]


def _is_whole(field: Any) -> bool:
    if isinstance(field, torch.Tensor):
        return field.numel() == 1 and not field.is_floating_point()
    return isinstance(field, Integral)


class _Indexed(Dataset[tuple[int, Any]]):
    def __init__(self, dataset: Any, check_labels: bool) -> None:
        self.dataset = dataset
        self._check_labels = check_labels

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, index: int) -> tuple[int, Any]:
        if isinstance(index, Expecting):
            return self.__getitems__([index])[0]
        return index, self.dataset[index]

    def __getitems__(self, indices: list[int]) -> list[tuple[int, Any]]:
        if not indices or not isinstance(indices[0], Expecting):
            return self._load(indices)
        require_length(len(self), indices[0].examples)
        loaded = self._load([int(index) for index in indices])
        for index, (_, item) in zip(indices, loaded, strict=True):
            if self._check_labels and isinstance(index, Expecting):
                _require_label(index, item)
        return loaded

    def _load(self, indices: list[int]) -> list[tuple[int, Any]]:
        """Keeps the speed of a dataset that loads a batch at once."""
        dataset = self.dataset
        if getattr(dataset, "__getitems__", None):
            return list(zip(indices, dataset.__getitems__(indices), strict=True))
        return [(index, dataset[index]) for index in indices]


def _require_label(index: Expecting, item: Any) -> None:
    found = _labels_in(item)
    if found and index.label not in found:
        raise ValueError(
            f"{other_label(index, found[0], index.label)}. If they are meant to differ, "
            "use indexed(dataset, check_labels=False)"
        )


def indexed(
    dataset: Dataset[T] | Sequence[T], *, check_labels: bool = True
) -> Dataset[tuple[int, T]]:
    """Returns a dataset whose items are (id, item), so that a loader's batches are (ids, batch).

    Loaded with a curriculum's sampler, it must have as many examples as that has labels. With
    check_labels, an item that has a label must have the curriculum's.
    """
    if isinstance(dataset, IterableDataset):
        raise ValueError(
            "a curriculum picks examples by their index, which an IterableDataset lacks"
        )
    return _Indexed(dataset, check_labels)
