"""Fit anyone's words into the room that a plot has for them."""

from collections.abc import Sequence
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from sim.reporting.text import printable

from .style import TEXT

_FALLBACKS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS", "Segoe UI Symbol")
_BOLD = 1.15
_LONGEST = 1000


@cache
def fonts() -> list[str]:
    """Matplotlib's own font, then any on this machine for the scripts that it lacks."""
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed), "sans-serif"]


@cache
def can_draw(letter: str) -> bool:
    files = (findfont(FontProperties(family=[name])) for name in fonts())
    return letter.isascii() or any(get_font(file).get_char_index(ord(letter)) for file in files)


@cache
def _advance(letter: str) -> float:
    """In ems. What lies past the alphabets is taken to be as wide as a letter gets."""
    if ord(letter) > 0x4FF:
        return 1.15
    font = FontProperties(family="DejaVu Sans", size=100)
    with_it, without = (text_to_path.get_text_width_height_descent(t, font, False)[0] for t in (f"|{letter}|", "||"))
    return 1.04 * (with_it - without) / 100


def inches(text: str, size: float = TEXT, bold: bool = False) -> float:
    """The width of its longest line."""
    return max(sum(map(_advance, line)) for line in text.split("\n")) * size * (_BOLD if bold else 1) / 72


def tall(text: str, size: float = TEXT) -> float:
    return (text.count("\n") + 1) * 1.3 * size / 72 if text else 0


def fitted(text: str, room: float, lines: int = 2, size: float = TEXT, bold: bool = False) -> str:
    """Wrapped to `room` inches. What is still too long loses its middle, since names often differ at the end."""
    text = printable(text[:_LONGEST])

    def wrapped(words: str) -> list[str]:
        rows = [""]
        for word in words.split():
            if inches(joined := f"{rows[-1]} {word}".strip(), size, bold) <= room:
                rows[-1] = joined
                continue
            rows += [""] * bool(rows[-1])
            for letter in word:
                rows += [""] * (bool(rows[-1]) and inches(rows[-1] + letter, size, bold) > room)
                rows[-1] += letter
        return rows

    rows, kept = wrapped(text), len(text)
    while len(rows) > lines and kept > 1:
        kept = min(kept - 1, int(0.93 * kept))
        rows = wrapped(f"{text[: kept - kept // 3].rstrip()}…{text[len(text) - kept // 3 :].lstrip()}")
    return "\n".join(rows)


def widest(texts: Sequence[str], size: float = TEXT) -> float:
    return max((inches(text, size) for text in texts), default=0)
