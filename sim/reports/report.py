"""Play an outline, and give what each exhibit and claim found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from sim.errors import InputError
from sim.montecarlo import Simulator
from sim.questions import CheckResult, CompareResult, Result, RunPlan, RunResult, TraceResult, TuneResult
from sim.questions.metric_selection import chosen, days_asked
from sim.render.answer import Answer, Grid
from sim.render.chart import Chart, Wishes
from sim.render.formats import as_csv, as_json, encoded
from sim.render.wording import sentence

from .claims import ClaimPlan, Judgement, judged
from .findings import Findings
from .outline import Conclusion, Exhibit, Outline
from .rules_played import changes_by_name
from .summary import summary
from .titles import declared_title

_MOST_ALONE = 5


@dataclass(frozen=True)
class PlayedExhibit:
    exhibit: Exhibit
    result: Result
    """With the metrics that the exhibit's command picks."""
    alone: Mapping[str, RunResult] = field(default_factory=dict)
    """The results with each of several changes alone, by its name."""

    @cached_property
    def findings(self) -> Findings | None:
        """For a run or a comparison that is told as a post tells it."""
        if self.exhibit.with_table and isinstance(self.result, RunResult | CompareResult):
            return Findings(self.result, self.exhibit.change_is, self.alone)
        return None

    @property
    def is_blank(self) -> bool:
        """Whether it is a comparison in which nothing changed."""
        return isinstance(self.result, CompareResult) and self.result.is_unchanged

    def chart(self) -> Chart | None:
        if self.findings:
            return self.findings.chart()
        if self.is_blank or self.exhibit.with_table or isinstance(self.result, TraceResult):
            return None
        chart = replace(self.result.chart(Wishes()), size="")
        change = self.exhibit.change_is
        return replace(chart, lead=f"With {change}, against without.") if change else chart

    @cached_property
    def answer(self) -> Answer:
        """Its main finding as the title, and the further sentences, tables and notes that go with its plot."""
        found = self.result
        if self.findings:
            told = summary(self.findings, self.exhibit.question)
        elif isinstance(found, CheckResult) and self.exhibit.with_table:
            told = Answer(found.tally, grids=found.own_answer().grids)
        elif isinstance(found, TraceResult):
            told = Answer(found.opening(), grids=[Grid(["when", "who", "what"], found.steps(), caption="Every step")])
        else:
            told = Answer(found.opening(), grids=found.answer().grids[:1] if isinstance(found, TuneResult) else [])
        declared = declared_title(self.exhibit, found)
        return replace(told, title=sentence(declared)) if declared else told

    def data_files(self) -> dict[str, bytes]:
        names, found = self.exhibit.file_names, self.result
        if isinstance(found, RunResult) and found.picked:  # so that the hurt and the dead are beside any downtime
            found = replace(found, picked=[each.name for each in found.shown_metrics(found.picked)])
        files = {names["data"]: encoded(as_csv(found.rows), "csv")}
        if "days out" in names and isinstance(found, RunResult):
            files[names["days out"]] = encoded(as_csv(found.distribution_rows("downtime")), "csv")
        if "study" in names:
            files[names["study"]] = encoded("".join(as_json({"meta": found.meta})), "json")
        return files

    def command(self, folder: Path, flags: Sequence[str]) -> str:
        """The command that draws it again, for a report in this folder."""
        saved, found = self.exhibit.file_names.get("study"), self.result
        trial = ["--trial", str(found.trial)] if isinstance(found, TraceResult) else []
        file = saved and (folder / saved).as_posix()
        return self.exhibit.question.command(file, *trial, *flags, "--out", f"{self.exhibit.name}.png")


@dataclass(frozen=True)
class Report:
    outline: Outline
    exhibits: Mapping[str, PlayedExhibit]
    judgements: Mapping[ClaimPlan, Judgement]
    trials: int

    @cached_property
    def conclusions(self) -> dict[str, Conclusion]:
        """The answer to each key question, by its name."""
        opening = self.outline.opening
        return {each.name: each.conclude(*(run.result for run in self.shown(each.runs))) for each in opening}

    def shown(self, exhibits: Iterable[Exhibit]) -> list[PlayedExhibit]:
        return [self.exhibits[each.name] for each in exhibits]


def played(outline: Outline, simulator: Simulator) -> Report:
    """Ask every question of an outline. Exhibits that differ only in what they plot share one run."""
    asked: dict[str, Result] = {}
    exhibits = {}
    for exhibit in outline.exhibits:
        question = exhibit.question
        metrics = days_asked(question.metrics) if question.verb in ("run", "compare") else question.metrics
        key = repr((question.verb, question.study.name, question.study.resolved(), question.change, metrics))
        if key not in asked:
            asked[key] = question.ask(simulator)
        found = asked[key]
        if isinstance(found, RunResult | CompareResult):
            found = replace(found, picked=chosen(question.metrics, found.plan.metrics))
        exhibits[exhibit.name] = PlayedExhibit(exhibit, found, _played_alone(exhibit, simulator))
    judgements = judged(outline.claims, simulator)
    return Report(outline, exhibits, judgements, simulator.trials)


def _played_alone(exhibit: Exhibit, simulator: Simulator) -> dict[str, RunResult]:
    """If the rules have a few changes, the results with each of them and none of the others."""
    study = exhibit.question.study
    changes = changes_by_name(exhibit.question) if exhibit.change_is and not study.varied else {}
    studies = {name: study.pinned(change) for name, change in changes.items()}
    if not 1 < len(studies) <= _MOST_ALONE:
        return {}
    try:
        plans = {name: RunPlan(each) for name, each in studies.items()}
    except InputError:  # a change may make no sense without the others
        return {}
    return {name: plan.play(simulator) for name, plan in plans.items()}
