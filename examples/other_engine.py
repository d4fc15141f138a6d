"""Put textsr in front of another OCR engine: `python examples/other_engine.py LABELLED_PHOTOS`.

The engine here is PP-OCRv6's recognizer. It reads each labelled word three ways, and its accuracy is printed.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

import textsr
from textsr.data.folders import read_scenes
from textsr.evaluation.judges import load_judge
from textsr.text.alphabet import plain


def accuracies(folder: Path) -> dict[str, float]:
    engine, reader = load_judge("ppocr"), textsr.Reader()
    right: Counter[str] = Counter()
    total = 0
    for scene in read_scenes(folder):
        photo, words = scene.open(), [word for word in scene.instances if word.cared and len(word.polygon) > 3]
        if not words:
            continue
        boxes = [photo.crop((*np.min(word.polygon, 0).tolist(), *np.max(word.polygon, 0).tolist())) for word in words]
        flat = [textsr.rectify(photo, word.polygon) for word in words]
        for name, crops in {
            "bounding box": boxes,
            "rectify": flat,
            "rectify and enhance": reader.enhance(flat),
        }.items():
            right[name] += sum(plain(text) == plain(word.text) for text, word in zip(engine(crops), words, strict=True))
        total += len(words)
    return {name: 100 * count / total for name, count in right.items()}


if __name__ == "__main__":
    for way, score in accuracies(Path(sys.argv[1])).items():
        print(f"{way}: {score:.1f}")
