"""The commands, as functions."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from curbench import _arrays, _data, _flags, _frames, _process, _results, _tables
from curbench._extras import needs_extra
from curbench._inputs import Inputs

StrPath = str | os.PathLike[str]
# A data frame, a list of texts, a tensor, or anything that numpy.asarray takes.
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

    data is a dataset's name, a path, a data frame or, with labels, texts or an array. params has
    the method's parameters. Every other keyword is a flag of `curbench run`, with _ for -.
    """
    settings = _flags.run_settings(params)
    return _object("run", _data.prepare(data, labels, flags)[0], binary, settings)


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
    holds_rows = _frames.is_frame(data) or (
        isinstance(data, list) and any(isinstance(row, Mapping) for row in data)
    )
    if labels is None and not holds_rows:
        flags = _data.with_answers(flags | {"data": data}, None)
    else:
        flags, _ = _data.prepare(data, labels, flags)
    for name in ("data", "net", "pretrained", "truth"):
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
    folders = [folder_of(each) for group in groups for each in group]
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
    nets = flags["net"] = _flags.one_if_path(flags.get("net"))
    flags, _ = _data.prepare(data, labels, flags)
    if nets is None and flags.get("net"):  # as for a table in a file
        flags["net"] = [flags["net"], "linear"]
    return _object("recommend", flags, binary)


def audit(
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Finds wrong labels. Returns a summary whose "examples" are the rows, most doubtful first.

    data and labels are as for run. A frame's examples are a frame, with its index as their ids. For
    arrays, an id is the number of a row. cleaned needs decisions, or accept_suggestions.
    """
    flags, kept = _data.prepare(data, labels, flags)
    result = _object("audit", flags, binary)
    if kept is not None and "examples" in result:  # with decisions nothing is judged
        _results.restore_audit(result, kept)
    return result


def review(
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    next: int,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Returns the ids of the next labels to check, and what the decisions so far show.

    data and labels are as for run. decisions is a file or a frame, and may be left out at first.
    """
    if isinstance(flags.get("measure"), Mapping | os.PathLike):
        flags["measure"] = [flags["measure"]]
    if isinstance(flags.get("measure"), list | tuple):
        flags["measure"] = [folder_of(each) for each in flags["measure"]]
    flags, kept = _data.prepare(data, labels, flags)
    result = _object("review", flags | {"next": next}, binary)
    if kept is not None:
        result["next"] = [kept.id(spelled) for spelled in result["next"]]
    return result


def predict(
    run: StrPath | Result,
    data: StrPath | Array,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> Any:
    """Classifies a file, a folder, a frame, texts or an array.

    Returns a list with each example's id, label and probabilities, or for a frame a frame. run is a
    run's folder, or the result of run or recommend. Labels come back as they were given.
    """
    folder = folder_of(run)
    if not _data.in_memory(data):
        rows = _objects("predict", flags, binary, [folder, _flags.operand(data)])
    elif _takes_matrix(folder, data):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "features.npz")
            _arrays.save(_arrays.in_order_of(Path(folder), data), path)
            rows = _objects("predict", flags, binary, [folder, str(path)])
        for row in rows:
            if "id" in row:
                row["id"] = int(row["id"])
        _results.add_index(rows, data)
    else:
        with needs_extra("passing data from memory", "numpy"):
            from curbench._loaded import Loaded
        with_input = flags.pop("with_input", False)
        with closing(Loaded(Path(folder), flags, binary)) as model:
            classes = model.inputs.classes
            return _results.predictions(data, classes, *model.predict(data), with_input)
    _results.restore_predicted(rows, Path(folder))
    return rows


def evaluate(
    run: StrPath | Result,
    data: StrPath | Array = None,
    labels: Array = None,
    *,
    binary: StrPath | None = None,
    **flags: Any,
) -> Result:
    """Scores a run's best weights again, or on labelled data, which is given as for run."""
    folder = folder_of(run)
    with tempfile.TemporaryDirectory() as scratch:
        if _data.in_memory(data) and not _takes_matrix(folder, data):
            table = Inputs.of(Path(folder)).table(data)
            kept = _tables.keep(table, labels, flags, Path(scratch)).flags
            data, flags["label_column"] = kept["data"], kept.get("label_column")
        elif array := _data.keep(
            _arrays.in_order_of(Path(folder), data), labels, {}, Path(scratch)
        ):
            data = array.flags["data"]
        operands = [folder] if data is None else [folder, _flags.operand(data)]
        return _object("evaluate", flags, binary, operands)


def _takes_matrix(folder: str, data: Any) -> bool:
    if not Path(folder, "model", "model.json").is_file():
        raise _process.Error(f"{folder} is no finished run with a model")
    return Inputs.of(Path(folder)).takes_matrix(data)


def _object(
    command: str, flags: Mapping[str, Any], binary: StrPath | None, rest: Sequence[str] = ()
) -> Result:
    printed = _process.call(
        [command, "--json", *_flags.spell(_with_methods(command, flags)), *rest], binary
    )
    result: Result = json.loads(
        printed or "{}"
    )  # a sweep whose runs all do not apply has no report
    return result


def _with_methods(command: str, flags: Mapping[str, Any]) -> Mapping[str, Any]:
    """Puts the user's methods in files, which stay with the runs, for Slurm and for repeats."""
    given: Any = flags.get("method")
    methods = list(given) if _flags.is_list(given) else [given]
    if all(isinstance(method, str | None) for method in methods):
        return {**flags, "method": methods} if _flags.is_list(given) else flags
    from curbench._method_files import Packed

    packed = Packed(methods)
    varied = packed.varied()
    if varied and command != "sweep":
        raise ValueError(f"only a sweep varies {', '.join(varied)}; give each object its own name")
    files = packed.write(Path(flags.get("out") or "runs", "methods"))
    files += _flags.one_if_path(flags.get("method_file")) or []
    settings = [f"{key}={_flags.listed(key, texts)}" for key, texts in varied.items()]
    return {**flags, "method": packed.names, "method_file": files, "set": settings}


def _objects(
    command: str, flags: Mapping[str, Any], binary: StrPath | None, rest: Sequence[str]
) -> list[Result]:
    printed = _process.call([command, "--json", *_flags.spell(flags), *rest], binary)
    return [json.loads(line) for line in printed.split("\n") if line]


def folder_of(run: Any) -> str:
    if isinstance(run, Mapping):
        if run.get("run") == "":
            raise ValueError("recommend finished no run; give it a larger budget")
        run = run.get("dir") or run.get("run")
    if not isinstance(run, str | os.PathLike):
        raise ValueError("a run is given by its folder, or by the result of run or recommend")
    return _flags.operand(run)
