"""The parts of a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sim.reporting.audit import Claim
from sim.reporting.questions import Question
from sim.reporting.views import Grid, View

QUICK_DAYS = 56
"""The length of a campaign in a quick report, since each game costs time however few the trials."""


@dataclass(frozen=True)
class Exhibit:
    """A figure, with its data and its command."""

    name: str
    """Of its files, and its anchor in the page."""
    question: Question
    title: Callable[[Any], str]
    """States what the findings show."""
    caption: str = ""
    key: bool = False
    """Whether the report opens with its title."""
    table: Callable[[Any], View] | None = None
    """Tables to set under it."""
    subject: str = ""
    """What a comparison is of, for the list of those in which nothing changed."""


@dataclass(frozen=True)
class Section:
    heading: str
    lead: str
    exhibits: Sequence[Exhibit]


@dataclass(frozen=True)
class Outline:
    title: str
    lead: str
    sections: Sequence[Section]
    rests_on: Sequence[Question]
    """Whose rules the list of assumptions is read from."""
    claims: Mapping[str, Sequence[Claim]] = field(default_factory=dict)
    """The same claims for each ruleset that they are tested under, the report's own last."""
    changes: Grid | None = None
    """The settings on which house rules differ from what they extend."""

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for section in self.sections for exhibit in section.exhibits]

    @property
    def questions(self) -> list[Question]:
        probes = [probe for claims in self.claims.values() for claim in claims for probe in claim.probes]
        return [*(exhibit.question for exhibit in self.exhibits), *probes]

    def with_questions(self, changed: Callable[[Question], Question]) -> "Outline":
        sections = [
            replace(section, exhibits=[replace(each, question=changed(each.question)) for each in section.exhibits])
            for section in self.sections
        ]
        claims = {name: [claim.with_probes(changed) for claim in each] for name, each in self.claims.items()}
        return replace(self, sections=sections, claims=claims, rests_on=list(map(changed, self.rests_on)))
