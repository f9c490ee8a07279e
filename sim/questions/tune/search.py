"""Search a lattice of choices for the point with the best score."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise, product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError, quoted, suggestion
from sim.study.paths import split

Point = tuple[int, ...]
"""A place on each axis."""

_TRY_ALL = 128
_COUNTABLE = 20_000
_GENERATIONS = 40
_PATIENCE, _HEADWAY = 10, 0.01
"""The survey stops once so many generations have bettered the best score by less than this share, or not at all."""
_MOST_STEPS = 4
_HOPELESS = 1e100


class Lattice:
    """The values that each path may take. Along each list of `rising` paths they must not fall."""

    def __init__(self, choices: Mapping[str, Sequence[Any]], rising: Sequence[Sequence[str]]) -> None:
        self.paths, self.values = list(choices), [list(each) for each in choices.values()]
        self.chains = [[self._axis(path) for path in chain] for chain in rising]
        if any(len(set(chain)) < max(len(chain), 2) for chain in self.chains):
            raise InputError("tune.rising: each list needs two or more different paths")
        self.chained = {axis for chain in self.chains for axis in chain}
        for axis in self.chained:
            if not all(type(value) in (int, float) for value in self.values[axis]):
                raise InputError(f"tune.rising: {self.paths[axis]} can rise only if its choices are numbers")
            self.values[axis].sort()
        self.sizes = [len(values) for values in self.values]
        self.lowest: Point = (0,) * len(self.sizes)
        for axis in [chain[0] for chain in self.chains] * len(self.chains):  # one chain may lift another
            self.lowest = self._moved(self.lowest, axis, self.lowest[axis], lowering=False)
        if not self.allows(self.lowest):
            raise InputError("tune.rising: every choice of values from [tune.vary] falls somewhere")

    def _axis(self, path: str) -> int:
        known = [split(each) for each in self.paths]
        if split(path) not in known:
            raise InputError(f"tune.rising: {quoted(path)} is not in [tune.vary]; {suggestion(path, self.paths)}")
        return known.index(split(path))

    def candidate(self, point: Point) -> dict[str, Any]:
        return {path: values[place] for path, values, place in zip(self.paths, self.values, point, strict=True)}

    def allows(self, point: Point) -> bool:
        steps = (step for chain in self.chains for step in pairwise(chain))
        return all(self.values[one][point[one]] <= self.values[other][point[other]] for one, other in steps)

    def sorted(self, point: Point) -> Point:
        """With the values of each chain put in order, as nearly as each axis has them."""
        places = list(point)
        for chain in self.chains:
            in_order = sorted(self.values[axis][places[axis]] for axis in chain)
            for axis, value in zip(chain, in_order, strict=True):
                places[axis] = min(bisect_left(self.values[axis], value), self.sizes[axis] - 1)
        return tuple(places)

    def neighbours(self, point: Point) -> Iterator[Point]:
        """One step along each axis, and on a long axis longer steps too."""
        for axis, size in enumerate(self.sizes):
            for stride in (1, *(4**power for power in range(1, 8) if 4**power * 10 <= size)):
                for place in (point[axis] - stride, point[axis] + stride):
                    if 0 <= place < size and self.allows(moved := self._moved(point, axis, place)):
                        yield moved

    def _moved(self, point: Point, axis: int, place: int, lowering: bool = True) -> Point:
        """With one axis moved, pushing along any value of its chains that would be out of order."""
        places = [*point[:axis], place, *point[axis + 1 :]]
        for chain in (each for each in self.chains if axis in each):
            at = chain.index(axis)
            for earlier, later in pairwise(chain[at:]):
                least = bisect_left(self.values[later], self.values[earlier][places[earlier]])
                places[later] = min(max(places[later], least), self.sizes[later] - 1)
            for later, earlier in pairwise(chain[at::-1] if lowering else ()):
                most = bisect_right(self.values[earlier], self.values[later][places[later]]) - 1
                places[earlier] = max(min(places[earlier], most), 0)
        return tuple(places)


class Score(NamedTuple):
    """Less is better, and each field comes before the next."""

    excess: float
    """How far the conditions are from being met."""
    unproven: bool
    """Whether the trials leave any of them undecided."""
    miss: float
    apart: float
    """The plain distance from the goal. It breaks ties between downtimes under a day, which miss by the same factor."""

    def as_number(self) -> float:
        return min(1e50 * self.excess or self.miss, _HOPELESS)


class Scores(dict[Point, Score]):
    """The score of each point tried. Points are scored in batches, so that workers stay busy, and never twice."""

    def __init__(self, score: Callable[[Sequence[Point]], Iterable[Score]]) -> None:
        super().__init__()
        self._score = score

    def add(self, points: Iterable[Point]) -> None:
        if new := [point for point in dict.fromkeys(points) if point not in self]:
            self.update(zip(new, self._score(new), strict=True))

    def best(self, count: int) -> list[Point]:
        return sorted(self, key=self.__getitem__)[:count]


def survey(scores: Scores, lattice: Lattice, seed: int, is_thorough: bool) -> None:
    """Try all of a small lattice, and search a large one by differential evolution."""
    if prod(lattice.sizes) <= _COUNTABLE:
        few = list(islice(filter(lattice.allows, product(*map(range, lattice.sizes))), _TRY_ALL + 1))
        if len(few) <= _TRY_ALL:
            scores.add(few)
            return
    from scipy.optimize import Bounds, differential_evolution

    def score(places: Floats) -> Floats:
        points = [lattice.sorted(tuple(each)) for each in places.T.astype(int).tolist()]
        scores.add(filter(lattice.allows, [lattice.lowest, *points]))
        return np.array([scores[point].as_number() if point in scores else _HOPELESS for point in points])

    bests: list[Score] = []

    def has_settled(intermediate_result: object) -> bool:
        bests.append(now := min(scores.values()))
        if len(bests) <= _PATIENCE:
            return False
        then = bests[-1 - _PATIENCE]
        return now == then if is_thorough else now.as_number() >= (1 - _HEADWAY) * then.as_number()

    differential_evolution(
        score,  # type: ignore[arg-type]
        Bounds(0, np.array(lattice.sizes) - 1),
        integrality=[True] * len(lattice.sizes),
        popsize=max(5, 20 // len(lattice.sizes)),
        maxiter=_GENERATIONS,
        callback=has_settled,  # type: ignore[arg-type]
        tol=0,
        rng=seed,
        polish=False,
        vectorized=True,
        updating="deferred",
    )


def descend(scores: Scores, lattice: Lattice, starts: Sequence[Point], rougher: Scores) -> None:
    """From the best of `starts`, step to a better neighbour until there is none.

    Of many neighbours, only those that look best by the `rougher` scores are tried.
    """
    scores.add(starts)
    here = None
    while (best := scores.best(1)[0]) != here:
        here = best
        neighbours = [point for point in lattice.neighbours(here) if point not in scores]
        if len(neighbours) > 2 * _MOST_STEPS:
            rougher.add(neighbours)
            neighbours = sorted(neighbours, key=rougher.__getitem__)[:_MOST_STEPS]
        scores.add(neighbours)
