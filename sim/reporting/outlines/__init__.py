"""What each kind of report holds, before anything has run."""

from .house import house_outline
from .outline import Exhibit, Outline, Section
from .own import own_outline
from .standard import standard_outline

__all__ = ["Exhibit", "Outline", "Section", "house_outline", "own_outline", "standard_outline"]
