"""Scoring a recognizer on cut-out words."""

from collections.abc import Sequence
from pathlib import Path

from textsr.data.folders import Split, read_labelled_words
from textsr.data.stored import open_image
from textsr.evaluation.tables import Row, percent, with_weighted_means
from textsr.metrics.words import accuracy
from textsr.reader import Reader
from textsr.text.lexicon import Lexicon


def evaluate_words(
    reader: Reader, sources: Sequence[Path], split: Split = "all", lexicon: Path | None = None
) -> list[Row]:
    """`accuracy` ignores case and punctuation, and `exact` does not. With a lexicon, the nearest entry counts."""
    rows, entries = [], lexicon and Lexicon(lexicon)
    for source in sources:
        records = read_labelled_words([source], split)
        readings = reader.recognize(open_image(record.image) for record in records)
        texts = [entries.nearest(reading.text) if entries else reading.text for reading in readings]
        truths = [record.text for record in records]
        scores = {"accuracy": percent(accuracy(texts, truths)), "exact": percent(accuracy(texts, truths, exact=True))}
        rows.append({"set": str(source), "samples": len(records)} | scores)
    return with_weighted_means(rows)
