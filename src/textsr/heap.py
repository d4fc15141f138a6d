"""Keeping glibc's heap small. With another C library, these do nothing."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_between_threads() -> None:
    """Each thread would otherwise keep a heap of its own. This is a setting of the whole process."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """glibc seldom reuses the aligned blocks that torch frees, and would keep hundreds of megabytes of them."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
