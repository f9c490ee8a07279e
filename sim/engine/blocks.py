"""Cut cells into blocks of trials, and play one block."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from sim.dice import Log
from sim.scenarios import Cell, Piece, Sample, Setup, play
from sim.systems.blame import slow_note

from .tally import Pairing, Tally

Case = Sequence[Cell]
"""A cell, then any others to be played on the same dice and paired with it."""

WORTH_WORKERS = 4e6
"""Microseconds of work that repay starting them, and playing the last long fights of a block in each."""
_BLOCK_IN_TRIALS, _SLOWER_SINGLY = 50_000, 50
"""A block costs about as much as so many more trials, unless it is so small that Python itself plays it."""
_MOST_PARTS = 2000

# Freeing one big array teaches glibc to keep memory for the next, where it would map and clear it afresh each time.
np.empty(32_000_000, np.uint8)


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
    slow: tuple[str, ...] = ()
    """A note on each rule that ran one trial at a time."""

    def same_as(self, other: "Tallies") -> bool:
        """Whether two cells came out the same in everything that was measured."""
        return self.own.keys() == other.own.keys() and all(
            tally.sums == other.own[name].sums for name, tally in self.own.items()
        )

    def merged(self, other: "Tallies") -> "Tallies":
        return Tallies(
            {name: tally.merged(other.own[name]) for name, tally in self.own.items()},
            {name: pairing.merged(other.paired[name]) for name, pairing in self.paired.items()},
            tuple(dict.fromkeys(self.slow + other.slow)),
        )


def _by_shape(cases: Sequence[Case]) -> Iterable[list[int]]:
    """The numbers of the cases that can share a block."""
    alike: dict[Hashable, list[int]] = {}
    for number, case in enumerate(cases):
        alike.setdefault(tuple(cell.setup.shape for cell in case), []).append(number)
    return alike.values()


def effort_to_share(cases: Sequence[Case]) -> float:
    """Very roughly the microseconds that workers could share out: every trial, and each shape's block but the first."""
    effort = sum(cell.trials * cell.setup.scenario.effort(cell.setup) for case in cases for cell in case)
    for cell in [cases[numbers[0]][0] for numbers in _by_shape(cases)][1:]:
        effort += min(cell.trials * _SLOWER_SINGLY, _BLOCK_IN_TRIALS) * cell.setup.scenario.effort(cell.setup)
    return effort


def blocks_of(cases: Sequence[Case], workers: int = 1) -> Iterator[list[Part]]:
    """A big cell is cut into parts, and parts of one shape share a block: as few blocks as keep the workers busy.

    Where a cell is cut depends on that cell alone, so its sums are the same to the last bit in any company.
    """
    for numbers in _by_shape(cases):
        setups = [cell.setup for cell in cases[numbers[0]]]
        most = min(setup.block_size for setup in setups)
        effort = sum(setup.scenario.effort(setup) for setup in setups)
        total = sum(cases[number][0].trials for number in numbers)
        share = workers if total * effort > WORTH_WORKERS else 1
        fair = total / (share * -(-total // (share * most)))
        block: list[Part] = []
        filled = 0
        for number in numbers:
            trials = cases[number][0].trials
            cuts = _cuts(trials, most, effort)
            for cut in range(cuts):
                start, stop = trials * cut // cuts, trials * (cut + 1) // cuts
                is_full = filled + (stop - start) // 2 > fair or filled + stop - start > most
                if block and (is_full or len(block) == _MOST_PARTS):
                    yield block
                    block, filled = [], 0
                block.append(Part(number, cases[number], start, stop))
                filled += stop - start
        yield block


def _cuts(trials: int, most: int, effort: float) -> int:
    """Into how many equal parts to cut these trials: one if it is quick, else an even number, to share out."""
    if trials == 1 or (trials <= most and trials * effort <= WORTH_WORKERS):
        return 1
    return min(trials, 2 * -(-trials // (2 * most)))


def samples_of(pieces: Sequence[Piece], log: Log | None = None) -> dict[str, Sample]:
    """Play trials of one shape, and read every measure of them."""
    return samples_from(pieces[0].cell.setup, play(pieces, log).outcome)


def samples_from(setup: Setup, outcome: Any, measures: Collection[str] | None = None) -> dict[str, Sample]:
    return {each.name: each.read(outcome) for each in setup.measures if measures is None or each.name in measures}


def play_block(block: Sequence[Part], measures: Collection[str] | None) -> list[list[Tallies]]:
    """For each part, the tallies of each of its cells. This is the whole of a worker's job."""
    stops = list(accumulate(part.stop - part.start for part in block))
    spans = [slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)]
    results: list[list[Tallies]] = [[] for _ in block]
    base: dict[str, Sample] = {}
    for samples, slow in _each_version(block, measures):
        for result, span in zip(results, spans, strict=True):
            own = {name: sample.part(span) for name, sample in samples.items()}
            paired = {name: Pairing.of(base[name].part(span), own[name]) for name in own if name in base}
            result.append(Tallies({name: Tally.of(sample) for name, sample in own.items()}, paired, slow))
        base = base or samples
    return results


def _each_version(
    block: Sequence[Part], measures: Collection[str] | None
) -> Iterator[tuple[dict[str, Sample], tuple[str, ...]]]:
    """The samples of the cases' first cells, then of their second, and so on. As many as fit are played together."""
    trials = sum(part.stop - part.start for part in block)
    for _, alike in groupby(enumerate(block[0].case), key=lambda each: each[1].setup.shape):
        places = [place for place, _ in alike]
        setup = block[0].case[places[0]].setup
        most = max(1, setup.scenario.block_size(setup) // trials)
        for together in np.array_split(places, -(-len(places) // most)):
            outcome, slow = play(
                [Piece(part.case[place], part.start, part.stop) for place in together for part in block]
            )
            samples, notes = samples_from(setup, outcome, measures), tuple(map(slow_note, slow))
            del outcome
            for start in range(0, trials * len(together), trials):
                yield {name: sample.part(slice(start, start + trials)) for name, sample in samples.items()}, notes
