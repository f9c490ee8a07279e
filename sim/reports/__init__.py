"""Balance reports. `outline_of` chooses the questions, `played` asks them, and `page` and `publishing` write it up."""

from .build import outline_of
from .report import played

__all__ = ["outline_of", "played"]
