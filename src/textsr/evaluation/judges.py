"""Recognizers that judge an enhancer's output. A gain counts only if it is read by one that the enhancer never met."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image

from textsr.errors import InputError
from textsr.reader import Reader

Judge = Callable[[Sequence[Image.Image]], list[str]]
PEER = "ppocr"


def peer_engine(threads: int) -> Any:
    """RapidOCR with the PP-OCRv6 small models that its package carries."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise InputError("PP-OCRv6 needs the `peer` extra: pip install rapidocr onnxruntime") from error
    return RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": threads})


def peer_texts(engine: Any, crops: Sequence[Image.Image]) -> list[str]:
    return list(engine.recognize_txt([np.ascontiguousarray(np.asarray(crop)[..., ::-1]) for crop in crops]).txts)


def load_judge(name: str) -> Judge:
    """`ppocr`, or any stored recognizer."""
    if name == PEER:
        engine = peer_engine(torch.get_num_threads())
        return lambda crops: peer_texts(engine, crops)
    reader = Reader(recognizer=name)
    return lambda crops: [reading.text for reading in reader.recognize(list(crops))]
