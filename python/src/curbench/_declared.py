"""What the command must know of a method: its name, hooks, parameters and source."""

import copy
import difflib
import inspect
import linecache
import math
import numbers
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy

from curbench import _flags
from curbench._source import Source
from curbench.method import Method

HOOKS = ("select", "targets", "loss", "weights")
_LARGEST = 2**31 - 1  # of the command's whole numbers

_PARSERS: dict[str, Callable[[str], Any]] = {
    "bool": lambda text: text == "true",
    "int": int,
    "float": float,
    "str": str,
    "ints": lambda text: tuple(map(int, text.split(":"))),
}


class Declared:
    """A method, from which one with other parameters can be made."""

    def __init__(self, method: Method) -> None:
        self.cls = type(method)
        self.name = _name_of(method)
        self.hooks = hooks_of(self.cls)
        self.kinds: dict[str, str] = {}
        self.parameters: dict[str, str] = {}  # as the command spells them
        self.fixed: dict[str, Any] = {}  # the arguments that it cannot, such as arrays
        self._read_arguments(method)
        fresh = vars(self.cls(**self._arguments(self.parameters)))
        self.added = {name: value for name, value in vars(method).items() if name not in fresh}

        try:
            source = Source(self.cls, (self.fixed, self.added))
        except Exception as error:
            raise ValueError(
                f"{self.cls.__name__} refers to something that cannot be saved: {error}"
            ) from error
        self.source = source.hash
        self.asks_judge = "judge_scores" in source.names
        # A notebook's cells are in no file, and a traceback should show their lines.
        self.lines = {file: linecache.getlines(file) for file in source.files}
        self._check_hooks(source.names)

    def _read_arguments(self, method: Method) -> None:
        for name, argument in inspect.signature(self.cls).parameters.items():
            if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
                continue
            if not hasattr(method, name):
                raise ValueError(
                    f"{self.cls.__name__} must keep its argument {name} as self.{name}"
                )
            if name.lower() in map(str.lower, self.kinds):
                raise ValueError(f"two parameters of {self.cls.__name__} differ only by their case")
            value = getattr(method, name)
            kind = _kind_of(value, argument.annotation)
            if kind is None or name == "name":
                self.fixed[name] = value
            else:
                self.kinds[name] = kind
                self.parameters[name] = _flags.parameter(value)

    def _check_hooks(self, used: set[str]) -> None:
        title = self.cls.__name__
        for name, _ in inspect.getmembers(self.cls, inspect.isfunction):
            near = difflib.get_close_matches(name, (*HOOKS, "start"), cutoff=0.8)
            if near and near[0] != name and name not in used:
                raise ValueError(f"nothing calls {title}.{name}; the hook is called {near[0]}")
        if not self.hooks:
            raise ValueError(f"{title} has none of the hooks {', '.join(HOOKS)}")

    def _arguments(self, parameters: Mapping[str, str]) -> dict[str, Any]:
        values = {name: _PARSERS[self.kinds[name]](text) for name, text in parameters.items()}
        return values | self.fixed

    def make(self, parameters: Mapping[str, str]) -> Method:
        method = self.cls(**self._arguments(parameters))
        vars(method).update(self.added)
        for name, value in inspect.getmembers(self.cls):
            # A list that the class holds is state too.
            if isinstance(value, list | dict | set | numpy.ndarray) and not name.startswith("__"):
                vars(method).setdefault(name, copy.deepcopy(value))
        return method

    def describe(self) -> dict[str, Any]:
        summary = (self.cls.__doc__ or "").strip().partition("\n")[0]
        is_generated = summary.startswith(self.cls.__name__ + "(")
        return {
            "name": self.name,
            "summary": "a method of your own" if is_generated or not summary else summary,
            "source": self.source,
            "hooks": self.hooks,
            "asks_judge": self.asks_judge,
            "fields": [
                {"name": name, "kind": kind, "default": self.parameters[name]}
                for name, kind in self.kinds.items()
            ],
        }


def hooks_of(cls: type) -> list[str]:
    return [hook for hook in HOOKS if callable(getattr(cls, hook, None))]


def _name_of(method: Method) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type(method).__name__)
    name = str(getattr(method, "name", words.strip("_"))).lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        raise ValueError(
            f"a method's name has the letters a to z, digits, _ and -, unlike {name!r}"
        )
    return name


def _kind_of(value: Any, annotation: Any) -> str | None:
    if isinstance(value, bool | numpy.bool_):
        return "bool"
    if type(value) is str:
        return "str"
    if _is_whole(value):
        return "float" if "float" in str(annotation) else "int"
    if isinstance(value, float | numpy.floating) and math.isfinite(value):
        return "float"
    if isinstance(value, tuple) and value and all(map(_is_whole, value)):
        return "ints"
    return None


def _is_whole(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and abs(int(value)) <= _LARGEST
