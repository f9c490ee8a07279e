"""A ruleset as tables: its settings, its figures' keys, its rules and its catalogue."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from pydantic import Field, create_model

from sim.plugins.registry import RULESETS
from sim.render.answer import Answer, Grid
from sim.render.output import Output, Row
from sim.render.wording import label, plain
from sim.study.rulesets import Ruleset
from sim.systems import Entry, Model, System
from sim.systems.house import fields_in_play, moments_of
from sim.systems.house.recipes import recipes_for
from sim.systems.metrics import metrics_of
from sim.systems.model import gear_of
from sim.systems.settings import settings_of, unread_care

NEEDED = "needed"
"""Stands in for the default of a setting that has none."""


class RulesResult(Output):
    def __init__(self, name: str, ruleset: Ruleset | None) -> None:
        self._name, self._ruleset = name, ruleset

    def tidied(self) -> list[Row]:
        if self._ruleset:
            return setting_rows(as_listed(self._ruleset))
        by_name = {name: setting_rows(at_defaults(each)) for name, each in RULESETS.items()}
        return [{"ruleset": name, **row} for name, rows in by_name.items() for row in rows]

    def answer(self) -> Answer:
        return _rules_answer(self._name, self._ruleset) if self._ruleset else _rulesets_answer()

    def document(self) -> Row:
        systems = {self._name: self._ruleset.system} if self._ruleset else RULESETS
        return {
            "rows": self.rows,
            "moments": {name: moment_rows(each) for name, each in systems.items()},
            "catalogue": {name: catalogue(each) for name, each in systems.items()},
        }


def at_defaults(system: type[System]) -> System:
    """A ruleset with every setting at its default, or else `NEEDED`. It is to be listed, and not played."""
    stand_ins: dict[str, Any] = {
        name: (
            Any,
            Field(
                NEEDED, description=each.description, json_schema_extra=each.json_schema_extra, validate_default=False
            ),
        )
        for name, each in system.model_fields.items()
        if each.is_required()
    }
    return (create_model(system.__name__, __base__=system, **stand_ins) if stand_ins else system)()


def default_values(system: type[System]) -> dict[str, Any]:
    """The default of each setting that has one, by its path."""
    return {each.path: each.value for each in settings_of(at_defaults(system)) if each.value != NEEDED}


def summary(documented: Any) -> str:
    return inspect.cleandoc(documented.__doc__ or "").partition("\n")[0]


def _rulesets_answer() -> Answer:
    grid = Grid(["ruleset", "what it is"], [[name, summary(system)] for name, system in RULESETS.items()])
    return Answer("Rulesets", [], [grid], ["For one's settings, keys and catalogue: sim rules NAME"])


def as_listed(ruleset: Ruleset) -> System:
    """Its settings, to list. A ruleset by its bare name may have some that are left to the study."""
    return ruleset.rules() if ruleset.settings else at_defaults(ruleset.system)


def setting_rows(rules: System) -> list[Row]:
    return [
        {
            "setting": each.path,
            "default": _whole(plain(each.value)),
            "readings": list(map(plain, each.readings)),
            "basis": each.basis,
            "meaning": each.about,
            "read_when": dict(each.when),
        }
        for each in settings_of(rules)
    ]


def settings_grid(rules: System) -> Grid:
    rows = [
        [
            row["setting"],
            label(row["default"]),
            ", ".join(map(label, row["readings"])),
            row["basis"],
            row["meaning"] + "".join(f" (if {name} is {label(value)})" for name, value in row["read_when"].items()),
        ]
        for row in setting_rows(rules)
    ]
    return Grid(["setting", "default", "other readings", "basis", "meaning"], rows, caption="Settings, under [rules]")


def moment_rows(system: type[System]) -> list[Row]:
    return [
        {"when": when, "changes": list(moment.changes), "reads": moment.read_only, "comes": moment.about}
        for when, moment in moments_of(system).items()
    ]


def moments_grid(system: type[System]) -> Grid:
    rows = [
        [row["when"], ", ".join(row["changes"]), ", ".join(row["reads"]), row["comes"]] for row in moment_rows(system)
    ]
    return Grid(["when", "can change", "can also read", "comes"], rows, caption="Moments, for house rules")


def fields_grid(system: type[System]) -> Grid:
    return Grid(["Besides his keys, a house rule can read a figure's"], [[", ".join(fields_in_play(system))]])


def house_grids(rules: System) -> list[Grid]:
    rows = [[rule.name, rule.when, rule.condition, rule.then, rule.about] for rule in rules.house]
    counters = [[each.name, label(each.start), label(each.lasts)] for each in rules.house.counters]
    grids = [
        Grid(["counter", "start", "lasts"], counters, caption="Counters"),
        Grid(["name", "when", "if", "then", "about"], rows, caption="House rules"),
    ]
    return [grid for grid in grids if grid.rows]


def recipe_grids(system: type[System]) -> list[Grid]:
    rows = [
        [name, recipe.about, "; ".join(f"{key} = {each.value}: {each.about}" for key, each in recipe.numbers.items())]
        for name, recipe in recipes_for(system).items()
    ]
    return [Grid(["recipe", "meaning", "numbers"], rows, caption="Recipes, under [rules.recipes]")] if rows else []


def keys_grid(model: type[Model], caption: str, ignored: Collection[str] = ()) -> Grid:
    def default(field: Any) -> str:
        return NEEDED if field.is_required() else "" if field.default is None else label(plain(field.default))

    fields = {name: field for name, field in model.model_fields.items() if name not in ignored}
    rows = [[name, default(field), field.description or ""] for name, field in fields.items()]
    return Grid(["key", "default", "meaning"], rows, caption=caption)


def tables_of(system: type[System]) -> dict[str, type[Model]]:
    """The tables that a study writes under these rules, by what they describe."""
    return {"figure": system.sheet, **gear_of(system.sheet), **system.harms, "care": system.care}


def catalogue(system: type[System], whole: bool = False) -> dict[str, dict[str, str]]:
    """Each entry by the table that it fills, with the numbers that these rules read, or with all if `whole`."""

    def shown(model: type[Entry], name: str) -> str:
        entry = model.model_validate(name)
        text = str(entry if whole else entry.without(system.ignores))
        return f"{text} (assumed)" if name in model.assumed else text

    return {
        kind: {name: shown(model, name) for name in model.catalogue}
        for kind, model in tables_of(system).items()
        if issubclass(model, Entry) and model.catalogue and kind not in system.harms
    }


def catalogue_grids(system: type[System], whole: bool = False) -> Iterator[Grid]:
    for kind, entries in catalogue(system, whole).items():
        yield Grid(["preset" if kind == "figure" else kind, "is"], list(entries.items()), caption=f"Catalogue: {kind}")


def rules_of(system: type[System]) -> dict[str, Callable[..., Any]]:
    """Each method that a subclass can override: the verbs, and then the rest from the first chapter on."""
    classes = [each for each in reversed(system.__mro__) if each not in Model.__mro__]
    names = (name for each in classes for name, member in vars(each).items() if inspect.isfunction(member))
    others = {"review", *(metric.name for metric in metrics_of(system))}
    return {name: getattr(system, name) for name in names if name[0] != "_" and name not in others}


def signature(name: str, rule: Callable[..., Any]) -> str:
    """As a subclass would write it, with what it must return."""
    written = inspect.signature(rule)
    bare = [each.replace(annotation=each.empty) for each in written.parameters.values()]
    return name + re.sub(r" -> (None|'None')$|\b(\w+\.)+(?=[A-Z])|'", "", str(written.replace(parameters=bare)))


def rule_grids(system: type[System]) -> Iterator[Grid]:
    def about(name: str) -> str:
        """An override without a docstring has that of the rule that it overrides."""
        return next(filter(None, (summary(vars(each)[name]) for each in system.__mro__ if name in vars(each))), "")

    rows = [[signature(name, rule), about(name)] for name, rule in rules_of(system).items()]
    yield Grid(["rule", "what it does"], rows, caption="Rules, which a plugin can override")
    if metrics := [[each.name, each.words] for each in metrics_of(system)]:
        yield Grid(["metric", "what it measures"], metrics, caption="Metrics of its own")


def _rules_answer(name: str, ruleset: Ruleset) -> Answer:
    system = ruleset.system
    keys = [
        keys_grid(model, f"Keys: {kind}", {"care": unread_care(system), "figure": system.ignores}.get(kind, ()))
        for kind, model in tables_of(system).items()
    ]
    lists = [
        Grid([heading], [[line] for line in lines])
        for heading, lines in (("Also assumed", system.assumed), ("Not modelled", system.not_modelled))
        if lines
    ]
    basis = "Basis: text is what the post says, canon is the published game, and assumed is our reading."
    lead = summary(system) if name.casefold() == ruleset.extends else f"Extends {ruleset.extends}."
    rules = as_listed(ruleset)
    own = [*house_grids(rules), settings_grid(rules), moments_grid(system), fields_grid(system), *recipe_grids(system)]
    return Answer(name, [lead], [*own, *lists, *keys, *rule_grids(system), *catalogue_grids(system)], [basis])


def _whole(value: Any) -> Any:
    """7 days, not 7.0."""
    if isinstance(value, dict):
        return {name: _whole(each) for name, each in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value
