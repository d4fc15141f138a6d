"""An enhancer of your own: `python examples/own_network.py PAIRS FOLDER` trains it, stores it and loads it again.

With `TEXTSR_PLUGINS=own_network` and this folder on `PYTHONPATH`, the commands know it too, as `architecture=plain`.
"""

import sys

from torch import Tensor, nn
from torch.nn import functional as F

import textsr
from textsr.sr import Enhancer


class PlainEnhancer(Enhancer):
    """Three convolutions that correct the bicubic double, with the text prior added to their columns."""

    def __init__(self, alphabet: str | None, width: int = 32) -> None:
        super().__init__(alphabet)
        self.stem = nn.Conv2d(3, width, 5, padding=2)
        self.text = nn.Conv1d(len(alphabet) + 1, width, 1) if alphabet else None
        self.body = nn.Sequential(nn.ReLU(), nn.Conv2d(width, width, 3, padding=1), nn.ReLU())
        self.head = nn.Conv2d(width, 3 * 4, 3, padding=1)

    def forward(self, crops: Tensor, prior: Tensor | None) -> Tensor:
        features = self.stem(crops - 0.5)
        if self.text and prior is not None:
            features = features + self.text(F.interpolate(prior.mT, crops.shape[3]))[:, :, None]
        correction = 0.1 * F.pixel_shuffle(self.head(self.body(features)), 2)
        return F.interpolate(crops, scale_factor=2, mode="bicubic") + correction


textsr.register("enhancer", "plain", PlainEnhancer)


def train(pairs: str, folder: str) -> PlainEnhancer:
    import pytorch_lightning as pl

    from textsr.data import PairData
    from textsr.sr import EnhancerModule
    from textsr.training import SaveRun
    from textsr.weights import start

    teacher = start.stored_recognizer("fast")
    network = PlainEnhancer(teacher.alphabet, width=16)
    trainer = pl.Trainer(max_epochs=1, default_root_dir=folder, callbacks=[SaveRun()], enable_checkpointing=False)
    trainer.fit(EnhancerModule(network, teacher), PairData(pairs=[pairs], batch_size=8))
    return network


if __name__ == "__main__":
    from textsr.demo import demo_photo

    trained = train(*sys.argv[1:])
    for enhancer in (trained, sys.argv[2]):  # the object, and the stored run
        print(textsr.Reader(enhancer=enhancer).restore(demo_photo()).size)
