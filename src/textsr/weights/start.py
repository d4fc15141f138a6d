"""The networks that training starts from. Configs name these functions as their `class_path`.

`settings` are further arguments for the architecture's constructor. Stored weights bring their own.
"""

from inspect import signature
from typing import Any, cast

import torch

from textsr import architectures
from textsr.errors import InputError
from textsr.geometry.outline import SIDE_POINTS
from textsr.layers import Network, Role
from textsr.recognition.network import Recognizer
from textsr.spotting.network import Spotter
from textsr.spotting.perceptron import backbone_of
from textsr.sr.network import Enhancer
from textsr.text.alphabet import LATIN, PRINTABLE, base_letter
from textsr.weights.store import load

Settings = dict[str, Any] | None

_NEWCOMER = 4.0
"""A new accented letter starts as its base letter, with log odds lower by this much."""


def spotter(architecture: str = "fast", weights: str | None = None, settings: Settings = None) -> Spotter:
    """A new spotter or, given `weights`, a stored one."""
    return cast(Spotter, _start("spotter", architecture, weights, settings))


def paper_spotter(
    weights: str | None = None,
    backbone: str = "resnet50",
    pretrained: bool = True,
    side_points: int = SIDE_POINTS,
    alphabet: str = PRINTABLE,
) -> Spotter:
    """A stored `paper` spotter, or a new one. A `pretrained` backbone is downloaded by timm."""
    network = _start("spotter", "paper", weights, None, backbone=backbone, side_points=side_points, alphabet=alphabet)
    if weights is None and pretrained:
        network.backbone = backbone_of(backbone, pretrained=True)
    return cast(Spotter, network)


def recognizer(
    architecture: str = "fast", weights: str | None = None, alphabet: str = PRINTABLE, settings: Settings = None
) -> Recognizer:
    """A new recognizer or, given `weights`, a stored one. Characters that it knows keep what it learned of them."""
    if len(set(alphabet)) != len(alphabet) or not alphabet.strip():
        raise InputError(f"the alphabet must list each character once: {alphabet!r}")
    network = cast(Recognizer, _start("recognizer", architecture, weights, settings, alphabet=alphabet))
    if weights is not None:
        stored, network = network, type(network)(**network.settings | {"alphabet": alphabet})
        kin = {letter: letter if letter in stored.alphabet else base_letter(letter) for letter in alphabet}
        known = [letter for letter in alphabet if kin[letter] in stored.alphabet]
        new = [0] + [alphabet.index(letter) + 1 for letter in known]
        old = [0] + [stored.alphabet.index(kin[letter]) + 1 for letter in known]
        state = stored.state_dict()
        for key in ("head.weight", "head.bias"):
            rows = network.state_dict()[key]
            rows[new] = state[key][old]
            state[key] = rows
        state["head.bias"][1:] -= _NEWCOMER * torch.tensor([kin[letter] != letter for letter in alphabet])
        network.load_state_dict(state)
        network.history, network.origin = stored.history, stored.origin
        network.abilities, network.ranges = stored.abilities, stored.ranges
    return network


def stored_recognizer(weights: str) -> Recognizer:
    """A recognizer to learn from, whatever its architecture. One for all of Latin is held to its ASCII characters.

    The other 170 are too rare in the data of an enhancer or a spotter to be learned.
    """
    network = cast(Recognizer, load("recognizer", weights))
    if not network.alphabet.startswith(LATIN):
        return network
    return recognizer(architectures.identify(network)[1], weights, PRINTABLE + network.alphabet.removeprefix(LATIN))


def enhancer(
    architecture: str = "fast", weights: str | None = None, prior: str | None = "fast", settings: Settings = None
) -> Enhancer:
    """A stored enhancer, or a new one for the text prior of the stored recognizer `prior` (null for no prior)."""
    alphabet = stored_recognizer(prior).alphabet if prior else None
    return cast(Enhancer, _start("enhancer", architecture, weights, settings, alphabet=alphabet))


def _start(role: Role, architecture: str, weights: str | None, settings: Settings, **if_new: Any) -> Network:
    wanted, settings = architectures.architecture(role, architecture), settings or {}
    if weights is None:
        return _new(wanted, if_new | settings)
    if isinstance(stored := load(role, weights), wanted):
        for name, value in settings.items():
            if (own := stored.settings.get(name)) != value:
                raise InputError(f"{weights}: has {name}={own!r}, not {value!r}; weights=null starts anew")
        return stored
    if not issubclass(wanted, type(stored)):
        name = architectures.identify(stored)[1]
        raise InputError(f"{weights}: holds a {name!r} {role}, not a {architecture!r} one; weights=null starts anew")
    network = _new(wanted, stored.settings | settings)  # it extends the stored one
    network.load_state_dict(stored.state_dict(), strict=False)
    network.history, network.origin, network.abilities = stored.history, stored.origin, stored.abilities
    return network


def _new(kind: type[Network], settings: dict[str, Any]) -> Network:
    try:
        signature(kind.__init__).bind(None, **settings)
    except TypeError as error:
        raise InputError(f"{kind.__name__}: {error}") from error
    return kind(**settings)
