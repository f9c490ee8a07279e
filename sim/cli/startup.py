"""A small run spends most of its time importing. These spare the command what it does not need of that."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec


def quieten_libraries() -> None:
    """Turn off threads for linear algebra, a search for pydantic's plugins, and loky's last words in a killed run."""
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


def put_off_unused_numpy() -> None:
    """scipy imports every part of numpy by name. These slow ones then load only if something in them is used."""
    import numpy

    for part in ("f2py", "testing", "polynomial"):
        if (name := f"numpy.{part}") not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = vars(numpy)[part] = module = module_from_spec(spec)
            spec.loader.exec_module(module)


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Imports make many objects and no garbage, so Python is kept from searching them, and later searches less."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(100_000, 0, 0)  # but then all, or a big sweep would keep the figures of every cell
        gc.enable()
