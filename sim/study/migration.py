"""Turn a result saved in format 1 into a study that gives its own figures again under today's defaults.

To keep a default that has changed since, add a line to `OLD_DEFAULTS`.
"""

import os
import pathlib
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sim.play.tactics import SIDES
from sim.systems import Model
from sim.systems.faults import checked
from sim.systems.model import gear_of
from sim.systems.spelling import letters

from .axes import by_path
from .paths import Path, Table, find, folded, names_a_roster, opened, split, texts_in, tidied, without_dots
from .rosters import Line, ParsedRoster, Roster, RosterFile, read_roster, reader_of
from .rosters.columns import vocabulary
from .rosters.weapons import WeaponReader
from .schema import Schema
from .study import Study

OLD_DEFAULTS: dict[str, Any] = {
    "max_rounds": 240,
    "campaign.quorum": 1,
    "rules.rating_from_mdc": False,
    "rules.scale_pierces_hide": False,
    "rules.heal_by_essence": False,
}
"""Each key whose default has changed, with the value that it had in format 1."""


class SavedRun(Model):
    """What a result says of its own run, besides the study."""

    change: dict[str, Any] = {}
    notes: list[str] = []
    rosters: dict[str, dict[str, str]] = {}


def migrated(meta: Table, loaded: Study) -> Table:
    """A format 1 `meta`, with all that was a default or a guess written out. `loaded` is its study as it stands."""
    changed = replace(loaded, pins=loaded.pins | opened(meta.get("change")))
    by_variant = [[*changed.pinned({"variant": each.name}).schemas()] for each in loaded.options.variants]
    schemas = [*loaded.schemas(), *changed.schemas()]
    meta = deepcopy(meta)
    study = meta["study"]
    run = checked(SavedRun, {name: meta[name] for name in SavedRun.model_fields if name in meta}, ("meta",))
    if os.path.isabs(study.get("title", "")):
        study["title"] = os.path.basename(study["title"])
    for name, value in OLD_DEFAULTS.items():
        if _can_hold(study, split(name), schemas):
            _write(study, split(name), value)
            continue
        for variant, own in zip(study.get("variants", []), by_variant, strict=True):  # they may differ in family
            if _can_hold(study, split(name), own):
                variant.setdefault("set", {}).setdefault(name, value)
    if "change" in meta or "match" in study.get("tune", {}):
        study["exact_ratios"] = True
    if "tune" in study:
        study["thorough_search"] = True
    for path, holder, key in texts_in(meta):
        if "battle" in path and path[-1] == "targeting" and letters(holder[key]) == "weakest":
            holder[key] = "worst_state"
    for name, value in _values(meta):
        if names_a_roster(value) and folded(name) not in ("sweep", "set"):
            _keep_roster(name, value, study, run, schemas[0])
    _keep_added_groups(meta, run, schemas[0])
    return meta


def _values(meta: Table) -> Iterator[tuple[str, Any]]:
    """Every path that a result gives a value, with each of its values."""
    study, tune = meta["study"], meta["study"].get("tune", {})
    variants = [variant.get("set", {}) for variant in study.get("variants", [])]
    for table in (study, *variants, study.get("set", {}), meta.get("change", {}), tune.get("match", {})):
        yield from table.items()
    for name, values in (*by_path(study.get("sweep", {})), *by_path(tune.get("vary", {}))):
        yield from ((name, value) for value in (values if isinstance(values, list) else [values]))


def _write(study: Table, path: Path, value: Any) -> None:
    """Give a key a value unless the study does, in whatever letter case it wrote its tables."""
    if find(tidied({name: each for name, each in study.items() if split(name)[0] == path[0]}), path) is None:
        for step in path[:-1]:
            study = study.setdefault(next((name for name in study if folded(name) == step), step), {})
        study[path[-1]] = value


def _can_hold(study: Table, path: Path, schemas: Sequence[Schema]) -> bool:
    """A key is written only where it is read, since a study may not hold a setting that its rules lack."""
    if path[0] == "rules":
        owners = [schema.system for schema in schemas if path[1] in schema.system.model_fields]
        in_a_file = any(find(each["settings"], path[1:]) is not None for each in study.get("rulesets", {}).values())
        return bool(owners) and not in_a_file and all(schema.is_kin(owners[0]) for schema in schemas)
    return not all(schema.ignores(path[0]) for schema in schemas)


def _keep_added_groups(meta: Table, run: SavedRun, schema: Schema) -> None:
    """A path into a group that the side did not have used to add that group. Now a whole table must."""
    study, tune = meta["study"], meta["study"].get("tune", {})

    def added(table: Table) -> dict[Path, str]:
        """Each new group that these changes name, and how they spell it."""
        paths = [split(name) for name in table]
        groups = [path[:2] for path in paths if path[1:] and path[0] in SIDES and schema.is_grouped(path[0])]
        groups = [each for each in groups if each[1] not in (*known(each[0]), *RosterFile.model_fields)]
        return {group: next((name for name in table if split(name) == group), ".".join(group)) for group in groups}

    def known(side: str) -> list[str]:
        written = next((each for name, each in study.items() if folded(name) == side), None)
        return [folded(without_dots(name)) for name in (*opened(written), *run.rosters.get(side, ()))]

    for path in added(dict(by_path(study.get("sweep", {})))):
        _write(study, path, {})
    variants = [variant.get("set", {}) for variant in study.get("variants", [])]
    for table in (*variants, study.get("set", {}), meta.get("change", {}), tune.get("match", {})):
        table |= {name: dict(opened(table.get(name))) for name in added(table).values()}
    vary = dict(by_path(tune.get("vary", {})))
    for name in added(vary).values():
        tune["vary"] = vary
        vary[name] = [dict(opened(each)) for each in vary.get(name, [None])]


def _keep_roster(at: str, line: Table, study: Table, run: SavedRun, schema: Schema) -> None:
    """Rewrite a roster's line, in place, so that it is read as the result says that it was."""
    path, spelled = split(at), [name for name in line if folded(name) in RosterFile.model_fields]
    source = checked(RosterFile, {folded(name): line[name] for name in spelled}, path)
    is_swept = study.get("sweep", {}).get(at) is line
    lines = source.lines or study.get("rosters", {}).get(source.model_dump_json(exclude_defaults=True))
    if not lines:  # something else took its place, so it was never read
        return
    is_a_side = len(path) == 1 and path[0] in schema.scenario.sides
    row_type = schema.figures_of(path[0]) if is_a_side else schema.rows_at(path)
    played = run.rosters.get(at) or run.rosters.get(path[0], {})
    kept: Table = (
        source.model_dump(exclude_defaults=True) | {"lines": lines} | ({"bonuses": "extra"} if row_type.conduct else {})
    )

    def roster() -> Roster:
        return read_roster(checked(RosterFile, kept, path), pathlib.Path(), at, is_a_side and not is_swept)

    first = roster()
    columns = kept["columns"] = _unused_columns(first.file, first.header, run.notes) | source.columns
    parsed = ParsedRoster(roster(), row_type)
    for column, heading in enumerate(first.header.cells):  # it was not unused, so it was read
        is_unread = column not in (*parsed.names, first.name_column) and letters(heading) not in map(letters, columns)
        if is_unread and letters(heading) in vocabulary(row_type.model):
            columns[heading] = heading
    parsed = ParsedRoster(roster(), row_type)

    rows = [row for row in parsed.roster.rows if first.name_of(row) in played or source.unreadable == "refuse"]
    more = [_old_guesses(row, parsed, played.get(first.name_of(row), "")) for row in rows]
    added = {f"{name} as saved": name for cells in more for name in cells}
    width = len(first.header.cells)
    kept["columns"] = columns | added
    kept["lines"] = [[first.header.number, [*first.header.cells, *added]]]
    for row, cells in zip(rows, more, strict=True):
        extra = [cells.get(name, "") for name in added.values()]
        kept["lines"].append([row.number, [*map(row.cell, range(width)), *extra]])
    for name in spelled:
        del line[name]
    line |= kept


def _unused_columns(file: str, header: Line, notes: Sequence[str]) -> dict[str, str]:
    """The headings that a result's notes list as unused. If it read one file in two ways, both notes must."""
    lead = f"Unused columns in {file}: "
    lists = [f", {note[len(lead) : -1]}, " for note in notes if note.startswith(lead)]
    bare = [letters(heading) for heading in header.cells]
    own = [each for each in lists if any(f", {heading}, " in each for heading in header.cells)]
    unused = [heading for heading in header.cells if own and all(f", {heading}, " in each for each in own)]
    unused += [""] * ("" in header.cells)
    return {heading: "notes" for heading in unused if not letters(heading) or bare.count(letters(heading)) == 1}


def _old_guesses(row: Line, parsed: ParsedRoster, read_as: str) -> dict[str, str]:
    """Cells that say outright what format 1 made of a row. Some are changed in place, and the others are new."""
    cells, table = {}, parsed.tables.get(row.number, {})
    problem = parsed.problems[row.number].text if row.number in parsed.problems else ""
    is_a_helmet = "as a helmet does" in problem
    for column, name in parsed.names.items():
        kind, text = name.rpartition(".")[2], row.cell(column)
        if kind in ("is_mega", "mega_damage", "sdc_damage") and text == "1" and re.search(r"(^|\()1, ", read_as):
            row.cells[column] = ("1 S.D.C." if kind == "sdc_damage" else "1 M.D.") if "damage" not in table else text
        elif name == "armor.preset" and (is_a_helmet or getattr(table.get("armor"), "label", False)):
            # Named armor is now new armor. Its numbers used to go on top of what he wore.
            row.cells[column], cells["notes"], cells["armor.type"] = "", text, "worn"
    if is_a_helmet and not parsed.row_type.conduct:
        cells["layered"] = "no"
    # A weapon's name, or the heading above it, used to say nothing of its kind.
    titles = {"": (parsed.row_type.model, parsed.roster.name_of(row))}
    for column, name in parsed.names.items():
        if name == "weapon.preset" and row.cell(column):
            titles["weapon."] = gear_of(parsed.row_type.model)["weapon"], parsed.roster.header.cell(column)
    for prefix, (model, title) in titles.items():
        if isinstance(reader := reader_of(model), WeaponReader) and reader.meanings(title) and read_as:
            cells[f"{prefix}type"] = "hand weapon" if ", melee" in read_as else "gun or bow"
    return cells
