"""The default answer to a battle or a party's campaign: one table, with a row for each group of side a."""

from collections.abc import Callable

from sim.analysis import Findings
from sim.analysis.labels import label
from sim.analysis.leading import NEXT_GAME, Party
from sim.scenarios import Cell, Metric

from .views import Grid

_FATES = {
    "rescued": "are rescued, and get the party's care",
    "abandoned": "get a bed and no doctor",
    "killed": "are killed",
}


def party_grid(findings: Findings, party: Party, entry: Callable[[Cell, Metric], str]) -> Grid:
    """In a sweep, each cell's rows begin with its place and with how the party as a whole did."""
    labels, axes = findings.labels, findings.varied
    whole = party.whole[:1] if axes else []
    first = next(iter(party.groups.values()))
    columns = ["ready for the next game" if each.what == "ready_by" else labels.column(each) for each in first]
    rows = []
    for cell in findings.cells:
        lead = [*(label(cell.labels[axis]) for axis in axes), *(entry(cell, each) for each in whole)]
        for group in cell.setup.groups:
            if group.side == "a":
                name = group.who.group if group.size == 1 else f"{group.who.group} (each of {group.size})"
                rows.append([*lead, name, *(entry(cell, each) for each in party.groups[group.who.group])])
                lead = [""] * len(lead)
    wholes = [labels.column(each) for each in whole]
    return Grid([*map(labels.path, axes), *wholes, "who", *columns], rows, [*wholes, *columns])


def party_note(findings: Findings, party: Party) -> str:
    """What the columns count, and what was assumed of the fallen."""
    is_battle = any(each.what == "ready_by" for each in next(iter(party.groups.values())))
    counted = (
        f"The next game is {NEXT_GAME} days on."
        if is_battle
        else "Hurt, dies and left behind are for each game played."
    )
    fates = dict.fromkeys(cell.setup.battle.a.if_beaten for cell in findings.cells)
    fallen = " or ".join(f'{_FATES[each]} (if_beaten = "{each}")' for each in fates)
    return (
        f"Days out is the average for one who is hurt and lives. {counted} Those left behind in a lost fight {fallen}."
    )
