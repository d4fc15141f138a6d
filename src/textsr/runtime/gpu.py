"""Keeping a GPU busy. It takes as long over one small input as over dozens, so the photos of a list share batches.

Each photo still goes through the one reading flow, in a thread of its own. A thread that needs a network waits until
half of them do. Their inputs then run as one batch, while the other half decode.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

import torch
from torch import Tensor, nn

from textsr.runtime.parallel import side_by_side

Job = TypeVar("Job")
Result = TypeVar("Result")
Outputs = Tensor | tuple[Tensor, ...]

SIZE_STEP = 256
"""Views are padded to multiples of this, so that photos of different sizes can share a batch."""
_JOBS_AT_ONCE = 16
_own = threading.local()


def is_gpu(device: torch.device) -> bool:
    return device.type == "cuda"


@dataclass(eq=False)
class _Call:
    run: Callable[[Tensor], Outputs]
    inputs: Tensor
    outputs: Future[Outputs] = field(default_factory=Future)

    def kind(self) -> tuple[object, ...]:
        return self.run, self.inputs.shape[1:], self.inputs.dtype


class _Team:
    """The threads that work through one list."""

    def __init__(self) -> None:
        self._changed, self._members = threading.Condition(), 0
        self._waiting: list[_Call] = []

    def work(self, run: Callable[[Job], Result], job: Job) -> Result:
        self._count(1)
        _own.team = self
        try:
            return run(job)
        finally:
            _own.team = None
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._changed:
            self._members += change
            self._changed.notify_all()

    def answer(self, call: _Call) -> Outputs:
        with self._changed:
            self._waiting.append(call)
            self._changed.wait_for(lambda: call not in self._waiting or 2 * len(self._waiting) > self._members)
            alike = [other for other in self._waiting if other.kind() == call.kind() and call in self._waiting]
            self._waiting = [other for other in self._waiting if other not in alike]
            self._changed.notify_all()
        if alike:
            _run_as_one(alike)
        return call.outputs.result()


def _run_as_one(calls: list[_Call]) -> None:
    try:
        outputs, counts = calls[0].run(torch.cat([call.inputs for call in calls])), [len(c.inputs) for c in calls]
        parts = (
            outputs.split(counts)
            if isinstance(outputs, Tensor)
            else zip(*(o.split(counts) for o in outputs), strict=True)
        )
        for call, own in zip(calls, list(parts), strict=True):
            call.outputs.set_result(own)
    except BaseException as error:  # or the other threads would wait for ever
        for call in calls:
            call.outputs.set_exception(error)


def in_a_team(run: Callable[[Job], Result], jobs: Iterable[Job], fits: Callable[[Job], bool]) -> Iterator[Result]:
    """As `side_by_side`. The jobs' calls to a network that they `share` run in common batches."""
    team = _Team()
    return side_by_side(lambda job: team.work(run, job), jobs, fits, _JOBS_AT_ONCE)


def share(network: nn.Module, in_half: bool) -> None:
    """Let a team batch its calls to this network. `in_half`, it computes in bfloat16, and still gives floats."""
    forward = network.forward

    def run(inputs: Tensor) -> Outputs:
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=in_half):
            outputs = forward(inputs)
        return outputs.float() if isinstance(outputs, Tensor) else tuple(own.float() for own in outputs)

    def shared(inputs: Tensor) -> Outputs:
        return team.answer(_Call(run, inputs)) if (team := getattr(_own, "team", None)) else run(inputs)

    network.forward = shared


def has_bfloat16(device: torch.device) -> bool:
    return torch.cuda.get_device_capability(device) >= (8, 0)
