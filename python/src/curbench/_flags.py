"""Spells keyword arguments as flags. The command alone knows which are valid."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any

# These take a time, which in Python may be a number of seconds.
_TIMES = ("budget", "checkpoint_every")
# These take one value each time, which may hold commas.
_REPEATED = ("decisions", "method_file", "set")


def spell(flags: Mapping[str, Any]) -> list[str]:
    """Returns --name=value for each, so that no value can be taken for a flag."""
    arguments = []
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, timedelta):
            value = value.total_seconds()
        if value is None:
            continue
        if name in ("json", "help"):
            raise ValueError(f"{name} is for the command line; a function returns its result")
        if name in _TIMES and isinstance(value, Real):
            arguments.append(f"{flag}={float(value):.9f}s")
        elif name in _REPEATED and is_list(value) and not isinstance(value, Mapping):
            arguments += [f"{flag}={_text(path)}" for path in value]
        else:
            arguments.append(f"{flag}={listed(name, value)}")
    return arguments


def run_settings(params: Mapping[str, Any] | None) -> list[str]:
    """Returns run's --set flags."""
    return [f"--set={key}={parameter(value)}" for key, value in _items(params)]


def sweep_settings(params: Mapping[str, Any] | None, prefix: str = "") -> list[str]:
    """Returns sweep's --set flags, from {"spl.eps": …} or {"spl": {"eps": …}}."""
    settings = []
    for key, value in _items(params):
        if isinstance(value, Mapping):
            settings += sweep_settings(value, f"{prefix}{key}.")
        else:
            values = map(parameter, value) if is_list(value) else value
            settings.append(f"--set={prefix}{key}={listed(key, values)}")
    return settings


def one_if_path(value: Any) -> Any:
    """Keeps a flag that takes a list from cutting a path at its commas."""
    # Path.exists would raise for a list that is longer than a file's name may be.
    is_path = isinstance(value, str) and os.path.exists(value)  # noqa: PTH110
    return [value] if is_path or isinstance(value, os.PathLike) else value


def operand(path: str | os.PathLike[str]) -> str:
    """Keeps a path from being taken for a flag."""
    text = os.fspath(path)
    return os.curdir + os.sep + text if text.startswith("-") else text


def _items(params: Mapping[str, Any] | None) -> Iterable[tuple[str, Any]]:
    if not isinstance(params, Mapping | None):
        raise ValueError(f"params takes a dict of a method's parameters, not {params!r}")
    return (params or {}).items()


def is_list(value: Any) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


def listed(name: str, value: Any) -> str:
    """A list becomes a line of CSV, which is what the command reads."""
    if isinstance(value, Mapping):
        raise ValueError(f"{name} takes no dict; a method's parameters go in params")
    if getattr(value, "ndim", 0) > 1:
        raise ValueError(f"{name} takes no matrix; features are the first argument, data")
    if not is_list(value):
        return _text(value)
    line = io.StringIO()
    csv.writer(line).writerow(map(_text, value))
    return line.getvalue().removesuffix("\r\n")


def parameter(value: Any) -> str:
    return ":".join(map(_text, value)) if is_list(value) else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, bool) or str(getattr(value, "dtype", "")) == "bool":
        return str(value).lower()
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    return str(value)
