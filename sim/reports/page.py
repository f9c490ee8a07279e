"""A played report as files: one HTML page that needs nothing else, or a Markdown post with its pictures beside it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from sim.grammar import counted
from sim.montecarlo.estimates import FAILS, HOLDS
from sim.questions.changes import TOO_CLOSE
from sim.questions.result import versions
from sim.render.escaping import for_markdown, printable
from sim.render.formats import as_csv, as_markdown_table, encoded
from sim.render.wording import assignments

from .cast import who_takes_part
from .claims import Judgement
from .outline import Outline, Part
from .passages import Passage
from .pictures import Picture, pictures_of
from .report import Report
from .rules_played import assumptions, credits_for, worth_telling

PAGES = {"html": "index.html", "markdown": "post.md"}
_CLAIMS = "claims.csv"
_AUTHORS_NOTES = "notes.txt"
"""What a post leaves out: the commands that make it again, and every ruling."""


def names_for(outline: Outline, format: str) -> list[str]:
    """The name of every file that a report may write."""
    names = [name for exhibit in outline.exhibits for name in exhibit.file_names.values()]
    if format == "markdown":
        names += [f"{each.name}.png" for each in outline.opening] + [f"{each.name}.png" for each in outline.exhibits]
        names.append(_AUTHORS_NOTES)
    return [PAGES[format], *names, *([_CLAIMS] if outline.claims else [])]


def files_of(
    report: Report, format: str, folder: Path, flags: Sequence[str], pins: Mapping[str, Any], quick: bool
) -> dict[str, bytes]:
    """Every file of a report, by name. `flags` are those that every command on the page needs."""
    outline, exhibits, rules = report.outline, report.exhibits.values(), report.outline.rules
    pictures = _pictures(report, format, quick)
    context = {
        "report": report,
        "outline": outline,
        "passages": [] if outline.opening else list(_what_was_played(outline)),
        "findings": [] if outline.opening or outline.is_own else list(_opening_findings(report, outline.parts[0])),
        "pictures": pictures,
        "assumptions": list(assumptions(rules)),
        "credits": credits_for(rules),
        "seeds": sorted({cell.seed for each in exhibits for cell in each.result.cells}),
        "versions": versions(),
        "folder": folder,
        "flags": flags,
        "pins": assignments(pins),
        "quick": quick,
        "method": " ".join(_method(report)),
    }
    files = {name: data for each in exhibits for name, data in each.data_files().items()}
    for name, drawn in pictures.items():
        files |= {f"{name}.png": each.contents for each in drawn if isinstance(each.contents, bytes)}
    if outline.claims:
        files[_CLAIMS] = encoded(as_csv([row for each in report.judgements.values() for row in each.rows()]), "csv")
    for name in [PAGES[format], *([_AUTHORS_NOTES] if format == "markdown" else [])]:
        files[name] = re.sub(r"\n{3,}", "\n\n", _template(name).render(context)).encode()
    return files


def _what_was_played(outline: Outline) -> Iterator[Passage]:
    """The rules, and for a user's own studies who takes part."""
    rules = worth_telling(outline.rules)
    for each in rules:
        yield from each.passages(is_alone=len(rules) == 1)
    if outline.is_own:
        yield from who_takes_part(outline.rests_on)
    if outline.since_baseline:
        lead = "I compared this with an earlier version. This is what I changed:"
        yield Passage("The change", lead, [("", each) for each in outline.since_baseline])


def _pictures(report: Report, format: str, quick: bool) -> dict[str, list[Picture]]:
    """A key question's picture has its own title. Any other stands under its finding."""
    opening = report.conclusions.items()
    pictures = {name: pictures_of(name, found.chart, found.chart_title, format, quick) for name, found in opening}
    for each in (each for part in report.outline.parts for each in report.shown(part.exhibits)):
        drawn = pictures_of(each.exhibit.name, each.chart, "", format, quick)
        alt = "A chart of the results, whose figures are given below" if each.findings else each.answer.title
        pictures[each.exhibit.name] = [picture._replace(alt=alt) for picture in drawn]
    return pictures


def _method(report: Report) -> Iterator[str]:
    """How much was played, and how far to trust it."""
    if report.outline.is_own:
        found = [each.findings for each in report.exhibits.values() if each.findings]
        yield f"I ran this in Woundlab, a dice simulator: {'; '.join(dict.fromkeys(each.size for each in found))}."
        points = max(1, round(100 * max(each.margin for each in found)))
        yield f"The percentages are accurate to about {counted(points, 'points')} either way."
        if any(len(each.versions) > 1 for each in found):
            yield "Each version was played on the same dice, so a smaller gap between two of them can still be real."
    else:
        yield f"Every number comes from playing the rules with dice in Woundlab: {report.trials:,} trials in all."
        yield "A comparison has the same rolls on both sides. Other dice would give slightly different numbers."
        yield "Unless a picture says otherwise, the dark line on a bar or the band around a curve shows by how much:"
        yield "the true value is inside 19 times in 20."
        yield from dict.fromkeys(each for rules in report.outline.rules for each in rules.circumstances_in_words())
    if any(each.result.cells[0].setup.scenario.fights for each in report.exhibits.values()):
        yield "There is no map, so nobody moves or takes cover."


def _template(name: str) -> Template:
    """The template for a file. Whatever it prints is escaped, unless it is `Markup`."""
    escaped = for_markdown if name == PAGES["markdown"] else printable
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=name == PAGES["html"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: escaped(value) if type(value) is str else value,
    )
    templates.filters |= {
        "predicate": _predicate,
        "paragraphs": lambda text: [" ".join(each.split()) for each in re.split(r"\n\s*\n", text) if each.strip()],
        "slug": lambda text: "-".join(re.findall("[a-z]+", text)),
        "table": lambda grid: Markup(as_markdown_table(grid)),
        "with_subject": lambda text: re.split(r"(?<=[.?]) ", text, maxsplit=1),
    }
    return templates.get_template(name)


def _opening_findings(report: Report, part: Part) -> Iterator[tuple[str, str, str]]:
    """What a report on a ruleset opens with: the words of each finding, its subject, and its anchor."""
    ranked = report.shown(sorted((each for each in part.exhibits if each.rank), key=lambda each: each.rank))
    for each in ranked:
        if not each.is_blank:
            yield each.answer.title, each.exhibit.subject, f"figure-{each.exhibit.name}"
    if blank := [each.exhibit for each in ranked if each.is_blank]:
        subjects = " · ".join(dict.fromkeys(each.subject for each in blank))
        yield "No change: every trial came out the same.", subjects, f"figure-{blank[0].name}"
    if part.claims:
        for words in _on_claims([report.judgements[each] for each in part.claims]):
            yield words, "", "claims"


def _on_claims(judgements: Sequence[Judgement]) -> Iterator[str]:
    """Each verdict that the house rules changed, and then the tally of all."""
    for now in judgements:
        if now.before and now.before.as_read != now.as_read:
            change = f"now {_predicate(now.as_read)}. Without the change it {_predicate(now.before.as_read)}"
            yield f"The claim “{now.plan.claim.says}” {change}."
    held = sum(each.as_read == HOLDS for each in judgements)
    told = [f"Of the {len(judgements)} things that the rules are meant to do, they do {held}."]
    for verdict, lead in ((FAILS, "What fails"), (TOO_CLOSE, "Too close to call")):
        if claims := [f"“{each.plan.claim.says}”" for each in judgements if each.as_read == verdict]:
            told.append(f"{lead}: {'; '.join(claims)}.")
    if turning := sum(bool(each.turned_by) for each in judgements):
        told.append(f"Reading an unclear rule another way would turn {turning} of the verdicts.")
    yield " ".join(told)


def _predicate(verdict: str) -> str:
    """A verdict as it follows the word "it"."""
    return f"is {verdict}" if verdict == TOO_CLOSE else verdict
