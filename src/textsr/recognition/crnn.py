"""The `paper` recognizer of TATT's text prior: CRNN (Shi, Bai and Yao, 2017)."""

from kornia.color import rgb_to_grayscale
from torch import Tensor, nn
from torch.nn import functional as F

from textsr.recognition.network import Recognizer
from textsr.text.alphabet import LOWER_CASE


class Crnn(Recognizer):
    """Reads a 32x128 crop at 32x100, in 26 steps. Other widths shrink in proportion."""

    def __init__(self, alphabet: str = LOWER_CASE) -> None:
        super().__init__(alphabet)
        widths = (1, 64, 128, 256, 256, 512, 512, 512)
        halve, halve_rows = nn.MaxPool2d(2), nn.MaxPool2d(2, (2, 1), (0, 1))
        pools = {0: halve, 1: halve, 3: halve_rows, 5: halve_rows}
        self.cnn = nn.Sequential()  # its layers are named as in crnn.pytorch's weights
        for index in range(7):
            kernel, padding = (3, 1) if index < 6 else (2, 0)
            self.cnn.add_module(f"conv{index}", nn.Conv2d(widths[index], widths[index + 1], kernel, padding=padding))
            if index in (2, 4, 6):
                self.cnn.add_module(f"batchnorm{index}", nn.BatchNorm2d(widths[index + 1]))
            self.cnn.add_module(f"relu{index}", nn.ReLU())
            if index in pools:
                self.cnn.add_module(f"pool{index}", pools[index])
        self.first = nn.LSTM(512, 256, bidirectional=True, batch_first=True)
        self.between = nn.Linear(512, 256)
        self.second = nn.LSTM(256, 256, bidirectional=True, batch_first=True)
        self.head = nn.Linear(512, len(alphabet) + 1)

    def strokes(self, crops: Tensor) -> tuple[Tensor]:
        grey = F.interpolate(rgb_to_grayscale(crops), (32, crops.shape[3] * 100 // 128), mode="bicubic")
        return (self.cnn(2 * grey - 1),)

    def forward(self, crops: Tensor) -> Tensor:
        columns = self.strokes(crops)[0][:, :, 0].transpose(1, 2)
        return self.head(self.second(self.between(self.first(columns)[0]))[0])
