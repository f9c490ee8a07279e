"""A study: what to simulate, read from a file or a dict and turned into cells."""

from .cells import Cells
from .examples import example_names, example_text
from .study import Source, Study, load

__all__ = ["Cells", "Source", "Study", "example_names", "example_text", "load"]
