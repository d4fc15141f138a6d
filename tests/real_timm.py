"""timm itself, beside any build of torch.

PyPI's torchvision for Linux is built for CUDA, and beside a CPU build of torch it fails to import. Lightning would fail
with it, so `make test` installs timm and torchvision into a folder of their own.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytorch_lightning  # noqa: F401 (it must look for torchvision before that folder is on the path)
import torch


def import_timm():
    if find_spec("timm"):
        return import_module("timm")
    sys.path.append(str(Path(sys.prefix, "paper")))
    try:
        import_module("torchvision")
    except RuntimeError:  # its import needs two compiled operators to be declared, and timm calls neither
        for name in [name for name in sys.modules if name.startswith("torchvision")]:
            del sys.modules[name]
        for name in ("nms", "qnms"):
            torch.library.define(f"torchvision::{name}", "(Tensor dets, Tensor scores, float iou_threshold) -> Tensor")
    try:
        return import_module("timm")
    finally:
        sys.path.pop()  # a child process would inherit the path, and not the declarations
