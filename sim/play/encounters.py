"""Which of side b's groups are in each fight of an evening or a campaign."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from sim.errors import InputError, quoted, suggestion
from sim.systems.faults import Fault

from .cell import Group, Setup

MOST_ENCOUNTERS = 1000
MOST_FIGHTS_A_GAME = 100


def _lists_of_names(written: Any) -> Any:
    if not (isinstance(written, list | tuple) and all(isinstance(each, list | tuple) for each in written)):
        raise InputError('expected a list of groups for each fight, as in [["goons"], ["goons", "boss"]]')
    if len(written) > MOST_ENCOUNTERS:
        raise InputError(f"that is {len(written):,} encounters, and the limit is {MOST_ENCOUNTERS:,}")
    for number, names in enumerate(written, 1):
        if not names:
            raise InputError(f"encounter {number} is empty; name at least one of b's groups")
    return written


Encounters = Annotated[tuple[tuple[str, ...], ...], BeforeValidator(_lists_of_names)]


def groups_in(encounters: Encounters, setup: Setup) -> list[list[Group]]:
    return [_named(names, setup.groups_of("b")) for names in encounters]


def never_fought(encounters: Sequence[Sequence[Group]], setup: Setup) -> Iterator[str]:
    """A note for each of side b's groups that none of these encounters has."""
    met = {group.name for foes in encounters for group in foes}
    for group in setup.groups_of("b"):
        if group.name not in met:
            yield f"{group.name} is never fought: no encounter that comes up names it."


def _named(names: tuple[str, ...], foes: list[Group]) -> list[Group]:
    """The groups of an encounter. Their names match in any letter case, as keys do."""

    def plain(name: str) -> str:
        return " ".join(name.casefold().replace(".", " ").replace("_", " ").split())

    if not foes[0].is_named:
        raise Fault("encounters", "side b is one figure; give it named groups, such as [b.goons]")
    known, found = {plain(group.who.group): group for group in foes}, {}
    for name in names:
        if plain(name) not in known:
            hint = suggestion(name, [group.who.group for group in foes])
            raise Fault("encounters", f"side b has no group called {quoted(name)}; {hint}")
        if plain(name) in found:
            raise Fault("encounters", f"{quoted(name)} is twice in one encounter; for more of them, add another group")
        found[plain(name)] = known[plain(name)]
    return list(found.values())
