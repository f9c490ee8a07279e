"""Long work runs in a thread and reaches the page as a stream of messages. It stops when the page stops listening."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from sim.errors import InputError, RunError
from sim.montecarlo import Simulator, Tallies
from sim.montecarlo.blocks import WORTH_WORKERS, PairedCells, effort_of
from sim.montecarlo.workers import cores, local_workers
from sim.study.files import files_closed
from sim.study.paths import Table

from .desk import Desk
from .page import complaint_about

_ALL_CORES = threading.Lock()


class Abandoned(Exception):
    """Nobody is waiting for this work any more."""


@dataclass
class StoppableSimulator(Simulator):
    """Plays a long run on workers, which are killed at once if it is `stopped`. A short one soon ends anyway."""

    stopped: Future[None] = field(default_factory=Future)

    def simulate(self, cases: Sequence[PairedCells], measures: Collection[str] | None = None) -> list[list[Tallies]]:
        def submit(*call: Any) -> SimpleNamespace:
            either = [self.stopped, workers.submit(*call)]
            return SimpleNamespace(result=lambda: next(as_completed(either)).result())

        if effort_of(cases) <= WORTH_WORKERS:
            return super().simulate(cases, measures)
        with _ALL_CORES, local_workers(cores()) as workers:
            return Simulator(SimpleNamespace(submit=submit), self.progress, self.engine).simulate(cases, measures)


async def streamed(work: Callable[[Desk, Simulator], Iterator[Table]], desk: Desk) -> AsyncIterator[str]:
    """A line of JSON for each message of the work. The last says `done`, so the page can tell an end from a break."""
    loop, messages = asyncio.get_running_loop(), asyncio.Queue[Table | None]()
    simulator = StoppableSimulator(1, lambda done, total: send({"progress": done / total}))

    def send(message: Table | None) -> None:
        if simulator.stopped.done():
            raise Abandoned
        loop.call_soon_threadsafe(messages.put_nowait, message)

    def play() -> None:
        with suppress(Abandoned), files_closed():
            try:
                for message in work(desk, simulator):
                    send(message)
                send({"done": True})
            except (InputError, RunError) as error:
                send({"fault": complaint_about(error)})
            finally:
                send(None)

    threading.Thread(target=play, daemon=True).start()
    try:
        while message := await messages.get():
            yield json.dumps(message) + "\n"
    finally:
        simulator.stopped.set_exception(Abandoned())
