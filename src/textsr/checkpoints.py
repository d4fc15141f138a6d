"""A LightningModule's arguments as plain data, so that a checkpoint can rebuild it without unpickling or importing."""

from contextlib import suppress
from dataclasses import asdict, is_dataclass
from typing import Any, get_type_hints

from textsr.architectures import build, describe
from textsr.errors import InputError
from textsr.layers import Network


def as_plain(arguments: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A network without a registered name is left out, and must be given again when loading."""
    networks, values = {}, {}
    for name, value in arguments.items():
        if isinstance(value, Network):
            with suppress(InputError):
                networks[name] = describe(value) | {"role": value.role, "origin": value.origin, "ranges": value.ranges}
        else:
            values[name] = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
    return {"networks": networks, "values": values}


def rebuilt(module: type, plain: dict[str, dict[str, Any]], given: dict[str, Any]) -> dict[str, Any]:
    """The arguments for the class `module`. Those that are `given` come first."""
    kinds: dict[str, Any] = {}
    arguments = dict(given)
    for parent in reversed(module.__mro__):
        with suppress(NameError):  # Lightning's own constructors name types that they do not import
            kinds |= get_type_hints(vars(parent).get("__init__", object.__init__))
    for name, value in plain["values"].items():
        kind = kinds.get(name)
        arguments.setdefault(name, kind(**value) if isinstance(kind, type) and is_dataclass(kind) else value)
    for name, description in plain["networks"].items():
        if name not in given:
            arguments[name] = network = build(description["role"], description)
            network.origin, network.ranges = description["origin"], description["ranges"]
    if "network" not in arguments:
        raise InputError("this checkpoint does not say which network it holds: give it, and the other arguments")
    if not isinstance(arguments["network"], kinds["network"]):
        raise InputError(f"this is the checkpoint of {type(arguments['network']).__name__}, not for {module.__name__}")
    return arguments
