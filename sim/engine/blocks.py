"""Cut cells into blocks of trials, and play one block."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from sim.dice import Watcher
from sim.scenarios import Cell, Piece, Sample, Setup

from .tally import Pairing, Tally

Case = Sequence[Cell]
"""A cell, then any others to be played on the same dice and paired with it."""

_MOST_PIECES = 512


class Part(NamedTuple):
    """Some trials of one case."""

    number: int
    case: Case
    start: int
    stop: int


class Tallies(NamedTuple):
    """What is known of one cell, by measure."""

    own: dict[str, Tally]
    paired: dict[str, Pairing]
    """With the first cell of its case."""

    def merged(self, other: "Tallies") -> "Tallies":
        return Tallies(
            {name: tally.merged(other.own[name]) for name, tally in self.own.items()},
            {name: pairing.merged(other.paired[name]) for name, pairing in self.paired.items()},
        )


def blocks_of(cases: Sequence[Case]) -> Iterator[list[Part]]:
    """A big cell is cut into blocks, and small cells that differ only in their figures share one.

    Where a cell is cut depends on that cell alone, so its sums are the same to the last bit in any company.
    """
    alike: dict[tuple[Setup, ...], list[int]] = {}
    for number, case in enumerate(cases):
        alike.setdefault(tuple(cell.setup for cell in case), []).append(number)
    for setups, numbers in alike.items():
        size = min(setup.scenario.block_size(setup) for setup in setups)
        block: list[Part] = []
        room = size
        for number in numbers:
            trials = cases[number][0].trials
            cuts = -(-trials // size)
            for cut in range(cuts):
                start, stop = trials * cut // cuts, trials * (cut + 1) // cuts
                if stop - start > room or len(block) == _MOST_PIECES:
                    yield block
                    block, room = [], size
                block.append(Part(number, cases[number], start, stop))
                room -= stop - start
        yield block


def samples_of(
    pieces: Sequence[Piece], measures: Collection[str] | None = None, watcher: Watcher | None = None
) -> dict[str, Sample]:
    """Play trials that share a setup, and read these measures of them (by default all)."""
    setup = pieces[0].cell.setup
    outcome = setup.scenario.play(pieces, watcher)
    return {each.name: each.read(outcome) for each in setup.measures if measures is None or each.name in measures}


def play_block(block: Sequence[Part], measures: Collection[str] | None) -> list[list[Tallies]]:
    """For each part, the tallies of each of its cells. This is the whole of a worker's job."""
    stops = list(accumulate(part.stop - part.start for part in block))
    spans = [slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)]
    results: list[list[Tallies]] = [[] for _ in block]
    base: dict[str, Sample] = {}
    for place in range(len(block[0].case)):
        samples = samples_of([Piece(part.case[place], part.start, part.stop) for part in block], measures)
        for result, span in zip(results, spans, strict=True):
            own = {name: sample.part(span) for name, sample in samples.items()}
            paired = {name: Pairing.of(base[name].part(span), own[name]) for name in own if name in base}
            result.append(Tallies({name: Tally.of(sample) for name, sample in own.items()}, paired))
        base = base or samples
    return results
