"""Talks to a command that runs a method or holds a model. internal/loopserver is the other end."""

import contextlib
import io
import json
import os
import select
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, Literal, cast

import numpy
from numpy.typing import NDArray

from curbench import _binary, _flags, _process

Matrix = NDArray[numpy.float32]
# Given "logits" or "features" and some ids, it returns a row for each.
Net = Callable[[str, list[int]], Matrix]

_GREETING = b"curbench loop 2\n"
_BUFFER = 1 << 20
_MOMENT = 0.001  # seconds
_DISOWNED: list["Child"] = []


class Child:
    """The process ends with this object, and with Python however that ends.

    An exception may cut a call short, as Ctrl-C does. The next call then waits for that one first.
    """

    def __init__(
        self,
        binary: str | os.PathLike[str] | None,
        arguments: Sequence[str] = ("loop",),
        subject: str = "curriculum",
        pack: Callable[[Path], list[Path]] | None = None,
    ) -> None:
        """pack writes the files of the user's methods into a folder."""
        self._methods = _process.Methods()
        files = pack(Path(self._methods.name)) if pack else None
        self._subject = subject
        program = _binary.find(binary)
        self._process = subprocess.Popen(
            [program, *arguments, *_flags.spell({"method_file": files})],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=_BUFFER,
            env=self._methods.environment,
        )
        self._calls = cast(io.BufferedWriter, self._process.stdin)
        self._answers = cast(io.BufferedReader, self._process.stdout)
        self._owner = os.getpid()
        self.close = weakref.finalize(self, _stop, self._process, self._owner)
        self._lock = threading.RLock()
        self._busy = False
        # "torn" is in the middle of a message, from where there is no way on.
        self._state: Literal["idle", "waiting", "asked", "torn"] = "idle"
        self._latest = b"", b""  # the kind and fields of the last message read
        self._retry: Net | None = None

        # A user's build may print before its command starts.
        greeting = next((line for line in self._answers if line.startswith(_GREETING[:-2])), None)
        if greeting != _GREETING:
            self.close()
            raise ValueError(f"{program} is no build of the curbench that this package is for")

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def disown(self) -> None:
        """Lets a fork drop the pipes, without sending what the parent had yet to."""
        with Path(os.devnull).open("r+b") as nothing:
            for pipe in (self._calls, self._answers):
                if not pipe.closed:
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)
        _DISOWNED.append(self)  # closing a pipe takes a lock, which a lost thread may hold

    def call(
        self,
        kind: str,
        fields: Any = None,
        payload: Sequence[NDArray[Any]] = (),
        net: Net | None = None,
        retry: bool = False,
    ) -> tuple[Any, bytearray]:
        """Returns the answer's fields and payload.

        What a call that was cut short still asks of the net is refused or, with retry, tried again.
        """
        if os.getpid() != self._owner:
            raise ValueError("a curriculum works only in the process that made it")
        with self._lock:
            if self._busy:
                raise ValueError("a curriculum cannot be used from its score, or a signal handler")
            try:
                self._busy = True
                self._catch_up()
                self._retry = net if retry else None
                self._send(kind, fields, payload)
                return self._wait(net)
            finally:
                self._busy = False

    def _catch_up(self) -> None:
        if not self.close.alive:
            raise ValueError("the curriculum has finished, or was closed")
        if self._state == "torn":
            raise RuntimeError(
                "the curriculum was interrupted within a message; make a new one, and load a state"
            )
        while self._state != "idle":
            net, self._retry = self._retry, None
            with contextlib.suppress(ValueError):
                self._wait(net)

    def _wait(self, net: Net | None) -> tuple[Any, bytearray]:
        while True:
            if self._state == "asked":
                self._answer(net)
            payload = self._receive()
            kind, fields = self._latest
            if kind == b"done":
                return json.loads(fields.decode()), payload
            if kind == b"error":
                self._methods.fail(ValueError(json.loads(fields)))

    def _answer(self, net: Net | None) -> None:
        if net is None:
            self._send("error", None, ())
        else:
            kind, ids = self._latest
            rows = net(kind.decode(), json.loads(ids))
            self._send("done", rows.shape, [rows])

    def _send(self, kind: str, fields: Any, payload: Sequence[NDArray[Any]]) -> None:
        size = sum([array.nbytes for array in payload])
        line = f"{kind} {size} {'null' if fields is None else _encode(fields)}\n".encode()
        parts: list[Any] = [line, *map(numpy.ascontiguousarray, payload)]
        try:
            # What fits the buffer is taken whole, without a system call that a signal could cut.
            self._state = "waiting" if len(line) + size <= _BUFFER else "torn"
            self._calls.writelines(parts)
        except BrokenPipeError:
            raise self._death() from None
        self._state = "waiting"

    def _receive(self) -> bytearray:
        try:
            self._calls.flush()
        except BrokenPipeError:
            raise self._death() from None
        linger(self._answers)
        self._answers.peek(1)  # the long wait is here, where an interruption loses nothing
        self._state = "torn"
        line = self._answers.readline()
        if not line.endswith(b"\n"):
            raise self._death()
        kind, size, fields = line.split(b" ", 2)
        payload = bytearray(int(size))
        if self._answers.readinto(payload) < len(payload):
            raise self._death()
        self._latest = kind, fields
        self._state = "idle" if kind in (b"done", b"error") else "asked"
        return payload

    def _death(self) -> RuntimeError:
        self._state = "waiting"  # so that each later call finds the same
        code = self._process.wait()
        cause = f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
        return RuntimeError(f"the {self._subject}'s process, curbench, {cause}")


def linger(pipe: IO[bytes]) -> None:
    """Watches for an answer a moment, since going to sleep and waking takes longer than a step."""
    if sys.platform == "linux":
        watch = select.poll()
        watch.register(pipe, select.POLLIN)
        until = time.perf_counter() + _MOMENT
        while not watch.poll(0) and time.perf_counter() < until:
            os.sched_yield()  # the child may be waiting for this core


def _plain(value: Any) -> Any:
    """Takes a number of NumPy's or PyTorch's."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"expected a number or a string, and got {value!r:.60}")
    return value.tolist()


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain).encode


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:  # a loader's worker has a copy of the object
        return
    process.kill()
    with contextlib.suppress(BrokenPipeError), process:  # closes the pipes, and waits
        pass
