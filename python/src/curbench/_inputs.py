"""What a finished run reads and predicts, and how data in memory is matched to that."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from curbench import _arrays, _frames
from curbench._frames import Table


@dataclass
class Inputs:
    domain: str
    # The columns that the net reads, as the command spells them.
    read: list[str]
    # Those that it was given, in their order, and whether they had names.
    given: list[str]
    named: bool
    # How many numbers it reads, if they are one vector. Otherwise 0.
    width: int
    # The name and the label of each class.
    classes: dict[str, Any]
    # Whether the labels had types. A file's are text.
    typed: bool

    @classmethod
    def of(cls, run: Path) -> "Inputs":
        card = json.loads((run / "model" / "model.json").read_bytes())
        form = card["inputs"]
        columns = form.get("columns", []) if card["domain"] == "tabular" else []
        read = [column["name"] for column in columns]
        read += form.get("text_columns", []) + form.get("other_columns", {}).get("names", [])
        given = [name for name in form.get("header", read) if name != form.get("label_column")]

        kept = _arrays.file_of(run)
        notes = _arrays.notes_of(kept) if kept else {}
        width = len(columns[0].get("mean", [])) if len(columns) == 1 else 0
        if width == 1 and not (kept.suffix == ".npz" if kept else read == ["x"]):
            width = 0
        given = notes.get("columns", [] if width else given)
        named = bool(given) and notes.get("shape", "frame") == "frame"
        classes = {name: notes.get("classes", {}).get(name, name) for name in card["classes"]}
        return cls(card["domain"], read, given, named, width, classes, bool(notes))

    def takes_matrix(self, data: Any) -> bool:
        return self.width > 0 and _frames.is_numbers(data)

    def table(self, data: Any) -> Table:
        """Names the columns of data that has no names."""
        table = _frames.table_of(data)
        if table.shape == "frame" or table.names == self.given or not self.read:
            return table
        if table.shape == "texts" and self.domain != "text" and len(self.read) > 1:
            raise ValueError("the run reads a table; give a frame, or a row for each example")
        if table.shape == "texts":
            return replace(table, names=self.read[:1])
        read = [name for name in self.given if _frames.fold(name) in map(_frames.fold, self.read)]
        for names in (self.given, read):
            if len(names) == len(table.names):
                return replace(table, names=names)
        raise ValueError(
            f"the rows have {len(table.names)} values, and the run was trained on "
            f"{len(self.given)} columns: {self.given[:20]}"
        )
