"""Search a lattice of choices for the point with the least miss."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import prod

import numpy as np

from sim.arrays import Floats

Point = tuple[int, ...]
"""A place on each axis."""

_TRY_ALL = 128
_GENERATIONS = 40


class Misses(dict[Point, float]):
    """The miss at each point tried. Points are scored in batches, so that workers stay busy, and never twice."""

    def __init__(self, score: Callable[[Sequence[Point]], Sequence[float]]) -> None:
        super().__init__()
        self._score = score

    def of(self, points: Iterable[Point]) -> list[float]:
        points = list(points)
        if new := [point for point in dict.fromkeys(points) if point not in self]:
            self.update(zip(new, self._score(new), strict=True))
        return [self[point] for point in points]

    def best(self, count: int) -> list[Point]:
        return sorted(self, key=self.__getitem__)[:count]


def survey(misses: Misses, sizes: Sequence[int], seed: int) -> None:
    """Try all of a small lattice, and search a large one by differential evolution."""
    if prod(sizes) <= _TRY_ALL:
        misses.of(product(*map(range, sizes)))
        return
    from scipy.optimize import Bounds, differential_evolution

    def score(places: Floats) -> Floats:
        return np.minimum(misses.of(map(tuple, places.T.astype(int).tolist())), 1e100)

    differential_evolution(
        score,  # type: ignore[arg-type]
        Bounds(0, np.array(sizes) - 1),
        integrality=[True] * len(sizes),
        popsize=max(5, 20 // len(sizes)),
        maxiter=_GENERATIONS,
        tol=0,
        rng=seed,
        polish=False,
        vectorized=True,
        updating="deferred",
    )


def descend(misses: Misses, starts: Sequence[Point], sizes: Sequence[int]) -> None:
    """From the best of `starts`, step to a better neighbour until there is none."""
    misses.of(starts)
    here = None
    while (best := misses.best(1)[0]) != here:
        here = best
        misses.of(_neighbours(here, sizes))


def _neighbours(point: Point, sizes: Sequence[int]) -> Iterator[Point]:
    """One step along each axis, and on a long axis longer steps too."""
    for axis, size in enumerate(sizes):
        for stride in (1, *(4**power for power in range(1, 8) if 4**power * 10 <= size)):
            for place in (point[axis] - stride, point[axis] + stride):
                if 0 <= place < size:
                    yield (*point[:axis], place, *point[axis + 1 :])
