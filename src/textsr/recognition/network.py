"""The `fast` recognizer: convolutions, a transformer over columns, and CTC."""

from torch import Tensor, nn

from textsr.layers import ConvNorm, Mixer, Network, Residual, brightness_and_contrast
from textsr.text.alphabet import PRINTABLE


class Recognizer(Network):
    """(batch, 3, 32, width) crops in [0, 1] -> (batch, steps, classes) logits.

    Class 0 is the CTC blank, and class i is `alphabet[i - 1]`.
    """

    role = "recognizer"
    head: nn.Linear

    def __init__(self, alphabet: str) -> None:
        super().__init__(alphabet=alphabet)
        self.alphabet = alphabet

    def strokes(self, crops: Tensor) -> tuple[Tensor, ...]:
        """Features by which two pictures of a word are compared. The best see only a letter or two at a time."""
        return (self(crops),)


class FastRecognizer(Recognizer):
    """One step for every four pixels of any width."""

    def __init__(self, alphabet: str = PRINTABLE) -> None:
        super().__init__(alphabet)
        self.visual = nn.Sequential(
            ConvNorm(3, 32, stride=2),
            ConvNorm(32, 64),
            ConvNorm(64, 96, stride=2),
            Residual(96),
            ConvNorm(96, 192, stride=(2, 1)),
            Residual(192),
            Mixer(192, heads=6, expansion=4, reach=32),  # four rows of cells make a far look dear
        )
        self.collapse = nn.Conv2d(192, 256, (4, 1))
        self.sequence = nn.Sequential(*(Mixer(256, heads=8, expansion=4) for _ in range(4)))
        self.norm = nn.LayerNorm(256)
        self.head = nn.Linear(256, len(alphabet) + 1)

    def strokes(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        mean, spread = brightness_and_contrast(crops)
        fine = self.visual[:4]((crops - mean) / spread)
        return fine, self.visual[4:6](fine)

    def forward(self, crops: Tensor) -> Tensor:
        columns = self.sequence(self.collapse(self.visual[6](self.strokes(crops)[1])))
        return self.head(self.norm(columns[:, :, 0].transpose(1, 2)))
