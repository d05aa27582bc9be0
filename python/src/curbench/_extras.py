"""Says which extra to install when an optional dependency is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(feature: str, extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{feature} needs {error.name}, which is not installed: "
            f'install it, or this package with its extra, as "curbench-go[{extra}]"',
            name=error.name,
        ) from error
