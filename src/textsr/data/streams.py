"""Endless training streams and sharded validation sets, right for any number of workers and ranks."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

Item = TypeVar("Item")


def endlessly(items: Sequence[Item], rng: random.Random) -> Iterator[Item]:
    """Every item once in a random order, again and again."""
    while items:
        yield from rng.sample(items, len(items))


class _Stream(IterableDataset):
    def __init__(self, batches: Callable[[random.Random], Iterator[Any]], seed: str) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        return self.batches(random.Random(f"{self.seed} {worker.id if worker else 0}"))


class StreamedData(LightningDataModule):
    """A DataModule whose subclasses make whole batches: endlessly for training, and once for validation."""

    def __init__(self, workers: int) -> None:
        super().__init__()
        self.workers = workers
        self._run_seed = torch.initial_seed()

    def training_batches(self, rng: random.Random) -> Iterator[Any]:
        raise NotImplementedError

    def validation_batches(self, rank: int, ranks: int) -> Iterator[Any]:
        """The batches of every `ranks`-th sample from `rank` on, so that none is counted twice."""
        raise NotImplementedError

    def train_dataloader(self) -> DataLoader:
        rank, step = (self.trainer.global_rank, self.trainer.global_step) if self.trainer else (0, 0)
        # Ranks share the run's seed, and a resumed run starts from it again: neither may repeat the same draws.
        seed = f"{self._run_seed} {rank} {step}"
        torch.manual_seed(random.Random(seed).getrandbits(63))
        stream = _Stream(self.training_batches, seed)
        return DataLoader(stream, batch_size=None, num_workers=self.workers, pin_memory=torch.cuda.is_available())

    def val_dataloader(self) -> DataLoader:
        return DataLoader(_Stream(self._own_validation_batches, ""), batch_size=None)

    def _own_validation_batches(self, _: random.Random) -> Iterator[Any]:
        rank, ranks = (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)
        return self.validation_batches(rank, ranks)
