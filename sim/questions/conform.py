"""The conformance test: every engine must play a ruleset's trials just as Python itself does."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.arrays import Array
from sim.engines import native
from sim.errors import InputError
from sim.montecarlo.pickling import Shipper
from sim.play import Cell, Piece, play
from sim.play.outcome import Outcome
from sim.plugins import registry
from sim.study import Cells, load
from sim.systems import System
from sim.systems.faults import NEEDED, Fault, checked
from sim.systems.fields import BadDeclaration
from sim.systems.figure import fields_of
from sim.systems.metrics import own_metrics

_TRIALS = 150
_FEW_TRIALS = 30


@dataclass(frozen=True)
class Conformance:
    ruleset: str
    played: dict[str, int]
    """The trials of each scenario that came out the same on every engine."""
    engines: list[str]
    slow: list[str]
    """Each line that leaves trials to Python."""
    left_out: list[str]

    def __repr__(self) -> str:
        *others, last = (f"{count} {noun}" for noun, count in self.played.items())
        agreed = f"{', '.join(others)} and {last} came out the same in Python and on {' and '.join(self.engines)}."
        heading = "Python plays the trials that come to these lines one at a time:"
        slow = [heading, *self.slow] if self.slow else ["Every rule that was played translates."]
        return "\n".join([f"{self.ruleset} conforms: {agreed}", *slow, *self.left_out])


def register(name: str, system: type[System]) -> None:
    """Make `system` a ruleset that studies can name. It plays a few trials first, to find any mistakes.

    Registering a name again replaces it.
    """
    before = dict(registry.RULESETS)
    registry.register(name, system)
    try:
        if _has_sound_defaults(system):
            common = {"ruleset": name, "max_rounds": 6}
            for study in ({"scenario": "battle", "a": {"two": {"count": 2}}, "b": {"one": {}}}, *_injuries(system, {})):
                play([Piece(Cells(load(common | study)).build()[0], 0, _FEW_TRIALS)], "python")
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
    """Play every scenario on every engine, and raise `InputError` at the first difference."""
    common = {"ruleset": ruleset, "trials": _TRIALS, "max_rounds": 20, "both": figure}
    system = type(Cells(load(common | {"scenario": "duel"})).build()[0].setup.rules)
    unusual = _unusual(system, figure)
    special = {} if "specials" in system.sheet.model_fields else {"specials": {"sweep": {"uses": 1, "targets": 2}}}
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
        {"scenario": "evening", "a": {"two": {"count": 2, **special}}, "b": {"two": {"count": 2}, "one": unusual}},
        {
            "scenario": "campaign",
            "a": unusual,
            "campaign": {
                "days": 21,
                "fights_per_game": 2,
                "stable": 2,
                "plays_at": ["never", *system.states[1:-1]][-1],
            },
        },
        *_injuries(system, harm),
    ]
    played: dict[str, int] = {}
    notes: dict[str, None] = {}
    outcomes, engines = [], ["numpy", "native"] if native.is_installed() else ["numpy"]
    for study in studies:
        learn_metrics(Cells(load(common | study)).build())
        cell = Cells(load(common | study)).build()[0]
        slow, outcome = compare_engines([Piece(cell, 0, cell.trials)], engines)
        notes |= dict.fromkeys(slow)
        outcomes += [outcome] if ("places", "state") in outcome.arrays else []
        played[cell.setup.scenario.noun] = played.get(cell.setup.scenario.noun, 0) + cell.trials
    pickle.loads(Shipper().pack(bool, cell))  # as a worker would get it
    left_out = list(_never_seen(system, outcomes))
    if system.harms and "cases" not in played:
        left_out.append(f"No injury case was played: give it a harm, with --harm {next(iter(system.harms))}=...")
    return Conformance(ruleset, played, engines, list(notes), left_out)


def _never_seen(system: type[System], outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Rules may mean this, but more often they have left something out."""
    if not any((each.places("down") & (each.places("state") < len(system.states) - 1)).any() for each in outcomes):
        yield "Nobody went down without being killed. A state does not take him out of a fight: me.down = True does."
    if not any((each.places("downtime")[each.places("hurt") & ~each.places("dead")] > 0).any() for each in outcomes):
        yield "Nobody lived to lose any time. To say how long he is out of play, set me.downtime in recover."


def compare_engines(pieces: Sequence[Piece], engines: Sequence[str]) -> tuple[list[str], Outcome]:
    """Hold each engine to Python in every result and field. Gives the lines left to Python, and the outcome."""
    system, slow = type(pieces[0].cell.setup.rules), dict[str, int]()
    outcome = play(pieces, "python", with_fields=True).outcome
    expected = _comparable(outcome, system)
    figures = np.repeat([cell.setup.figures for cell, _, _ in pieces], [stop - start for _, start, stop in pieces])
    for engine in engines:
        played = play(pieces, engine, with_fields=True)
        slow |= played.slow_lines()
        for name, values in _comparable(played.outcome, system).items():
            is_in_use = np.arange(values.shape[1])[:, None] < figures  # a smaller cell leaves some slots empty
            if len(differing := ((values != expected[name]) & is_in_use).any(axis=(0, 1)).nonzero()[0]):
                problem = f"{name} differs in trial {differing[0]}"
                raise InputError(f"{system.__name__} plays differently on {engine} and in Python ({problem})")
    return list(slow), outcome


def _comparable(outcome: Outcome, system: type[System]) -> dict[str, Array]:
    """Objects as text, since each engine has its own codes, and floats as their bits, but with only one NaN."""
    texts, fields, found = np.array([*map(repr, outcome.objects)], object), fields_of(system.figure), {}
    for (table, name), values in outcome.arrays.items():
        if table == "figures" and fields[name].kind is object:
            values = texts[values]
        elif values.dtype == float:
            values = np.where(np.isnan(values), np.nan, values).view(np.int64)
        found[f"{name} of the {table}"] = values
    return found


def learn_metrics(cells: Sequence[Cell]) -> bool:
    """Play a few trials to see what each metric without an annotation gives. Gives whether that changed any."""
    has_changed = False
    for system, cell in {type(cell.setup.rules): cell for cell in cells}.items():
        unknown = [each for each in own_metrics(system, cell.setup.scenario.fights) if not each.is_annotated]
        if before := [(each.is_share, each.choices) for each in unknown]:
            for metric in unknown:
                metric.forget()
            play([Piece(replace(cell, setup=replace(cell.setup)), 0, _FEW_TRIALS)], "python")
            for metric in unknown:
                metric.learn(system)
            has_changed |= before != [(each.is_share, each.choices) for each in unknown]
    return has_changed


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
