"""The trainers of the authors' toolkit, made on first use from the methods' declarations."""

import functools
import inspect
import json
import math
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from curbench import _commands, _process
from curbench._commands import Result, StrPath

# As the toolkit spells them. Any other method has a trainer too, such as GCETrainer.
_PAPER = (
    "Base SPL TTCL MCL ScreenerNet LRE MWNet DCL LGL DDS DIHCL SuperLoss CBS C2F AdaptiveCL "
    "EfficientTrain"
)
__all__ = [f"{name}Trainer" for name in _PAPER.split()]

_NOT_IN_PAPER = ("BabyStep", "LambdaStep", "RLTeacher")

# The toolkit's arguments after the first five, where they are not the declaration's in its order.
_ORDER = {
    "base": "cl",
    "ttcl": "start_rate grow_epochs grow_fn weight_fn teacher_net",
    "c2f": "cluster_K pretrained_net",
    "adaptive_cl": "pace_p pace_q pace_r inv alpha gamma gamma_decay bottom_gamma pretrained_net",
    "dcl": "init_class_param lr_class_param wd_class_param "
    "init_data_param lr_data_param wd_data_param",
    "dihcl": "warm_epoch discount_factor decay_rate bottom_size type sample_type cei",
    "efficient_train": "grow_epochs",
    "mcl": "schedule_epoch warm_epoch lam minlam gamma delta initial_size fe_alpha fe_beta "
    "fe_gamma fe_lambda fe_entropy fe_gsrow fe_central_op fe_central_min fe_central_sum",
}

# The toolkit's arguments that we have at one value only, which is that of its examples.
_FIXED: dict[str, dict[str, Any]] = {
    "dihcl": {"cei": None},
    "mcl": {
        "delta": None,
        "fe_entropy": False,
        "fe_gsrow": False,
        "fe_central_op": True,
        "fe_central_min": False,
        "fe_central_sum": False,
    },
}

# Those of run's keywords that evaluate takes too.
_SHARED = ("binary", "data_dir", "device", "offline", "out", "quiet", "threads")


class BaseTrainer:
    """Trains without a curriculum, or with cl, which is anything that run takes as its method.

    gpu_index 0 takes the first GPU if one is set up, and else the CPU. num_epochs defaults to the
    net's recipe. Any flag of `curbench run` may follow as a keyword, such as out or threads.
    """

    _declaration: ClassVar[Mapping[str, Any]] = {"name": "base", "params": []}

    def __init__(
        self,
        data_name: StrPath,
        net_name: StrPath | None = None,
        gpu_index: int | None = 0,
        num_epochs: int | None = None,
        random_seed: int = 42,
        *arguments: Any,
        **keywords: Any,
    ) -> None:
        self.result: Result | None = None
        given = self._by_name(arguments, keywords)
        self._flags: dict[str, Any] = {
            "data": data_name,
            "net": net_name,
            "epochs": num_epochs,
            "seed": random_seed,
            "method": given.pop("cl", self._declaration["name"]),
            "params": self._take_params(given),
        }
        others = _run_flags() - {"set", *self._flags}
        if unknown := ", ".join(sorted(given.keys() - others)):
            known = ", ".join(_order(self._declaration)) or "no parameters"
            raise TypeError(f"{type(self).__name__} takes no {unknown}; its method has {known}")
        if gpu_index and "device" in given:
            raise TypeError("give gpu_index or device, not both")
        self._flags |= {"device": f"cuda:{gpu_index}" if gpu_index else "auto"} | given

    def fit(self) -> Result:
        """Trains, or resumes or finds the same run, and returns its result.json."""
        self.result = _commands.run(**self._flags)
        return self.result

    def evaluate(self, net_dir: StrPath | None = None) -> float:
        """Scores the best weights of this run, or of the one in net_dir, on that run's own data.

        Returns the test score, or for GLUE, whose test labels are secret, that of validation.
        """
        scores = _commands.evaluate(self.export(net_dir), **self._shared_flags())
        if not self._flags.get("quiet"):
            parts = [part for part in ("valid", "test") if scores.get(part) is not None]
            shown = ", ".join(f"{part} {scores[part]:.4f}" for part in parts)
            print(f"{scores['metric']}: {shown or 'undefined'}", file=sys.stderr)
        return math.nan if scores["score"] is None else float(scores["score"])

    evaluation = evaluate  # the paper's name

    def export(self, net_dir: StrPath | None = None) -> Path:
        """Returns the run's folder, which a trainer takes as its teacher_net or pretrained_net.

        The toolkit's name of a folder, base-DATA-NET-EPOCHS-SEED, stands for our run of that, which
        is trained if it is missing.
        """
        if net_dir is None:
            if self.result is None:
                raise RuntimeError("call fit() first; it returns at once if the run is stored")
            return Path(self.result["dir"])
        folder = Path(net_dir)
        if (folder / "run.json").is_file():
            return folder
        named = re.fullmatch(r"base-(.+)-(\w+)-(\d+)-(\d+)", folder.name)
        if named is None:
            raise ValueError(f"{folder} is no run's folder; the toolkit's net.pkl cannot be read")
        data, net, epochs, seed = named.groups()
        flags: dict[str, Any] = self._shared_flags() | {"out": folder.parent}
        return Path(_commands.run(data, net=net, epochs=epochs, seed=seed, **flags)["dir"])

    def _by_name(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
        """Names the arguments, and leaves out None, which stands for the default."""
        order = _order(self._declaration)
        if len(arguments) > len(order):
            raise TypeError(f"{type(self).__name__} takes at most {5 + len(order)} arguments")
        if "cl" in keywords and "cl" not in order:
            raise TypeError(f"{type(self).__name__} takes no cl; BaseTrainer does")
        given = dict(**dict(zip(order, arguments, strict=False)), **keywords)
        for name, only in _FIXED.get(self._declaration["name"], {}).items():
            if given.pop(name, only) != only:
                raise ValueError(f"{type(self).__name__} has only {name}={only}")
        return {name: value for name, value in given.items() if value is not None}

    def _take_params(self, given: dict[str, Any]) -> dict[str, Any]:
        """Moves the method's parameters out of given, and returns them under our names."""
        declared = _declared(self._declaration)
        params: dict[str, Any] = {}
        for spelled in list(given):
            if spelled in declared:
                name, value = declared[spelled]["name"], given.pop(spelled)
            elif spelled not in _order(self._declaration):
                continue
            elif spelled == "grow_epochs":  # efficient_train's stages end there, not at 200
                ends = map(int, declared["epochs"]["default"].split(":"))
                last = given.pop(spelled)
                name, value = "epochs", [math.ceil(end * last / 200) for end in ends]
            else:
                name, value = "teacher", _teacher(spelled, given.pop(spelled))
            if name in params:
                raise TypeError(f"{spelled} sets {name}, which is given twice")
            params[name] = value
        return params

    def _shared_flags(self) -> dict[str, Any]:
        return {name: self._flags.get(name) for name in _SHARED}


def _teacher(name: str, teacher: Any) -> StrPath:
    if not isinstance(teacher, str | os.PathLike):
        raise TypeError(
            f"{name} takes what a trainer's export() returns, or a run's folder, "
            f"and not a {type(teacher).__name__}"
        )
    return teacher


def _order(declaration: Mapping[str, Any]) -> list[str]:
    declared = [param["name"] for param in declaration["params"]]
    return _ORDER.get(declaration["name"], "").split() or declared


def _declared(declaration: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the method's parameters, under each of their names."""
    return {
        name: param
        for param in declaration["params"]
        for name in (param["name"], *(param["aliases"] or ()))
    }


@functools.cache
def _run_flags() -> frozenset[str]:
    usage = _process.call(["run", "--help"], None)
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", usage, re.MULTILINE)
    return frozenset(flag.replace("-", "_") for flag in [*flags, "binary"])


def _signature(declaration: Mapping[str, Any]) -> inspect.Signature:
    """What help() and a notebook show. None stands for the default, which the docstring gives."""
    *first, _, keywords = inspect.signature(BaseTrainer).parameters.values()
    order = _order(declaration)
    fixed = _FIXED.get(declaration["name"], {})
    positional = [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=fixed.get(name))
        for name in order
    ]
    return inspect.Signature([*first, *positional, keywords])


def _docstring(declaration: Mapping[str, Any]) -> str:
    lines = [f"{declaration['summary']}. The first five arguments are BaseTrainer's.", ""]
    for param in declaration["params"]:
        scaled = " in 200 epochs" if param["scales_with_epochs"] else ""
        lines.append(f"{param['name']}: {param['help']} (default {param['default']}{scaled})")
    return "\n".join(lines)


def __getattr__(name: str) -> type[BaseTrainer]:
    if name.startswith(_NOT_IN_PAPER):
        raise ImportError(f"{name} is the toolkit's alone: the paper does not have its method")
    if name in ("BaseCL", *_PAPER.split()):
        raise ImportError(
            f"{name} is the toolkit's alone: use a trainer, or give BaseTrainer a subclass of "
            "curbench.Method as its cl"
        )
    if name.endswith("Trainer"):
        for declaration in json.loads(_process.call(["list", "methods", "--json"], None)):
            if declaration["name"].replace("_", "") + "trainer" == name.lower():
                members = {
                    "_declaration": declaration,
                    "__doc__": _docstring(declaration),
                    "__signature__": _signature(declaration),
                }
                trainer: type[BaseTrainer] = type(name, (BaseTrainer,), members)
                globals()[name] = trainer
                return trainer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
