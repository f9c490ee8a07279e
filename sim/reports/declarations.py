"""What a ruleset declares for its reports, in its class's `balance_report`: topics, claims and credit."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from sim.errors import InputError
from sim.render.wording import listed
from sim.study import Study, example_names, load
from sim.study.checking import blamed
from sim.study.files import parse_toml, read_text
from sim.systems import Model, System, key
from sim.systems.faults import checked


class StudyToPlay(Model):
    study: str | dict[str, Any] = key(
        ..., "A built-in example, a study as a table, or a file (looked for beside a TOML report)"
    )
    set: dict[str, Any] = key({}, "Paths to pin over it")

    def loaded(self, folder: Path, ruleset: str | None) -> Study:
        """The study under this ruleset, unless `set` names another."""
        source: Any = self.study
        if isinstance(source, str) and source.casefold() not in example_names():
            source = folder / source
        return load(source).pinned(({"ruleset": ruleset} if ruleset else {}) | self.set)


class TopicPlot(StudyToPlay):
    name: str = key(
        ..., "For its files. It replaces a parent's plot of this name", pattern=r"^[a-z0-9][a-z0-9-]{0,60}$"
    )
    verb: Literal["run", "compare", "sensitivity", "tune", "check", "trace"] = key("run", "The command that plays it")
    metrics: tuple[str, ...] = key((), "What it shows; for a trace, what to look for. With none, a run gets its table")
    change: dict[str, Any] = key({}, "For `compare`, the change")
    says: str | dict[str, str] = key("", "Its title, with results in braces. For `tune`, one for each verdict")
    caption: str = key("", "Words under the plot")
    rank: int = key(0, "Its place among the findings that a report on the ruleset opens with. At 0 it is not one", ge=0)
    as_written: bool = key(False, "Whether it picks its own rulesets. A report on house rules then leaves it out")
    quick: dict[str, Any] = key({}, "More paths to pin under `--quick`")

    @model_validator(mode="after")
    def _has_a_metric(self) -> Self:
        if self.verb in ("sensitivity", "trace") and len(self.metrics) != 1:
            raise InputError(f"a {self.verb} takes one metric")
        return self


class Topic(Model):
    heading: str = key(..., "Its section's heading. A topic with a parent's heading puts its plots first in that")
    lead: str = key("", "Words under the heading")
    plots: tuple[TopicPlot, ...] = key((), "Its plots")


class Probe(StudyToPlay):
    metric: str = key(..., "It is averaged over the study's cells")


class ClaimTest(Model):
    words: str = key(..., "What is measured")
    probes: tuple[Probe, ...] = key(..., "One for a `level`, and otherwise two")
    how: Literal["level", "ratio", "less", "gap"] = key(
        "level",
        "`level`: the one probe. `ratio`, `less`: the first over or less the second. `gap`: their typical factor",
    )
    min: float | None = key(None, "The least that passes")
    max: float | None = key(None, "The most that passes")

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if len(self.probes) != (1 if self.how == "level" else 2):
            raise InputError("a level takes one probe, and any other test two")
        if self.min is None and self.max is None:
            raise InputError("a test needs a min or a max")
        return self


class Claim(Model):
    says: str = key(..., "What the rules are meant to do")
    tests: tuple[ClaimTest, ...] = key(..., "All must pass", min_length=1)


class Ruling(Model):
    beside: str = key(..., "It is told only if a stat line has these words")
    on: str = key(..., "How the game is played with the setting on")
    off: str = key(..., "The same, with it off")


class StatBlock(Model):
    phrases: dict[str, str] = key({}, "The words for a key or a circumstance, with `{}` for the value")
    always: tuple[str, ...] = key((), "The keys of a figure that are given even if the study left them out")
    usual: dict[str, str] = key({}, "For a key of a figure, the words for its default, if its value would not do")
    notes: dict[str, str] = key({}, "For some words in a stat line, a sentence on what they leave unsaid")
    rulings: dict[str, Ruling] = key({}, "For a switch on which tables differ, what a post says of it")

    def phrase(self, name: str, value: object, table: type[Model]) -> str:
        """One key in words: `Body 6`, `+2 to save`, `magician`. A 0, or a yes or no as usual, goes without saying."""
        words = name.replace("_", " ")
        if isinstance(value, bool):
            usual = name in table.model_fields and value == table.model_fields[name].default
            return "" if usual else self.phrases.get(name, words if value else f"not {words}")
        if isinstance(value, tuple):  # its items may name other keys
            value = listed([self.phrases.get(each, str(each)).removesuffix(" {}") for each in value]) or "nothing"
        shown = str(value).removesuffix(".0")
        told = self.phrases.get(name, f"{words} {{}}").replace("{}", shown).replace("+-", "-")
        return self.phrases.get(f"{name} = {shown}", "" if value == 0 else told)


class BalanceReport(Model):
    title: str = key("", "What a report calls these rules")
    about: str = key("", "How the rules work, for a reader who does not know them")
    credit: str = key("", "Whose work they are")
    stat_block: StatBlock = key({}, "How a post words a figure's keys")
    topics: tuple[Topic, ...] = key((), "The sections of a report")
    claims: tuple[Claim, ...] = key((), "What their author says of them")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [plot.name for topic in self.topics for plot in topic.plots]
        for name in {each for each in names if names.count(each) > 1}:
            raise InputError(f"two plots are called {name}")
        return self


def declarations(system: type[System]) -> list[tuple[type, BalanceReport, Path]]:
    """Each class that has a `balance_report`, parents first, with the folder that its studies are looked for in."""
    found: list[tuple[type, BalanceReport, Path]] = []
    for owner in reversed(system.__mro__):
        written, folder = vars(owner).get("balance_report"), Path()
        if not written:
            continue
        with blamed(f"{owner.__name__}.balance_report"):
            if isinstance(written, str | os.PathLike):
                path = Path(written)
                written, folder = parse_toml(read_text(path).text), path.parent
            elif not isinstance(written, Mapping):
                raise InputError("expected a table, or the path of a TOML file")
            found.append((owner, checked(BalanceReport, written, ()), folder))
    return found


@lru_cache(maxsize=64)
def stat_block_of(system: type[System]) -> StatBlock:
    """A ruleset's own, on top of its parents'."""
    blocks = [declared.stat_block for _, declared, _ in declarations(system)]
    merged = ("phrases", "usual", "notes", "rulings")
    tables = {key: {name: entry for each in blocks for name, entry in getattr(each, key).items()} for key in merged}
    return StatBlock(always=tuple(name for each in blocks for name in each.always), **tables)
