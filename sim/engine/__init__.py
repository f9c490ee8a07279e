"""The engine: cells become blocks of trials, blocks become tallies, and tallies become estimates."""

from .blocks import Tallies, samples_of
from .intervals import Estimate, difference, estimate
from .simulate import Engine
from .tally import Pairing, Tally

__all__ = ["Engine", "Estimate", "Pairing", "Tallies", "Tally", "difference", "estimate", "samples_of"]
