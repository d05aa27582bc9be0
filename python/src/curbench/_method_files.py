"""Hands a user's methods to the command in a file, and reads such a file in the worker."""

import contextlib
import hashlib
import importlib
import inspect
import linecache
import math
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from curbench._declared import Declared, hooks_of
from curbench.method import Method, Stack

_PACKED = ".pickle"


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also takes a module of a class of its own, such as torch.classes."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType) and type(value) is not ModuleType:
            return importlib.import_module, (value.__name__,)
        return super().reducer_override(value)


class Packed:
    """Some methods, each a name, a Method, its class or a Stack, as the command takes them."""

    def __init__(self, methods: Iterable[Any]) -> None:
        self._variants: dict[str, list[Declared]] = {}
        self.names = list(dict.fromkeys(map(self._add, methods)))

    def _add(self, method: Any) -> str:
        if isinstance(method, str):
            return method
        if isinstance(method, Stack):
            return "+".join(map(self._add, method.parts))
        if isinstance(method, type) and issubclass(method, Method):
            method = method()
        if not isinstance(method, Method):
            raise ValueError(f"a method is a name or a curbench.Method, and not {method!r:.60}")
        declared = Declared(method)
        variants = self._variants.setdefault(declared.name, [])
        if variants and variants[0].source != declared.source:
            raise ValueError(f"two methods are called {declared.name}; give one another name")
        variants.append(declared)
        return declared.name

    def varied(self) -> dict[str, list[str]]:
        """Returns, by METHOD.KEY, the values in which the objects of one class differ."""
        varied: dict[str, list[str]] = {}
        for name, variants in self._variants.items():
            settings = {tuple(each.parameters.values()) for each in variants}
            values = {
                f"{name}.{key}": list(dict.fromkeys(each.parameters[key] for each in variants))
                for key in variants[0].parameters
            }
            if math.prod(map(len, values.values())) != len(settings):
                raise ValueError(
                    f"a sweep tries every combination of {name}'s parameters; "
                    "list them all, or give each object a name of its own"
                )
            varied |= {key: texts for key, texts in values.items() if len(texts) > 1}
        return varied

    def write(self, folder: Path) -> list[Path]:
        """Writes a file for each method. Its name follows from its content."""
        paths = []
        for name, (declared, *_) in self._variants.items():
            digest = hashlib.sha256(repr(declared.describe()).encode()).hexdigest()
            paths.append(folder / f"{name}_{digest:.10}{_PACKED}")
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:  # a sweep may be reading it
                with Path(scratch, name).open("wb") as file, _by_value(declared.cls):
                    pickle.dump(sys.path, file)
                    Pickler(file).dump(declared)
                Path(scratch, name).replace(paths[-1])
        return paths


@contextlib.contextmanager
def _by_value(cls: type) -> Iterator[None]:
    """Has a class travel as it is in memory, since its file may have changed."""
    names = {each.__module__ for each in cls.__mro__ if issubclass(each, Method)}
    names -= {Method.__module__, *cloudpickle.list_registry_pickle_by_value()}
    modules = [sys.modules[name] for name in names if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def read(path: Path) -> list[Declared]:
    """Returns the methods in a file that write made, or in a file of Python."""
    if path.suffix != _PACKED:
        return _run_file(path)
    with path.open("rb") as file:
        sys.path += [folder for folder in pickle.load(file) if folder not in sys.path]
        declared: Declared = pickle.load(file)
    for name, lines in declared.lines.items():
        linecache.cache[name] = (0, None, lines, name)
    return [declared]


def _run_file(path: Path) -> list[Declared]:
    module = sys.modules["curbench_methods"] = ModuleType("curbench_methods")
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    classes = dict.fromkeys(filter(inspect.isclass, vars(module).values()))
    found = [Declared(cls()) for cls in classes if issubclass(cls, Method) and hooks_of(cls)]
    if not found:
        raise ValueError(f"{path} has no subclass of curbench.Method with a hook")
    return found
