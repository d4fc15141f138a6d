"""A reader's choice of models, each loaded on first use."""

import os
import threading
from copy import deepcopy
from pathlib import Path
from typing import Any, cast

import torch

from textsr.errors import InputError
from textsr.inference.engines import PEER, Engine, EngineCallable, NetworkEngine, OtherEngine, peer_engine
from textsr.inference.enhance import Enhancement
from textsr.layers import Network, Role
from textsr.recognition.network import Recognizer
from textsr.runtime.batching import choose_device, prepare
from textsr.spotting.network import Spotter
from textsr.sr.network import Enhancer
from textsr.text.language import load_language
from textsr.weights.store import ModelSource, anchored, load, locate

Model = ModelSource | Network
Source = Path | Network
"""A description file, or our own copy of a network that was given."""


class Models:
    def __init__(
        self,
        spotter: Model,
        recognizer: Model | EngineCallable | None,
        enhancer: Model,
        device: str | torch.device | None,
        int8: bool,
        language: str | os.PathLike[str] | None,
    ) -> None:
        self.device, self._int8 = choose_device(device), int8
        self._spotter, self._enhancer = _source("spotter", spotter), _source("enhancer", enhancer)
        self._language = None if language is None else load_language(language)
        self._spotter_may_read = recognizer is None
        self._recognizer: Source | Engine
        if callable(recognizer) and not isinstance(recognizer, Network):
            self._recognizer = OtherEngine(recognizer)
        elif recognizer == PEER:
            self._recognizer = OtherEngine(peer_engine(), reads_lines=True)
        else:
            self._recognizer = _source("recognizer", recognizer or "fast")
        sources = (spotter, self._spotter), (recognizer, self._recognizer), (enhancer, self._enhancer)
        self._choices = *(_portable(*pair) for pair in sources), device, int8, language
        self._loaded: dict[Source, Network] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Models"], tuple[Any, ...]]:
        """A copy loads the same files for itself, wherever its process works."""
        return Models, self._choices

    def spotter(self) -> Spotter:
        return cast(Spotter, self._network("spotter", self._spotter))

    def crop_engine(self) -> Engine:
        if isinstance(self._recognizer, Engine):
            return self._recognizer
        return NetworkEngine(cast(Recognizer, self._network("recognizer", self._recognizer)), self._language)

    def photo_engine(self) -> Engine:
        """Unless a recognizer was named, a spotter that has a head of its own reads with that."""
        return Engine() if self._spotter_may_read and self.spotter().reader else self.crop_engine()

    def enhancer(self) -> Enhancement:
        """Its prior comes from the first recognizer that has its alphabet: one beside it, the reader's, or `fast`."""
        network = cast(Enhancer, self._network("enhancer", self._enhancer))
        if network.alphabet is None:
            return Enhancement(network, None)
        beside = self._enhancer.with_name("recognizer.json") if isinstance(self._enhancer, Path) else None
        for source in (beside, self._recognizer, locate("recognizer", "fast")):
            if isinstance(source, Network) or (isinstance(source, Path) and source.is_file()):
                recognizer = cast(Recognizer, self._network("recognizer", source))
                if set(recognizer.alphabet) >= set(network.alphabet):
                    return Enhancement(network, NetworkEngine(recognizer, self._language))
        name = self._enhancer if beside else type(network).__name__
        raise InputError(f"{name}: needs a recognizer with the alphabet {network.alphabet!r} for its prior")

    def _network(self, role: Role, source: Source) -> Network:
        with self._lock:
            if source not in self._loaded:
                with torch.random.fork_rng([]):  # layers start from random numbers, which are the caller's
                    network = load(role, source.parent) if isinstance(source, Path) else deepcopy(source)
                    self._loaded[source] = prepare(network, self.device, self._int8)
            return self._loaded[source]


def _source(role: Role, model: object) -> Source:
    if isinstance(model, str | os.PathLike):
        return locate(role, model)
    if not isinstance(model, Network) or model.role != role:
        raise InputError(f"the {role} must be a name, a folder or a subclass of {role.title()}, not {type(model)}")
    copy = deepcopy(model).to("cpu", torch.float32)
    copy.ranges = {}  # it may have trained since they were measured, so it runs in floats
    return copy


def _portable(choice: Any, source: Source | Engine) -> Any:
    """What gives the same model in another process."""
    if isinstance(source, Path) and choice is not None:
        return anchored(choice, source)
    return source if isinstance(source, Network) else choice
