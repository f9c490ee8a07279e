"""Keys, figures and messages in the words of the game table, and the templates that set them on the page."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sim.plugins.registry import BUILT_IN
from sim.render.chart import KINDS
from sim.render.wording import capital, listed, sentence
from sim.reports.declarations import stat_block_of
from sim.study.rosters import totals_of
from sim.systems import Entry, Model, System
from sim.systems.spelling import letters

_PHRASES = [words for system in BUILT_IN.values() for words in stat_block_of(system).phrases.values()]
_SPELT = {letters(word): word for word in " ".join([*_PHRASES, "HP TN"]).split() if word.isupper()}
"""Abbreviations, as a post spells them."""
_PATH = re.compile(r"(?<![\w.])(?:[ab]|both|rules|care|battle|campaign)\.[^\W\d]{2}\w*(?:\.\w+)*")
_DUELLIST = re.compile(r"(?<![\w.'/-])(?:b(?!\.?\w)|a(?=\.?$|'s|[:,;)]| (?!\w+[su]s\b)(?:\w+s|with|and|cannot)\b))")
"""A `b` by itself, or an `a` that is no article."""
_FIGURE = re.compile(r"((?<![\w.])(?<!fight )\d+(?:,\d+)*(?:\.\d+)?%?(?![^(]*\)))")


def heading(key: str) -> str:
    """A key as the label of a field: `Armor S.D.C.` or `Margin per die`."""
    return capital(" ".join(_SPELT.get(word, word) for word in re.split("[._]", key)))


def plainly(text: str) -> str:
    """A note or a meaning that was written for a study's author, with its keys as words.

    >>> plainly("a.goons cannot harm him by `horizon_days`, nor by b.mara.hit_points.")
    "goons cannot harm him by horizon days, nor by mara's hit points."
    """
    return re.sub(r"(?<=[a-z])_(?=[a-z(])", " ", _PATH.sub(_path_in_words, text.replace("`", "")))


def _path_in_words(path: re.Match[str]) -> str:
    table, first, *keys = path[0].split(".")
    return " ".join([f"{first}'s" if keys and table in ("a", "b") else first, *keys])


def with_names(text: str, names: Mapping[str, str]) -> str:
    """A trace's text, or a note, with names for the duellists that a study calls `a` and `b`.

    >>> with_names("a wins a duel with b's sword", {"a": "Ann", "b": "Bo"})
    "Ann wins a duel with Bo's sword"
    """
    return _DUELLIST.sub(lambda found: names.get(found[0], found[0]), text)


def figure_in_words(system: type[System], sheet: Model, ignored: Collection[str] = ()) -> str:
    """What a figure was given, in the words that a post will use."""
    phrase, parts = stat_block_of(system).phrase, []
    for key, value in (dict(sheet) | totals_of(system, sheet)).items():
        if key in sheet.model_fields_set and key not in (*ignored, *system.ignores):
            parts.append(f"{key} {value.in_words()}" if isinstance(value, Entry) else phrase(key, value, type(sheet)))
    return " · ".join(capital(plainly(each)) for each in parts if each) or "An ordinary start, with every default"


def _with_bold_figures(text: str) -> Markup:
    parts = _FIGURE.split(text)
    return Markup().join(Markup("<b>{}</b>").format(part) if at % 2 else escape(part) for at, part in enumerate(parts))


def _share_in(entry: str) -> str:
    """The last percentage in a table's entry, for the bar behind it."""
    found = re.fullmatch(r"(?:.*[→≈] )?[<>]?([0-9.]+%)[?*\s]*(?:\(.*\))?", entry)
    return found[1] if found else ""


_TEMPLATES = Environment(
    loader=PackageLoader("sim.app"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals["plot_kinds"] = KINDS
_TEMPLATES.filters |= {each.__name__: each for each in (heading, plainly, capital, listed, sentence)}
_TEMPLATES.filters |= {"bold_figures": _with_bold_figures, "share": _share_in}


def html(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(**values)
