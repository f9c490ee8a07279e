"""One figure in play: what every figure has, and how a subclass adds to it."""

import inspect
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from operator import index
from typing import Any, ClassVar, Self, get_origin

from pydantic import create_model
from pydantic.fields import FieldInfo

from sim.arrays import LARGEST
from sim.dice import Expression, Log, Luck
from sim.dice.luck import MOST_SIDES, as_dice, checked_sides, first_success
from sim.errors import did_you_mean, quoted, suggestion
from sim.translate import Record, left_out
from sim.translate.source import is_ours

from .fields import BadDeclaration, Declaration, FigureField, declared
from .model import Entry

GROUP_KEYS = ("count", "preset", "withdraws_at", "tends")
"""What a study can say of any figure."""
_LATER_NAMES = ("side", "round", "fled", "flee", "actions_left")
"""What every figure has gained since plugins came, so that a plugin may have something else of the same name."""
_READ_ONLY = "start is how he stood once he was made, and cannot be changed"


def _built_in_field(name: str, default: Any) -> Any:
    return FigureField(name, type(default), Declaration(default))


class Figure(Record):
    """Subclass this to say what a figure has under your rules.

    class Adventurer(sim.Figure):
        hp: int = sim.rolled("2d10", "Hit points")     # a key of the study, rolled as he is made
        armor: int = sim.key(0, "Taken off each hit")  # a key, as it is written
        bound: bool = False                            # no key: he starts so
        scars: int = sim.lasting(0)                    # kept from game to game in a campaign
    """

    written_as: ClassVar[type[Entry]] = Entry
    """The base of his table in a study. It gives the table its presets and shorthands."""

    _kinds: ClassVar[dict[str, type]] = {}
    """The type of each field that holds one number."""
    _plugins_names: ClassVar[frozenset[str]] = frozenset()
    """All that a plugin's classes declare."""

    # His links to the rest of the trial, which `sim.play` sets.
    _rules: Any
    _trial: Any
    _place: Any
    _luck: Luck
    _log: Log | None
    _start: Self

    _state: int = _built_in_field("_state", 0)
    _hurt: bool = _built_in_field("_hurt", False)
    _down: bool = _built_in_field("_down", False)
    _dead: bool = _built_in_field("_dead", False)

    maimed: bool = _built_in_field("maimed", False)
    downtime: float = _built_in_field("downtime", 0.0)
    """Days from the injury until he is well, and infinite if he never is."""

    def __init_subclass__(cls) -> None:
        """Turn the declarations in the class's body into fields."""
        annotations = inspect.get_annotations(cls, eval_str=True)
        for name in dict.fromkeys([*annotations, *vars(cls)]):
            value, annotation = vars(cls).get(name, ...), annotations.get(name)
            if _is_reserved(name):
                raise BadDeclaration(name, f"every figure has {name!r} already; give yours another name")
            if isinstance(value, cached_property):  # only his fields are kept from one verb to the next
                setattr(cls, name, property(value.func))
            is_a_constant = ClassVar in (annotation, get_origin(annotation))
            if not is_a_constant and not hasattr(value, "__get__"):
                _declare_field(cls, name, annotation, value)
        cls._plugins_names = frozenset(
            name for each in cls.__mro__ if not is_ours(each.__module__) for name in vars(each)
        )
        fields = fields_of(cls).values()
        cls._lists = tuple(each.name for each in fields if each.length)
        cls._kinds = {each.name: each.kind for each in fields if each.kind is not object and not each.length}

    def __repr__(self) -> str:
        return self._place.name

    def __setattr__(self, name: str, value: Any) -> None:
        kind: Any = self._kinds.get(name)
        before = self.__dict__.get(name) if self._log else None
        if type(value) is kind and (kind is not int or -LARGEST <= value <= LARGEST) and self._start is not self:
            self.__dict__[name] = value
        elif isinstance(member := getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
        elif not isinstance(member, FigureField):
            raise AttributeError(f"{type(self).__name__} has no field {name!r}; {_hint(type(self), name)}")
        elif self._start is self:
            raise AttributeError(_READ_ONLY)
        elif not member.length:
            self.__dict__[name] = member.accept(value)
        elif value is not self.__dict__[name]:
            self.__dict__[name] = FieldItems(self, member, value)
            self._trial.phase.resized.pop((self, member), None)
        if self._log and name in self.__dict__:
            _tell_of_change(self, name, before)

    @property
    def state(self) -> str:
        """One of the system's `states`. Any but the first makes him `hurt` for good, and the last makes him dead."""
        return self._rules.states[self._state]

    @state.setter
    def state(self, state: str) -> None:
        states = self._rules.states
        if state not in states:
            raise ValueError(f"{quoted(state)} is none of the states; {suggestion(str(state), states)}")
        if self._dead:
            return
        place = states.index(state)
        if self._log and place != self._state:
            self.note(f"state: {state}")
        self._state = place
        if place and not self._hurt:
            self._hurt = True
            self._trial.see_hurt(self._place)
        if place == len(states) - 1:
            self.down = self._dead = True

    @property
    def down(self) -> bool:
        """Set it to drop him, and clear it to stand him up. The dead stay down."""
        return self._down

    @down.setter
    def down(self, down: bool) -> None:
        if bool(down) != self._down and not self._dead:
            self._down = bool(down)
            self._trial.see_news(self._place)
            self.note("is down" if down else "gets up")

    @property
    def dead(self) -> bool:
        """Set it in `recover` if he dies of his wounds. Before that, it is the same as setting the last state."""
        return self._dead

    @dead.setter
    def dead(self, dead: bool) -> None:
        if dead:
            if self._trial.phase.is_recovery:
                self._dead = True
            else:
                self.state = self._rules.states[-1]

    @property
    def hurt(self) -> bool:
        return self._hurt

    @hurt.setter
    def hurt(self, hurt: bool) -> None:
        raise AttributeError("hurt cannot be set; set his state, and any but the first makes him hurt")

    @property
    def start(self) -> Self:
        """His fields as they stood once he was made."""
        if self._trial.phase.is_making:
            raise AttributeError("start is how he stands once he is made, so make cannot read it")
        return self._start

    @property
    def allies(self) -> tuple[Self, ...]:
        """The others of his side who are alive and have not fled, down or not."""
        return tuple([each.figure for each in self._place.side.places if each is not self._place and each.is_there])

    @property
    def foes(self) -> tuple[Self, ...]:
        """Those of the other side who are alive and have not fled, down or not."""
        return tuple([each.figure for each in self._place.side.enemy.places if each.is_there])

    @property
    def side(self) -> str:
        """`"a"` or `"b"`. The target of an injury case is on side a."""
        return self._place.side.letter

    @property
    def round(self) -> int:
        """From 1 in each fight, and 0 outside a fight's rounds."""
        return self._trial.read_round()

    @property
    def fled(self) -> bool:
        return self._place.fled

    @property
    def actions_left(self) -> int:
        """In this round, after any that he is taking now. Lower it, and he loses his last actions."""
        return max(self._place.actions_to_come - self._place.actions_lost, 0)

    @actions_left.setter
    def actions_left(self, actions: int) -> None:
        lost = self.actions_left - index(actions)
        if lost < 0:
            raise ValueError("actions_left can only be lowered; give him more actions in order")
        self._place.actions_lost += lost

    def flee(self) -> None:
        """He leaves the fight and the rest of the game, if he is standing."""
        self._place.flee("flees")

    def has_built_in(self, name: str) -> bool:
        """Whether a key means what our rules say. A plugin that is older than the key may have its own of that name."""
        return name not in self._plugins_names

    def d(self, sides: int, name: str = "") -> int:
        """One die. Every call is a fresh roll. A name shows in the trace, and keeps two variants on the same luck."""
        if type(sides) is not int or not 1 <= sides <= MOST_SIDES:
            sides = checked_sides(sides)
        face = 1 + ((self._luck.draw(name) >> 32) * sides >> 32)
        return self._logged_roll(name, f"d{sides}", face) if self._log else face

    def roll(self, dice: Expression | str | int, name: str = "") -> int:
        """The total of some dice, such as `"2d6+1"` or a key of type `sim.Dice`."""
        dice = dice if isinstance(dice, Expression) else as_dice(dice)
        total = dice.roll(self._luck.draw(name))
        return self._logged_roll(name, dice, total) if self._log else total

    def tries(self, chance: float, name: str = "") -> int:
        """Which of a run of like tries is the first to come off, from 1. It is infinite if none ever can."""
        first = first_success(self._luck.draw(name), chance)
        return (
            self._logged_roll(name, f"{chance:.1%} each time, and it first happens on try", first)
            if self._log
            else first
        )

    def house_rules(self, when: str, /, **numbers: Any) -> Any:
        """One of the system's `moments` happens to him. Gives the number that it can change, or a tuple of them."""
        return self._rules.house.apply(when, self, numbers)

    @left_out
    def note(self, text: str) -> None:
        """A line for the trace. When nobody traces, the call is skipped, so `text` must not roll or change anything."""
        if self._log and text:
            self._log.noted(repr(self), str(text))

    def _logged_roll(self, name: str, dice: object, result: Any) -> Any:
        assert self._log
        return self._log.rolled(repr(self), str(name), str(dice), result)


class FieldItems(list[Any]):
    """The list in a figure's field, which checks what it is given. Its length may be wrong until the trial ends."""

    def __init__(self, owner: Figure, field: FigureField, items: Sequence[Any]) -> None:
        if not isinstance(items, list | tuple) or len(items) != field.length:
            raise field.wrong_length()
        super().__init__(map(field.accept, items))
        self._owner, self._field = owner, field

    def __setitem__(self, place: Any, value: Any) -> None:
        if type(place) is int and self._owner._start is not self._owner and not self._owner._log:
            super().__setitem__(place, self._field.accept(value))
        else:
            _checked(list.__setitem__)(self, place, value)

    def __reduce__(self) -> Any:
        return list, (list(self),)


def _checked(change: Callable[..., Any]) -> Callable[..., Any]:
    """A method of `list` that then checks every item, and remembers the line that left the length wrong."""

    def checked(items: FieldItems, *arguments: Any, **named: Any) -> Any:
        owner, field, rule = items._owner, items._field, sys._getframe(1)
        if owner._start is owner:
            raise AttributeError(_READ_ONLY)
        before = list(items)
        result = change(items, *arguments, **named)
        if vars(owner)[field.name] is items:
            list.__init__(items, [field.accept(each) for each in items])
            owner._trial.phase.resized.setdefault((owner, field), (rule.f_code, rule.f_lineno))
            if len(items) == field.length:
                del owner._trial.phase.resized[owner, field]
            if owner._log:
                _tell_of_change(owner, field.name, before)
        return result

    return checked


for _name in set(dir(list)) - set(dir(tuple)) - {"copy", "__reversed__", "__setitem__"}:
    setattr(FieldItems, _name, _checked(getattr(list, _name)))


def item_names(figure: type[Figure], field: str) -> Sequence[str]:
    """What a figure's `item_names` calls the items of one of his lists, if anything."""
    names = getattr(figure, "item_names", None)
    return names.get(field, ()) if isinstance(names, dict) else ()


def _tell_of_change(figure: Figure, name: str, before: Any) -> None:
    """Put a change to a field in the trace, if a plugin's line made it. The built-in rules tell theirs in words."""
    line = sys._getframe(1)
    while line.f_globals is globals() and line.f_back:
        line = line.f_back
    if name.startswith("_") or line.f_globals.get("__name__", "").startswith("sim."):
        return
    assert figure._log
    after = vars(figure)[name]
    changes = [(name, before, after)]
    if isinstance(after, list) and len(after) == len(before):
        names = item_names(type(figure), name)
        items = (f"{name}.{names[at] if at < len(names) else at}" for at in range(len(after)))
        changes = list(zip(items, before, after, strict=True))
    for what, old, new in changes:
        if old != new:
            figure._log.changed(repr(figure), what, old, new)


def _hint(figure: type[Figure], name: str) -> str:
    """What to say to a rule that sets something which is no field."""
    if type(member := getattr(figure, name, None)) in (bool, int, float, str):
        return f"give it a type where it is declared, like {name}: {type(member).__name__} = {member!r}"
    known = [each for each in dir(figure) if isinstance(getattr(figure, each), FigureField | property)]
    hint = did_you_mean(name, [each for each in known if not each.startswith("_")], cutoff=0.75)
    return hint or f"declare it in the class, like {name}: int = 0"


def _is_reserved(name: str) -> bool:
    is_taken = hasattr(Figure, name) or name in (*GROUP_KEYS, *inspect.get_annotations(Figure))
    return is_taken and not name.startswith("__") and name not in ("written_as", *_LATER_NAMES)


def _declare_field(figure: type[Figure], name: str, annotation: Any, value: Any) -> None:
    """Make a field of a line in a figure's class, if it has a type, a key or the name of an inherited field."""
    if value is ...:
        raise BadDeclaration(name, f'{name} needs a value: = 0, or = sim.key(0, "what it means")')
    in_bases = (getattr(base, name, None) for base in figure.__bases__)
    inherited = next((each for each in in_bases if isinstance(each, FigureField)), None)
    is_declared = isinstance(value, Declaration | FieldInfo)
    if inherited and not is_declared:
        setattr(figure, name, inherited.with_default(value))
    elif annotation or is_declared:
        how = declared(value)
        if how.key and (name != name.lower() or name.startswith("_") or hasattr(figure.written_as, name)):
            raise BadDeclaration(name, f"{name!r} cannot be a key; choose another name, in lower case")
        kind = annotation or (inherited.annotation if inherited else type(how.default))
        setattr(figure, name, FigureField(name, kind, how))


def fields_of(figure: type) -> dict[str, FigureField]:
    """The fields of a figure's class, the inherited ones first."""
    names = dict.fromkeys(name for each in reversed(figure.__mro__) for name in vars(each))
    return {name: field for name in names if isinstance(field := getattr(figure, name, None), FigureField)}


_cached_fields_of = lru_cache(maxsize=256)(fields_of)


def new_figure(kind: Any, sheet: Any, **links: Any) -> Figure:
    """A figure as his table in a study gives him, before he is made."""
    figure = object.__new__(kind)
    vars(figure).update({"_start": figure} | links)
    for name, field in _cached_fields_of(kind).items():
        value = getattr(sheet, name) if field.how.key else field.how.default
        if field.how.rolled_from:
            # No rule reads it before it is rolled. A plain number starts as itself, so its roll changes nothing.
            value = value.bounds[0] if isinstance(value, Expression) else 0
        if field.length:
            value = FieldItems(figure, field, value)
        elif not (field.how.key and field.kind is object):  # the study has checked those
            value = field.accept(value)
        vars(figure)[name] = value
    return figure


@lru_cache(maxsize=256)
def sheet_of(figure: Any) -> type[Entry]:
    """The model of a figure's table in a study. It has no name to import, so it is pickled by way of the figure."""

    def by_value(sheet: Entry, protocol: int) -> tuple[Any, ...]:
        return _blank_sheet, (figure,), sheet.__getstate__()

    keys: dict[str, Any] = {name: field.as_key for name, field in fields_of(figure).items() if field.how.key}
    sheet = create_model(figure.__name__, __base__=figure.written_as, **keys)
    for name in ("catalogue", "headings", "words"):
        if isinstance(own := getattr(figure, name, None), dict):
            setattr(sheet, name, own)
    sheet.__reduce_ex__ = by_value  # type: ignore[assignment]
    return sheet


def _blank_sheet(figure: Any) -> Entry:
    return object.__new__(sheet_of(figure))
