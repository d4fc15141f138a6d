"""A reader's networks, each loaded on first use."""

import threading
from pathlib import Path
from typing import cast

import torch

from textsr.errors import InputError
from textsr.inference.enhancement import CropEnhancer
from textsr.inference.reading import CropReader, EngineCallable, EngineReader, NetworkReader
from textsr.layers import Network
from textsr.recognition.network import Recognizer
from textsr.runtime.batching import choose_device, prepare
from textsr.spotting.network import Spotter
from textsr.sr.network import Enhancer
from textsr.weights.store import ModelSource, Role, is_shipped, load, locate


class Models:
    def __init__(
        self,
        spotter: ModelSource,
        recognizer: ModelSource | EngineCallable | None,
        enhancer: ModelSource,
        device: str | torch.device | None,
        int8: bool,
    ) -> None:
        self.device, self._int8 = choose_device(device), int8
        self._spotter, self._enhancer = locate("spotter", spotter), locate("enhancer", enhancer)
        self.spotter_may_read = recognizer is None
        self._recognizer = recognizer if callable(recognizer) else locate("recognizer", recognizer or "fast")
        self._loaded: dict[Path, Network] = {}
        self._lock = threading.Lock()

    def spotter(self) -> Spotter:
        return cast(Spotter, self._network("spotter", self._spotter))

    def crop_reader(self) -> CropReader:
        if callable(self._recognizer):
            return EngineReader(self._recognizer)
        # Somebody's own recognizer may read plates, meters or another language: English words get no favour there.
        network = cast(Recognizer, self._network("recognizer", self._recognizer))
        return NetworkReader(network, prefer_english=is_shipped(self._recognizer))

    def shipped_reader(self) -> NetworkReader | None:
        """None for any other recognizer, which is not known to read spaces, English or narrow crops."""
        shipped = isinstance(self._recognizer, Path) and is_shipped(self._recognizer)
        return cast(NetworkReader, self.crop_reader()) if shipped else None

    def shipped_spotter(self) -> Spotter:
        return cast(Spotter, self._network("spotter", locate("spotter", "fast")))

    def trusted_reader(self) -> NetworkReader | None:
        """One whose readings may overrule the outlines, in print and in mending. A `paper` spotter keeps its own."""
        return None if self.spotter().reader else self.shipped_reader()

    def enhancer(self) -> CropEnhancer:
        """With the first recognizer of its alphabet: the student stored beside it, the reader's, or the shipped one.

        An enhancer with a student, or with no prior, is a research model, and its output is left as it is.
        """
        network = cast(Enhancer, self._network("enhancer", self._enhancer))
        if network.alphabet is None:
            return CropEnhancer(network, None)
        student = None if is_shipped(self._enhancer) else self._enhancer.with_name("recognizer.json")
        for path in (student, self._recognizer, locate("recognizer", "fast")):
            if isinstance(path, Path) and path.is_file():
                recognizer = cast(Recognizer, self._network("recognizer", path))
                if recognizer.alphabet == network.alphabet:
                    return CropEnhancer(network, recognizer, path is not student, prefer_english=is_shipped(path))
        raise InputError(f"{self._enhancer}: needs a recognizer with the alphabet {network.alphabet!r} for its prior")

    def _network(self, role: Role, description: Path) -> Network:
        with self._lock:
            if description not in self._loaded:
                self._loaded[description] = prepare(load(role, description.parent), self.device, self._int8)
            return self._loaded[description]
