"""What Classifier takes from scikit-learn, and does without where that is not installed."""

import importlib.util
import os
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from curbench import _arrays, _frames

_INSTALLED = importlib.util.find_spec("sklearn") is not None

if _INSTALLED and not TYPE_CHECKING:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import NotFittedError

    class Estimator(ClassifierMixin, BaseEstimator):
        def __sklearn_tags__(self) -> Any:
            tags = super().__sklearn_tags__()
            tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
            return tags

else:

    class Estimator:
        pass

    class NotFittedError(ValueError, AttributeError):
        pass


def features(X: Any) -> Any:
    """Makes an array of all that stands for one. The messages are those that their checks know."""
    if isinstance(X, str | os.PathLike) or _frames.is_frame(X):
        return X
    if hasattr(X, "toarray"):  # as from OneHotEncoder
        X = X.astype(numpy.float32).toarray()
    if not _frames.is_numbers(X) or hasattr(X, "detach"):
        return X
    array = numpy.asarray(X)
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if array.ndim == 1 and array.dtype.kind != "O" and array.size:
        raise ValueError(
            "X is a flat list of numbers. Reshape your data into a row for each example"
        )
    if array.ndim == 2 and array.shape[1] == 0:
        raise ValueError(
            f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    return array


def labels(y: Any) -> Any:
    """Refuses what is no class: a missing label, and numbers with fractions."""
    if _frames.is_category(getattr(y, "dtype", "")):
        given: NDArray[Any] = numpy.asarray(y)
    else:
        given = numpy.asarray(_arrays.on_cpu(y))
        if _INSTALLED:
            given = importlib.import_module("sklearn.utils").column_or_1d(given, warn=True)
        if given.dtype.kind == "f" and not (given[numpy.isfinite(given)] % 1 == 0).all():
            raise ValueError("Unknown label type: continuous. y must hold classes, not amounts")
    if any(_frames.plain(label) is None for label in given.tolist()):
        raise ValueError("y contains NaN, infinity or None; leave out the rows without a label")
    if given.dtype.kind not in "biufUO":
        raise ValueError(f"Unknown label type: {given.dtype}. y must hold numbers or strings")
    if len(set(given.ravel().tolist())) == 1:
        raise ValueError("y has one class, and training needs at least two")
    return given
