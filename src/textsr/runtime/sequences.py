"""Going through sequences: in batches, and up to a failure."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


def chunks(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    """`itertools.batched` needs Python 3.12."""
    return (items[start : start + size] for start in range(0, len(items), size))


@contextmanager
def until_failure(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The items before their source fails. Its error is raised when the block ends, so that none of them is lost."""
    failures: list[Exception] = []

    def sound() -> Iterator[Item]:
        try:
            yield from items
        except Exception as error:
            failures.append(error)

    yield sound()
    if failures:
        raise failures[0]
