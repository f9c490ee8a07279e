"""The answer that follows each change: rough at once, then sharper, then with its picture."""

import threading
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from sim.errors import InputError
from sim.metric_catalogue import DEAD, DOWN
from sim.montecarlo import Simulator
from sim.montecarlo.blocks import effort_of
from sim.play import Metric
from sim.questions import RunPlan
from sim.questions.command import Question
from sim.questions.party import is_ours
from sim.questions.plan import Plan
from sim.questions.result import Result
from sim.render.chart import Wishes
from sim.render.estimates import MarkNote
from sim.render.plots import plot
from sim.render.pyplot import apart_from_pyplot
from sim.render.wording import brief, capital
from sim.reports.passages import key_in_words
from sim.reports.rules_played import against_the_book, changes_by_name, rules_played
from sim.study import Study
from sim.study.paths import Path, Table, folded
from sim.systems.settings import settings_of

from .desk import Desk, playable
from .words import html, plainly, with_names

_DRAWING = threading.Lock()
_ROUGH, _FAIR = 2000, 1e6
"""The effort of a first answer, which Python plays while the rules could not yet be translated, and of a second."""
_FEWEST_TRIALS, _MOST_WARNINGS, _NARROW_INCHES = 10, 3, 4
_HOPELESS, _HARMLESS = 0.05, 0.01
_SHARED = ("title", "about", "sweep", "variants", "trials", "precision", "seed")
"""What a pinned study takes from the present one, so that both are played on the same dice."""
_SPREADS = {"downtime": "Days out of play, as curves", "ready_by": "Well by each day", "state": "How badly hurt"}


class ShownPlan(RunPlan):
    """A desk's study, with what the page offers to ask of it, in the page's words."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.loaded())
        metrics = sorted(self.metrics.values(), key=lambda each: (each.who.side == "b", bool(each.who.group)))
        self.measures = self._in_words(each for each in metrics if not each.is_detail and each.which in ("", 7, 30))
        figures = [each for each in metrics if not each.who.pooled]
        self.stories = self._in_words(each for fate in (DEAD, DOWN) for each in figures if each.meaning is fate)
        ours = {stem: [each for each in figures if stem in each.stems and is_ours(each)] for stem in _SPREADS}
        self.spreads = {stem: own for stem, own in ours.items() if len(own) > len({each.who for each in own})}
        self.pictures = {"": "What matters most"} | {stem: _SPREADS[stem] for stem in self.spreads} | self.measures

    def told(self, text: str) -> str:
        return plainly(with_names(text, self.study.fighters))

    def _in_words(self, metrics: Iterable[Metric]) -> dict[str, str]:
        return {each.name: capital(self.told(each.words)) for each in metrics}


def beside_before(desk: Desk, study: Study) -> tuple[Question | None, list[str]]:
    """The comparison with the pinned study, or with none pinned and nothing varied with the book; and what differs."""
    alone = Question(study)
    if not desk.before:
        book = None if study.varied else against_the_book(alone)
        return book, [*changes_by_name(book)] if book else []
    own = {name: value for name, value in desk.before.items() if name not in _SHARED}
    before = desk.model_copy(update={"study": own | {name: desk.study[name] for name in _SHARED if name in desk.study}})
    comparison = None
    with suppress(InputError):
        if before.game == desk.game and before.study["scenario"] == desk.study["scenario"]:
            pinned = Question(before.loaded().pinned(study.pins), (), "compare", after=study)
            comparison = pinned if pinned.is_valid else None
    played = rules_played([Question(comparison.study), alone] if comparison else [])
    wholes = {part.name: parts[0].name for rules in played for parts in rules.named.values() for part in parts}
    changes = [*dict.fromkeys(_changes_since(playable(before.study), playable(desk.study), alone.plan, wholes))]
    return comparison if changes else None, changes


def is_against_the_book(desk: Desk, pinned: Question) -> bool:
    """Whether the pinned study is this one without its house rules, and so the book's side of a post."""
    book = against_the_book(Question(desk.loaded()))
    before, after = (playable(each or {}) | dict.fromkeys(("rules", *_SHARED)) for each in (desk.before, desk.study))
    if not book or any(_changes_since(before, after, pinned.plan, {})):
        return False
    sides = [each.cells[0].setup.rules for each in (pinned, book)]
    ours, the_books = ([each for each in settings_of(rules) if each.basis != "house"] for rules in sides)
    return ours == the_books and all(rule.uses == 0 for rule in sides[0].house)


@contextmanager
def drawing() -> Iterator[None]:
    """matplotlib's settings are the whole process's, so one thread draws at a time."""
    with _DRAWING, apart_from_pyplot():
        yield


def answer(desk: Desk, simulator: Simulator) -> Iterator[Table]:
    whole = ShownPlan(desk)
    for trials, engine in _stages(whole):
        study = whole.study.pinned({"trials": trials} if trials else {})
        comparison, changes = beside_before(desk, study)
        result = (comparison or Question(study)).ask(replace(simulator, engine=engine))
        told, first = result.answer(), result.cells[0]
        warnings = [*dict.fromkeys([*result.cautions, *result.particular_notes])][:_MOST_WARNINGS]
        warnings += [note for note in told.notes if isinstance(note, MarkNote)]
        notes = [note for note in told.notes if note not in (*warnings, *result.advice())]
        told = replace(told, sentences=told.sentences or [result.opening()], notes=notes)
        about = {"changes": changes, "is_alone": not comparison, "favoured": _favoured_side(result)}
        shown = html("answer", desk=desk, plan=whole, answer=told, warnings=warnings, **about)
        played = f"{first.trials:,} {first.setup.scenario.noun}"
        yield {"answer": shown, "headline": whole.told(told.sentences[0]), "played": played, "rough": bool(trials)}
    yield {"picture": _picture(desk, result, whole)}


def _favoured_side(result: Result) -> str | None:
    """The side that nearly always wins, if a fight is so uneven that no house rule could show in it."""
    cells = getattr(getattr(result, "both_runs", result), "estimates", ())
    wins, deaths = ([cell[name].value for cell in cells if name in cell] for name in ("a.win", "a.any_dead"))
    if deaths and max(wins) < _HOPELESS:
        return "b"
    return "a" if deaths and max(1 - min(wins), *deaths) < _HARMLESS else None


def _stages(plan: RunPlan) -> Iterator[tuple[int | None, str]]:
    """The trials and the engine of each answer. The last is the study's own."""
    trials = min(cell.trials for cell in plan.cells)
    effort = effort_of([plan.cells]) / trials
    if _FEWEST_TRIALS <= (rough := min(int(_ROUGH / effort), 200)) < trials:
        yield rough, "python"
    if _FEWEST_TRIALS <= (fair := int(_FAIR / effort)) < trials / 5:
        yield fair, "auto"
    yield None, "auto"


def _changes_since(
    before: Table, after: Table, plan: Plan, wholes: Mapping[str, str], path: Path = ()
) -> Iterator[str]:
    """How a study differs from the pinned one. A group or a rule that comes or goes is one change.

    `wholes` gives each part of a house rule the name of its first part.
    """
    sides = [(each.side,) for each in plan.cells[0].setup.groups if each.is_named]
    for key in after | before:
        old, new = before.get(key), after.get(key)
        if key == "about" or (path == ("rules", "counters") and None in (old, new)):  # a counter is part of its rule
            continue
        if path == ("rules", "house") and _code_of(old) != _code_of(new):
            whole = next((each for each in after | before if folded(each) == wholes.get(folded(key))), key)
            verb = "without" if whole not in after else "with a new version of" if whole in before else "with"
            yield f"{verb} {key_in_words(whole)}"
        elif path in (*sides, ("rules", "recipes")) and None in (old, new):
            yield f"{'without' if new is None else 'with'} {key_in_words(key)}"
        elif isinstance(old, dict | None) and isinstance(new, dict | None):
            yield from _changes_since(old or {}, new or {}, plan, wholes, (*path, key))
        elif old != new:
            values = ("the usual" if each is None else brief(each) for each in (old, new))
            yield f"{plan.labels.path('.'.join([*path, key]))}: {' → '.join(values)}"


def _code_of(rule: Table | None) -> list[str]:
    return [(rule or {}).get(key, "") for key in ("when", "if", "then")]


def _picture(desk: Desk, result: Result, plan: ShownPlan) -> str:
    asked = desk.view.get("picture", "")
    kind = desk.view.get("kind") or ("heat" if len(plan.study.varied) == 2 else None)
    metrics = [asked] if asked in plan.measures else []
    if asked in plan.spreads:
        kind, metrics = None, [each.name for each in plan.spreads[asked]]

    try:
        with drawing():
            wishes = Wishes(metrics, kind if plan.study.varied else None, x=None, by=None)
            chart = replace(result.chart(wishes), lead="")  # the page says itself what was changed
            figure = plot(lambda _: chart, wishes, "", width=_NARROW_INCHES if desk.is_narrow else None)
            return html("picture", source=b64encode(figure.small_png()).decode(), words=figure.alt)
    except InputError as error:
        return html("picture", source="", words=str(error))
