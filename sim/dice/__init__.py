"""Dice: the notation, keyed rolls and the trace's record."""

from .expression import Expression, Weighted
from .luck import Luck
from .notation import parse
from .record import Event, Record

__all__ = ["Event", "Expression", "Luck", "Record", "Weighted", "parse"]
