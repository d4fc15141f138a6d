"""The classes of networks, by role and name: ours, and those that a user adds.

A name in a stored file is only ever looked up here. What may be imported is chosen by the user, never by the file.
"""

import json
import os
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from textsr.errors import InputError
from textsr.layers import Network, Role

OURS: dict[Role, dict[str, str]] = {
    "spotter": {"fast": "textsr.spotting.network:FastSpotter", "paper": "textsr.spotting.perceptron:Perceptron"},
    "recognizer": {"fast": "textsr.recognition.network:FastRecognizer", "paper": "textsr.recognition.crnn:Crnn"},
    "enhancer": {
        "fast": "textsr.sr.network:FastEnhancer",
        "whole": "textsr.sr.whole:WholeEnhancer",
        "paper": "textsr.sr.tatt:Tatt",
    },
}
_GROUP, _PLUGINS = "textsr.architectures", "TEXTSR_PLUGINS"
_registered: dict[tuple[Role, str], type[Network]] = {}


def register(role: Role, name: str, network: type[Network]) -> None:
    """Give a network of your own a name, by which it is trained, stored and loaded as ours are.

    Args:
        role: "spotter", "recognizer" or "enhancer".
        name: For `architecture=` and the stored files. It cannot be one of ours.
        network: A subclass of `Spotter`, `Recognizer` or `Enhancer`, whose constructor takes JSON types.
    """
    if role not in OURS:
        raise InputError(f"there is no role {role!r}; choose from {', '.join(OURS)}")
    if name in OURS[role]:
        raise InputError(f"{name!r} is the name of one of textsr's own {role}s")
    if not (isinstance(network, type) and issubclass(network, Network) and network.role == role):
        raise InputError(f"the {role} {name!r} must be a subclass of {role.title()}, not {network!r}")
    _registered[role, name] = network


def architecture(role: Role, name: str) -> type[Network]:
    """The class of this name."""
    if name in OURS[role]:
        return resolve_name(OURS[role][name])
    names = list(OURS[role])
    for known, network in _added(role):
        if known == name:
            return network
        names.append(known)
    choices = ", ".join(dict.fromkeys(names))
    raise InputError(f"unknown architecture {name!r}; the {role}s are {choices}. {_PLUGINS}=MODULE adds your own")


def identify(network: Network) -> tuple[Role, str]:
    """A network's role and the name of its architecture."""
    kind, role = type(network), network.role
    if role is not None:
        for name, place in OURS[role].items():
            if place == f"{kind.__module__}:{kind.__qualname__}":
                return role, name
        for name, added in _added(role):
            if added is kind:
                return role, name
    raise InputError(f"{kind.__name__} cannot be stored: name it with textsr.register")


def describe(network: Network) -> dict[str, Any]:
    """All that is stored with a network but its tensors, as JSON types."""
    try:
        json.dumps(network.settings)
    except TypeError as error:
        raise InputError(f"{type(network).__name__} cannot be stored: its arguments must be JSON types") from error
    description = {"architecture": identify(network)[1], "settings": network.settings}
    return description | {"abilities": network.abilities, "training": network.history}


def build(role: Role, description: dict[str, Any]) -> Network:
    """A network as `describe` gave it, with its weights still to be loaded."""
    network = architecture(role, description["architecture"])(**description["settings"])
    network.abilities, network.history = description.get("abilities", {}), description["training"]
    return network


def _added(role: Role) -> Iterator[tuple[str, type[Network]]]:
    """Those registered so far. Only if the search goes on are plugins imported, and then entry points."""

    def so_far() -> list[tuple[str, type[Network]]]:
        return [(name, network) for (own, name), network in _registered.items() if own == role]

    yield from so_far()
    for module in os.environ.get(_PLUGINS, "").replace(",", " ").split():
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(f"cannot import {module!r} of {_PLUGINS}; is it on PYTHONPATH? {error}") from error
    yield from so_far()
    for entry in entry_points(group=_GROUP):
        own, _, name = entry.name.partition(".")
        if own == role and (role, name) not in _registered:
            try:
                register(role, name, entry.load())
            except (ImportError, AttributeError) as error:
                raise InputError(f"cannot load the entry point {entry.name} = {entry.value}: {error}") from error
            yield name, _registered[role, name]
