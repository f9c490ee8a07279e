"""Cut cells into blocks of trials, and play one block."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, cycle, groupby
from math import ceil
from typing import NamedTuple

import numpy as np

from sim.dice import Log
from sim.play import Cell, Piece, Sample, Setup, play
from sim.play.outcome import Outcome
from sim.play.playing import MOST_IN_COMPANY, PlayedTrials

from .tally import Pairing, Tally

PairedCells = Sequence[Cell]
"""A case: a cell, then any other versions of it, to be played on the same dice and paired with it."""

WORTH_WORKERS = 6e6
"""Microseconds of work that repay starting them, and translating the rules in each."""
_TALLIED_AT_ONCE = 2**17
"""The most trials in a part, which are few enough to stay in the processor's cache."""
_MOST_PARTS, _MOST_FIGURES = 2000, 8000
"""A block may always have `_MOST_PARTS`, and more if that keeps within `_MOST_FIGURES`. Each takes memory."""
_WORTH_A_TRANSLATION = 24e6
"""Microseconds of work that repay a translation of their own."""

# Freeing one big array teaches glibc to keep memory for the next, where it would map and clear it afresh each time.
np.empty(32_000_000, np.uint8)


class CasePart(NamedTuple):
    """Some trials of one case."""

    number: int
    case: PairedCells
    start: int
    stop: int


class Block(NamedTuple):
    parts: list[CasePart]
    company: Sequence[PairedCells]
    """The cases that are translated together for this block and its neighbours. With none, it is translated alone."""


class Tallies(NamedTuple):
    """What is known of one cell, by measure."""

    own: dict[str, Tally]
    paired: dict[str, Pairing]
    """With the first cell of its case."""
    slow: Mapping[str, int] = {}
    """Each line that does not translate, and how many trials it left to Python."""

    def same_as(self, other: "Tallies") -> bool:
        """Whether two cells came out the same in everything that was measured."""
        return self.own.keys() == other.own.keys() and all(
            tally.sums == other.own[name].sums for name, tally in self.own.items()
        )

    def merged(self, other: "Tallies") -> "Tallies":
        return Tallies(
            {name: tally.merged(other.own[name]) for name, tally in self.own.items()},
            {name: pairing.merged(other.paired[name]) for name, pairing in self.paired.items()},
            {line: self.slow.get(line, 0) + other.slow.get(line, 0) for line in {**self.slow, **other.slow}},
        )


def _kind(cell: Cell) -> tuple[object, ...]:
    return cell.setup.program_kind, type(cell.harm)


def _sharing_a_translation(cases: Sequence[PairedCells]) -> Iterator[list[int]]:
    """The numbers of cases that can share a translation. A long one has its own, which is then a little quicker."""
    alike: dict[Hashable, list[int]] = {}
    for number, case in enumerate(cases):
        alike.setdefault(tuple(map(_kind, case)), []).append(number)
    for numbers in alike.values():
        spent = dict(zip(numbers, accumulate(effort_of([cases[number]]) for number in numbers), strict=True))
        yield from (list(some) for _, some in groupby(numbers, key=lambda each: spent[each] // _WORTH_A_TRANSLATION))


def effort_of(cases: Iterable[PairedCells]) -> float:
    """Very roughly the microseconds that their trials take."""
    return sum(cell.trials * cell.setup.scenario.effort(cell.setup) for case in cases for cell in case)


def blocks_of(cases: Sequence[PairedCells], workers: int = 1) -> Iterator[Block]:
    """A big cell is cut into parts, and parts of one kind share a block: as few blocks as keep the workers busy.

    Where a cell is cut depends on that cell alone, so its sums are the same to the last bit in any company.
    """
    for numbers in _sharing_a_translation(cases):
        own = [cases[number] for number in numbers]
        setups = {cell.setup for case in own for cell in case}
        most = min(setup.block_size for setup in setups)
        company = own if sum(map(len, own)) <= MOST_IN_COMPANY else []
        if company:  # its blocks share a translation, so they can be small enough to cache
            most = min(most, 2 * _TALLIED_AT_ONCE)
        total, share = sum(case[0].trials for case in own), workers if effort_of(own) > WORTH_WORKERS else 1
        fair = total / (share * ceil(total / (share * most)))
        most_parts = max(_MOST_PARTS, _MOST_FIGURES // max(setup.figures for setup in setups))
        block: list[CasePart] = []
        filled = 0
        for part in (part for number in numbers for part in _parts(number, cases[number])):
            size = part.stop - part.start
            if block and (filled + size // 2 > fair or filled + size > most or len(block) == most_parts):
                yield Block(block, company)
                block, filled = [], 0
            block.append(part)
            filled += size
        yield Block(block, company)


def _parts(number: int, case: PairedCells) -> list[CasePart]:
    """One part if the case is quick, and otherwise an even number of equal ones, to share out."""
    trials, most = case[0].trials, min(_TALLIED_AT_ONCE, *(cell.setup.block_size for cell in case))
    is_quick = trials <= most and effort_of([case]) <= WORTH_WORKERS
    cuts = 1 if is_quick else min(trials, 2 * ceil(trials / (2 * most)))
    return [CasePart(number, case, trials * cut // cuts, trials * (cut + 1) // cuts) for cut in range(cuts)]


def samples_of(pieces: Sequence[Piece], log: Log | None = None, engine: str = "auto") -> dict[str, Sample]:
    """Play trials of one shape, and read every measure of them."""
    return samples_from(pieces[0].cell.setup, play(pieces, engine, log).outcome)


def samples_from(setup: Setup, outcome: Outcome, measures: Collection[str] | None = None) -> dict[str, Sample]:
    return {each.name: each.read(outcome) for each in setup.measures if measures is None or each.name in measures}


def play_block(block: Block, measures: Collection[str] | None, engine: str, run: object) -> list[list[Tallies]]:
    """For each part, the tallies of each of its cells. This is the whole of a worker's job."""
    parts = block.parts
    results: list[list[Tallies]] = [[] for _ in parts]
    bases: list[dict[str, Sample]] = [{} for _ in parts]
    measured = (
        each
        for pieces, company in _played_together(block)
        for each in _samples_by_piece(pieces, play(pieces, engine, run=run, company=company), measures)
    )
    for at, (samples, slow) in zip(cycle(range(len(parts))), measured):
        paired = {name: Pairing.of(bases[at][name], samples[name]) for name in samples if name in bases[at]}
        if not results[at] and len(parts[at].case) > 1:
            bases[at] = samples
        results[at].append(Tallies({name: Tally.of(each) for name, each in samples.items()}, paired, slow))
    return results


def _played_together(block: Block) -> Iterator[tuple[list[Piece], list[Cell]]]:
    """Each part's first cell, then each one's second, and so on, as many at a time as fit. Each lot has its company."""
    parts = block.parts
    trials = sum(part.stop - part.start for part in parts)
    for _, alike in groupby(range(len(parts[0].case)), key=lambda version: _kind(parts[0].case[version])):
        versions = list(alike)
        company = [case[version] for version in versions for case in block.company]
        most = max(1, min(part.case[each].setup.block_size for part in parts for each in versions) // trials)
        for together in np.array_split(versions, ceil(len(versions) / most)):
            yield [Piece(part.case[version], part.start, part.stop) for version in together for part in parts], company


def _samples_by_piece(
    pieces: Sequence[Piece], played: PlayedTrials, measures: Collection[str] | None
) -> Iterator[tuple[dict[str, Sample], dict[str, int]]]:
    """The samples and the slow lines of each piece. Small neighbours are measured in one go."""
    starts = [0, *accumulate(piece.stop - piece.start for piece in pieces)]

    def batch(at: int) -> tuple[Setup, int]:
        setup = pieces[at].cell.setup.first_of_shape
        return setup, starts[at] * setup.figures // _TALLIED_AT_ONCE

    for (setup, _), run in groupby(range(len(pieces)), key=batch):
        spans = [(starts[at], starts[at + 1]) for at in run]
        first, last = spans[0][0], spans[-1][1]
        samples = samples_from(setup, played.outcome.part(slice(first, last)), measures)
        for start, stop in spans:
            own = {name: each.part(slice(start - first, stop - first)) for name, each in samples.items()}
            yield own, played.slow_lines(slice(start, stop))
