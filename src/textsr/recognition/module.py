"""Training a recognizer."""

from torch import Tensor

from textsr.data.batches import WordBatch
from textsr.metrics.words import WordAccuracy
from textsr.optim.module import NetworkModule, Optimisation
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

    def validation_step(self, batch: WordBatch, batch_idx: int) -> None:
        self.accuracy.update(best_path(self.network(batch.crops), self.network.alphabet), batch.texts)
        self.log("val/accuracy", self.accuracy, prog_bar=True, batch_size=len(batch.texts))
