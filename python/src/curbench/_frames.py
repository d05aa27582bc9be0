"""Takes the rows out of frames and lists, and puts results into a frame of the same library."""

import json
import math
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

Value = bool | int | float | str | list[Any] | None


@dataclass
class Table:
    names: list[str]
    rows: Sequence[Sequence[Any]]
    # "frame" has columns with names, "numbered" has not, and "texts" is a flat list.
    shape: str
    source: Any = field(repr=False)

    def column(self, name: str) -> list[Any]:
        at = self.names.index(name)
        return [row[at] for row in self.rows]

    def find(self, name: object) -> str | None:
        """Returns the column that the command would take a name for."""
        alike = [own for own in self.names if fold(own) == fold(str(name))]
        return str(name) if str(name) in alike else next(iter(alike), None)


def fold(name: str) -> str:
    return name.strip().lower()


def library(data: Any) -> str | None:
    """Names the library of a frame or a series, without importing any."""
    for name, kinds in (
        ("pandas", ("DataFrame", "Series")),
        ("polars", ("DataFrame", "Series", "LazyFrame")),
        ("pyarrow", ("Table",)),
    ):
        if any(isinstance(data, getattr(sys.modules.get(name), kind, ())) for kind in kinds):
            return name
    return None


def is_frame(data: Any) -> bool:
    return library(data) is not None and type(data).__name__ != "Series"


def is_numbers(data: Any) -> bool:
    """Is it meant as a matrix of numbers? Strings of digits and categories are none."""
    if is_frame(data):
        if library(data) == "pandas":
            return all(kind.kind in "biuf" for kind in data.dtypes)
        kinds = data.schema.types if library(data) == "pyarrow" else data.collect_schema().dtypes()
        starts = ("bool", "int", "uint", "float", "double", "halffloat")
        return all(str(kind).lower().startswith(starts) for kind in kinds)
    if hasattr(data, "detach") or getattr(getattr(data, "dtype", None), "kind", "O") in "biufc":
        return True
    if not isinstance(data, Sequence) and not hasattr(data, "tolist") and not library(data):
        return True  # NumPy may know it
    for row in data:
        if isinstance(row, str | os.PathLike | Mapping):
            return False
        cells = row if isinstance(row, Sequence) or getattr(row, "dtype", 0) == "O" else ()
        kind = getattr(getattr(row, "dtype", None), "kind", "")
        if kind in ("U", "S", "M") or any(isinstance(c, str | date) for c in cells):
            return False
    return True


def table_of(data: Any) -> Table:
    """Takes a frame, texts, dicts, or rows of any values."""
    if is_frame(data):
        names, cells = _unpack(data)
        names = [str(name) for name in names]
        if len(set(names)) < len(names):
            raise ValueError("some columns share a name; rename them")
        return Table(names, cells, "frame" if names != numbered(len(names)) else "numbered", data)
    rows: list[Any] = (
        data.tolist() if hasattr(data, "tolist") and data.dtype != "M8[ns]" else list(data)
    )
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = list({key: None for row in rows for key in row})
        cells = [[row.get(key) for key in keys] for row in rows]
        return Table([str(key) for key in keys], cells, "frame", data)
    flat = [isinstance(row, str | bytes) or not hasattr(row, "__len__") for row in rows]
    if all(flat):
        return Table(["text"], [[row] for row in rows], "texts", data)
    if any(flat) or len({len(row) for row in rows}) > 1:
        raise ValueError("the rows are not all of one length")
    return Table(numbered(len(rows[0])), rows, "numbered", data)


def _unpack(frame: Any) -> tuple[list[Any], Sequence[Sequence[Any]]]:
    match library(frame):
        case "pandas":
            return frame.columns.tolist(), frame.to_numpy(dtype=object).tolist()
        case "polars":
            whole = frame.collect() if hasattr(frame, "collect") else frame
            return whole.columns, whole.rows()
    return frame.column_names, list(zip(*(c.to_pylist() for c in frame.columns), strict=True))


def numbered(count: int) -> list[str]:
    return [str(index) for index in range(count)]


def categories(table: Table) -> list[str]:
    """Names the columns whose type is one for categories."""
    frame = table.source
    if not is_frame(frame):
        return []
    match library(frame):
        case "pandas":
            kinds = list(frame.dtypes)
        case "polars":
            kinds = frame.collect_schema().dtypes()
        case _:
            kinds = frame.schema.types
    pairs = zip(table.names, kinds, strict=True)
    return [name for name, kind in pairs if is_category(kind)]


def is_category(kind: Any) -> bool:
    return str(kind).lower().startswith(("categor", "enum", "dictionary"))


def index_of(data: Any) -> list[Any] | None:
    """Returns None for rows that are only numbered from 0."""
    if library(data) != "pandas":
        return None
    index: list[Any] = data.index.tolist()
    return None if index == list(range(len(index))) else index


def frame_like(source: Any, columns: Mapping[str, Any], places: Sequence[int]) -> Any:
    """Returns a frame about some rows of the source, under their index."""
    match library(source):
        case "pandas":
            return sys.modules["pandas"].DataFrame(columns, index=source.index[list(places)])
        case "polars":
            return sys.modules["polars"].DataFrame(columns, strict=False)
    return sys.modules["pyarrow"].table(columns)


def beside(frame: Any, columns: Mapping[str, Any]) -> Any:
    """Returns a copy with more columns."""
    match library(frame):
        case "pandas":
            return frame.assign(**columns)
        case "polars":
            return frame.with_columns(frame_like(frame, columns, ()))
    for name, values in columns.items():
        frame = frame.append_column(name, [values])
    return frame


def plain(value: Any) -> Value:
    """Returns a cell as JSON can hold it, with None for any library's missing value."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if kind in ("datetime64", "timedelta64"):  # in nanoseconds they would become numbers
        return plain(value.astype(f"{kind}[us]").item())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def text(value: Any) -> str:
    """Returns a cell as the command reads it from JSON."""
    if type(value) is str:
        return value
    if type(value) is float:  # most of a large table's cells
        return repr(value) if math.isfinite(value) else ""
    value = plain(value)
    if isinstance(value, bool | list):
        return json.dumps(value)
    return "" if value is None else str(value)
