"""One figure in play: what every figure has, and how a subclass adds to it."""

import inspect
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_origin

from pydantic import create_model
from pydantic.fields import FieldInfo

from sim.batch import Lanes, Record, batched_as, left_out
from sim.dice import Expression
from sim.dice.luck import as_dice
from sim.errors import quoted, suggestion

from .fields import BadDeclaration, Declared, Field, declared
from .model import Entry

if TYPE_CHECKING:
    from .cast import Cast

GROUP_KEYS = ("count", "preset", "withdraws_at", "tends")
"""What a study can say of any figure."""


def _own(name: str, default: Any) -> Any:
    return Field(name, type(default), Declared(default))


def _d(lanes: Lanes, me: Any, /, sides: Any, name: Any = "") -> Any:
    return me.table.luck.d_for_all(lanes, sides, name)


def _roll(lanes: Lanes, me: Any, /, dice: Any, name: Any = "") -> Any:
    return me.table.luck.roll_for_all(lanes, dice, name)


def _tries(lanes: Lanes, me: Any, /, chance: Any, name: Any = "") -> Any:
    return me.table.luck.tries_for_all(lanes, chance, name)


def _house_rules(lanes: Lanes, me: Any, when: Any, /, **numbers: Any) -> Any:
    return me.table.referee.moment_for_all(lanes, when, me, numbers)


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

    _table: "Cast"
    _rules: Any = _own("_rules", None)
    _sheet: Any = _own("_sheet", None)
    _care: Any = _own("_care", None)
    _harm: Any = _own("_harm", None)
    """His cell's tables, so that trials with different ones can share a block."""
    _state: str = _own("_state", "")
    _down: bool = _own("_down", False)
    _dead: bool = _own("_dead", False)
    _hurt_at: int = _own("_hurt_at", 0)
    """The cast's clock when he was first hurt."""
    _side: int = _own("_side", 0)
    _present: bool = _own("_present", True)
    """Whether he came to this fight and has not fled."""
    _spent: list[int] = Field("_spent", list[int], Declared([0]))  # type: ignore[assignment]
    """His uses of each house rule in this game."""
    _round_read: int = _own("_round_read", 0)
    """The last round whose number a house rule read, so that no such round is taken for a repeat of the last."""

    maimed: bool = _own("maimed", False)
    downtime: float = _own("downtime", 0.0)
    """Days from the injury until he is well, and infinite if he never is."""

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls, eval_str=True)
        inherited = {name: field for base in reversed(cls.__bases__) for name, field in fields_of(base).items()}
        for name in dict.fromkeys([*annotations, *vars(cls)]):
            value = vars(cls).get(name, ...)
            if _is_reserved(name):
                raise BadDeclaration(name, f"every figure has {name!r} already; give yours another name")
            annotation = annotations.get(name)
            if ClassVar in (annotation, get_origin(annotation)) or hasattr(value, "__get__"):
                continue
            if value is ...:
                raise BadDeclaration(name, f'{name} needs a value: = 0, or = sim.key(0, "what it means")')
            is_declared = isinstance(value, Declared | FieldInfo)
            if name in inherited and not is_declared:
                setattr(cls, name, inherited[name].with_default(value))
            elif annotation or is_declared:
                how = declared(value)
                if how.key and (name != name.lower() or name.startswith("_") or hasattr(cls.written_as, name)):
                    raise BadDeclaration(name, f"{name!r} cannot be a key; choose another name, in lower case")
                kind = annotation or (inherited[name].annotation if name in inherited else type(how.default))
                setattr(cls, name, Field(name, kind, how))

    def __repr__(self) -> str:
        return self._table.name_of(self._row)

    @property
    def state(self) -> str:
        """One of the system's `states`. Any but the first makes him `hurt` for good, and the last makes him dead."""
        return self._state

    @state.setter
    def state(self, state: str) -> None:
        states = self._table.states
        if state not in states:
            raise ValueError(f"{quoted(state)} is none of the states; {suggestion(str(state), states)}")
        if self._dead:
            return
        self.note(f"state: {state}" if state != self._state else "")
        self._state = state
        if state != states[0] and not self._hurt_at:
            self._hurt_at = self._table.clock
        if state == states[-1]:
            self.note("" if self._down else "is down")
            self._down = self._dead = True

    @property
    def down(self) -> bool:
        """Set it to drop him, and clear it to stand him up. The dead stay down."""
        return self._down

    @down.setter
    def down(self, down: bool) -> None:
        if bool(down) != self._down and not self._dead:
            self._down = bool(down)
            self.note("is down" if down else "gets up")

    @property
    def dead(self) -> bool:
        """Set it in `recover` if he dies of his wounds. Before that, it is the same as setting the last state."""
        return self._dead

    @dead.setter
    def dead(self, dead: bool) -> None:
        if dead:
            if self._table.in_recovery:
                self._dead = True
            else:
                self.state = self._table.states[-1]

    @property
    def hurt(self) -> bool:
        return self._hurt_at > 0

    @hurt.setter
    def hurt(self, hurt: bool) -> None:
        raise AttributeError("hurt cannot be set; set his state, and any but the first makes him hurt")

    @property
    def start(self) -> Self:
        """His fields as they stood once he was made."""
        return self._table.start[self._row]

    @property
    def allies(self) -> tuple[Self, ...]:
        """The others of his side who are alive and have not fled, down or not."""
        return tuple(each for each in self._around(self._side) if each is not self)

    @property
    def foes(self) -> tuple[Self, ...]:
        """Those of the other side who are alive and have not fled, down or not."""
        return tuple(self._around(1 - self._side))

    def _around(self, side: int) -> list[Self]:
        cast = self._table
        cast.take_turns()
        trial = self._row % cast.trials
        everyone = (cast[slot * cast.trials + trial] for slot in cast.sides[side])
        return [each for each in everyone if each._present and not each._dead]

    @batched_as(_d)
    def d(self, sides: int, name: str = "") -> int:
        """One die. Every call is a fresh roll. A name shows in the trace, and keeps two variants on the same luck."""
        face = self._table.luck.d(sides, name)
        return self._seen(name, f"d{sides}", face) if self._table.log else face

    @batched_as(_roll)
    def roll(self, dice: Expression | str | int, name: str = "") -> int:
        """The total of some dice, such as `"2d6+1"` or a key of type `sim.Dice`."""
        dice = as_dice(dice)
        return self._seen(name, dice, self._table.luck.roll(dice, name))

    @batched_as(_tries)
    def tries(self, chance: float, name: str = "") -> int:
        """Which of a run of like tries is the first to come off, from 1. It is infinite if none ever can."""
        first = self._table.luck.tries(chance, name)
        return self._seen(name, f"{chance:.1%} each time, and it first happens on try", first)

    @batched_as(_house_rules)
    def house_rules(self, when: str, /, **numbers: Any) -> Any:
        """One of the system's `moments` happens to him. Gives the number that it can change, or a tuple of them."""
        return self._table.referee.moment(when, self, numbers)

    @left_out
    def note(self, text: str) -> None:
        """A line for the trace. When nobody traces, the call is skipped, so `text` must not roll or change anything."""
        if text and self._table.log:
            self._table.log.noted(repr(self), str(text))

    def _seen(self, name: str, dice: object, result: Any) -> Any:
        log = self._table.log
        return log.rolled(repr(self), str(name), str(dice), result) if log else result


def _is_reserved(name: str) -> bool:
    is_taken = hasattr(Figure, name) or name in (*GROUP_KEYS, *Record.__annotations__)
    return is_taken and not name.startswith("__") and name != "written_as"


def fields_of(figure: type) -> dict[str, Field]:
    names = dict.fromkeys(name for each in reversed(figure.__mro__) for name in vars(each))
    return {name: field for name in names if isinstance(field := getattr(figure, name, None), Field)}


@lru_cache(maxsize=256)
def sheet_of(figure: Any) -> type[Entry]:
    """His table in a study."""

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
