"""Read a cut-out word with ONNX Runtime alone.

textsr export -o exported --onnx
python examples/onnx_inference.py exported word.png
"""

import json
import os
import sys
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime


def recognize(folder: Path, word: Image.Image) -> str:
    alphabet = json.loads((folder / "recognizer.json").read_text(encoding="utf-8"))["settings"]["alphabet"]
    width = 16 * max(round(2 * word.width / word.height), 4)
    crop = np.asarray(word.convert("RGB").resize((width, 32)), np.float32).transpose(2, 0, 1) / 255
    (logits,) = onnxruntime.InferenceSession(folder / "recognizer.onnx").run(None, {"crops": crop[None]})
    return "".join(alphabet[index - 1] for index, _ in groupby(logits[0].argmax(1)) if index)


if __name__ == "__main__":
    print(recognize(Path(sys.argv[1]), Image.open(sys.argv[2])))
