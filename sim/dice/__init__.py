"""Dice: the notation, keyed rolls and the trace's record."""

from .expression import LARGEST, Expression
from .notation import parse
from .odds import Odds
from .record import Event, Named, Record, Watcher
from .roller import Roller

__all__ = ["LARGEST", "Event", "Expression", "Named", "Odds", "Record", "Roller", "Watcher", "parse"]
