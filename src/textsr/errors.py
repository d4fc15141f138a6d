"""The error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """An image, label file, model or setting cannot be used. The message names it and gives the cause."""


@contextmanager
def unwrapped() -> Iterator[None]:
    """Raise the InputError behind another library's error, as when a config parser builds our classes."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, InputError):
            cause = cause.__cause__ or cause.__context__
        if cause:
            raise cause from None
        raise
