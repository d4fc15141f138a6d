"""The Hydra and LightningCLI entry points, and what a Trainer of your own needs of them."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.base_module import NetworkModule, Optimisation
    from textsr.training.callbacks import SamplePictures, SaveRun
    from textsr.training.skills import CompareSkills

__all__ = ["CompareSkills", "NetworkModule", "Optimisation", "SamplePictures", "SaveRun"]
__getattr__ = exports(
    __name__,
    {
        "..base_module": ["NetworkModule", "Optimisation"],
        "callbacks": ["SamplePictures", "SaveRun"],
        "skills": ["CompareSkills"],
    },
)
