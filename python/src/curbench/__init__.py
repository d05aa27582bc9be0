"""CurBench: find out which curriculum helps, and use it in your own PyTorch loop."""

import importlib as _importlib
from typing import TYPE_CHECKING

from curbench import _extras
from curbench._commands import audit, evaluate, predict, recommend, report, review, run, sweep
from curbench._process import Error

__all__ = ["Error", "audit", "evaluate", "predict", "recommend", "report", "review", "run", "sweep"]

# The names that are imported on first use, with their module and the extra that it needs.
_LAZY = {
    "Classifier": ("curbench.classifier", "numpy"),
    "load": ("curbench.classifier", "numpy"),
    "Method": ("curbench.method", "numpy"),
    "Run": ("curbench.method", "numpy"),
    "Step": ("curbench.method", "numpy"),
    "convert_smiles": ("curbench._smiles", "rdkit"),
    "Curriculum": ("curbench.curriculum", "torch"),
    "indexed": ("curbench.curriculum", "torch"),
    "Trainer": ("curbench.trainer", "transformers"),
}

if TYPE_CHECKING:
    # "as" exports these to type checkers. __all__ lacks them, so that "import *" needs no extra.
    from curbench._smiles import convert_smiles as convert_smiles
    from curbench.classifier import Classifier as Classifier
    from curbench.classifier import load as load
    from curbench.curriculum import Curriculum as Curriculum
    from curbench.curriculum import indexed as indexed
    from curbench.method import Method as Method
    from curbench.method import Run as Run
    from curbench.method import Step as Step
    from curbench.trainer import Trainer as Trainer

    __version__: str
else:  # a type checker that saw this function would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _importlib.import_module("importlib.metadata").version("curbench-go")
        if name not in _LAZY:
            raise AttributeError(f"module 'curbench' has no attribute {name!r}")
        module, extra = _LAZY[name]
        with _extras.needs_extra(f"curbench.{name}", extra):
            return getattr(_importlib.import_module(module), name)
