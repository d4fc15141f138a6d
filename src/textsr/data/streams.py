"""Endless training streams and sharded validation sets, right for any number of workers and ranks."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import torch
from pytorch_lightning import LightningDataModule
from pytorch_lightning.utilities import move_data_to_device, rank_zero_info
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from textsr.data.findings import some
from textsr.data.stored import StoredImage, open_image
from textsr.errors import InputError

Item = TypeVar("Item")

_SYNTHETIC_EPOCH = 100
"""Batches in an epoch, where there are no samples to count."""


def endlessly(items: Sequence[Item], rng: random.Random) -> Iterator[Item]:
    """Every item once in a random order, again and again."""
    while items:
        yield from rng.sample(items, len(items))


class _Stream(IterableDataset):
    def __init__(self, batches: Callable[[random.Random], Iterator[Any]], seed: str) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        try:
            yield from self.batches(random.Random(f"{self.seed} {worker.id if worker else 0}"))
        except InputError as error:
            yield error  # if a worker raised it, its message would be buried in a traceback


class _Loader(DataLoader):
    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        for batch in super().__iter__():
            if isinstance(batch, InputError):
                raise batch
            yield batch


@dataclass
class _Reused:
    """Keeps the latest batches on the device, and draws `times` from them for each one that arrives."""

    batches: Iterable[Any]
    times: int
    device: torch.device
    rng: random.Random

    def __iter__(self) -> Iterator[Any]:
        kept: deque[Any] = deque(maxlen=8 * self.times)
        for batch in self.batches:
            kept.append(move_data_to_device(batch, self.device))
            yield from self.rng.choices(kept, k=self.times)


class _Epochs:
    """An endless stream in stretches of `steps`. Each goes on where the last one ended, with the same workers."""

    def __init__(self, batches: Iterable[Any], steps: int) -> None:
        self.stream, self.steps = iter(batches), steps

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[Any]:
        return islice(self.stream, self.steps)


class StreamedData(LightningDataModule):
    """A DataModule whose subclasses make whole batches: endlessly for training, and once for validation.

    For a Trainer that counts epochs, one is about as many samples as the training sets hold.
    """

    validation: Sequence[Any]
    test: Sequence[Any]

    def __init__(self, batch_size: int, workers: int, reuse: int = 1) -> None:
        super().__init__()
        for name, count in {"batch_size": batch_size, "reuse": reuse}.items():
            if count < 1:
                raise InputError(f"{name} must be at least 1, not {count}")
        self.batch_size, self.workers, self.reuse = batch_size, workers, reuse
        self._run_seed = torch.initial_seed()

    def __getstate__(self) -> dict[str, Any]:
        """On macOS and Windows, each worker gets a pickled copy. It needs no trainer."""
        return self.__dict__ | {"trainer": None}

    def training_batches(self, rng: random.Random) -> Iterator[Any]:
        raise NotImplementedError

    def scoring_batches(self, records: Sequence[Any]) -> Iterator[Any]:
        """These validation or test records, once and unchanged."""
        raise NotImplementedError

    def findings(self) -> dict[str, object]:
        """Counts and faults in the labels."""
        raise NotImplementedError

    def sample_count(self) -> int:
        """Of the training sets."""
        raise NotImplementedError

    def stored_images(self) -> Iterator[StoredImage]:
        raise NotImplementedError

    def unreadable_images(self) -> str:
        faults = []
        for image in self.stored_images():
            try:
                open_image(image)
            except InputError as error:
                faults.append(str(error))
        return some(faults)

    def setup(self, stage: str) -> None:
        if stage == "fit":
            rank_zero_info("\n".join(f"{name}: {value}" for name, value in self.findings().items()))

    def train_dataloader(self) -> Iterable[Any]:
        rank, step = (self.trainer.global_rank, self.trainer.global_step) if self.trainer else (0, 0)
        # Ranks share the run's seed, and a resumed run starts from it again: neither may repeat the same draws.
        seed = f"{self._run_seed} {rank} {step}"
        torch.manual_seed(random.Random(seed).getrandbits(63))
        stream = _Stream(self.training_batches, seed)
        loader: Iterable[Any]
        loader = _Loader(stream, batch_size=None, num_workers=self.workers, pin_memory=torch.cuda.is_available())
        if not self.trainer:
            return loader
        if self.reuse > 1:
            loader = _Reused(loader, self.reuse, self.trainer.strategy.root_device, random.Random(seed))
        if self.trainer.max_epochs == -1:
            return loader
        steps = math.ceil(self.sample_count() / (self.batch_size * self.trainer.world_size))
        return _Epochs(loader, steps or _SYNTHETIC_EPOCH)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        already_there = self.reuse > 1 and self.trainer and self.trainer.training
        return batch if already_there else super().transfer_batch_to_device(batch, device, dataloader_idx)

    def val_dataloader(self) -> DataLoader:
        return self._scoring_loader(self.validation)

    def test_dataloader(self) -> DataLoader:
        if not self.test:
            raise InputError("there is no data to test or predict on: set `test` (--data.test) to a list of sets")
        return self._scoring_loader(self.test)

    def predict_dataloader(self) -> DataLoader:
        return self.test_dataloader()

    def _scoring_loader(self, records: Sequence[Any]) -> DataLoader:
        """Each rank takes its own records. Lightning's sampler would pad them, and count some twice."""
        rank, ranks = (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)
        return _Loader(_Stream(lambda _: self.scoring_batches(records[rank::ranks]), ""), batch_size=None)
