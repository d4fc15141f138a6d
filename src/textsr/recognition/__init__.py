"""Reading a flat crop: networks, CTC decoding and training."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.recognition.crnn import Crnn
    from textsr.recognition.module import RecognizerModule
    from textsr.recognition.network import FastRecognizer, Recognizer

__all__ = ["Crnn", "FastRecognizer", "Recognizer", "RecognizerModule"]
__getattr__ = exports(
    __name__, {"crnn": ["Crnn"], "module": ["RecognizerModule"], "network": ["FastRecognizer", "Recognizer"]}
)
