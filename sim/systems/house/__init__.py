"""House rules without Python: "when this happens, and if so, change that number".

A rule's text becomes a tree of plain objects, whose methods are batched and traced like any other rule's. Nothing
that a study says is ever run as code.

    moments    the points in a ruleset at which house rules come in
    rules      house rules as a study writes them
    names      what their text can refer to
    reader     from text to a tree, refusing all else
    nodes      what each part of the tree does
    referee    applying them in play, and counting how often
"""

from .moments import RECOVERY, Moment, moments_of
from .names import fields_in_play
from .referee import Referee
from .rules import House, HouseRule

__all__ = ["RECOVERY", "House", "HouseRule", "Moment", "Referee", "fields_in_play", "moments_of"]
