"""What a tuning found: the best values, how near they come, and what else they move."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.errors import InputError
from sim.montecarlo.estimates import FAILS, HOLDS, UNDECIDED
from sim.play import Metric
from sim.questions.changes import FALLS, MOVED, RISES, Change, among_themselves, largest, under_a_day
from sim.questions.charting import TUNED, add_metrics, finished, value_point
from sim.questions.check import Checked, targets_grid, worst_of
from sim.questions.metric_selection import chosen
from sim.questions.party import is_ours
from sim.questions.plan import Plan
from sim.questions.result import Result
from sim.render.answer import Answer, Grid
from sim.render.chart import Chart, Point, Wishes
from sim.render.estimates import RANGE, caveat, range_text, survivors_note, unsettled_by, value_text
from sim.render.output import Row
from sim.render.wording import label, sentence
from sim.study import Study
from sim.study.axes import by_path, changes_of
from sim.study.paths import key_by_key, overlay, split, tidied
from sim.study.rulesets import Ruleset
from sim.study.schema import Schema

from .goal import MISSED, REACHED, VERDICTS, Fit, Goal, asked_of, if_finite

_MOST_SIDE_EFFECTS = _MOST_TIES = 3


@dataclass(repr=False, eq=False)
class TuneResult(Result):
    """Saved under a name that ends in .toml, it is a ruleset file."""

    goal: Goal
    best: Mapping[str, Any]
    fits: Sequence[Fit]
    conditions: Sequence[Checked]
    """The study's targets, under the best values."""
    changes: Sequence[Change]
    """In every metric, from the study as written."""
    near_ties: Sequence[Row]
    tried: int

    @property
    def before(self) -> float:
        """The miss of the study as written."""
        return self.goal.miss([fit.change.base for fit in self.fits], [fit.wanted for fit in self.fits])

    @property
    def after(self) -> float:
        return self.goal.miss([fit.change.changed for fit in self.fits], [fit.wanted for fit in self.fits])

    @property
    def verdict(self) -> str:
        """`reached` only if the figures show every cell at its goal, and every condition met."""
        return VERDICTS[worst_of([*(fit.verdict for fit in self.fits), *(each.verdict for each in self.conditions)])]

    @property
    def reached(self) -> bool:
        return self.verdict == REACHED

    @property
    def worst(self) -> Fit:
        return max(self.fits, key=lambda fit: abs(fit.gap))

    def side_effects(self) -> tuple[list[Change], list[Change]]:
        """What else the best values moved, largest first: side a's deaths, rises before falls; and the rest."""
        goal = self.goal.metric.measure.name
        others = among_themselves(
            [each for each in self.changes if each.metric.measure.name != goal and not each.metric.is_detail]
        )
        deaths = [each for each in others if _counts_our_dead(each.metric)]
        rises = largest(each for each in deaths if (each.shift.low or 0) > 0)  # even if a limit leaves it undecided
        falls = largest(each for each in deaths if each.verdict == FALLS)
        rest = largest(each for each in others if each.verdict in MOVED and not _counts_our_dead(each.metric))
        return rises + falls, sorted(rest, key=lambda each: not is_ours(each.metric))

    def tidied(self) -> Iterator[Row]:
        return (fit.row() for fit in self.fits)

    def conclusions(self) -> Row:
        deaths, rest = self.side_effects()
        return {
            "best": self.best,
            "before": if_finite(self.before),
            "after": if_finite(self.after),
            "reached": self.reached,
            "verdict": self.verdict,
            "worst": self.worst.row(),
            "conditions": [each.row() for each in self.conditions],
            "side_effects": [each.row() for each in (*deaths, *rest)],
            "near_ties": self.near_ties,
            "tried": self.tried,
        }

    def ruleset(self) -> Ruleset:
        """The study's rules with the best settings, to keep as a file."""
        return tuned_ruleset(self.plan, self.best)

    def _contents(self, format: str) -> Iterable[bytes]:
        return [self.ruleset().toml().encode()] if format == "toml" else super()._contents(format)

    def opening(self) -> str:
        """Whether the goal was reached, and at what cost in lives."""
        sentences = [self._verdict_in_words()]
        for change in self.side_effects()[0][:2]:
            lead = {RISES: "It costs lives", FALLS: "It saves lives"}.get(change.verdict, "It may cost lives")
            sentences.append(f"{lead}: {change.sentence(self.where(change.cell))}.")
        return " ".join(sentences)

    def own_answer(self) -> Answer:
        metric, numeric, rows = self.goal.metric, ["goal", "as written", "tuned", RANGE], []
        for fit in self.fits:
            values = (value_text(metric, each) for each in fit.versions)
            verdict = fit.change.marked(VERDICTS[fit.verdict])
            rows.append((fit.cell, [*values, range_text(fit.change.changed, metric.shown), verdict]))
        fits = self.grid([*numeric, "verdict"], rows, numeric)
        grids = [self._best_values(), fits] if self.best else [fits]
        if self.conditions:
            grids.append(targets_grid(self, self.conditions, "The conditions, with these settings"))
        also = (
            f"Also, {each.sentence(self.where(each.cell))}." for each in self.side_effects()[1][:_MOST_SIDE_EFFECTS]
        )
        sentences = [self.opening(), *self._misses(), *self._worst_condition(), *also]
        notes = [
            *survivors_note(row[-1] for row in fits.rows),
            f"{self.size()} {self.tried:,} sets of values were tried.",
        ]
        return Answer(f"{self.study.title} (tuning “{self.labels.heading(metric)}”)", sentences, grids, notes)

    def _best_values(self) -> Grid:
        ties = self.near_ties[:_MOST_TIES]
        columns = ["best", *(f"near tie {number}" for number in range(1, len(ties) + 1))]
        rows = [[path, label(best), *(label(tie["values"][path]) for tie in ties)] for path, best in self.best.items()]
        if ties:
            rows.append(["off by", *map(self.goal.missed_by, [self.after, *(tie["miss"] for tie in ties)])])
        return Grid(["setting", *columns], rows, columns)

    def _verdict_in_words(self) -> str:
        goal, asked = self.goal, self.goal.asked
        if asked.target is None:
            wanted = f"a match to {self.labels.place(asked.match or {})}"
        else:
            wanted = f"the target of {goal.metric.shown(asked.target)}"
        if self.conditions:
            wanted += " while meeting the conditions in [[targets]]"
        if self.verdict == REACHED:
            subject = "These settings reach" if self.best else "The study as written reaches"
            return f"{subject} {wanted}, to within {goal.distance(max(fit.tolerance for fit in self.fits))}."
        if self.verdict == MISSED:
            return f"Nothing tried reaches {wanted}. {'This is the nearest.' if self.best else ''}".strip()
        open_fits = [fit for fit in self.fits if fit.verdict == UNDECIDED]
        estimates = [
            *(fit.change.changed for fit in open_fits),
            *(fit.wanted for fit in open_fits if fit.wanted.at_least or fit.wanted.in_doubt),
            *(each.found for each in self.conditions if each.verdict == UNDECIDED),
        ]
        remedy = unsettled_by(estimates)
        return f"Undecided: the figures do not show that these settings reach {wanted}. To settle it, {remedy}."

    def _misses(self) -> Iterator[str]:
        goal, worst = self.goal, self.worst
        before, after = goal.missed_by(self.before), goal.missed_by(self.after)
        estimates = [each for fit in self.fits for each in fit.versions]
        limits = caveat(estimates, are_marked=False)
        off = "off" if len(self.fits) == 1 else "typically off"
        yield f"It was {off} by {before}, and with these settings is {off} by {after}{limits}."
        if goal.by_ratio and not goal.exact_ratio:
            yield from under_a_day(goal.metric, estimates)
        if self.before < self.after and before != after:
            yield "The study as written comes nearer than these settings do."
        if len(self.fits) > 1:
            found, wanted = (value_text(goal.metric, each, "sentence") for each in (worst.change.changed, worst.wanted))
            yield f"It is furthest off{self.where(worst.cell)}: {found} {goal.metric.unit}, where the goal is {wanted}."

    def _worst_condition(self) -> Iterator[str]:
        unmet = [each for each in self.conditions if each.verdict != HOLDS]
        for each in sorted(unmet, key=lambda each: each.verdict != FAILS)[:1]:
            outcome = "fails" if each.verdict == FAILS else "is undecided"
            found = f"{value_text(each.metric, each.found, 'sentence')}{self.where(each.cell)}{caveat([each.found])}"
            condition = f"“{self.labels.heading(each.metric)}” be {each.bounds}"
            yield f"The condition that {condition} {outcome}: it is {found}."

    def chart(self, wishes: Wishes) -> Chart:
        chart, metric = Chart(size=self.size()), self.goal.metric
        chosen(wishes.metrics, {metric.name: metric})

        def point_of(metric: Metric, cell: int, version: int) -> Point:
            return value_point(metric, self.fits[cell].versions[version])

        chart.notes.append(f"Tuned is with the best values ({self.labels.place(self.best) or 'as written'}).")
        chart.notes += [sentence(each.sentence(self.where(each.cell))) for each in self.side_effects()[0][:1]]
        add_metrics(chart, self, [metric], wishes, point_of, TUNED)
        return finished(chart)


def tuned_ruleset(plan: Plan, best: Mapping[str, Any]) -> Ruleset:
    study, cell = plan.study, plan.cells[0]
    refuse_unsaveable(study)
    base, tables = study.ruleset(cell.ruleset), tidied(study.written)
    schema = Schema(type(cell.setup.scenario), base.system)
    for change in (*changes_of(study.pins), *changes_of(best)):
        tables = schema.changed(tables, change)
    return Ruleset(base.extends, overlay(dict(base.settings), key_by_key(tables.get("rules", {}))))


def refuse_unsaveable(study: Study) -> None:
    """A ruleset file holds one set of rules, and nothing about figures or care."""
    with study.blamed():
        for name, _ in by_path(asked_of(study).vary):
            if split(name)[0] != "rules":
                raise InputError(f"{name} is no setting of the rules, so the result cannot be saved as a ruleset")
        for axis in study.axes:
            sets_rules = any(path[0] in ("rules", "ruleset") for path in axis.paths)
            if sets_rules and (len(axis.labels) > 1 or axis.name == "variant"):
                raise InputError(f"the rules differ by {axis.name}, so the result cannot be saved as one ruleset")


def _counts_our_dead(metric: Metric) -> bool:
    return metric.meaning.counts_deaths and is_ours(metric)
