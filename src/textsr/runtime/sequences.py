"""Going through sequences: in batches, and up to a failure."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass
class Counted(Generic[Item]):
    """Items that are made as they are needed, and never wait: a reader takes them ahead, as it does a list's."""

    items: Iterable[Item]
    count: int

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return self.count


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
