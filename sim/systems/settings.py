"""A ruleset's settings: each with its meaning, its basis and its other readings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import Field

from .contract import System
from .model import Model, table_of

Basis = Literal["text", "canon", "assumed", "house"]


def setting(
    default: Any,
    about: str,
    *,
    basis: Basis | Mapping[Any, Basis] = "assumed",
    readings: Sequence[Any] = (),
    when: Mapping[str, Any] | None = None,
    fights_only: bool = False,
    circumstance: bool = False,
    **limits: Any,
) -> Any:
    """Declare a setting of a ruleset.

    `basis` says where the value comes from, by value if that differs between rulesets. `readings` are the other
    defensible values. `when` names the settings that must hold for this one to be read. A `circumstance`, such
    as the range, describes the fight and is no rule, so it holds with a house rule and without it.
    """
    facts: dict[str, Any] = {"basis": basis, "readings": readings, "when": when or {}, "fights_only": fights_only}
    return Field(default, description=about, json_schema_extra=facts | {"circumstance": circumstance}, **limits)


@dataclass(frozen=True)
class Setting:
    """One setting of one ruleset, as it stands."""

    path: str
    value: Any
    about: str
    basis: Basis
    readings: tuple[Any, ...]
    when: Mapping[str, Any]
    fights_only: bool
    choices: tuple[Any, ...] = ()
    """All that it can be, if its type lists them."""
    circumstance: bool = False

    def why_unread(self, rules: Model, fights: bool) -> str | None:
        """What keeps these rules from reading the setting, in a scenario with or without fights, if anything does."""
        for name, needed in self.when.items():
            if getattr(rules, name) != needed:
                return f"it counts only when {name} is {str(needed).lower()}"
        return "it is read only in a fight" if self.fights_only and not fights else None


def unread_keys(system: System | type[System], fights: bool) -> list[str]:
    """The keys of a figure that these rules never read, in a scenario with or without fights."""
    return [*system.ignores, *(() if fights else system.fight_keys)]


def unread_care(system: type[System]) -> list[str]:
    """The keys of `[care]` that these rules never read."""
    return [path.removeprefix("care.") for path in system.ignores if path.startswith("care.")]


def settings_of(rules: Model, prefix: str = "") -> Iterator[Setting]:
    """Every setting, in the order declared. A table whose keys have their own basis counts key by key."""
    values = rules.model_dump(mode="json")
    for name, field in type(rules).model_fields.items():
        if isinstance(rules, System) and name in ("house", "counters", "recipes") and rules.has_built_in(name):
            continue
        facts: Any = field.json_schema_extra or {}
        if not facts and table_of(field.annotation):
            yield from settings_of(getattr(rules, name), f"{prefix}{name}.")
            continue
        basis: Any = facts.get("basis", "assumed")
        yield Setting(
            path=prefix + name,
            value=values[name],
            about=field.description or "",
            basis=basis.get(values[name], "assumed") if isinstance(basis, Mapping) else basis,
            readings=tuple(facts.get("readings", ())),
            when=facts.get("when", {}),
            fights_only=facts.get("fights_only", False),
            choices=get_args(field.annotation) if get_origin(field.annotation) is Literal else (),
            circumstance=facts.get("circumstance", False),
        )
    for rule in getattr(rules, "house", ()):
        for name, value in rule.settings.items():
            about = "Uses for each figure in a game" if name == "uses" else f"A number of the house rule {rule.name}"
            yield Setting(f"{prefix}house.{rule.name}.{name}", value, about, "house", rule.near(name), {}, False)
