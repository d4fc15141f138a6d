"""Settings of the whole process, which a command may choose and a library may not."""

import os
import signal
import sys
from typing import TYPE_CHECKING, Any

from textsr.lazy import lasting_imports
from textsr.runtime import memory

if TYPE_CHECKING:
    from textsr.reader import Reader


def new_reader(**settings: Any) -> "Reader":
    """Call it before importing anything that needs torch: it imports that sooner."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that no partial file is left
    memory.share_between_threads()
    # By default torch's threads spin long for each other, which is ten times slower while another program has a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")  # kernels for shapes long past would hold 70 MB
    with lasting_imports():
        from textsr.reader import Reader
    return Reader(**settings)
