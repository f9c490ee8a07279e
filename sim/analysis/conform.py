"""The conformance test: batched, a ruleset must play every trial just as Python itself does."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engine import samples_from
from sim.engine.shipping import Shipper
from sim.errors import InputError
from sim.scenarios import Cell, Piece, play
from sim.scenarios.fates import Fates, own_metrics
from sim.scenarios.outcome import Outcome
from sim.study import Cells, load
from sim.study.checking import NEEDED, Fault, checked
from sim.systems import System, registry
from sim.systems.blame import slow_note, unlike_python
from sim.systems.fields import BadDeclaration

_TRIALS = 150
_FEW_TRIALS = 30


@dataclass(frozen=True)
class Conformance:
    ruleset: str
    played: dict[str, int]
    """The trials of each scenario that came out the same both ways."""
    slow: list[str]
    """A note on each function that does not batch."""
    left_out: list[str]

    def __repr__(self) -> str:
        *others, last = (f"{count} {noun}" for noun, count in self.played.items())
        agreed = f"{', '.join(others)} and {last} came out the same when played all at once and one by one."
        batching = self.slow or ["Every rule that was played runs for many trials at once."]
        return "\n".join([f"{self.ruleset} conforms: {agreed}", *batching, *self.left_out])


def register(name: str, system: type[System]) -> None:
    """Make `system` a ruleset that studies can name. It plays a few trials first, to find any mistakes.

    Registering a name again replaces it.
    """
    before = dict(registry.RULESETS)
    registry.register(name, system)
    try:
        if _has_sound_defaults(system):
            common = {"ruleset": name, "trials": _FEW_TRIALS, "max_rounds": 6}
            for study in ({"scenario": "battle", "a": {"two": {"count": 2}}, "b": {"one": {}}}, *_injuries(system, {})):
                _compare(Cells(load(common | study)).build()[0])
    except InputError:
        registry.RULESETS.clear()
        registry.RULESETS.update(before)
        raise


def _has_sound_defaults(system: type[System]) -> bool:
    """Whether a study can leave out every setting and key. A default that no study could give is an error."""
    for model, owner in ((system, system), (system.sheet, system.figure)):
        try:
            checked(model, {}, ())
        except Fault as fault:
            if fault.problem == NEEDED:
                return False
            raise BadDeclaration(fault.path[0] if fault.path else "", f"the default of {fault}", owner) from None
    return True


def conform(ruleset: str, figure: Mapping[str, Any], harm: Mapping[str, Any]) -> Conformance:
    """Play every scenario batched and by Python itself, and raise `InputError` at the first difference."""
    common = {"ruleset": ruleset, "trials": _TRIALS, "max_rounds": 20, "both": figure}
    system = type(Cells(load(common | {"scenario": "duel"})).build()[0].setup.rules)
    unusual = _unusual(system, figure)
    tactics = {"front": 3, "b": {"targeting": "weakest", "breaks_at": 0.6, "holds": 0.5, "if_beaten": "abandoned"}}
    studies: list[dict[str, Any]] = [
        {"scenario": "duel"},
        {"scenario": "duel", "b": unusual, "care": {"level": "rest", "delay_hours": 48}, "horizon_days": 10},
        {
            "scenario": "battle",
            "a": {"one": unusual, "two": {"count": 2}},
            "b": {"four": {"count": 4}},
            "battle": tactics,
        },
        {"scenario": "campaign", "a": unusual, "campaign": {"days": 21, "fights_per_game": 2, "stable": 2}},
        *_injuries(system, harm),
    ]
    played: dict[str, int] = {}
    notes: dict[str, None] = {}
    outcomes = []
    for study in studies:
        cell = Cells(load(common | study)).build()[0]
        slow, outcome = _compare(cell)
        notes |= dict.fromkeys(slow)
        outcomes.append(outcome)
        played[cell.setup.scenario.noun] = played.get(cell.setup.scenario.noun, 0) + cell.trials
    pickle.loads(Shipper().pack(bool, cell))  # as a worker would get it
    left_out = list(_never_seen(system, [each.fates for each in outcomes if isinstance(each, Outcome)]))
    if system.harms and "cases" not in played:
        left_out.append(f"No injury case was played: give it a harm, with --harm {next(iter(system.harms))}=...")
    return Conformance(ruleset, played, list(notes), left_out)


def _never_seen(system: type[System], fates: Sequence[Fates]) -> Iterator[str]:
    """Rules may mean this, but more often they have left something out."""
    if not any((each.down & (each.state < len(system.states) - 1)).any() for each in fates):
        yield "Nobody went down without being killed. A state does not take him out of a fight: me.down = True does."
    if not any((each.downtime[each.hurt & ~each.dead] > 0).any() for each in fates):
        yield "Nobody lived to lose any time. To say how long he is out of play, set me.downtime in recover."


def _compare(cell: Cell) -> tuple[list[str], Any]:
    """Gives a note on each function that does not batch, and the outcome."""
    system, pieces = type(cell.setup.rules), [Piece(cell, 0, cell.trials)]
    batched, plain = play(pieces), play(pieces, singly=True)
    ours, pythons = samples_from(cell.setup, batched.outcome), samples_from(cell.setup, plain.outcome)
    for name, sample in ours.items():
        one, other = sample.by_trial().astype(float), pythons[name].by_trial().astype(float)
        if len(differing := np.flatnonzero((one != other) & ~(np.isnan(one) & np.isnan(other)))):
            raise unlike_python(system, batched.slow, f"{name} differs in trial {differing[0]}")
    _learn_metrics(cell, batched.outcome)
    return [slow_note(each) for each in batched.slow], batched.outcome


def learn_metrics(cells: Sequence[Cell]) -> bool:
    """Play a few trials of any ruleset with a metric whose kind is not yet known. Gives whether there was one."""
    by_system = {type(cell.setup.rules): cell for cell in cells}.values()
    unknown = [cell for cell in by_system if any(each.is_share is None for each in own_metrics(cell.setup))]
    for cell in unknown:
        _learn_metrics(cell, play([Piece(cell, 0, _FEW_TRIALS)]).outcome)
    return bool(unknown)


def _learn_metrics(cell: Cell, outcome: Any) -> None:
    """A metric without an annotation is a share if it gives a `bool`."""
    for metric in own_metrics(cell.setup):
        if metric.is_share is None and isinstance(outcome, Outcome):
            metric.is_share = bool(outcome.own[metric.name].dtype == bool)
            cell.setup.forget_measures()


def _injuries(system: type[System], given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The harm that was given, or else each kind that has defaults or a catalogue to take one from."""
    if given:
        yield {"scenario": "injury", **given}
    for name, model in () if given else system.harms.items():
        catalogue = list(getattr(model, "catalogue", ()))
        with suppress(ValueError):
            model.model_validate(written := catalogue[len(catalogue) // 2] if catalogue else {})
            yield {"scenario": "injury", name: written}


def _unusual(system: type[System], figure: Mapping[str, Any]) -> dict[str, Any]:
    """Keys that switch on what a figure's defaults leave off."""
    keys: dict[str, Any] = {}
    for name, field in system.sheet.model_fields.items():
        if name not in figure and name not in system.ignores and field.default in (False, 0):
            with suppress(ValueError):
                system.sheet.model_validate({**figure, **keys, name: (value := field.default is False or 1)})
                keys[name] = value
    return keys
