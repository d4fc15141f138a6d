"""Simulate poor video from the validation photos of a set of scenes: `python scripts/make_clips.py SCENES FOLDER`.

Words are 7 to 12 pixels high, under shake, zoom, perspective, blur, noise and H.264. In turn, a clip is of one photo,
of one that moves across another's background, of one with a post passing in front, and of two with a cut between.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from textsr.data.folders import read_scenes, read_split
from textsr.data.records import SceneRecord
from textsr.geometry.outline import from_annotation, measure

FRAMES, DENSITY = 24, 2
KINDS = "still", "moving", "hidden", "cut"


def shrunk(record: SceneRecord, rng: np.random.Generator) -> np.ndarray:
    """At `DENSITY` times the clip's resolution."""
    heights = [measure(from_annotation(word.polygon, word.text))[1] for word in record.instances if word.cared]
    photo = np.asarray(record.open())
    scale = min(rng.uniform(7, 12) / np.median(heights), 360 / max(photo.shape)) * DENSITY
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def shot(photo: np.ndarray, size: np.ndarray, kind: str, rng: np.random.Generator) -> Iterator[np.ndarray]:
    extent, dense = np.array(photo.shape[1::-1]), (size * DENSITY).tolist()
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * extent
    ground = cv2.resize(rng.integers(40, 200, (24, 24, 3), np.uint8), dense, interpolation=cv2.INTER_NEAREST)
    drift = rng.normal(0, 0.025, (4, 2)) * extent + (corners - extent / 2) * rng.uniform(-0.15, 0.15)
    noise, shake = rng.uniform(2, 14), np.zeros(2)
    for time in np.linspace(-0.5, 0.5, FRAMES):
        shake = 0.7 * shake + rng.normal(0, 1.2 * DENSITY, 2)
        travel = time * 0.7 * (size * DENSITY - extent) * (kind == "moving")
        seen = corners + (size * DENSITY - extent) / 2 + time * drift + shake + travel
        matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32))
        view = ground.copy() if kind == "moving" else np.full_like(ground, photo.mean((0, 1)))
        cv2.warpPerspective(photo, matrix, dense, view, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
        if kind == "hidden":
            x = int((2.5 * time + 1) * dense[0])
            cv2.line(view, (x, 0), (x, dense[1]), (60, 60, 60), dense[0] // 6)
        view = cv2.GaussianBlur(view, (0, 0), rng.uniform(0.05, 0.5) * DENSITY)
        frame = cv2.resize(view, size.tolist(), interpolation=cv2.INTER_AREA)
        yield (frame + rng.normal(0, noise, frame.shape)).clip(0, 255).astype(np.uint8)


def write(path: Path, frames: list[np.ndarray], quality: int) -> None:
    with av.open(path, "w") as file:
        height, width = frames[0].shape[:2]
        stream = file.add_stream("libx264", FRAMES, {"crf": str(quality)}, width=width, height=height)
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())


if __name__ == "__main__":
    folder, rng, expected = Path(sys.argv[2]), np.random.default_rng(0), {}
    folder.mkdir(parents=True)
    records = read_split(read_scenes, [Path(sys.argv[1])], "validation")
    records = [record for record in records if any(word.cared for word in record.instances)]
    while len(records) > 1:
        kind = KINDS[len(expected) % len(KINDS)]
        shown = [records.pop() for _ in range(1 + (kind == "cut"))]
        photos = [shrunk(record, rng) for record in shown]
        room = np.max([photo.shape[1::-1] for photo in photos], 0) / DENSITY * (1.7 if kind == "moving" else 1.15)
        size = (room + 12).astype(int) // 2 * 2
        frames = [frame for photo in photos for frame in shot(photo, size, kind, rng)][: FRAMES * 5 // 3]
        write(folder / (name := f"{kind}-{len(expected)}.mp4"), frames, int(rng.integers(18, 30)))
        expected[name] = [word.text for record in shown for word in record.instances if word.cared]
    (folder / "expected.json").write_text(json.dumps(expected), encoding="utf-8")
