"""Result files as the ICDAR competitions take them."""

from typing import Any

import cv2
import numpy as np

from textsr.geometry.outline import signed_area


def icdar_results(page: dict[str, Any]) -> str:
    """One line for each word of a `Page.to_dict`: four clockwise corners in whole pixels, then its text."""
    lines = []
    for word in page["words"]:
        outline = np.array(word["polygon"], np.float32)
        corners: np.ndarray = outline[[0, len(outline) // 2 - 1, len(outline) // 2, -1]]
        if signed_area(corners) <= 0:  # as in an arc past a half circle
            corners = cv2.boxPoints(cv2.minAreaRect(outline))
        text = word["text"]
        if text.startswith('"') and text.endswith('"'):
            text = '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))
        lines.append(",".join([*map(str, corners.round().astype(int).ravel()), text]) + "\n")
    return "".join(lines)
