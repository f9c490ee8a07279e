"""What every question gives back: tidy rows, an answer for the reader, and enough to ask it again."""

import io
import platform
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

from sim.errors import InputError, quoted
from sim.metric_catalogue import DOWNTIME
from sim.play import Cell, Metric
from sim.plugins.registry import BUILT_IN
from sim.render.answer import Answer, Grid
from sim.render.chart import Chart, Wishes
from sim.render.estimates import blank_notes
from sim.render.output import Output, Row
from sim.render.pyplot import apart_from_pyplot
from sim.render.wording import label
from sim.study import Study
from sim.study.study import FORMAT

from .labels import Labels
from .metric_selection import days_asked, split_names, with_companions, with_survival
from .plan import Plan
from .raw_trials import RowsOf, checked_columns, figure_rows, frame_of_trials, trial_rows

if TYPE_CHECKING:
    import pandas as pd

_ROSTER_ROWS = 200


@dataclass(repr=False, eq=False)
class Result(Output):
    plan: Plan
    cautions: Sequence[str]
    """What its trials gave cause to say, such as that fights were cut off."""
    _replays: dict[tuple[int, ...], Any] = field(default_factory=dict, init=False)
    rows_tell_all: ClassVar[bool] = False
    """Whether its answer can be made again from its rows. If not, its JSON holds that too."""

    @abstractmethod
    def own_answer(self) -> Answer:
        """The title, sentences, tables and notes that are this question's own."""

    @abstractmethod
    def chart(self, wishes: Wishes) -> Chart:
        """What its plot shows."""

    @abstractmethod
    def opening(self) -> str:
        """The one thing to say of it, if there is room for no more."""

    def asked(self) -> Row:
        """What its JSON holds of the question, beyond the study."""
        return {}

    def conclusions(self) -> Row:
        """What its JSON holds of the answer, beyond the rows."""
        return {}

    def advice(self) -> list[str]:
        """What the study's author might ask next."""
        return []

    def replayed(self, metrics: Sequence[str]) -> Self:
        """The same trials again, with these metrics measured too. Only some questions can take more."""
        return self

    @property
    def study(self) -> Study:
        return self.plan.study

    @property
    def cells(self) -> Sequence[Cell]:
        return self.plan.cells

    @property
    def varied(self) -> list[str]:
        return self.study.varied

    @property
    def labels(self) -> Labels:
        return self.plan.labels

    @property
    def notes(self) -> list[str]:
        """What a reader should know, such as keys that were ignored or fights that stalled."""
        return [*self.plan.notes, *self.cautions]

    @property
    def particular_notes(self) -> list[str]:
        """The notes without those that nearly every study has, which an answer does not repeat."""
        return [note for note in self.notes if note not in self.plan.routine]

    @property
    def meta(self) -> Row:
        """The resolved study, the seed and the versions: enough to run it again."""
        first = self.cells[0]
        study = self.study.resolved()
        defaults = {"seed": first.seed, "trials": first.trials}
        spelled = {key.casefold() for key in study}
        spelled |= {"trials"} if "precision" in spelled else set()
        return {
            "format": FORMAT,
            "study": study | {key: value for key, value in defaults.items() if key not in spelled},
            **defaults,
            **self.asked(),
            "notes": self.notes,
            "rosters": self.plan.rosters,
            "versions": versions(),
        }

    def document(self) -> Row:
        told = {} if self.rows_tell_all else {"answer": self.own_answer().as_table()}
        return {"meta": self.meta, **self.conclusions(), **told, "rows": iter(self.tidied())}

    def answer(self) -> Answer:
        """The question's own answer, then how any roster was read, then the notes."""
        own, notes = self.own_answer(), [*self.particular_notes, *self.advice()]
        rosters = [
            Grid(
                [self.labels.path(axis), "read as"],
                list(islice(read.items(), _ROSTER_ROWS)),
                caption="How the roster was read",
            )
            for axis, read in self.plan.rosters.items()
        ]
        if any(len(read) > _ROSTER_ROWS for read in self.plan.rosters.values()):
            notes.append(f"Only the first {_ROSTER_ROWS} rows of a roster are shown as read; the JSON has all.")
        notes += blank_notes(_days_out_entries(own.grids))
        return replace(own, grids=[*own.grids, *rosters], notes=[*notes, *own.notes], chart=self.chart)

    def plot(
        self,
        metric: str | Sequence[str] | None = None,
        *,
        ax: Any = None,
        title: str | None = None,
        kind: str | None = None,
        x: str | None = None,
        by: str | None = None,
        width: float | None = None,
        figsize: tuple[float, float] | None = None,
    ) -> Any:
        """Draw this result, and give the matplotlib `Figure`; or with `ax`, draw there and give that back.

        metric: one or several; by default those that matter. For a run, `ready_by`, `downtime`, `rounds` and `state`
            draw the whole spread. A sweep's `downtime` or `rounds` is a curve for each cell, all on one scale.
        ax: matplotlib axes of your own, or an array of them for a plot with several panels.
        kind: `lines`, `bars` or `heat`.
        x, by: the axis of the sweep to run along the plot, and the one to set side by side.
        width, figsize: a new figure's width, or its width and height, in inches.

        If you have imported `matplotlib.pyplot`, a new figure is its current one, so `plt.show()` shows it.
        """
        from sim.render.plots import plot

        metrics = split_names(metric or ())
        chart_of, wishes = self.knowing(metrics).chart, Wishes(metrics, kind, x, by)
        return plot(chart_of, wishes, self.study.title, ax, title, width, figsize)

    def knowing(self, metrics: Sequence[str]) -> Self:
        """This result; or for a `ready_by.N` that it did not measure, the same trials played again."""
        days = days_asked(metrics)
        if set(days) <= set(self.cells[0].setup.ready_days):
            return self
        if days not in self._replays:
            self._replays[days] = self.replayed([f"ready_by.{day}" for day in days])
        return self._replays[days]

    def _contents(self, format: str) -> Iterable[bytes]:
        if format not in ("png", "svg"):
            return super()._contents(format)
        file = io.BytesIO()
        with apart_from_pyplot():
            self.plot().savefig(file, format=format)
        return [file.getvalue()]

    def shown_metrics(self, picked: Sequence[str] = ()) -> list[Metric]:
        """The metrics picked, or else the few that matter, each with any that it would mislead without."""
        known, setups = self.plan.metrics, dict.fromkeys(cell.setup for cell in self.cells)
        names = picked or [name for setup in setups for name in setup.scenario.headline(setup)]
        metrics = [known[name] for name in dict.fromkeys(names) if name in known]
        return with_companions(with_survival(metrics, known), known)

    def where(self, cell: Cell) -> str:
        """What follows a value in a sentence, to place its cell in the sweep."""
        place = self.labels.place({axis: cell.labels[axis] for axis in self.varied})
        return f" ({place})" if place else ""

    def grid(
        self,
        header: Sequence[str],
        rows: Iterable[tuple[Cell, Sequence[str]]],
        numeric: Sequence[str],
        caption: str = "",
    ) -> Grid:
        """A table in which each row begins with its cell's place in the sweep."""
        placed = [[*(label(cell.labels[axis]) for axis in self.varied), *entries] for cell, entries in rows]
        return Grid([*map(self.labels.path, self.varied), *header], placed, numeric, caption)

    def size(self) -> str:
        """A sentence on how many trials it rests on."""
        first, cells = self.cells[0], len(self.cells)
        if any(cell.trials != first.trials or cell.seed != first.seed for cell in self.cells):
            return f"From {sum(cell.trials for cell in self.cells):,} trials of {cells:,} combinations."
        size = f"From {first.trials:,} {first.setup.scenario.noun}"
        if cells > 1:
            size += f" for each of {cells:,} combinations"
        elif labels := {axis: value for axis, value in first.labels.items() if axis != "ruleset"}:
            size += f" ({self.labels.place(labels)})"
        if all(cell.ruleset == first.ruleset for cell in self.cells):
            size += f" under {first.ruleset}"
        return f"{size}, seed {first.seed}."


class Replayable(Result):
    """A result whose trials can be had one by one. They are not stored, but played again from their dice."""

    @property
    @abstractmethod
    def cases(self) -> Sequence[Sequence[Cell]]:
        """Each cell, and after it any changed version of it."""

    @abstractmethod
    def measured(self) -> Mapping[Any, object]:
        """The values that a replay must give again."""

    @abstractmethod
    def played_again(self, metrics: Sequence[str] | None = None) -> Self:
        """Its own plan again, or with `metrics` a new plan that measures those too."""

    def replayed(self, metrics: Sequence[str] | None = None) -> Self:
        replay, measured = self.played_again(metrics), self.measured()
        if any(measured.get(name, value) != value for name, value in replay.measured().items()):
            raise InputError(
                "the rules have changed since this result was made, so its trials cannot be played again; "
                "undo the change, or run the study again"
            )
        return replay

    def trials(self, count: int | None = None, columns: str | Sequence[str] | None = None) -> "pd.DataFrame":
        """The result's own trials, a row each: all, or the first `count` of each cell.

        With `columns`, only those follow the sweep's axes. A group's column holds its average. A comparison has each
        column twice, as in `a.dead_before` and `a.dead_after`.
        """
        return self._frame(trial_rows, count, columns)

    def figures(self, count: int | None = None, columns: str | Sequence[str] | None = None) -> "pd.DataFrame":
        """As `trials`, with a row for each figure: who he is, what became of him, and his own fields."""
        return self._frame(figure_rows, count, columns)

    def _frame(self, rows_of: RowsOf, count: int | None, columns: str | Sequence[str] | None) -> "pd.DataFrame":
        if count is not None and not (isinstance(count, Integral) and count >= 0):
            raise InputError(f"count is a number of trials, not {quoted(count)}; to pick columns, write columns=[...]")
        columns = checked_columns(self.cases, rows_of, columns)
        if count is None or self.may_have_changed():
            self.replayed()
        return frame_of_trials(self.cases, rows_of, count, columns)

    def may_have_changed(self) -> bool:
        """Whether its rules might have been edited. If not, a few rows are not worth checking by a whole run."""
        return any(type(cell.setup.rules) not in BUILT_IN.values() for case in self.cases for cell in case)


def _days_out_entries(grids: Sequence[Grid]) -> Iterator[str]:
    """Days out may be a column or a row."""
    for grid in grids:
        for row in grid.rows:
            for heading, entry in zip(grid.header, row, strict=True):
                if heading in grid.numeric and DOWNTIME.column in " ".join([heading, *row]):
                    yield entry


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("woundlab", "numpy", "scipy")} | {"python": platform.python_version()}
