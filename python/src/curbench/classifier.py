"""A run as an estimator of scikit-learn's, which it also works without."""

import json
import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from curbench import _arrays, _commands, _data, _sklearn
from curbench._loaded import Loaded
from curbench._options import RunOptions

if TYPE_CHECKING:
    from typing_extensions import Self

# These options say where to compute, and hold for predictions too.
_PLACE = ("device", "threads", "offline", "data_dir")


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(RunOptions, _sklearn.Estimator):
    """Trains as curbench.run does, whose keywords it takes, and keeps the model loaded.

    The run is trained in a temporary folder, unless out names one. After fit, result_ is its
    result.json, with the score on held-out rows from before the refit.
    """

    params: Mapping[str, Any] | None = None
    refit: bool | None = True
    quiet: bool | None = True
    binary: str | os.PathLike[str] | None = None

    def fit(self, X: Any, y: Any = None) -> "Self":
        """X is a frame, an array, or texts. Without y it holds label_column, and may be a path."""
        flags = {field.name: getattr(self, field.name) for field in fields(self)}
        params, binary = flags.pop("params"), flags.pop("binary")
        is_path = isinstance(X, str | os.PathLike)
        if y is None and not is_path and self.label_column is None:
            raise ValueError(
                "Classifier requires y to be passed, but the target y is None; "
                "give the labels, or name their column with label_column"
            )
        if not is_path:
            X = _sklearn.features(X)
        if y is not None:
            y = _sklearn.labels(y)
            flags["exact_labels"] = self.exact_labels is not False
        with tempfile.TemporaryDirectory(prefix="curbench-") as scratch:
            flags["out"] = self.out or scratch
            flags, _ = _data.prepare(X, y, flags, by_name=True)
            result = _commands.run(params=params, binary=binary, **flags)
            self._adopt(Path(result["dir"]), None if y is None else y.dtype)
        self.result_ = result if self.out else result | {"dir": None}
        return self

    def _adopt(self, run: Path, kind: Any = None) -> None:
        flags = {name: getattr(self, name) for name in _PLACE}
        loaded = Loaded(run, flags | {"quiet": True}, self.binary)
        loaded.keep_files(run)
        inputs = loaded.inputs

        labels = list(inputs.classes.values())
        if not inputs.typed and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in labels):
            labels = list(map(int, labels))
        mixed = len({isinstance(label, str) for label in labels}) > 1
        classes = numpy.array(labels, dtype=object if mixed else kind)
        # scikit-learn's scores take the columns of probabilities to be in sorted order.
        self._order = numpy.argsort(classes.astype(str) if mixed else classes)
        self._labels = classes
        self._loaded = loaded
        self.classes_ = classes[self._order]

        for name in ("n_features_in_", "feature_names_in_"):
            vars(self).pop(name, None)
        if inputs.named:
            self.feature_names_in_ = numpy.array(inputs.given, dtype=object)
        if inputs.width or inputs.named or inputs.domain == "tabular":
            self.n_features_in_ = inputs.width or len(inputs.given)

    def predict_proba(self, X: Any) -> NDArray[numpy.float64]:
        """Returns a row for each example, with a column for each of classes_."""
        shares = self._ask(X)[1].take(self._order, axis=1).astype(numpy.float64)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: Any) -> NDArray[Any]:
        """Returns each example's class."""
        numbers = self._ask(X)[0]
        return self._labels[numbers]

    def _ask(self, X: Any) -> tuple[NDArray[numpy.intp], NDArray[numpy.float32]]:
        if not self.__sklearn_is_fitted__():
            raise _sklearn.NotFittedError("this Classifier is not fitted yet; call fit, or load")
        X = _sklearn.features(X)
        width = self._loaded.inputs.width
        if width and isinstance(X, numpy.ndarray) and X.ndim == 2 and X.shape[1] != width:
            raise ValueError(
                f"X has {X.shape[1]} features, but Classifier is expecting {width} features "
                "as input"
            )
        return self._loaded.predict(X)

    def close(self) -> None:
        """Frees the model's process at once. The next prediction starts another."""
        if self.__sklearn_is_fitted__():
            self._loaded.close()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_loaded")


def load(run: _commands.StrPath | _commands.Result, **options: Any) -> Classifier:
    """Returns a finished run as a fitted Classifier, with the options that it was trained with.

    run is its folder, or the result of run or recommend. options, such as threads, replace those.
    """
    folder = Path(_commands.folder_of(run))
    model = Classifier(**options)
    model._adopt(folder)
    model.result_ = json.loads((folder / "result.json").read_bytes()) | {"dir": str(folder)}

    record = json.loads((folder / "run.json").read_bytes())
    recorded = {"refit": False} | record | record.get("data_options", {})
    recorded |= {"lr": record["learning_rate"], "params": record["params"] or None}
    recorded |= {key[:-1]: value for key, value in recorded.items() if key.endswith("_columns")}
    if _arrays.file_of(folder):  # the package chose these for the data that it was given
        recorded["label_column"] = recorded["exact_labels"] = None
    about_rows = {"decisions", "truth", "reviews", "review_by"}
    for name in {field.name for field in fields(model)} & recorded.keys() - options.keys():
        if name not in about_rows:
            setattr(model, name, recorded[name])
    return model
