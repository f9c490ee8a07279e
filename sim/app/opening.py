"""Put a study on the desk: its ruleset files, rosters and pins become plain tables that the form can show."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from sim.errors import InputError
from sim.play import SCENARIOS
from sim.study import Cells, Study, load
from sim.study.axes import changes_of
from sim.study.examples import example_text
from sim.study.files import parse_toml
from sim.study.paths import Labelled, Patch, Table, folded, names_a_roster, opened, overlay, split, tidied, without_dots
from sim.study.rosters import ParsedRoster, RosterFile, parse_roster
from sim.study.schema import Schema

from .desk import CALLED, Desk, refuse_too_big

_KEPT = ("title", "about", "variants", "targets", "tune", "exact_ratios", "thorough_search")
EXAMPLES = {
    "Palladium": ("rifts-bandits", "rifts-party", "rifts-dragon", "rifts-evening", "rifts-year", "duel", "downtime"),
    "Shadowrun": ("shadowrun-run", "shadowrun-party", "shadowrun-team", "shadowrun-duel", "shadowrun-care"),
}


def study_in(text: str) -> Study:
    return load(parse_toml(text))


@cache
def example_titles() -> dict[str, dict[str, str]]:
    """By game, and then by name."""
    return {game: {name: study_in(example_text(name)).title for name in own} for game, own in EXAMPLES.items()}


def desk_of(study: Study) -> Desk:
    """Refuses a study that could not be run."""
    refuse_too_big(study)
    first = Cells(study).build()[0]
    ruleset = study.ruleset(first.ruleset)
    scenario = next(name for name, each in SCENARIOS.items() if type(first.setup.scenario) is each)
    tables = tidied(study.written)
    schema = Schema(SCENARIOS[scenario], ruleset.system, counters=study.counters()).for_sides(tables, [])
    names = {folded(group.who.group): group.who.group for group in first.setup.groups}

    for side in schema.scenario.sides:
        if names_a_roster(tables.get(side)):
            tables[side] = _side_from_roster(study, side, tables[side], schema)
    for change in changes_of(study.pins):
        tables = schema.changed(tables, change)
    tables |= {"scenario": scenario, "ruleset": ruleset.extends}

    resolved = study.resolved()
    if any(path == ("ruleset",) for axis in study.axes for path in axis.paths):
        tables["rulesets"] = resolved.get("rulesets", {})
    else:
        tables["rules"] = ruleset.changed(tables.get("rules", {})).settings
    for axis in study.axes:  # so that there is still a blow once it is no longer varied
        if axis.name in schema.system.harms and not axis.roster:
            tables.setdefault(axis.name, axis.labels[0])
    written = {name: resolved[name] for name in _KEPT if name in resolved} | _plain(tables)
    written["sweep"] = {".".join(split(axis)): values for axis, values in resolved.get("sweep", {}).items()}
    for side in schema.scenario.sides:
        if schema.is_grouped(side):
            written[side] = {names.get(name, name): figure_table(each) for name, each in tables[side].items()}
        else:
            written[side] = figure_table(tables.get(side, {}))
    desk = Desk(study=written)
    for path, name in study.options.called.items():
        side, *keys = (names.get(step, step) for step in split(path))
        if side in schema.scenario.sides and (not schema.is_grouped(side) or next(iter(keys), "") in written[side]):
            desk.write((side, *keys, CALLED), name)
    return desk


def groups_of(parsed: ParsedRoster) -> Table:
    """The rows of a roster that can be read, as named groups."""
    rows = [row for row in parsed.roster.rows if row.number in parsed.tables]
    return {tidy_name(parsed.roster.name_of(row)): parsed.tables[row.number] for row in rows}


def tidy_name(text: str) -> str:
    """A typed name without its dots, which must leave something."""
    if not (name := without_dots(text)):
        raise InputError("this needs a name")
    return name


def figure_table(written: Any) -> Table:
    """A figure as the form holds him. A change to gear that he already has becomes a dotted key."""
    table = _name_in(written)
    for name, value in opened(written).items():
        if name == "specials":
            table[name] = {special: figure_table(keys) for special, keys in value.items()}
        elif isinstance(value, Mapping) and (isinstance(value, Patch) or "preset" in value):
            table |= {name if key == "preset" else f"{name}.{key}": each for key, each in _plain(value).items()}
        elif isinstance(value, str) and re.fullmatch("-?[0-9]{1,15}", value):  # as a roster has its numbers
            table[name] = int(value)
        else:
            table[name] = _plain(value)
    return table


def _side_from_roster(study: Study, side: str, written: Table, schema: Schema) -> Table:
    line, others = RosterFile.apart(written)
    parsed = parse_roster(study.side_roster(side, RosterFile.model_validate(line)), schema.figures_of(side))
    groups = {folded(name): table for name, table in groups_of(parsed).items()}
    if not schema.is_grouped(side):
        return overlay(next(iter(groups.values())), others)
    return overlay(groups, {name: Patch(opened(value)) for name, value in others.items()})


def _plain(value: Any) -> Any:
    return _name_in(value) | {key: _plain(each) for key, each in value.items()} if isinstance(value, Mapping) else value


def _name_in(written: Any) -> Table:
    is_named = isinstance(written, Labelled) and written.label not in ("", written.get("preset"))
    return {CALLED: written.label} if is_named else {}
