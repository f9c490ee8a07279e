"""Choose what a report holds, and check all of it before any is played."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.questions.command import Question
from sim.study import Study

from .on_rulesets import built_in_outline, ruleset_outline
from .outline import Exhibit, Outline, Part, Section
from .overrides import pinned, quickened
from .passages import title_of, with_named_fighters
from .rules_played import against_the_book, rules_played, worth_telling
from .titles import refuse_bad_braces


def outline_of(
    studies: Sequence[Study],
    ruleset: str | None,
    pins: Mapping[str, Any],
    quick: bool,
    title: str | None = None,
    before: Study | None = None,
) -> Outline:
    """A report on these studies; or with none, on this ruleset; or with neither, on the built-in rules.

    `before` is an earlier version of the one study, to set it beside in place of the book.
    """
    if studies:
        outline = _own_outline([with_named_fighters(study.pinned(pins)) for study in studies], ruleset, before)
    else:
        outline = pinned(built_in_outline(quick) if ruleset is None else ruleset_outline(ruleset, quick), pins)
    if quick:
        outline = quickened(outline, pins)
    for question in outline.questions:
        _ = question.plan  # which refuses whatever playing would
    for exhibit in outline.exhibits:
        refuse_bad_braces(exhibit)
    return replace(outline, title=title or outline.title)


def _own_outline(studies: Sequence[Study], ruleset: str | None, before: Study | None) -> Outline:
    """A section for each of the user's studies. With a ruleset, each is compared under that."""
    sections, rests_on, is_alone = [], [], len(studies) == 1
    for number, study in enumerate(studies, 1):
        stem = "-".join([str(number), *re.findall("[a-z0-9]+", Path(study.name).stem.casefold()[:40])])
        under = study.with_files_found({"ruleset": ruleset}) if ruleset else {}
        whole = Question(study, (), "compare" if under else "run", under)
        if before:
            change, noun = Question(replace(before, fighters=study.fighters), (), "compare", after=study), "the change"
        else:
            change, noun = whole if ruleset else against_the_book(whole) or whole, _name_of_the_change(whole)
        name = f"{stem}-change" if change.verb == "compare" else stem
        exhibits = [Exhibit(name, change, with_table=True, change_is=noun)]
        if study.options.targets:
            exhibits.append(Exhibit(f"{stem}-targets", Question(study, verb="check"), with_table=True))
        sections.append(Section("The results" if is_alone else f"The results: {title_of(study)}", "", exhibits))
        rests_on.append(whole)
    title = title_of(studies[0]) if is_alone else f"A balance report on {len(studies)} studies"
    about = studies[0].options.about
    if any(each.options.about != about for each in studies):
        about = "\n\n".join(f"{title_of(each)}: {each.options.about}" for each in studies if each.options.about)
    return Outline(title, about, [Part(sections)], rests_on, is_own=True)


def _name_of_the_change(question: Question) -> str:
    """What a post calls it throughout. A rule's own name would read badly in the middle of a sentence."""
    *others, last = worth_telling(rules_played([question]))
    if others:
        return last.title
    return "the house rule" if len(last.changes) == 1 else "the house rules"
