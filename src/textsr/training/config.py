"""The config tree, and the part of a composed job that the LightningCLI reads."""

import re
from collections.abc import Sequence
from pathlib import Path

from hydra import compose, initialize_config_dir
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from textsr.errors import InputError
from textsr.text.alphabet import LATIN

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
"""A wheel carries the config tree; a checkout has it at the top."""

LIGHTNING_KEYS = ["seed_everything", "model", "data", "trainer", "ckpt_path"]


def lightning_config(config: DictConfig) -> DictConfig:
    try:
        OmegaConf.resolve(config)
    except OmegaConfBaseException as error:
        raise InputError(re.sub(r"^InputError raised.*?: ", "", str(error)).split("\n    full_key")[0]) from error
    if missing := sorted(key for key in config if OmegaConf.is_missing(config, key)):  # type: ignore[type-var]
        raise InputError(f"this experiment needs a value for `{missing[0]!s}`")
    return OmegaConf.masked_copy(config, LIGHTNING_KEYS)


def compose_job(overrides: Sequence[str], folder: Path) -> DictConfig:
    """What `textsr train` would hand to the LightningCLI for a run in `folder`."""
    try:
        with initialize_config_dir(str(CONF), version_base="1.3"):
            config = compose("train", list(overrides), return_hydra_config=True)
    except HydraException as error:
        raise InputError(str(error)) from error
    OmegaConf.update(config, "hydra.runtime.output_dir", str(folder))
    HydraConfig.instance().set_config(config)
    return lightning_config(OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]))


def _extended_alphabet(
    weights: str | None, words: Sequence[str], scenes: Sequence[str], resume: str | None = None
) -> str:
    """The starting recognizer's alphabet, and then every other character of these sets' labels.

    A run that is resumed keeps its own.
    """
    from textsr.data.folders import read_labelled_words, read_scenes, read_split
    from textsr.weights.start import load

    if resume and Path(resume).with_name("recognizer.json").is_file():
        return load("recognizer", Path(resume).parent).settings["alphabet"]

    texts = [word.text for word in read_labelled_words(words, "all")]
    for scene in read_split(read_scenes, scenes, "all"):
        texts += [word.text for word in scene.instances if word.cared]
    known = load("recognizer", weights).settings["alphabet"] if weights else ""
    return known + "".join(sorted(set("".join(texts)) - set(known)))


OmegaConf.register_new_resolver("extended_alphabet", _extended_alphabet, replace=True)
OmegaConf.register_new_resolver("latin", lambda: LATIN, replace=True)
OmegaConf.register_new_resolver("text", str, replace=True)
