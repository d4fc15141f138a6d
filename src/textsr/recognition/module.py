"""Training a recognizer."""

from copy import deepcopy
from typing import Any

from PIL import Image
from torch import Tensor
from torch.func import functional_call

from textsr.base_module import USUAL, NetworkModule, Optimisation
from textsr.data.batches import WordBatch
from textsr.layers import Network
from textsr.metrics.words import WordAccuracy
from textsr.output.sheets import Sheet
from textsr.recognition.ctc import best_path, ctc_loss
from textsr.recognition.kinship import Kinship
from textsr.recognition.network import Recognizer


class RecognizerModule(NetworkModule):
    """Trains a recognizer with CTC, and validates by word accuracy.

    Args:
        network: The recognizer.
        optimisation: The optimiser and its schedule.
        share_accents: Letters with the same base or the same accent learn from each other.
    """

    network: Recognizer

    def __init__(self, network: Recognizer, optimisation: Optimisation = USUAL, share_accents: bool = False) -> None:
        super().__init__(network, optimisation)
        self.arguments["share_accents"] = share_accents
        self.accuracy = WordAccuracy()
        self.kinship = Kinship(network.alphabet, network.head) if share_accents else None

    def forward(self, crops: Tensor) -> Tensor:
        return functional_call(self.network, self.kinship(self.network.head) if self.kinship else {}, crops)

    def trained_networks(self) -> list[Network]:
        if not self.kinship:
            return [self.network]
        network = deepcopy(self.network)
        network.load_state_dict(self.kinship(self.network.head), strict=False)
        return [network]

    def training_step(self, batch: WordBatch, batch_idx: int) -> Tensor:
        loss = ctc_loss(self(batch.crops), batch.texts, self.network.alphabet, batch.omissions)
        # A batch has as many pixels at any width. Weighed by them, a few long lines do not outweigh many short words.
        return self.log_losses(len(batch.texts), loss * 128 / batch.crops.shape[3])

    def read(self, batch: WordBatch) -> list[str]:
        return best_path(self(batch.crops), self.network.alphabet)

    def score(self, batch: WordBatch) -> None:
        self.accuracy.update(self.read(batch), batch.texts)

    def scores(self) -> dict[str, Tensor]:
        return {"accuracy": self.accuracy.compute()}

    def predict_step(self, batch: WordBatch, batch_idx: int) -> list[dict[str, Any]]:
        return [{"label": label, "text": text} for label, text in zip(batch.texts, self.read(batch), strict=True)]

    def picture(self, batch: WordBatch) -> Image.Image:
        return Sheet(WordBatch(batch.crops, self.read(batch)).pictures()).draw()
