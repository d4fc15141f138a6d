"""A reader's choice of models, each loaded on first use."""

import os
import threading
from pathlib import Path
from typing import Any, cast

import torch

from textsr.errors import InputError
from textsr.inference.engines import PEER, Engine, EngineCallable, NetworkEngine, OtherEngine, peer_engine
from textsr.inference.enhance import Enhancement
from textsr.layers import Network
from textsr.recognition.network import Recognizer
from textsr.runtime.batching import choose_device, prepare
from textsr.spotting.network import Spotter
from textsr.sr.network import Enhancer
from textsr.text.language import load_language
from textsr.weights.store import ModelSource, Role, anchored, load, locate


class Models:
    def __init__(
        self,
        spotter: ModelSource,
        recognizer: ModelSource | EngineCallable | None,
        enhancer: ModelSource,
        device: str | torch.device | None,
        int8: bool,
        language: str | os.PathLike[str] | None,
    ) -> None:
        self._choices = spotter, recognizer, enhancer, device, int8, language
        self.device, self._int8 = choose_device(device), int8
        self._spotter, self._enhancer = locate("spotter", spotter), locate("enhancer", enhancer)
        self._language = None if language is None else load_language(language)
        self._spotter_may_read = recognizer is None
        self._recognizer: Path | Engine
        if callable(recognizer):
            self._recognizer = OtherEngine(recognizer)
        elif recognizer == PEER:
            self._recognizer = OtherEngine(peer_engine(), reads_lines=True)
        else:
            self._recognizer = locate("recognizer", recognizer or "fast")
        self._loaded: dict[Path, Network] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Models"], tuple[Any, ...]]:
        """A copy loads the same files for itself, wherever its process works."""
        spotter, recognizer, enhancer, *settings = self._choices
        spotter, enhancer = anchored(spotter, self._spotter), anchored(enhancer, self._enhancer)
        if isinstance(self._recognizer, Path) and isinstance(recognizer, str | os.PathLike):
            recognizer = anchored(recognizer, self._recognizer)
        return Models, (spotter, recognizer, enhancer, *settings)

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
        for path in (self._enhancer.with_name("recognizer.json"), self._recognizer, locate("recognizer", "fast")):
            if isinstance(path, Path) and path.is_file():
                recognizer = cast(Recognizer, self._network("recognizer", path))
                if set(recognizer.alphabet) >= set(network.alphabet):
                    return Enhancement(network, recognizer)
        raise InputError(f"{self._enhancer}: needs a recognizer with the alphabet {network.alphabet!r} for its prior")

    def _network(self, role: Role, description: Path) -> Network:
        with self._lock:
            if description not in self._loaded:
                with torch.random.fork_rng([]):  # layers start from random numbers, which are the caller's
                    self._loaded[description] = prepare(load(role, description.parent), self.device, self._int8)
            return self._loaded[description]
