"""What a study can say of any figure under any rules, and whether a side is one figure or named groups."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from sim.errors import nearest, quoted
from sim.play.tactics import MOST_A_SIDE
from sim.systems import Care, Entry, Model, System, key
from sim.systems.faults import Fault
from sim.systems.figure import GROUP_KEYS
from sim.systems.house.counters import Count
from sim.systems.model import gear_of

from .paths import Table, folded, names_a_roster, opened


def _or_unlimited(written: Any) -> Any:
    return None if folded(written) == "unlimited" else written


class Conduct(Entry):
    """When a figure runs and whom he tends. `conduct_of` fits it to a ruleset, and adds his specials and counters."""

    headings = {"withdraws_at": "withdraws, flees at, retreats at"}

    withdraws_at: str = key("never", "A state of the ruleset. He flees once his own is this or worse")
    tends: Care | None = key(None, "Keys of `[care]`, which his side gets if he is not down after the fight")

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        table = super().expand(written)
        return table | {"tends": care_keys(table.get("tends")) or None}


class GroupConduct(Conduct):
    """A named group's conduct, and its size."""

    headings = {"count": "qty, quantity, how many"}

    count: int = key(1, "How many figures the group has", ge=1, le=MOST_A_SIDE)


class SpecialUse(Model):
    """The keys of a special that are not the figure's own."""

    uses: Annotated[Annotated[int, Field(ge=0, le=1000)] | None, BeforeValidator(_or_unlimited)] = key(
        "unlimited", "How often he can use it in a game"
    )
    targets: int = key(1, "How many different foes it is played against", ge=1, le=MOST_A_SIDE)


@lru_cache(maxsize=256)
def conduct_of(system: type[System], is_group: bool, counters: tuple[str, ...]) -> type[Conduct]:
    """With this ruleset's states and its keys of `[care]`. A plugin's own key beats one of the same name here."""
    states = Literal[("never", *system.states)]  # type: ignore[valid-type]
    keys: dict[str, Any] = {"withdraws_at": (states, "never"), "tends": (system.care | None, None)}
    others: dict[str, Any] = {"specials": (dict[str, dict[str, Any]], {})} | dict.fromkeys(
        counters, (Count | None, None)
    )
    keys |= {name: key for name, key in others.items() if name not in system.sheet.model_fields}
    base = GroupConduct if is_group else Conduct
    return create_model(base.__name__, __base__=base, **keys)


def care_keys(tends: Any) -> Table:
    """`tends` as a table. It may be written as a spreadsheet's cell would have it, or as `none`.

    >>> care_keys("Medic 6, delay hours = 0.5")
    {'medic': '6', 'delay_hours': '0.5'}
    """
    own = dict(opened(tends))
    text, keys = str(own.pop("preset", "none")), {}
    for part in [] if folded(text) in ("none", "no", "false") else re.split("[,;]", text.strip("{ }")):
        name, _, value = " ".join(re.sub("""[=:"']""", " ", part).split()).rpartition(" ")
        if not name:
            raise Fault("tends", f"expected keys of [care], such as {{ delay_hours = 0 }}, not {quoted(text)}")
        keys[folded(name)] = value
    return keys | own


def is_figures_key(name: str, value: Any, sheet: type[Entry]) -> bool:
    """Whether this line of a side's table is about one figure. `hero = false` is, and `[a.hero]` is a group."""
    if name in ("tends", "specials") or name in gear_of(sheet):
        return True
    return not isinstance(value, dict) and (name in sheet.model_fields or name in GROUP_KEYS)


def names_groups(side: Any, sheet: type[Entry]) -> bool:
    """Whether a side that could be a lone figure is written as named groups. `[a.wepon]` is only a slip."""
    if not isinstance(side, Mapping):
        return False
    return names_a_roster(side) or any(
        (isinstance(value, dict) or sheet.listed(value) is not None)
        and not is_figures_key(name, value, sheet)
        and not nearest(name, [*gear_of(sheet), "tends", "specials", "preset"], cutoff=0.8)
        for name, value in side.items()
    )
