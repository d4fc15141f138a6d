"""Settings of the whole process, which a command may choose and a library may not."""

import ctypes
import gc
import platform
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textsr.reader import Reader

_M_ARENA_MAX = -8


def new_reader(**settings: Any) -> "Reader":
    if platform.libc_ver()[0] == "glibc":  # each thread would otherwise keep a heap of its own
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    gc.disable()  # torch's import makes objects that all stay, and searching them for garbage takes a second
    try:
        from textsr.reader import Reader
    finally:
        gc.freeze()
        gc.enable()
    return Reader(**settings)
