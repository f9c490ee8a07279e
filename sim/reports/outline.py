"""What a report will hold, before anything is played: key questions, parts, sections, exhibits and claims."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sim.metric_catalogue import READY_BY
from sim.questions.command import Question
from sim.questions.metric_selection import family_of
from sim.render.answer import Grid
from sim.render.chart import Chart

from .claims import ClaimPlan
from .rules_played import RulesPlayed, rules_played


@dataclass(frozen=True)
class Exhibit:
    """One question of a report, to be shown as a plot with its data and its command."""

    name: str
    """The stem of its files, and its anchor in the page."""
    question: Question
    says: str | Mapping[str, str] = ""
    """Its title, with results in braces. Without one it gets the findings' own first sentence."""
    caption: str = ""
    rank: int = 0
    """Its place among the findings that the report opens with. At 0 it is not one."""
    subject: str = ""
    """What its title is about, where that would not be plain."""
    with_table: bool = False
    """Whether it is told as a post tells it, and not by the metrics that it picks."""
    change_is: str = ""
    """What to call the change, such as `the house rule`, if it is one that the report has set out already."""

    @property
    def file_names(self) -> dict[str, str]:
        """The files of data that go beside the page, by what each holds."""
        question, names = self.question, {"data": f"{self.name}.csv"}
        family = family_of(question.metrics, question.plan.metrics) if question.verb == "run" else []
        if family and (family[0].meaning.is_days_out or family[0].meaning is READY_BY):
            names["days out"] = f"{self.name}-days.csv"
        if not (question.has_file or question.after):
            names["study"] = f"{self.name}.json"
        return names


class Conclusion(NamedTuple):
    """The answer to a key question, all of it worked out from the runs."""

    in_short: str
    paragraphs: Sequence[str]
    """Each begins with a few words that name its subject, as a sentence of their own."""
    advice: str
    chart_title: str
    chart: Callable[[], Chart]
    grids: Sequence[Grid] = ()


@dataclass(frozen=True)
class KeyQuestion:
    """One that a report opens with. It has one picture, however many runs it rests on."""

    name: str
    heading: str
    runs: Sequence[Exhibit]
    conclude: Callable[..., Conclusion]
    """Takes the result of each of the runs."""


@dataclass(frozen=True)
class Section:
    heading: str
    lead: str
    exhibits: Sequence[Exhibit]


@dataclass(frozen=True)
class Part:
    """All that a report says of one ruleset. Only the built-in report has several parts, and then they have titles."""

    sections: Sequence[Section]
    claims: Sequence[ClaimPlan] = ()
    title: str = ""
    lead: str = ""

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for section in self.sections for exhibit in section.exhibits]


@dataclass(frozen=True)
class Outline:
    title: str
    about: str
    parts: Sequence[Part]
    rests_on: Sequence[Question]
    """The questions whose rules, assumptions and credit the report sets out."""
    is_own: bool = False
    """Whether those are the user's own studies, whose sides it should list."""
    opening: Sequence[KeyQuestion] = ()
    since_baseline: Sequence[str] = ()
    """How the study differs from the earlier one that it is set beside, if any."""

    @property
    def exhibits(self) -> list[Exhibit]:
        runs = [exhibit for question in self.opening for exhibit in question.runs]
        return [*runs, *(exhibit for part in self.parts for exhibit in part.exhibits)]

    @property
    def claims(self) -> list[ClaimPlan]:
        return [claim for part in self.parts for claim in part.claims]

    @property
    def questions(self) -> list[Question]:
        return [each.question for each in self.exhibits] + [each for claim in self.claims for each in claim.questions]

    @cached_property
    def rules(self) -> list[RulesPlayed]:
        return rules_played(self.rests_on, () if self.is_own else self.questions)

    @property
    def advice(self) -> list[str]:
        """The notes on a user's studies that are for him, and not for his readers."""
        plans = [each.question.plan for each in self.exhibits if self.is_own]
        notes = [note for plan in plans for note in plan.notes]
        wordless = (rule.name for rules in self.rules for rule in rules.house if not rule.about)
        notes += [f"The house rule {name} has no about, so the report shows its code." for name in wordless]
        return list(dict.fromkeys(notes))
