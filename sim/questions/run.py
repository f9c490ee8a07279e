"""Run a study: every metric of every cell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.arrays import Floats
from sim.errors import InputError
from sim.metric_catalogue import DOWNTIME, GOES_WRONG, HURT, STATE
from sim.montecarlo import Estimate, Simulator, Tallies, level_of
from sim.montecarlo.intervals import clopper_pearson
from sim.play import Cell, Measure, Metric, Setup, Who
from sim.play.outcome import whole_days
from sim.render.answer import Answer, Grid
from sim.render.chart import Chart, Wishes
from sim.render.estimates import RANGE, caveat, range_text, spoken, too_few, value_text
from sim.render.output import Row, frame_of
from sim.render.wording import label, sentence
from sim.study import Study

from .charting import add_metrics, default_metrics, finished, value_point
from .metric_selection import chosen, family_of, the_one, with_companions
from .party import Party, party_of
from .plan import Plan
from .raw_trials import histograms
from .result import Replayable
from .result_notes import cautions

if TYPE_CHECKING:
    import pandas as pd


class RunPlan(Plan):
    def __init__(self, study: Study, metrics: Sequence[str] = ()) -> None:
        asked = metrics or study.saved.get("metrics", ())
        super().__init__(study, asked)
        with study.blamed():
            self.picked = chosen(asked, self.metrics)

    def play(self, simulator: Simulator) -> "RunResult":
        tallies = simulator.tally(self.cells)
        notes = cautions(self.study, ("", list(zip(self.cells, tallies, strict=True))))
        return RunResult(self, notes, estimates_of(self.cells, tallies), tallies, self.picked)


@dataclass(frozen=True, eq=False)
class Levels(Mapping[str, Estimate]):
    """Every metric of one cell. Each is worked out when it is read, as a big sweep has far more than it shows."""

    setup: Setup
    tallies: Tallies

    def __getitem__(self, name: str) -> Estimate:
        return level_of(self.setup.metrics[name], self.setup, self.tallies)

    def __contains__(self, name: object) -> bool:
        return name in self.setup.metrics

    def __iter__(self) -> Iterator[str]:
        return iter(self.setup.metrics)

    def __len__(self) -> int:
        return len(self.setup.metrics)


def estimates_of(cells: Sequence[Cell], tallies: Sequence[Tallies]) -> list[Levels]:
    return [Levels(cell.setup, each) for cell, each in zip(cells, tallies, strict=True)]


@dataclass(repr=False, eq=False)
class RunResult(Replayable):
    estimates: Sequence[Mapping[str, Estimate]]
    """Every metric of each cell, chosen or not."""
    tallies: Sequence[Tallies]
    picked: Sequence[str]
    """The metrics that the user asked for, if any."""
    rows_tell_all = True

    def tidied(self) -> Iterator[Row]:
        for cell, found in zip(self.cells, self.estimates, strict=True):
            for name in filter(found.__contains__, self.picked or found):
                yield {**cell.labels, "metric": name, **found[name].columns()}

    def asked(self) -> Row:
        return {"metrics": self.picked} if self.picked else {}

    @property
    def cases(self) -> Sequence[Sequence[Cell]]:
        return [[cell] for cell in self.cells]

    def played_again(self, metrics: Sequence[str] | None = None) -> "RunResult":
        plan = self.plan if metrics is None else RunPlan(self.study, metrics)
        assert isinstance(plan, RunPlan)
        return plan.play(Simulator())

    def measured(self) -> Mapping[tuple[int, str], object]:
        return {(cell, name): each for cell, found in enumerate(self.estimates) for name, each in found.items()}

    def value(self, metric: str, where: Mapping[str, Any] | None = None) -> float | None:
        """One number: `result.value("a.dead", {"a.armor": 4})`."""
        run, wanted = self.knowing([metric]), (where or {}).items()
        found = [
            (cell, each)
            for cell, each in zip(run.cells, run.estimates, strict=True)
            if all(cell.labels.get(axis) == value for axis, value in wanted)
        ]
        if len(found) != 1:
            choices = "; ".join(f"{axis.name} from {label(axis.labels[:12])}" for axis in run.study.axes)
            raise InputError(f"{len(found)} cells match; pick {choices or 'nothing, since there is one cell'}")
        cell, estimates = found[0]
        return estimates[the_one(metric, cell.setup.metrics).name].value

    def distribution(self, name: str) -> "pd.DataFrame":
        """Every value of a metric that occurred, in each cell, with its count and share.

        A figure's metric is counted over the figures, and any other over the trials. `downtime`, `rounds`, `state`
        and a metric of words are at hand. For the rest, the trials are played again.
        """
        return frame_of(self.distribution_rows(name))

    def distribution_rows(self, name: str) -> list[Row]:
        """`share` and `cumulative` are among those counted. A value that the horizon cut short is `at_least`."""
        run = self.knowing([name])
        known = run.plan.metrics
        kept = [each for each in known.values() if each.meaning.kind == "distribution" and each.meaning.name == name]
        metrics = kept or [known[each] for each in chosen([name], known)]
        names = dict.fromkeys(each.measure.name for each in metrics)
        in_words = any(each.meaning.is_a_word for each in family_of([name], known))
        if not in_words and any(each.meaning.kind != "distribution" for each in metrics):
            run.replayed()
        rows = []
        for cell, tallies in zip(run.cells, run.tallies, strict=True):
            measures = [each for each in cell.setup.measures if each.name in names]
            counted = _word_counts(measures, tallies) if in_words else _value_counts(cell, measures, tallies)
            for metric, counts in counted.items():
                most, total = cell.setup.horizon_days, sum(counts.values())
                rows += [
                    {**cell.labels, "metric": metric, "value": most if value == np.inf else value, "count": count}
                    | {"share": count / total, "cumulative": so_far / total, "at_least": value == np.inf}
                    for (value, count), so_far in zip(counts.items(), accumulate(counts.values()), strict=True)
                    if count
                ]
        return rows

    def ready_curve(self, cell: int, who: Who, days: Floats) -> list[tuple[float, float, float]]:
        """`ready_by` for each of these days, with an interval that errs wide for a group. Empty if it has none."""
        setup, own = self.cells[cell].setup, self.tallies[cell].own
        hurt, downtime = setup.measure_of(HURT, who), setup.measure_of(DOWNTIME, who)
        if not (hurt and downtime and (histogram := own[downtime.name].histogram)):
            return []
        everyone = own[hurt.name]
        healed = np.append(0, histogram.counts.cumsum())[whole_days(histogram.values).searchsorted(days, "right")]
        shares = (everyone.weight - everyone.amount + healed) / everyone.weight
        return [(share, *clopper_pearson(share, everyone.trials)) for share in shares.tolist()]

    def telling(self) -> list[Metric]:
        """Of the few that matter, those that differ between cells and are more than all or nothing; `hurt` last."""
        metrics = sorted(self.shown_metrics(), key=lambda each: each.meaning is HURT)
        values = [{found[each.name].value for found in self.estimates if each.name in found} for each in metrics]
        return [each for each, seen in zip(metrics, values, strict=True) if len(seen) > 1 and seen != {0, 1}] or metrics

    def own_answer(self) -> Answer:
        if not self.picked and (party := party_of(self.plan)):
            return self._party_answer(party)
        metrics, note = self.shown_metrics(self.picked), self.size()
        headings = [self.labels.heading(each) for each in metrics]
        if self.varied:
            is_roomy = len(metrics) <= 3
            entries = ([_entry(each, found, is_roomy) for each in metrics] for found in self.estimates)
            grid = self.grid(headings, zip(self.cells, entries, strict=True), headings)
            note += f" The {RANGE} is in brackets." if is_roomy else self._accuracy(metrics)
        else:
            found = self.estimates[0]
            rows = [
                [heading, _entry(each, found), range_text(found[each.name], each.shown)]
                for heading, each in zip(headings, metrics, strict=True)
            ]
            grid = Grid(["what", "result", RANGE], rows, ["result", RANGE])
        sentences = [self.extremes(each) for each in metrics if each.meaning.odds_per]
        return Answer(self.study.title, sentences, [grid], [note])

    def _party_answer(self, party: Party) -> Answer:
        found = dict(zip(self.cells, self.estimates, strict=True))
        grids = party.grids(lambda cell, metric: _entry(metric, found[cell]))
        accuracy = self._accuracy([each for own in (party.whole, *party.groups.values()) for each in own])
        notes = [*party.notes(), self.size() + accuracy]
        told = [each for each in party.whole if each.meaning.is_told_if_never or self._total(each)]
        sentences = [self.extremes(each) for each in told]
        fights = [each for each in self.plan.metrics.values() if each.meaning is GOES_WRONG and self._total(each)]
        if fights and not self.varied:
            worst = max(fights, key=self._total)
            share = spoken(worst, self.estimates[0][worst.name])
            sentences.append(f"It goes wrong most often in {worst.who.words}: in {share} {worst.unit}.")
        return Answer(self.study.title, sentences, grids, notes)

    def _total(self, metric: Metric) -> float:
        return sum(found[metric.name].value or 0 for found in self.estimates if metric.name in found)

    def _accuracy(self, metrics: Sequence[Metric]) -> str:
        shares = [found[each.name] for found in self.estimates for each in metrics if each.share and each.name in found]
        margins = [abs((end or 0) - each.value) for each in shares if each.value is not None for end in each[1:3]]
        if not margins:
            return ""
        return f" Percentages are accurate to about ±{100 * max(margins):.{1 if max(margins) > 0.001 else 2}f}."

    def advice(self) -> list[str]:
        """A plugin's own metrics are not in the default answer, so it says how to see them."""
        own = (each for each in self.plan.metrics.values() if each.meaning.is_users)
        names = list(dict.fromkeys(each.meaning.name or str(each.which) for each in own))
        if self.picked or not names:
            return []
        return [f"These rules also measure {', '.join(names)}. To see one, add --metric {names[0]}."]

    def opening(self) -> str:
        known = self.plan.metrics
        if not self.picked:
            return self.extremes(party.whole[0] if (party := party_of(self.plan)) else self.telling()[0])
        first = known[self.picked[0]]
        if not (family := family_of(self.picked, known)):
            return self.extremes(first)
        owner, meaning = (
            first.who.side if len(family) > 1 else first.who.path,
            HURT if first.meaning is STATE else first.meaning,
        )
        alike = (each for each in known.values() if each.who.path == owner and each.meaning is meaning)
        return self.extremes(next((each for each in alike if each.which in ("", 30)), first))  # one stands for a spread

    def extremes(self, metric: Metric) -> str:
        """A metric's value, or its lowest and highest and where they are."""
        found = [
            (each[metric.name], self.where(cell))
            for cell, each in zip(self.cells, self.estimates, strict=True)
            if metric.name in each and each[metric.name].value is not None
        ]
        if not found:
            return f"No trial gave a value for “{self.labels.heading(metric)}”."
        (low, at_low), (high, at_high) = (end(found, key=lambda pair: pair[0].value or 0) for end in (min, max))
        least, most, limits = (
            spoken(metric, low),
            spoken(metric, high),
            caveat([low, high]),
        )
        if least == most:
            return sentence(metric.in_words(most) + (", in every combination" if len(found) > 1 else at_low) + limits)
        return sentence(metric.in_words(f"anywhere from {least}{at_low} to {most}") + at_high + limits)

    def chart(self, wishes: Wishes) -> Chart:
        from .spreads import add_spread  # it needs matplotlib

        if not (family := family_of(wishes.metrics or self.picked, self.plan.metrics)):
            return self.chart_of_values(wishes)
        chart = Chart(size=self.size())
        add_spread(chart, self, family, wishes)
        return finished(chart)

    def chart_of_values(self, wishes: Wishes) -> Chart:
        """Each metric as the one number that the table has for it."""
        chart, known, asked = Chart(size=self.size()), self.plan.metrics, wishes.metrics or self.picked
        metrics = [known[name] for name in chosen(asked, known)]
        if not metrics:
            found = ((known[name], each) for cell in self.estimates for name, each in cell.items() if name in known)
            metrics = default_metrics(self, self.telling() if self.varied else self.shown_metrics(), wishes, found)
        elif self.varied:
            metrics = with_companions(metrics, known)
        add_metrics(
            chart, self, metrics, wishes, lambda each, at, _: value_point(each, self.estimates[at].get(each.name))
        )
        return finished(chart)


def _word_counts(measures: Sequence[Measure], tallies: Tallies) -> dict[str, dict[Any, int]]:
    """For each owner, how often each state or word came up."""
    counts: dict[str, dict[Any, int]] = {}
    for each in measures:
        whose = each.name.removesuffix(f".{each.which}")
        counts.setdefault(whose, {})[each.which] = round(tallies.own[each.name].amount)
    return counts


def _value_counts(cell: Cell, measures: Sequence[Measure], tallies: Tallies) -> dict[str, dict[Any, int]]:
    """For each measure, how often each value came up."""
    found = {each.name: tallies.own[each.name].histogram for each in measures}
    if unkept := [each for each in measures if found[each.name] is None]:
        found |= zip((each.name for each in unkept), histograms(cell, unkept), strict=True)
    return {
        name: dict(zip(each.values.tolist(), each.counts.tolist(), strict=True)) for name, each in found.items() if each
    }


def _entry(metric: Metric, estimates: Mapping[str, Estimate], with_range: bool = False) -> str:
    if (found := estimates.get(metric.name)) is None:
        return ""
    if with_range and found.value is not None and not too_few(metric, found):
        return f"{value_text(metric, found)} ({range_text(found, metric.shown)})"
    return value_text(metric, found)
