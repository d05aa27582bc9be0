"""Runs a user's method for the command, a run at a time. internal/pymethod is the other end."""

import contextlib
import io
import json
import os
import pickle
import random
import signal
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import numpy
from numpy.typing import NDArray

from curbench import _method_files
from curbench._child import linger
from curbench._declared import Declared
from curbench._process import FAILURE_FILE
from curbench.method import Ids, Run, Step, one_hot

_PROTOCOL = "1"

Payload = Sequence[bytes | NDArray[Any]]


class Pipes:
    """Takes over standard input and output. What the method prints goes to standard error."""

    def __init__(self) -> None:
        self._calls = io.BufferedReader(io.FileIO(os.dup(0)), 1 << 16)
        self._answers = io.BufferedWriter(io.FileIO(os.dup(1), "w"), 1 << 16)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def send(self, kind: str, fields: Any = None, payload: Payload = ()) -> None:
        body = b"".join([part if isinstance(part, bytes) else part.tobytes() for part in payload])
        text = "null" if fields is None else json.dumps(fields)
        try:
            self._answers.write(f"{kind} {len(body)} {text}\n".encode() + body)
            self._answers.flush()
        except BrokenPipeError:
            os._exit(0)

    def receive(self) -> tuple[str, Any, bytearray]:
        linger(self._calls)
        line = self._calls.readline()
        if not line.endswith(b"\n"):
            os._exit(0)  # the command has ended
        kind, size, fields = line.decode().split(" ", 2)
        payload = bytearray(int(size))
        self._calls.readinto(payload)
        return kind, json.loads(fields), payload

    def ask(self, what: str, ids: Ids | None) -> NDArray[Any]:
        self.send(what, None, [] if ids is None else [ids])
        _, array, payload = self.receive()
        return numpy.frombuffer(payload, array["dtype"]).reshape(array["shape"])


class Training:
    """A method in one run. Each call returns the payload of its answer."""

    def __init__(self, declared: Declared, pipes: Pipes, given: Any, labels: bytearray) -> None:
        seed = given["seed"]
        self._run = Run(
            pipes.ask,
            numpy.frombuffer(labels, numpy.int64),
            given["classes"],
            given["epochs"],
            seed,
        )
        self._torch = sys.modules.get("torch")
        random.seed(seed)
        numpy.random.seed(seed)
        if self._torch:
            self._torch.default_generator.manual_seed(seed)
        self._method: Any = declared.make(given["parameters"])
        if hasattr(self._method, "start"):
            self._method.start(self._run)
        self._save()  # a state that cannot be saved should not wait for the first checkpoint

    def call(self, kind: str, fields: Any, payload: bytearray) -> Payload:
        if kind == "save":
            return [self._save()]
        if kind == "load":
            self._load(payload)
            return []
        self._run._move_to(*fields)
        if kind == "select":
            return self._select()
        step = self._step(payload)
        if kind == "loss":
            return sys.modules["curbench._torch_loss"].tangent_planes(self._method.loss, step)  # type: ignore[no-any-return]
        return self._weights(step) if kind == "weights" else self._targets(step)

    def _select(self) -> Payload:
        chosen = self._method.select(self._run)
        if chosen is None:
            return []
        ids = self._run._ids(chosen)
        if not len(ids):
            raise ValueError(f"select chose no example in epoch {self._run.epoch}")
        return [ids]

    def _step(self, payload: bytearray) -> Step:
        whole = numpy.frombuffer(payload, numpy.int64, len(payload) // 8)
        n = whole.item(0)
        losses = numpy.frombuffer(payload, numpy.float64, n, 8 + 16 * n)
        floats = numpy.frombuffer(payload, numpy.float32, offset=8 + 24 * n)
        rows = floats.reshape(-1, n, self._run.classes)
        soft = rows[1] if len(rows) > 1 else None
        return Step(self._run, whole[1 : n + 1], whole[n + 1 : 2 * n + 1], rows[0], losses, soft)

    def _weights(self, step: Step) -> Payload:
        weights = self._method.weights(step)
        return [] if weights is None else [self._checked("weights", weights, step.ids.shape)]

    def _targets(self, step: Step) -> Payload:
        targets = self._method.targets(step)
        if targets is None:
            return []
        targets = numpy.asarray(targets)
        if targets.ndim == 1 and targets.dtype.kind in "iu":
            if not 0 <= targets.min() <= targets.max() < self._run.classes:
                raise ValueError(f"targets gave a class outside 0 to {self._run.classes - 1}")
            targets = one_hot(targets, self._run.classes)
        return [self._checked("targets", targets, step.logits.shape)]

    def _checked(self, hook: str, given: Any, shape: tuple[int, ...]) -> NDArray[numpy.float32]:
        values = numpy.asarray(given, numpy.float32)
        if values.shape != shape:
            raise ValueError(f"{hook} must have the shape {shape}, and not {values.shape}")
        if not numpy.isfinite(values).all():
            raise ValueError(f"the {hook} are not finite in epoch {self._run.epoch}")
        return values

    def _save(self) -> bytes:
        draws = (
            self._run.rng,
            random.getstate(),
            numpy.random.get_state(),
            self._torch and self._torch.get_rng_state(),
        )
        state = io.BytesIO()
        run = self._run

        class Pickler(_method_files.Pickler):
            def persistent_id(self, value: Any) -> str | None:
                return "run" if value is run else None

        try:
            Pickler(state).dump((vars(self._method), draws))
        except Exception as error:
            raise ValueError(f"the method's state cannot be saved: {error}") from None
        return state.getvalue()

    def _load(self, state: bytearray) -> None:
        run = self._run

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, _: str) -> Run:
                return run

        kept, (run.rng, of_python, of_numpy, of_torch) = Unpickler(io.BytesIO(state)).load()
        vars(self._method).clear()
        vars(self._method).update(kept)
        random.setstate(of_python)
        numpy.random.set_state(of_numpy)
        if self._torch and of_torch is not None:
            self._torch.set_rng_state(of_torch)


def serve(pipes: Pipes) -> None:
    methods: dict[str, Declared] = {}
    training: Training
    pipes.send("done")
    while True:
        kind, fields, payload = pipes.receive()
        try:
            if kind == "read":
                methods = {each.name: each for each in _method_files.read(Path(fields))}
                if any("loss" in each.hooks for each in methods.values()):
                    import curbench._torch_loss  # noqa: F401
                pipes.send("done", [each.describe() for each in methods.values()])
            elif kind == "start":
                training = Training(methods[fields["name"]], pipes, fields, payload)
                pipes.send("done")
            else:
                pipes.send("done", None, training.call(kind, fields, payload))
        except (Exception, SystemExit) as error:
            pipes.send("error", _report(error))


def _report(error: BaseException) -> str:
    """Returns the traceback from the user's code on, and leaves the exception for their process."""
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).parent == Path(__file__).parent:
        frames = frames.tb_next
    if frames is None:  # it is a check of ours
        return f"{error}" if type(error) is ValueError else f"{type(error).__name__}: {error}"
    if FAILURE_FILE in os.environ:
        with contextlib.suppress(Exception):  # the traceback then has to do
            Path(os.environ[FAILURE_FILE]).write_bytes(cloudpickle.dumps(error))
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _end_with(parent: int) -> None:
    """Covers a hook that never returns."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def main() -> None:
    if sys.argv[1:] != [_PROTOCOL]:
        sys.exit("this package is of another version than the command")
    # A terminal or a scheduler signals both processes, and the command then wants the state.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    serve(Pipes())
