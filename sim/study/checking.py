"""Check a figure's layers of keys as one table, and name the file in which anything is wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from sim.errors import InputError
from sim.systems import Model
from sim.systems.faults import checked, within

from .paths import Patch, Path, Table, overlay

M = TypeVar("M", bound=Model)


@contextmanager
def blamed(name: str) -> Iterator[None]:
    """Put a file's name on any error about its contents."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def checked_sheet(model: type[M], layers: Sequence[Table], path: Path) -> M:
    """A figure from his defaults, then the last preset that a layer names, then each layer in turn."""
    patched = {name for layer in layers for name, value in layer.items() if isinstance(value, Patch)}
    defaults = {
        name: field.default
        for name, field in model.model_fields.items()
        if name in patched and isinstance(field.default, str | int | dict)
    }
    presets = [layer["preset"] for layer in layers if "preset" in layer]
    with within(*path, "preset"):
        preset = model.expand(presets[-1]) if presets else {}
    with within(*path):  # one key may stand for several, and all of those then beat the layers beneath
        own = [model.expand({name: each for name, each in layer.items() if name != "preset"}) for layer in layers]
    return checked(model, overlay(defaults, preset, *own), path)
