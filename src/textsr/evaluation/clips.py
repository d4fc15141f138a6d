"""Scoring video: each clip's words, said once each, by fusion and by reading frames one by one."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from textsr.errors import InputError
from textsr.evaluation.tables import Row, percent
from textsr.io.video import frames_of
from textsr.reader import Reader
from textsr.text.alphabet import plain

FrameReader = Callable[[list[Image.Image]], list[str]]

_QUORUM = 0.25
"""The share of frames that must agree on a word."""


def evaluate_clips(reader: Reader, folder: Path, by_frames: dict[str, FrameReader]) -> list[Row]:
    """A row for `read_video`, and two for each reader of frames. `expected.json` lists each file's words."""
    try:
        expected = dict(json.loads((folder / "expected.json").read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{folder}: needs an expected.json that lists each file's words ({error})") from error
    said = {"fused": [_words([track.text for track in reader.read_video(folder / name)]) for name in expected]}
    for engine, read in by_frames.items():
        clips = ([Image.fromarray(frame.pixels) for frame in frames_of(folder / name)] for name in expected)
        readings = [[_words(text.split()) for text in read(frames)] for frames in clips]
        said[f"{engine}, middle frame"] = [frames[len(frames) // 2] for frames in readings]
        said[f"{engine}, vote"] = list(map(_vote, readings))
    wanted = list(map(_words, expected.values()))
    return [{"method": method} | _scores(words, wanted) for method, words in said.items()]


def _words(texts: Sequence[str]) -> Counter[str]:
    return Counter(filter(None, map(plain, texts)))


def _vote(frames: list[Counter[str]]) -> Counter[str]:
    votes = Counter((word, copy) for frame in frames for word, count in frame.items() for copy in range(count))
    return Counter(word for (word, _), count in votes.items() if count >= _QUORUM * len(frames))


def _scores(said: list[Counter[str]], wanted: list[Counter[str]]) -> Row:
    hits = sum((found & due).total() for found, due in zip(said, wanted, strict=True))
    given, due = (max(sum(words.total() for words in side), 1) for side in (said, wanted))
    return {"recall": percent(hits / due), "precision": percent(hits / given), "f": percent(2 * hits / (given + due))}
