"""Hands a table to the command as JSON Lines, and finds its rows again by their ids."""

import json
import mimetypes
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curbench import _arrays, _frames
from curbench._frames import Table

# These flags name columns, which an array has not.
COLUMN_FLAGS = tuple(
    f"{role}_column" for role in ("text", "ignore", "group", "time", "category", "image")
)
_FEW = 1000  # a column with more values is not searched for the labels


@dataclass
class Kept:
    """Data in memory, as the command gets it."""

    flags: dict[str, Any]
    source: Any
    # What the user calls each row, and the place of each id that the command knows.
    index: Sequence[Any]
    places: Mapping[str, int]
    classes: Mapping[str, Any]
    is_table: bool = True

    def id(self, spelled: str) -> Any:
        return self.index[self.places[spelled]]


def keep(table: Table, labels: Any, flags: Mapping[str, Any], out: Path) -> Kept:
    """Saves a table beside its runs, and returns the flags under which it is read as it was."""
    if not table.rows or not table.names:
        raise ValueError("the data has no rows, or no columns")
    columns = {name: list(map(_frames.plain, table.column(name))) for name in table.names}
    flags = {name: value for name, value in flags.items() if value is not None}
    images = _locate_images(columns)
    if table.shape == "texts":
        flags["image_column" if images else "text_column"] = table.names[0]

    label = _add_labels(table, columns, labels, flags)
    typed = _frames.categories(table)
    classes = _name_labels(columns, label)
    if label is not None:
        quantity = label not in typed and _arrays.may_be_quantity(
            list(classes.values()) if labels is None else labels
        )
        flags.setdefault("exact_labels", not quantity)
    if not images:
        _declare_categories(table, [name for name in typed if name != label], flags)
    index, ids = _add_ids(table, columns, flags)

    lines = [
        json.dumps(dict(zip(columns, row, strict=True))) + "\n"
        for row in zip(*columns.values(), strict=True)
    ]
    inputs = [name for name in table.names if name != label]
    notes = {"classes": classes, "columns": inputs, "shape": table.shape}
    flags["data"] = _arrays.store(out, "frame", "".join(lines), json.dumps(notes))
    return Kept(flags, table.source, index, {key: at for at, key in enumerate(ids)}, classes)


def _add_labels(
    table: Table, columns: dict[str, list[Any]], labels: Any, flags: dict[str, Any]
) -> str | None:
    """Returns their column, or None if the command is left to find it."""
    named = table.find(flags["label_column"]) if "label_column" in flags else None
    if labels is None:
        if table.shape == "texts":
            raise ValueError("a list of texts needs its labels, as the next argument")
        return named if "label_column" in flags else table.find("label")
    if named is not None:
        raise ValueError(f"the labels are given twice: apart, and as the column {named!r}")
    name = "label"
    while table.find(name):
        name += "_"
    columns[name] = _arrays.labels_for(labels, len(table.rows))
    flags["label_column"] = name
    return name


def _name_labels(columns: dict[str, list[Any]], label: str | None) -> dict[str, Any]:
    """Returns the label of each class's name."""
    if label is not None:
        given = _arrays.labels_for(columns[label], len(columns[label]))
        names, classes = _arrays.name_labels(given)
        columns[label] = [name or None for name in names]
        return classes
    classes = {}
    for values in columns.values():
        distinct = {value: None for value in values if isinstance(value, _arrays.Label)}
        if len(distinct) <= _FEW:
            classes |= {_frames.text(value).strip(): value for value in distinct}
    return classes


def _declare_categories(table: Table, typed: list[str], flags: dict[str, Any]) -> None:
    """JSON has no type for them. A column that a flag names has that role."""
    given = {flag: _names(flags.get(flag)) for flag in COLUMN_FLAGS}
    named = {table.find(name) for names in given.values() for name in names}
    if found := [name for name in typed if name not in named]:
        flags["category_column"] = given["category_column"] + found


def _names(value: Any) -> list[str]:
    if value is None:
        return []
    return str(value).split(",") if isinstance(value, str | int) else list(map(str, value))


def _locate_images(columns: dict[str, list[Any]]) -> bool:
    """Makes the paths of images whole, since the table is saved in another folder."""
    found = False
    for name, values in columns.items():
        first = next((value for value in values if value), None)
        if not isinstance(first, str) or not os.path.isfile(first):  # noqa: PTH113 (any length)
            continue
        if (mimetypes.guess_type(first)[0] or "").startswith("image/") or first.endswith(".webp"):
            columns[name] = [value and str(Path(value).absolute()) for value in values]
            found = True
    return found


def _add_ids(
    table: Table, columns: dict[str, list[Any]], flags: Mapping[str, Any]
) -> tuple[Sequence[Any], list[str]]:
    """Returns each row's id, as the user has it and as the command does."""
    own = table.find("id") or table.find("idx")
    index: Sequence[Any] | None = _frames.index_of(table.source)
    if index is None and own and _spell_ids(columns[own]):
        index = columns[own]
    elif own and table.find("id"):
        if any(isinstance(flags.get(flag), str | os.PathLike) for flag in ("truth", "decisions")):
            warnings.warn(
                f"the frame's index gives the ids, and not its column {own!r}; "
                f"if your file has those, give frame.set_index({own!r})",
                stacklevel=6,
            )
        # Under its other usual name it is still no input, and still keeps its groups together.
        values = columns.pop(own)
        columns.setdefault("idx", values)
    index = range(len(table.rows)) if index is None else index
    ids = _spell_ids(index) or _frames.numbered(len(index))
    if not any(_frames.fold(name) == "id" for name in columns):
        columns["id"] = list(ids)
    return index, ids


def _spell_ids(values: Sequence[Any]) -> list[str] | None:
    """Returns None unless they tell all rows apart."""
    ids = [_frames.text(value).strip() for value in values]
    return ids if all(ids) and len(set(ids)) == len(ids) else None


def keep_answers(answers: Any, kept: Kept | None, out: Path) -> Any:
    """Saves a frame of decisions or of true labels. A path stays as it is."""
    if isinstance(answers, str | os.PathLike | None):
        return answers
    if isinstance(answers, list | tuple) and not any(isinstance(a, Mapping) for a in answers):
        return [keep_answers(each, kept, out) for each in answers]
    if kept is not None and any(_frames.text(kept.id(key)).strip() != key for key in kept.places):
        raise ValueError("the frame's index repeats, so no id names one row; use reset_index()")

    is_series = _frames.library(answers) == "pandas" and not _frames.is_frame(answers)
    table = _frames.table_of(answers.to_frame("label") if is_series else answers)
    rows = [dict(zip(table.names, row, strict=True)) for row in table.rows]
    if not table.find("id"):
        if _frames.library(answers) != "pandas":
            raise ValueError("decisions and true labels need a column id, or pandas' index")
        rows = [row | {"id": key} for row, key in zip(rows, answers.index.tolist(), strict=True)]
    lines = [json.dumps({name: _answer(cell) for name, cell in row.items()}) + "\n" for row in rows]
    return _arrays.store(out, "answers", "".join(lines))


def _answer(cell: Any) -> str:
    """pandas makes floats of whole numbers in a column with gaps."""
    return _frames.text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
