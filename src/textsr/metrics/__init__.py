"""Scores, as torchmetrics classes."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.metrics.images import PSNR, SSIM, TSSIM, TextZoomPSNR, TextZoomSSIM
    from textsr.metrics.spotting import DetectionScore, EndToEndScore
    from textsr.metrics.words import WordAccuracy

__all__ = ["PSNR", "SSIM", "TSSIM", "DetectionScore", "EndToEndScore", "TextZoomPSNR", "TextZoomSSIM", "WordAccuracy"]
__getattr__ = exports(
    __name__,
    {
        "images": ["PSNR", "SSIM", "TSSIM", "TextZoomPSNR", "TextZoomSSIM"],
        "spotting": ["DetectionScore", "EndToEndScore"],
        "words": ["WordAccuracy"],
    },
)
