"""Gives results back with the user's own ids and labels, and for a frame as a frame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curbench import _arrays, _frames
from curbench._tables import Kept

Row = dict[str, Any]


def restore_audit(result: Row, kept: Kept) -> None:
    rows = result["examples"]
    places = [kept.places[row["id"]] for row in rows]
    for row in rows:
        row["id"] = kept.id(row["id"])
        row["copy_of"] = kept.id(row["copy_of"]) if row["copy_of"] else None
    for group in result["copies"] or []:
        group["ids"] = [kept.id(spelled) for spelled in group["ids"]]
    for row in rows + (result["confusions"] or []):
        for key in row.keys() & {"label", "suggested", "original_label"}:
            row[key] = kept.classes.get(row[key], row[key] or None)

    if not kept.is_table:
        add_index(rows, kept.source)
    elif _frames.is_frame(kept.source):
        keys = {key: None for row in rows for key in row}
        columns = {key: [row.get(key) for row in rows] for key in keys}
        result["examples"] = _frames.frame_like(kept.source, columns, places)


def add_index(rows: list[Row], source: Any) -> None:
    """The ids of an array are places, also where it came as a frame."""
    if index := _frames.index_of(source):
        for row in rows:
            if "id" in row:
                row["index"] = index[row["id"]]


def restore_predicted(rows: list[Row], run: Path) -> None:
    classes = _arrays.classes_of(run)
    for row in rows if classes else ():
        # With with_input, the table's own columns keep their names.
        prefix = "predicted_" if "predicted_label" in row else ""
        if (label := row[prefix + "label"]) is not None:
            row[prefix + "label"] = classes.get(label, label)
            shares = row[prefix + "probabilities"].items()
            row[prefix + "probabilities"] = {classes.get(c, c): share for c, share in shares}


def predictions(
    data: Any, classes: Mapping[str, Any], numbers: Any, shares: Any, with_input: bool
) -> Any:
    """A frame gets the columns of the command's CSV, and other data the objects of its JSON."""
    labels = list(classes.values())
    predicted = [labels[number] for number in numbers]
    ids = _frames.index_of(data) or list(range(len(predicted)))
    if not _frames.is_frame(data):
        if with_input:
            raise ValueError("with_input is for a file or a frame")
        exact = shares.astype(str).astype(float).tolist()  # with the digits that the command prints
        return [
            {"id": key, "label": label, "probabilities": dict(zip(labels, row, strict=True))}
            for key, label, row in zip(ids, predicted, exact, strict=True)
        ]

    columns = {"label": predicted} | {f"p_{name}": shares[:, c] for c, name in enumerate(classes)}
    if with_input:
        table = _frames.table_of(data)
        prefix = "predicted_" if any(map(table.find, columns)) else ""
        return _frames.beside(data, {prefix + name: cells for name, cells in columns.items()})
    return _frames.frame_like(data, {"id": ids} | columns, range(len(ids)))
