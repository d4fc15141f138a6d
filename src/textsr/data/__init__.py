"""Labelled folders, synthetic text, augmentation and the DataModules that mix them."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.data.batches import PairBatch, SceneBatch, WordBatch
    from textsr.data.damaged import DamagedData
    from textsr.data.pairs import PairData
    from textsr.data.records import Instance
    from textsr.data.scenes import SceneData
    from textsr.data.word_sources import Synthesis
    from textsr.data.words import WordData

__all__ = [
    "DamagedData",
    "Instance",
    "PairBatch",
    "PairData",
    "SceneBatch",
    "SceneData",
    "Synthesis",
    "WordBatch",
    "WordData",
]
__getattr__ = exports(
    __name__,
    {
        "batches": ["PairBatch", "SceneBatch", "WordBatch"],
        "damaged": ["DamagedData"],
        "pairs": ["PairData"],
        "records": ["Instance"],
        "scenes": ["SceneData"],
        "word_sources": ["Synthesis"],
        "words": ["WordData"],
    },
)
