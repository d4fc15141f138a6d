"""Training a recognizer."""

from typing import Any

from PIL import Image
from torch import Tensor

from textsr.base_module import NetworkModule, Optimisation
from textsr.data.batches import WordBatch
from textsr.metrics.words import WordAccuracy
from textsr.output.sheets import Sheet
from textsr.recognition.ctc import best_path, ctc_loss
from textsr.recognition.network import Recognizer


class RecognizerModule(NetworkModule):
    """Trains a recognizer with CTC, and validates by word accuracy."""

    network: Recognizer

    def __init__(self, network: Recognizer, optimisation: Optimisation) -> None:
        super().__init__(network, optimisation)
        self.accuracy = WordAccuracy()

    def training_step(self, batch: WordBatch, batch_idx: int) -> Tensor:
        loss = ctc_loss(self.network(batch.crops), batch.texts, self.network.alphabet)
        return self.log_losses(len(batch.texts), loss)

    def read(self, batch: WordBatch) -> list[str]:
        return best_path(self.network(batch.crops), self.network.alphabet)

    def score(self, batch: WordBatch) -> None:
        self.accuracy.update(self.read(batch), batch.texts)

    def scores(self) -> dict[str, Tensor]:
        return {"accuracy": self.accuracy.compute()}

    def predict_step(self, batch: WordBatch, batch_idx: int) -> list[dict[str, Any]]:
        return [{"label": label, "text": text} for label, text in zip(batch.texts, self.read(batch), strict=True)]

    def picture(self, batch: WordBatch) -> Image.Image:
        return Sheet(WordBatch(batch.crops, self.read(batch)).pictures()).draw()
