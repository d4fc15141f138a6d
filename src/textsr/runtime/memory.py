"""Keeping glibc's heap small and quick. With another C library, these have no effect."""

import ctypes
import platform
import time

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_LARGE_BLOCK = 31 * 2**20
"""Just under the most that glibc adapts to."""
_SECONDS_BETWEEN_TRIMS = 0.3
_last_trim = time.monotonic()


def share_between_threads() -> None:
    """Each thread would otherwise keep a heap of its own. This is a setting of the whole process."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def expect_large_blocks() -> None:
    """Handing each layer's output back to the system, and faulting it in again, would take a quarter of the time.

    glibc stops doing so for blocks no larger than one that it has seen freed. Settings that a user has made still hold.
    """
    bytes(_LARGE_BLOCK)


def return_free_memory() -> None:
    """glibc seldom reuses the aligned blocks that torch frees, and would keep hundreds of megabytes of them.

    What is returned must be faulted in again, so a quick run of calls returns it only now and then.
    """
    global _last_trim
    if _GLIBC and time.monotonic() - _last_trim > _SECONDS_BETWEEN_TRIMS:
        _GLIBC.malloc_trim(0)
        _last_trim = time.monotonic()
