"""A small run spends most of its time importing. These spare the command what it does not need of that."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def quieten_libraries() -> None:
    """Turn off threads for linear algebra, a search for pydantic's plugins, and loky's last words in a killed run."""
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Imports make many objects and no garbage, so Python is kept from searching them, and later searches less."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
