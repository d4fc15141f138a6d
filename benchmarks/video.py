"""Video beside the peer, on 2 threads: speed on 720p, and with `python benchmarks/video.py CLIPS` its words too.

The film is drawn: shaking, zooming views of a photo from TEXTSR_DATA, with a plate that crosses it.
"""

import sys
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np
import torch
from PIL import Image
from rapidocr import RapidOCR
from speed import PEER, ROUNDS, TEXTSR, THREADS, run_process, sample, seconds, spans

import textsr
from textsr.cli.console import print_rows
from textsr.evaluation.clips import evaluate_clips
from textsr.io.images import load_image
from textsr.io.video import frames_of

RATE, SHOT = 30, 3


def film(path: Path, length: int) -> Path:
    photos, rng = sample("scenes/totaltext-train", length // SHOT), np.random.default_rng(0)
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", RATE, {"preset": "ultrafast"}, width=1280, height=720)
        for photo in photos:
            pixels = np.asarray(load_image(photo).resize((1280, 720)))
            for step in range(SHOT * RATE):
                motion = cv2.getRotationMatrix2D((640, 360), rng.normal(0, 0.2), 1 + step / 900)
                motion[:, 2] += rng.normal(0, 1.5, 2)
                frame, x = cv2.warpAffine(pixels, motion, (1280, 720)), 100 + 8 * step
                cv2.rectangle(frame, (x, 620), (x + 170, 665), (240, 240, 240), -1)
                cv2.putText(frame, "KX4827", (x + 10, 655), cv2.FONT_HERSHEY_DUPLEX, 1.1, (0, 0, 0), 2)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        file.mux(stream.encode())
    return path


def main(scratch: Path) -> None:
    torch.set_num_threads(THREADS)
    reader, engine, rows = textsr.Reader(device="cpu"), RapidOCR(params=PEER), []
    for length in (3, 30):
        video = film(scratch / f"{length}.mp4", length)
        frames = [frame.pixels for frame, _ in zip(frames_of(video), range(5), strict=False)]
        list(reader.read_video(frames)), engine(frames[0])
        rounds = []
        for _ in range(ROUNDS):
            ours = seconds(lambda files: list(reader.read_video(files[0])), [video])
            peer = seconds(lambda some: list(map(engine, some)), frames) / len(frames) * length * RATE
            command, peak = run_process([*TEXTSR, "read", video])
            rounds.append([length / taken for taken in (ours, command, peer)])
        speeds = spans(("`read_video`", "`textsr read`", "peer, every frame"), rounds)
        rows.append({"seconds of 720p": length} | speeds | {"peak MB": peak})
    print("Seconds of video for each second of work:")
    print_rows(rows, as_json=False)

    def peer_texts(images: list[Image.Image]) -> list[str]:
        return [" ".join(engine(image).txts or ()) for image in images]

    engines = {"textsr": lambda images: [page.text for page in reader.read(images)], "peer": peer_texts}
    for folder in sys.argv[1:]:
        print_rows(evaluate_clips(reader, Path(folder), engines), as_json=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
