"""Settings of the whole process, which a command may choose and a library may not."""

import gc
from typing import TYPE_CHECKING, Any

from textsr import heap

if TYPE_CHECKING:
    from textsr.reader import Reader


def new_reader(**settings: Any) -> "Reader":
    """Call it before importing anything that needs torch: it imports that sooner."""
    heap.share_between_threads()
    gc.disable()  # torch's import makes objects that all stay, and searching them for garbage takes a second
    try:
        from textsr.reader import Reader
    finally:
        gc.freeze()
        gc.enable()
    return Reader(**settings)
