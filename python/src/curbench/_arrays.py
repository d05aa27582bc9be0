"""Hands arrays to the command as an .npz file, and gives labels back in the user's own types."""

import hashlib
import json
import re
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

from curbench import _frames
from curbench._extras import needs_extra

Label = bool | int | float | str

_FOLDER = "arrays"
_NAME = re.compile(r"(arrays|frame)-[0-9a-f]{12}")
# The command knows a class by its name. This member of the file, which it passes over, has the
# label that each name stands for.
_CLASSES = "classes.json"
# This one has the names of a data frame's columns.
_COLUMNS = "columns.json"
# A table has both in a file beside it, with this ending.
_NOTES = ".notes"
_FEW = 20  # so many numbers are classes to the command, whatever they are


def keep(features: Any, labels: Any, out: Path) -> Path:
    """Saves a dataset beside its runs. The same content gets the same name, and the same runs."""
    import numpy

    x = matrix(features)
    given = labels_for(labels, len(x))
    names, by_name = name_labels(given)
    classes = json.dumps(by_name)

    content = hashlib.sha256(json.dumps([x.shape, names, classes]).encode())
    content.update(x)
    members = {_CLASSES: classes}
    if columns := names_of(features):
        members[_COLUMNS] = json.dumps(columns)
        content.update(members[_COLUMNS].encode())
    path = (out / _FOLDER / f"arrays-{content.hexdigest()[:12]}.npz").absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        whole = Path(scratch, path.name)
        # Whole numbers stay numbers, for whoever loads the file or a cleaned copy of it.
        y = given if all(type(label) is int for label in given) else names
        numpy.savez(whole, x=x, y=numpy.array(y))
        with zipfile.ZipFile(whole, "a") as archive:
            for member, text in members.items():
                archive.writestr(zipfile.ZipInfo(member), text)
        whole.replace(path)
    return path


def store(out: Path, kind: str, lines: str, notes: str = "") -> Path:
    """Is keep for JSON Lines."""
    digest = hashlib.sha256((notes + lines).encode()).hexdigest()[:12]
    path = (out / _FOLDER / f"{kind}-{digest}.jsonl").absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        for target, text in ((path.with_suffix(_NOTES), notes), (path, lines)):
            # A run that is reading the file would take a new time for a change.
            if text and not (target.exists() and target.read_bytes() == text.encode()):
                Path(scratch, "whole").write_bytes(text.encode())
                Path(scratch, "whole").replace(target)
    return path


def save(features: Any, path: Path) -> None:
    """Saves features to predict on."""
    with needs_extra("passing arrays", "numpy"):
        import numpy

    numpy.savez(path, x=matrix(features))


def may_be_quantity(labels: Any) -> bool:
    """Are they many different numbers? The command then tells amounts from codes."""
    if _frames.is_category(getattr(labels, "dtype", "")):
        return False
    distinct = set(_labels(labels)) - {None}
    return len(distinct) > _FEW and not any(isinstance(label, str) for label in distinct)


def in_order_of(run: Path, features: Any) -> Any:
    """Puts a data frame's columns in the order that a run was trained on, by their names."""
    given = _columns(features)
    is_run = (run / "run.json").is_file()  # if not, the command says so
    path = file_of(run) if given and is_run else None
    if path is None:
        return features
    if not path.exists():
        if not names_of(features):
            return features
        raise ValueError(
            f"{path} is gone, and with it the names of the run's columns; "
            "put them in the order of the training, and give frame.to_numpy()"
        )
    return in_order(notes_of(path)["columns"], features)


def in_order(trained: list[str], features: Any) -> Any:
    given = _columns(features)
    if not given:
        return features
    numbered = _frames.numbered(len(given))
    wanted = trained or (numbered if set(given) == set(numbered) else given)
    if given == wanted:
        return features
    _require_same(given, wanted)
    place = {name: index for index, name in enumerate(given)}
    return matrix(features)[:, [place[name] for name in wanted]]


def _require_same(given: list[str], wanted: list[str]) -> None:
    faults = [
        f"{fault} {sorted(names)[:10]}"
        for fault, names in (
            ("lacks the columns", set(wanted) - set(given)),
            ("has the new columns", set(given) - set(wanted)),
        )
        if names
    ]
    if faults:
        raise ValueError(
            f"the frame {' and '.join(faults)}; it needs those that the run was trained on. "
            "For dummies, use frame.reindex(columns=training_frame.columns, fill_value=0)"
        )
    if not len(given) == len(wanted) == len(set(wanted)):
        raise ValueError("some columns share a name, so give them in the order of the training")


def _columns(features: Any) -> list[str]:
    """Returns none for an array. Arrow's columns are the values themselves."""
    columns = getattr(features, "column_names", getattr(features, "columns", ()))
    return [str(name) for name in columns]


def names_of(features: Any) -> list[str]:
    """Returns none for a frame that only numbers its columns, which is as good as an array."""
    columns = _columns(features)
    return [] if columns == _frames.numbered(len(columns)) else columns


def notes_of(path: Path) -> dict[str, Any]:
    """Returns the classes and the columns of data that was kept, or nothing if that is gone."""
    notes: dict[str, Any] = {}
    if path.with_suffix(_NOTES).exists():
        notes = json.loads(path.with_suffix(_NOTES).read_bytes())
    elif path.suffix == ".npz" and path.exists():
        with zipfile.ZipFile(path) as archive:
            named = _COLUMNS in archive.namelist()
            notes["columns"] = json.loads(archive.read(_COLUMNS)) if named else []
            notes["classes"] = json.loads(archive.read(_CLASSES))
    return notes


def classes_of(run: Path) -> dict[str, Label]:
    """Returns the label of each class's name, or nothing if the run was trained on a file."""
    path = file_of(run)
    classes: dict[str, Label] = notes_of(path).get("classes", {}) if path else {}
    if path and not classes:
        warnings.warn(f"{path} is gone, so the labels come back as strings", stacklevel=4)
    return classes


def file_of(run: Path) -> Path | None:
    """Returns where a run's data is or should be, or None if that did not come from memory."""
    recorded = Path(json.loads((run / "run.json").read_bytes()).get("path", ""))
    if not _NAME.fullmatch(recorded.stem):
        return None
    beside = run.resolve().parent / _FOLDER / recorded.name  # if the folder of runs has moved
    return beside if beside.exists() else recorded


def on_cpu(values: Any) -> Any:
    """NumPy takes no tensor that is on a GPU, has a gradient or is in bfloat16."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    return (values.float() if values.is_floating_point() else values).numpy()


def matrix(features: Any) -> Any:
    import numpy

    if hasattr(features, "toarray"):
        raise ValueError("the features are sparse; give features.toarray()")
    try:
        x = numpy.asarray(on_cpu(features), dtype=numpy.float32, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"the features must be rows of numbers, all of one length ({error})"
        ) from None
    if x.ndim != 2 or x.size == 0:
        raise ValueError(
            f"the features have the shape {x.shape}; give a row of numbers for each example, "
            "as with .reshape(len(features), -1)"
        )
    return x


def labels_for(labels: Any, rows: int) -> list[Label | None]:
    given = _labels(labels)
    if len(given) != rows:
        raise ValueError(f"there are {rows} rows of features, and {len(given)} labels")
    return given


def _labels(labels: Any) -> list[Label | None]:
    import numpy

    y = numpy.asarray(on_cpu(labels), dtype=object)
    if y.ndim == 0 or y.size != len(y):
        raise ValueError(f"the labels have the shape {y.shape}; give one label for each example")
    return [_plain(label, row) for row, label in enumerate(y.flat)]


def _plain(label: Any, row: int) -> Label | None:
    """Returns None for None, NaN and pandas' NA."""
    if getattr(label, "ndim", None) == 0:  # a scalar of NumPy's or PyTorch's
        label = label.item()
    if isinstance(label, Label):
        return label if label == label else None
    if label is None or type(label).__name__ == "NAType":
        return None
    raise ValueError(f"the label of row {row} is {label!r:.40}, and not a number or a string")


def name_labels(labels: list[Label | None]) -> tuple[list[str], dict[str, Label | None]]:
    """Returns each label's name, and each name's label."""
    names = [_name(label) for label in labels]
    classes: dict[str, Label | None] = {}
    for name, label in zip(names, labels, strict=True):
        if name and classes.setdefault(name, label) != label:
            raise ValueError(f"the labels {classes[name]!r} and {label!r} cannot be told apart")
    return names, classes


def _name(label: Label | None) -> str:
    """Spells a label as the command does when it reads one from an array."""
    if label is None:
        return ""
    if isinstance(label, bool):
        return str(label).lower()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label).strip()
