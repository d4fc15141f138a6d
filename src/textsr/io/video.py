"""Video input: the frames of a file or a burst, as a player shows them. Files need the `video` extra."""

import io
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any, BinaryIO, NamedTuple, cast

import cv2
import numpy as np

from textsr.errors import InputError
from textsr.io.images import ImageSource, label, load_image, open_regular
from textsr.io.pixels import check_size

VideoSource = str | os.PathLike[str] | bytes | BinaryIO | Iterable[ImageSource]

_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,ivf,mxf,dv,h264,hevc,m4v,mjpeg,gif,apng,yuv4mpegpipe"
"""Playlists and scripts, which name other files and addresses, are not among them."""
_USUAL_RATE, _MOST_RATE = 24, 35
_MISSING_SECONDS = 0.5


class Frame(NamedTuple):
    time: float
    """Seconds or, for a bare frame, its number."""
    seconds: float
    """Bare frames are taken to come at the usual rate."""
    pixels: np.ndarray
    """(height, width, 3) RGB bytes."""


def frames_of(source: VideoSource) -> Iterator[Frame]:
    """A damaged file gives its frames up to the damage, and then an error."""
    if isinstance(source, str | os.PathLike | bytes) or hasattr(source, "read"):
        return _decoded(cast(ImageSource, source))
    if not isinstance(source, Iterable) or getattr(source, "ndim", 4) != 4:
        raise InputError(f"a video is a file or several frames, not one {type(source).__name__}")
    return (Frame(n, n / _USUAL_RATE, np.asarray(load_image(image))) for n, image in enumerate(source))


def _decoded(source: Any) -> Iterator[Frame]:
    try:
        import av
    except ImportError as error:
        raise InputError(f"{label(source)}: video needs the `video` extra: pip install av") from error
    reached, file = None, io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
        with (
            open_regular(file) if isinstance(file, str | os.PathLike) else nullcontext(file) as opened,
            av.open(opened, "r", container_options=options) as container,
        ):
            for frame in _shown(container):
                reached = frame.time
                yield frame
    except (av.FFmpegError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        if reached is not None:
            cause = f"damaged or cut off after {reached:.2f} seconds ({cause})"
        elif isinstance(error, av.FFmpegError):
            cause = f"not a video in a supported format, or damaged or cut off at its start ({cause})"
        raise InputError(f"{label(source)}: {cause}") from error


def _shown(container: Any) -> Iterator[Frame]:
    """Of a faster video, no more than about 30 frames a second."""
    if (stream := container.streams.best("video")) is None or stream.codec_context is None:
        raise ValueError("has no video that can be decoded")
    stream.codec_context.options = {"err_detect": "explode"}
    step, start = 1 / float(stream.guessed_rate or _USUAL_RATE), (container.start_time or 0) / 1e6
    time, last, end = -step, -math.inf, 0.0
    for packet in container.demux():
        if packet.pts is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index != stream.index:
            continue
        for frame in packet.decode():
            if frame.is_corrupt:
                raise ValueError("a frame is incomplete")
            # A clock may start again within a file; times here never go back.
            start = start if frame.time is None or frame.time - start >= time else frame.time - time - step
            time = time + step if frame.time is None else frame.time - start
            if time - last >= 1 / _MOST_RATE:
                yield Frame(last := time, time, _upright(frame, float(stream.sample_aspect_ratio or 1)))
    if last < 0:
        raise ValueError("has no frames")
    if container.format.name == "avi" and (stream.duration or 0) < stream.frames:  # FFmpeg scales it to the file's size
        raise ValueError("the file is shorter than its header says")
    promised = (container.duration or 0) / 1e6
    if max(end, time) + max(_MISSING_SECONDS, 2 * step) < promised:
        raise ValueError(f"it should last {promised:.2f}")


def _upright(frame: Any, pixel_aspect: float) -> np.ndarray:
    width = round(frame.width * pixel_aspect)
    check_size(width, frame.height)
    pixels = frame.to_ndarray(width=width, height=frame.height, format="rgb24")
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return pixels
    a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
    if abs(b) > abs(a):
        pixels, a, d = cv2.transpose(pixels), c, b
    return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])
