"""Runs one command: shows its progress, stops it with Python, and makes an error of its failure."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from curbench import _binary

_FAILURE = 1
_WRONG_CALL = 2
_LAST_MESSAGE = "curbench: "
# The variable that names where a user's method leaves its exception.
FAILURE_FILE = "CURBENCH_FAILURE"


class Error(ValueError, RuntimeError):
    """A command failed, though the call was well-formed.

    Mostly a file cannot be used, so this is a ValueError. It may also be that a download failed or
    that memory ran out, so it is a RuntimeError too.
    """

    __module__ = "curbench"


class Methods(tempfile.TemporaryDirectory):  # type: ignore[type-arg]
    """A folder for a command whose methods may be in Python, and the way back for their errors."""

    def __init__(self) -> None:
        super().__init__(prefix="curbench-")
        self._failure = Path(self.name, "failure")
        self.environment = os.environ | {
            "CURBENCH_PYTHON": sys.executable,
            # The package may have been found through sys.path alone.
            "CURBENCH_PACKAGE": str(Path(__file__).parent.parent),
            FAILURE_FILE: str(self._failure),
        }

    def __enter__(self) -> "Methods":
        return self

    def fail(self, error: Exception) -> NoReturn:
        """Raises a method's own exception, if there was one. The error then has its traceback."""
        try:
            own = pickle.loads(self._failure.read_bytes())
            self._failure.unlink()
        except Exception:
            own = None
        if isinstance(own, Exception):
            raise own from error
        raise error


def call(arguments: Sequence[str], binary: str | os.PathLike[str] | None) -> str:
    """Returns what the command prints."""
    allow_ctrl_c()
    # With its output in a file, the command has one pipe that can fill, and that one is read.
    with tempfile.TemporaryFile() as output, Methods() as methods:
        with subprocess.Popen(
            [_binary.find(binary), *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            # That pipe closes however Python ends.
            env=methods.environment | {"CURBENCH_STOP_WITH_STDIN": "1"},
        ) as child:
            try:
                message = _follow(child)
            except BaseException:
                _stop(child)
                raise
        if child.returncode != 0:
            methods.fail(_failure(child.returncode, message))
        output.seek(0)
        return output.read().decode()


def allow_ctrl_c() -> None:
    """Polars sets a handler under which a wait on a pipe goes on. Python's own lets it end."""
    if "polars" in sys.modules and sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)


def _follow(child: "subprocess.Popen[bytes]") -> str:
    """Copies progress to sys.stderr, which a notebook shows. Returns the message of a failure."""
    assert child.stderr is not None
    message = ""
    for raw in child.stderr:
        line = raw.decode(errors="replace")
        if message or line.startswith(_LAST_MESSAGE):
            message += line
        else:
            print(line, end="", file=sys.stderr, flush=True)
    child.wait()
    return message.removeprefix(_LAST_MESSAGE).rstrip()


def _stop(child: "subprocess.Popen[bytes]") -> None:
    """Lets the command save its checkpoint, unless Ctrl-C comes again."""
    assert child.stdin is not None
    try:
        with contextlib.suppress(OSError):  # it has ended already
            os.write(child.stdin.fileno(), b"\n")  # closing would not do if a fork has the pipe too
        _follow(child)
    finally:
        child.kill()
        child.wait()


def _failure(code: int, message: str) -> Exception:
    # A crash of Go's runtime exits as a wrong call does, but has no message.
    if message and code == _WRONG_CALL:
        return ValueError(message)
    if message and code == _FAILURE:
        return Error(message)
    cause = f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
    return RuntimeError(f"curbench {cause}: {message}" if message else f"curbench {cause}")
