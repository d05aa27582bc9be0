"""The commands, as functions."""

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from curbench import _arrays, _flags, _process

StrPath = str | os.PathLike[str]
# Anything that numpy.asarray takes, or a tensor. NumPy's own name for that needs NumPy installed.
Array = Any
Result = dict[str, Any]


def run(
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    params: Mapping[str, Any] | None = None,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Trains one net with one method, and returns its result.json.

    data is a dataset's name, a path or, with labels, an array of features. params has the method's
    parameters. Every other keyword is a flag of `curbench run`, with _ for -.
    """
    settings = _flags.run_settings(params)
    return _object("run", _with_data(data, labels, flags), binary, settings)


def sweep(
    data: StrPath | Iterable[StrPath] | Array = None,
    labels: Array = None,
    *,
    file: StrPath | None = None,
    params: Mapping[str, Any] | None = None,
    sbatch: Sequence[str] = (),
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Runs every combination of the flags' values, or of a sweep file's, and returns their report.

    params has values for the methods' parameters, as in {"spl": {"start_rate": [0, 0.3]}}. sbatch
    has the options that slurm=True passes on.
    """
    if labels is None:
        flags["data"] = data
    else:
        flags = _with_data(data, labels, flags)
    for name in ("data", "net", "pretrained"):
        flags[name] = _flags.one_if_path(flags.get(name))
    rest = _flags.sweep_settings(params)
    if file is not None:
        rest.append(_flags.operand(file))
    if sbatch:
        rest += ["--", *([sbatch] if isinstance(sbatch, str) else sbatch)]
    return _object("sweep", flags, binary, rest)


def report(
    *runs: StrPath | Result | Iterable[StrPath | Result],
    output: StrPath | None = None,
    format: str | None = None,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Compares the methods in some folders of runs, or in the results of some runs.

    With output it also writes the report to that file, in the format of its extension or in format.
    """
    groups = [[each] if isinstance(each, str | os.PathLike | Mapping) else each for each in runs]
    folders = [_folder(each) for group in groups for each in group]
    if runs and not folders:
        raise ValueError("the list of runs is empty")
    if output is not None:
        writing = flags | {"output": output, "format": format, "figures": None}
        _process.call(["report", *_flags.spell(writing), *folders], binary)
    elif format is not None:
        raise ValueError("format is that of the file that output names; give output too")
    return _object("report", flags, binary, folders)


def recommend(
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Finds what to train with, and whether it really is better than plain training.

    data and labels are as for run. budget takes "10m", a timedelta or a number of seconds. The
    result can be given to predict.
    """
    flags["net"] = _flags.one_if_path(flags.get("net"))
    return _object("recommend", _with_data(data, labels, flags), binary)


def audit(
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Finds wrong labels. Returns a summary whose "examples" are the rows, most doubtful first.

    data and labels are as for run. For arrays, an id is the number of a row, and labels come back
    as they were given. cleaned needs decisions, a file or a list of files, or accept_suggestions.
    """
    flags = _with_data(data, labels, flags)
    result = _object("audit", flags, binary)
    if labels is not None and "examples" in result:  # with decisions nothing is judged
        _restore_audited(result, _arrays.classes_in(flags["data"]))
    return result


def predict(
    run: StrPath | Result,
    data: StrPath | Array,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> list[Result]:
    """Classifies a file, a folder or an array. Returns each example's id, label and probabilities.

    run is a run's folder, or the result of run or recommend. If it was trained on arrays, labels
    come back as they were given.
    """
    folder = _folder(run)
    if isinstance(data, str | os.PathLike):
        rows = _objects("predict", flags, binary, [folder, _flags.operand(data)])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "features.npz")
            _arrays.save(_arrays.in_order_of(Path(folder), data), path)
            rows = _objects("predict", flags, binary, [folder, str(path)])
        for row in rows:
            if "id" in row:
                row["id"] = int(row["id"])
    _restore_predicted(rows, Path(folder))
    return rows


def evaluate(
    run: StrPath | Result,
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Scores a run's best weights again, or on a labelled file, folder or array."""
    folder = _folder(run)
    with tempfile.TemporaryDirectory() as scratch:
        path = _path_of(_arrays.in_order_of(Path(folder), data), labels, Path(scratch))
        operands = [folder] if path is None else [folder, _flags.operand(path)]
        return _object("evaluate", flags, binary, operands)


def _object(
    command: str, flags: Mapping[str, Any], binary: StrPath | None, rest: Sequence[str] = ()
) -> Result:
    printed = _process.call([command, "--json", *_flags.spell(flags), *rest], binary)
    result: Result = json.loads(
        printed or "{}"
    )  # a sweep whose runs all do not apply has no report
    return result


def _objects(
    command: str, flags: Mapping[str, Any], binary: StrPath | None, rest: Sequence[str]
) -> list[Result]:
    printed = _process.call([command, "--json", *_flags.spell(flags), *rest], binary)
    return [json.loads(line) for line in printed.split("\n") if line]


def _path_of(data: Any, labels: Any, out: Path) -> StrPath | None:
    if not isinstance(data, str | os.PathLike | None):
        if labels is None:
            raise ValueError("an array of features needs its labels, as the next argument")
        return _arrays.keep(data, labels, out)
    if labels is not None:
        raise ValueError(
            "labels go with an array of features as the first argument, data; "
            "a file's labels are named by label_column"
        )
    return data


def _with_data(data: Any, labels: Any, flags: dict[str, Any]) -> dict[str, Any]:
    path = _path_of(data, labels, Path(flags.get("out") or "runs"))
    # In an array, labels that differ are meant to: none is a slip of the keyboard. But the flag
    # would also let a quantity pass for classes.
    exact = labels is not None and not _arrays.may_be_quantity(labels)
    defaults = {"exact_labels": True} if exact else {}
    return defaults | flags | {"data": path}


def _folder(run: Any) -> str:
    if isinstance(run, Mapping):
        if run.get("run") == "":
            raise ValueError("recommend finished no run; give it a larger budget")
        run = run.get("dir") or run.get("run")
    if not isinstance(run, str | os.PathLike):
        raise ValueError("a run is given by its folder, or by the result of run or recommend")
    return _flags.operand(run)


def _restore_audited(result: Result, classes: Mapping[str, _arrays.Label]) -> None:
    for row in result["examples"]:
        row["id"] = int(row["id"])
        row["copy_of"] = int(row["copy_of"]) if row["copy_of"] else None
    for group in result["copies"] or []:
        group["ids"] = [int(row) for row in group["ids"]]
    for row in result["examples"] + (result["confusions"] or []):
        for key in row.keys() & {"label", "suggested", "original_label"}:
            row[key] = classes.get(row[key])


def _restore_predicted(rows: list[Result], run: Path) -> None:
    path = _arrays.file_of(run)
    if path is None:
        return
    if not path.exists():
        warnings.warn(f"{path} is gone, so the labels come back as strings", stacklevel=3)
        return
    classes = _arrays.classes_in(path)
    for row in rows:
        # With with_input, the table's own columns keep their names.
        prefix = "predicted_" if "predicted_label" in row else ""
        if row[prefix + "label"] is not None:
            row[prefix + "label"] = classes[row[prefix + "label"]]
            shares = row[prefix + "probabilities"].items()
            row[prefix + "probabilities"] = {classes[name]: share for name, share in shares}
