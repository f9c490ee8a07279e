"""The conformance test: what must be true of any system, ours or a user's."""

import pickle
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sim.arrays import Bits, Ints, Numbers
from sim.dice import Record
from sim.engine import Engine, samples_of
from sim.scenarios import Cell, Piece, Who
from sim.study import Study, load

from .run import Run, run

_TRIALS, _REPLAYS = 300, 12


class _Audit(Record):
    """A record that also counts how often each roll is made."""

    def __init__(self) -> None:
        super().__init__()
        self.made: Counter[tuple[str, str, int]] = Counter()

    def rolled(self, rows: Ints, keys: Bits, what: str, dice: Sequence[str], results: Numbers) -> Numbers:
        self.made.update((self._when, what, key) for key in keys.tolist())
        return super().rolled(rows, keys, what, dice, results)


def conform(ruleset: str, figure: Mapping[str, Any], harm: Mapping[str, Any]) -> list[str]:
    """Play every scenario with these rules, and give what is wrong with them."""
    common = {"ruleset": ruleset, "trials": _TRIALS, "max_rounds": 20, "both": figure}
    sides = {"a": {"few": {"count": 2}}, "b": {"many": {"count": 3}}}
    studies: dict[str, dict[str, Any]] = {
        "duel": {"scenario": "duel"},
        "battle": {"scenario": "battle", **sides, "battle": {"front": 2}},
        "campaign": {"scenario": "campaign", "campaign": {"days": 21, "fights_per_game": 2, "stable": 2}},
        "duel at rest": {"scenario": "duel", "care": {"level": "rest", "delay_hours": 48}, "horizon_days": 10},
        **({"injury": {"scenario": "injury", **harm}} if harm else {}),
    }
    return [f"{name}: {fault}" for name, study in studies.items() for fault in _faults(load(common | study))]


def _faults(study: Study) -> Iterator[str]:
    found = run(study, Engine(workers=1))
    yield from broken_laws(found)
    yield from _replay_faults(found.cells[0])


def broken_laws(found: Run) -> Iterator[str]:
    """The laws that tie a figure's metrics together, in any run."""
    for cell, estimates in zip(found.cells, found.estimates, strict=True):
        values: dict[Who, dict[str, dict[str | int, float]]] = {}
        for name, each in estimates.items():
            measure = cell.setup.metrics[name].measure
            if each.value is None:
                continue
            if not (np.isfinite(each.value) and each.value >= measure.least):
                yield f"{name} is {each.value}; it must be a finite number, and not below {measure.least:g}"
            values.setdefault(measure.who, {}).setdefault(measure.what, {})[measure.which] = each.value
        for who, own in values.items():
            if "state" not in own:
                continue
            hurt, down, dead, unhealed = (own[what][""] for what in ("hurt", "down", "dead", "unhealed"))
            killed, ready = own["state"]["dead"], list(own.get("ready_by", {}).values())
            laws = {
                "the states sum to 1": abs(sum(own["state"].values()) - 1) < 1e-9,
                "the dead are down": killed <= down,
                "the dead stay dead": killed <= dead,
                "only the hurt go down or die": max(down, dead) <= hurt,
                "ready_by never falls": ready == sorted(ready),
                "nobody is counted twice": max(ready, default=0) + unhealed + dead <= 1 + 1e-9,
            }
            yield from (f"for {who.path or who.words}, it is not so that {law}" for law in laws if not laws[law])


def _replay_faults(cell: Cell) -> Iterator[str]:
    """A trial played alone, as a worker would get it, must be the trial that it was in a block."""
    from loky.backend.reduction import dumps

    together = {name: sample.by_trial() for name, sample in samples_of([Piece(cell, 0, _TRIALS)]).items()}
    sent = pickle.loads(dumps(cell))
    for trial in range(_REPLAYS):
        audit = _Audit()
        alone = samples_of([Piece(sent, trial, trial + 1)], watcher=audit)
        for (_, what, _), times in audit.made.most_common(1):
            if times > 1:
                yield f"the roll {what!r} is made twice with the same dice; name them apart, or move on with at()"
                return
        for name, sample in alone.items():
            if not np.allclose(sample.by_trial()[0], together[name][trial], rtol=1e-9, equal_nan=True):
                yield f"trial {trial} has another {name} when played alone; use only the figures' own dice and rows"
                return
