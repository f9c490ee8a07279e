"""One field of the form, and the fields that a table's own declaration stands for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args, get_origin

from sim.render.wording import brief, label
from sim.study.paths import Path, folded
from sim.systems import Model
from sim.systems.model import table_of

from .desk import CALLED, Desk
from .words import heading, plainly

_TRIED = 5
_TITLES = {"count": "how many", "withdraws_at": "flees when", "tends": "as a healer"}


@dataclass
class Control:
    desk: Desk
    path: Path
    label: str
    owner: str = ""
    """Whose it is, for a list that holds everyone's."""
    usual: Any = None
    """What it is if the study says nothing."""
    about: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value that it can take, with its words."""
    catalogue: Collection[str] = ()
    """Names to offer, where anything else may be typed too."""
    limits: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.written = self.desk.at(self.path)
        self.value = self.usual if self.written is None else self.written
        self.is_a_number = type(self.value) in (int, float)
        self.is_prose = self.path[-1] in ("name", CALLED)
        self.axis = folded(".".join(self.path))
        self.is_swept = self.axis in self.desk.study.get("sweep", ())

    @property
    def text(self) -> str:
        """What is typed in it. Gear that is written as a table has fields of its own, and is only described here."""
        if isinstance(self.written, list) and self.written and all(isinstance(each, str) for each in self.written):
            return ", ".join(self.written)
        is_described = self.written is None or (isinstance(self.written, dict) and self.catalogue)
        return "" if is_described else label(self.written)

    @property
    def placeholder(self) -> str:
        if self.usual in (None, (), []):
            return ""
        return label(self.usual) if isinstance(self.usual, list) else brief(self.usual)

    @property
    def chosen(self) -> str:
        return next((name for name in self.choices if folded(name) == folded(label(self.value))), "")

    @property
    def full_label(self) -> str:
        return f"{self.owner}: {self.label}" if self.owner else self.label

    def to_try(self) -> list[Any]:
        """A few values to begin a sweep with."""
        if isinstance(self.usual, bool):
            return [False, True]
        if self.choices or self.catalogue:
            return [name for name in self.choices if name] or list(self.catalogue)[:_TRIED]
        if self.limits.get("le") == 1:
            return [0.25, 0.5, 0.75, 1]
        if not self.is_a_number:
            return [0, 1, 2] if self.value in (None, "unlimited") else [self.value]
        step = max(round(abs(self.value) / 4), 1)
        first = max(self.value - 2 * step, self.limits.get("ge", min(0, self.value)))
        values = (first + step * place for place in range(_TRIED))
        return [int(each) if each % 1 == 0 else each for each in values if each <= self.limits.get("le", each)]


def controls_of(
    desk: Desk, model: type[Model], path: Path, owner: str, played: Model | None = None, skipped: Collection[str] = ()
) -> list[Control]:
    """A control for each key of a table, and of each table inside it. `played` is the table as checked."""
    values, controls = played.model_dump(mode="json") if played else {}, []
    for name, key in (each for each in model.model_fields.items() if each[0] not in skipped):
        own, words, about = (*path, name), heading(key.title or _TITLES.get(name, name)), plainly(key.description or "")
        default = None if key.is_required() else key.default
        usual = default if values.get(name) is None else values[name]
        if inner := table_of(key.annotation):
            gear = getattr(played, name, None)
            if catalogue := getattr(inner, "catalogue", ()):
                controls.append(Control(desk, own, words, owner, gear and gear.in_words(), about, catalogue=catalogue))
            for each in controls_of(desk, inner, own, owner, gear):
                each.label = f"{words}: {each.label if each.label.isupper() else each.label.lower()}"
                controls.append(each)
        elif isinstance(usual, dict):
            for part, value in usual.items():
                controls.append(Control(desk, (*own, part), f"{words}: {plainly(part)}", owner, value, about))
        else:
            limits = {end: getattr(each, end) for each in key.metadata for end in ("ge", "le") if hasattr(each, end)}
            choices = {each: heading(each) if each else "The usual" for each in _choices(key.annotation)}
            controls.append(Control(desk, own, words, owner, usual, about, choices, limits=limits))
    return controls


def _choices(annotation: Any) -> list[str]:
    """The values of a `Literal`, after an empty one if the key may be left out."""
    parts = get_args(annotation)
    if parts[1:] == (type(None),) and get_origin(parts[0]) is Literal:
        return ["", *_choices(parts[0])]
    return [*map(label, parts)] if get_origin(annotation) is Literal else []
