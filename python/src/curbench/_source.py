"""Hashes a method's source, with the user's functions and values that it refers to.

It takes the compiled code. That is what runs, whatever has become of its file or cell, and comments
and layout are no part of it.
"""

import contextlib
import dataclasses
import functools
import hashlib
import pickle
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

_LIBRARY = sysconfig.get_path("stdlib")


class Source(pickle.Pickler):
    """Pickles into a hash, and writes out what pickle would only name."""

    def __init__(self, method: type, values: Any) -> None:
        digest = hashlib.sha256()
        super().__init__(SimpleNamespace(write=digest.update), protocol=4)
        self.fast = True  # or equal values would differ from identical ones
        self._package = method.__module__.partition(".")[0]
        self._seen: set[Any] = set()
        self.names: set[str] = set()  # of the globals and attributes that the code uses
        self.files: set[str] = set()
        self.dump((method, values))
        self.hash = digest.hexdigest()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):  # their order differs between processes
            return sorted(value, key=repr)
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, property | functools.cached_property | staticmethod | classmethod):
            return [getattr(value, name, None) for name in ("fget", "func", "__func__")]
        if isinstance(value, CodeType):
            self.names.update(value.co_names)
            self.files.add(value.co_filename)
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if type(value).__module__.startswith("torch") and hasattr(value, "numpy"):
            return [value.numpy(force=True)]  # a tensor's pickle holds its address
        if callable(value) and hasattr(type(value), "cache_info"):
            return [value.__wrapped__]
        return None

    def _definition(self, value: type | FunctionType) -> Any:
        if value in self._seen:
            return value.__name__
        if not self._is_own(value.__module__):
            wrapped = getattr(value, "__wrapped__", None)  # as by torch.no_grad()
            return value.__module__, value.__qualname__, wrapped
        self._seen.add(value)
        return self._class(value) if isinstance(value, type) else self._function(value)

    def _class(self, value: type) -> Any:
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        parameters = {field.name for field in fields if field.init}
        members = {
            name: member
            for name, member in sorted(vars(value).items())
            if name not in parameters and not name.startswith(("__", "_abc_"))
        }
        for name in ("__init__", "__post_init__", "__call__"):
            if isinstance(member := vars(value).get(name), FunctionType):
                # The method's parameters count by their values, whatever their defaults.
                members[name] = self._function(member, defaults=len(self._seen) > 1)
        return value.__bases__, members

    def _function(self, value: FunctionType, defaults: bool = True) -> Any:
        names = sorted(_names_in(value.__code__))
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        for cell in value.__closure__ or ():
            with contextlib.suppress(ValueError):  # it is empty
                used.append(cell.cell_contents)
        for module in [each for each in used if isinstance(each, ModuleType)]:
            if self._is_own(module.__name__):
                used += [vars(module)[name] for name in names if name in vars(module)]
        return value.__code__, used, defaults and (value.__defaults__, value.__kwdefaults__)

    def _is_own(self, module: str | None) -> bool:
        """Whether a module is the user's, and no library."""
        package = (module or "").partition(".")[0]
        if package == self._package:
            return True
        if package == "curbench" or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
        return not is_installed and not file.startswith(_LIBRARY)


def _names_in(code: CodeType) -> set[str]:
    inner = [_names_in(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)
