"""The Palladium family: Bradford C. Walker's rewrite of injury, and the hit-point game that it replaces."""

from .canon import Palladium
from .walker import Walker

__all__ = ["Palladium", "Walker"]
