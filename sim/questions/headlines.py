"""Which of a comparison's many changes to tell, and the sentences that tell them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sim.metric_catalogue import DEAD, DEATHS, DEATHS_OF_A_GROUP, DEATHS_PER_FIGHT, LEFT_BEHIND, LETHALITY, ROUNDS
from sim.montecarlo.estimates import UNDECIDED
from sim.render.estimates import unsettled_by
from sim.render.wording import capital, listed, percent, sentence

from .changes import MOVED, SAME, TOO_CLOSE, UNKNOWN, Change, among_themselves, distance, largest
from .party import Party, is_ours, party_of

if TYPE_CHECKING:
    from .compare import CompareResult

_MOST_HEADLINES = 5
_IF_UNMOVED = {TOO_CLOSE: ", which is too close to call", SAME: ", which is no change"}


class Headlines:
    def __init__(self, comparison: "CompareResult") -> None:
        self.comparison, self.changes, self.picked = comparison, comparison.changes, comparison.picked
        self.candidates = among_themselves([each for each in self.changes if self.picked or not each.metric.is_detail])
        """The changes that a headline may be picked from, each judged as one of so many."""

    @cached_property
    def judged(self) -> list[Change]:
        """Every change, with the verdict that a headline would give it."""
        candidates = {(each.cell, each.metric): each for each in self.candidates}
        return [candidates.get((each.cell, each.metric), each) for each in self.comparison.every_change]

    def largest(self, verdicts: Sequence[str] = MOVED) -> list[Change]:
        """The main changes with these verdicts, largest first."""
        return largest(each for each in self.candidates if each.verdict in verdicts)

    def leading(self) -> list[Change]:
        """The changes to tell first: side a's, with one for each of its groups; deaths, and then the largest."""
        moved = sorted(self.largest(), key=lambda each: each.metric.meaning is LEFT_BEHIND)  # the dead are not left
        moved.sort(key=lambda each: each.metric.meaning not in (DEAD, DEATHS, DEATHS_OF_A_GROUP))
        ours, theirs = ([each for each in moved if is_ours(each.metric) == flag] for flag in (True, False))
        if not (party := party_of(self.comparison.plan)):
            room = _MOST_HEADLINES - min(len(theirs), 2)
            return [*ours[:room], *theirs][:_MOST_HEADLINES]
        whole = [each for each in ours if not each.metric.who.group]
        if ours and not self.picked:
            whole = self._of_the_whole(party, whole)
        firsts: dict[str, Change] = {}
        deaths = sorted((each for each in ours if each.metric.meaning is DEAD), key=distance, reverse=True)
        for change in (*deaths, *sorted(ours, key=lambda each: each.metric.meaning.is_easily_misread)):
            firsts.setdefault(change.metric.who.group, change)
        told = [*whole[:2], *(change for name, change in firsts.items() if name)]
        return [*told, *theirs[:2]] if self.picked or not told else told

    def _of_the_whole(self, party: Party, moved: Sequence[Change]) -> list[Change]:
        """How deadly a fight is, whether or not that moved, and the most telling of the party's other changes."""
        names = [each.name for each in party.whole if each.meaning not in (ROUNDS, DEATHS)]
        lethal = [each for each in self.candidates if each.metric.name in names and each.metric.meaning in LETHALITY]
        others = [each for each in moved if each.metric.name in names and each.metric.meaning not in LETHALITY]
        real = [each for each in lethal if each.verdict in MOVED]
        told = [*largest(real or lethal)[:1], *sorted(others, key=lambda each: names.index(each.metric.name))[:1]]
        if all(each.metric.meaning is not DEATHS_PER_FIGHT for each in told):
            told.sort(key=distance, reverse=True)
        return told

    def sentences(self) -> list[str]:
        """The largest real changes, in a designer's words, and the largest that a limit leaves open."""
        comparison = self.comparison
        if not any(each.differing for each in comparison.every_change):
            is_cut = any(each.base.at_least or each.base.in_doubt for each in comparison.every_change)
            return [f"No change: every trial came out the same{', as far as it was played' if is_cut else ''}."]
        leading = self._with_companions(self.leading())
        lines = [
            sentence(each.sentence(comparison.where(each.cell)) + _IF_UNMOVED.get(each.verdict, "")) for each in leading
        ]
        told = [each.metric.who.group for each in leading if is_ours(each.metric)]
        groups = dict.fromkeys(each.metric.who.group for each in self.changes if is_ours(each.metric))
        if lines and (others := [name for name in groups if name and name not in told]):
            lines.insert(len(told), f"Nothing clearly changes for {listed(others, 'or')}.")
        for each in self.largest([UNDECIDED])[:1]:
            why = unsettled_by(side for side in (each.base, each.changed) if side.below or side.above)
            lines.append(f"Undecided: {each.sentence(comparison.where(each.cell))}. To settle it, {why}.")
        return lines or [self._why_none()]

    def _why_none(self) -> str:
        comparison = self.comparison
        if any(each.verdict in MOVED for each in self.changes):
            return "Too close to call: among so many results, these differences could be luck. More trials may tell."
        if any(each.verdict not in (SAME, UNKNOWN) for each in self.changes):
            return "Too close to call: the differences are small enough to be luck. More trials may tell."
        moved = max(self.changes, key=lambda each: each.differing)
        if not moved.differing:
            return "No change in what was asked for, though other results changed."
        where, words = comparison.where(moved.cell), comparison.labels.heading(moved.metric)
        if moved.verdict == UNKNOWN:
            return f"Nothing to compare: before or after the change, there is no value for “{words}”{where}."
        return f"“{capital(words)}” did not move, though {percent(moved.differing)} of the trials changed{where}."

    def _with_companions(self, changes: Sequence[Change]) -> list[Change]:
        told = list(changes)
        for place, change in reversed(list(enumerate(changes))):
            if meaning := change.metric.meaning.companion:
                everything = (*self.candidates, *self.comparison.every_change)
                companion = next(
                    each for each in everything if each.metric.meaning is meaning and each.cell is change.cell
                )
                if not any(each is companion for each in told):
                    told.insert(place + 1, companion)
        return told
