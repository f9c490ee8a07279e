"""Play cells wherever is best, and merge what comes back."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import uuid4

from sim.engines import checked_engine
from sim.errors import InputError
from sim.play import Cell
from sim.study.cells import refuse_too_many

from .blocks import WORTH_WORKERS, PairedCells, Tallies, blocks_of, effort_of, play_block
from .workers import MOST_WORKERS, cores, dask_workers, in_order, local_workers


@dataclass
class Simulator:
    workers: Any = None
    """A number of local processes, an `Executor` or a Dask client. By default all cores, for a run big enough."""
    progress: Callable[[int, int], None] | None = None
    """Called with the trials done and the trials in all, as a run goes."""
    engine: str = "auto"
    trials: int = 0
    """How many it has played."""
    _effort: float = 0

    def __post_init__(self) -> None:
        checked_engine(self.engine)
        is_count = isinstance(self.workers, int) and 1 <= self.workers <= MOST_WORKERS
        if not (self.workers is None or is_count or hasattr(self.workers, "submit")):
            raise InputError(f"workers must be from 1 to {MOST_WORKERS}, not {self.workers!r}")

    def simulate(self, cases: Sequence[PairedCells], measures: Collection[str] | None = None) -> list[list[Tallies]]:
        """The tallies of each cell of each case. They merge in block order, so no choice of workers changes them."""
        total, done = sum(cell.trials for case in cases for cell in case), 0
        refuse_too_many(total)
        self._effort += effort_of(cases)
        play = partial(play_block, measures=measures, engine=self.engine, run=uuid4())
        merged: list[list[Tallies]] = [[] for _ in cases]
        with self._executor() as pool:
            blocks = blocks_of(cases, pool[1] if pool else 1)
            for block, results in in_order(*pool, play, blocks) if pool else ((each, play(each)) for each in blocks):
                for part, new in zip(block.parts, results, strict=True):
                    old = merged[part.number]
                    merged[part.number] = [so_far.merged(more) for so_far, more in zip(old, new, strict=False)] or new
                    done += (part.stop - part.start) * len(part.case)
                if self.progress:
                    self.progress(done, total)
        self.trials += total
        return merged

    def tally(self, cells: Sequence[Cell], measures: Collection[str] | None = None) -> list[Tallies]:
        """The tallies of cells that are paired with no others."""
        return [tallies for (tallies,) in self.simulate([[cell] for cell in cells], measures)]

    @contextmanager
    def _executor(self) -> Iterator[tuple[Executor, int] | None]:
        if hasattr(self.workers, "get_executor"):
            with dask_workers(self.workers) as pool:
                yield pool
        elif hasattr(self.workers, "submit"):
            yield self.workers, cores()
        elif (count := self.workers or (cores() if self._effort > WORTH_WORKERS else 1)) > 1:
            with local_workers(count) as executor:
                yield executor, count
        else:
            yield None
