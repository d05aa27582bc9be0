"""Keeps a run's model in a process of the command, and starts another whenever that is needed."""

import os
import tempfile
import threading
import warnings
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from curbench import _arrays, _flags, _frames, _process
from curbench._child import Child, Matrix
from curbench._inputs import Inputs

# These files of a run are about its examples, and play no part in a prediction.
_UNUSED = ("examples.csv", "predictions.csv", "decisions.csv", "epochs.jsonl", "checkpoint")

_ALL: "weakref.WeakSet[Loaded]" = weakref.WeakSet()


class Loaded:
    """Holds the run's files, so that a copy, a fork or a new process can do without its folder."""

    flags: dict[str, Any]
    binary: str | os.PathLike[str] | None
    files: dict[str, bytes]
    _child: Child | None

    def __init__(
        self, run: Path, flags: Mapping[str, Any], binary: str | os.PathLike[str] | None
    ) -> None:
        self.__setstate__({"flags": dict(flags), "binary": binary, "files": {}})
        self._child = self._start(run)
        self.inputs = Inputs.of(run)
        _arrays.classes_of(run)  # it warns if their types are lost

    def keep_files(self, run: Path) -> None:
        for path in [*run.iterdir(), *(run / "model").rglob("*")]:
            if path.is_file() and not path.name.startswith(_UNUSED):
                self.files[path.relative_to(run).as_posix()] = path.read_bytes()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._child = None
        self._lock = threading.Lock()
        _ALL.add(self)

    def predict(self, data: Any) -> tuple[NDArray[numpy.intp], Matrix]:
        """Returns the number of each example's class, and its probabilities."""
        if isinstance(data, str | os.PathLike):
            raise ValueError("give a list of examples; for a file, use curbench.predict")
        if self.inputs.takes_matrix(data):
            x = _arrays.matrix(_arrays.in_order(self.inputs.given, data))
            answer, shares = self._call("vectors", {"shape": x.shape}, [x])
        else:
            answer, shares = self._call("rows", self._cells(self.inputs.table(data)), [])
        for warning in answer["warnings"] or ():
            warnings.warn(warning, stacklevel=4)
        matrix = numpy.frombuffer(shares, numpy.float32).reshape(-1, len(self.inputs.classes))
        return numpy.array(answer["labels"] or (), dtype=numpy.intp), matrix

    def _cells(self, table: _frames.Table) -> dict[str, Any]:
        """Leaves out the columns that are not read, unless the command has to look for some."""
        read = set(map(_frames.fold, self.inputs.read))
        places = [at for at, name in enumerate(table.names) if _frames.fold(name) in read]
        if len(places) < len(read) or not read or self.flags.get("text_column"):
            places = list(range(len(table.names)))
        text = _frames.text
        rows = [[text(row[at]) for at in places] for row in table.rows]
        return {"columns": [table.names[at] for at in places], "rows": rows}

    def _call(self, kind: str, fields: Any, payload: list[Matrix]) -> tuple[Any, bytearray]:
        _process.allow_ctrl_c()
        with self._lock:
            try:
                if self._child is None or self._child.has_ended():
                    self._child = self._restart()
                return self._child.call(kind, fields, payload)
            except ValueError:
                raise
            except BaseException:  # as Ctrl-C: nobody wants the answer, which may take long
                self._stop()
                raise

    def _restart(self) -> Child:
        with tempfile.TemporaryDirectory(prefix="curbench-") as folder:
            for name, content in self.files.items():
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            return self._start(Path(folder))

    def _start(self, run: Path) -> Child:
        child = Child(self.binary, ["loaded", *_flags.spell(self.flags)], "model")
        try:
            child.call("load", {"run": str(run)})
        except BaseException:
            child.close()
            raise
        return child

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.close()


def _after_fork() -> None:
    """The process is the parent's, and so is any thread that held the lock."""
    for loaded in list(_ALL):
        if loaded._child is not None:
            loaded._child.disown()
        loaded.__setstate__({})


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
