"""Turns the data of a call into flags: a path stays, and what is in memory is saved first."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from curbench import _arrays, _frames, _tables
from curbench._extras import needs_extra
from curbench._tables import Kept

# So many columns of nothing but numbers are an embedding. That decides the file's format before
# the command starts, so a test holds it to the command's own rule.
_WIDE = 256


def in_memory(data: Any) -> bool:
    return not isinstance(data, str | os.PathLike | None)


def prepare(
    data: Any, labels: Any, flags: Mapping[str, Any], by_name: bool = False
) -> tuple[dict[str, Any], Kept | None]:
    """A frame of numbers with its labels apart counts as an array, unless it is read by_name."""
    out = Path(flags.get("out") or "runs")
    kept = keep(data, labels, flags, out, by_name)
    flags = {**flags, "data": data} if kept is None else kept.flags
    return with_answers(flags, kept), kept


def with_answers(flags: Mapping[str, Any], kept: Kept | None) -> dict[str, Any]:
    out = Path(flags.get("out") or "runs")
    given = flags.keys() & {"decisions", "truth"}
    return {**flags, **{name: _tables.keep_answers(flags[name], kept, out) for name in given}}


def keep(
    data: Any, labels: Any, flags: Mapping[str, Any], out: Path, by_name: bool = False
) -> Kept | None:
    if not in_memory(data):
        if labels is not None:
            raise ValueError(
                "labels go with an array of features as the first argument, data; "
                "a file's labels are named by label_column"
            )
        return None
    with needs_extra("passing data from memory", "numpy"):
        import numpy  # noqa: F401

    if _is_table(data, labels, flags, by_name):
        return _tables.keep(_frames.table_of(data), labels, flags, out)
    if labels is None:
        raise ValueError("an array of features needs its labels, as the next argument")
    path = _arrays.keep(data, labels, out)
    flags = {name: value for name, value in flags.items() if value is not None}
    flags.pop("label_column", None)
    # In an array, labels that differ are meant to: none is a slip of the keyboard. But the flag
    # would also let a quantity pass for classes.
    flags.setdefault("exact_labels", not _arrays.may_be_quantity(labels))
    if _holds_measurements(data, by_name):
        flags.setdefault("net", "tabmlp")
    rows = range(len(labels) if hasattr(labels, "__len__") else 0)
    places = {str(row): row for row in rows}
    return Kept(
        flags | {"data": path}, data, rows, places, _arrays.notes_of(path)["classes"], False
    )


def _holds_measurements(data: Any, by_name: bool) -> bool:
    """The command takes any matrix for an embedding, and gives it another net than a table."""
    shape: Sequence[int] = getattr(data, "shape", ())
    return len(shape) == 2 and shape[1] < _WIDE and (by_name or bool(_arrays.names_of(data)))


def _is_table(data: Any, labels: Any, flags: Mapping[str, Any], by_name: bool) -> bool:
    if not _frames.is_numbers(data) or any(flags.get(f) is not None for f in _tables.COLUMN_FLAGS):
        return True
    if not _frames.is_frame(data):
        return False
    holds_labels = labels is None or str(flags.get("label_column")) in _arrays.names_of(data)
    return holds_labels or (by_name and 0 < len(_arrays.names_of(data)) < _WIDE)
