"""Importing late and quickly. Packages offer names without their modules, so inference loads no training library."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any


def exports(package: str, homes: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A package's `__getattr__`, from the names that each of its modules holds."""

    def find(name: str) -> Any:
        for home, names in homes.items():
            if name in names:
                return getattr(import_module(home if home.startswith(".") else f".{home}", package), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find


@contextmanager
def lasting_imports() -> Iterator[None]:
    """For a process of our own. The objects that torch's import makes all stay, and searching them takes seconds."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
