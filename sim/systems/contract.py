"""What a body of rules must provide, to get every scenario and command."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar, Literal, NamedTuple

from sim.arrays import Ints

from .figures import Figures
from .model import MOST_DAYS, Entry, Model, key

CareLevel = Literal["intensive", "hospital", "doctor", "field", "rest"]


class Care(Model):
    """The `[care]` table."""

    level: CareLevel = key("hospital", "`intensive`, `hospital`, `doctor`, `field`, or `rest`: a bed and no doctor")
    delay_hours: float = key(0, "Hours from the injury until care begins", ge=0, le=24 * MOST_DAYS)


class Order(NamedTuple):
    """Who acts when. A round is a series of passes, and in each the figures act once, highest `rank` first."""

    rank: Ints
    """Within a million of zero. Ties fall at random."""
    actions: Ints | int = 1
    """In how many passes running he acts."""
    first_pass: Ints | int = 0


class Extra(NamedTuple):
    """A metric of a system's own, read from the column of the same name after recovery."""

    words: str
    share: bool = True
    """A share of all figures, or else a mean among those who live."""
    injury_only: bool = False


class System(Model):
    """A ruleset. Its fields are its settings and its methods are its rules.

    Each verb gets `Figures` from many trials at once, and changes their columns.
    """

    family: ClassVar[str] = ""
    """Rulesets of one family share their figures, so that one study can sweep over them."""
    states: ClassVar[tuple[str, ...]]
    """From `unhurt` to `dead`."""
    sheet: ClassVar[type[Entry]]
    """The keys of a figure in a study."""
    figures: ClassVar[type[Figures]] = Figures
    """The columns of a figure in play."""
    harms: ClassVar[Mapping[str, type[Model]]] = {}
    """The tables that can begin an injury case, by name."""
    care: ClassVar[type[Care]] = Care
    extras: ClassVar[Mapping[str, Extra]] = {}
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Settings on which this ruleset differs from the ruleset that it extends."""
    ignores: ClassVar[Sequence[str]] = ()
    """Keys that the family has and this ruleset does not read: `sdc` in a figure or his gear, or `care.evacuate`."""
    fight_keys: ClassVar[Sequence[str]] = ()
    """Keys of a figure that an injury case does not read."""
    assumed: ClassVar[Sequence[str]] = ()
    """Rulings of ours that are no setting."""
    not_modelled: ClassVar[Sequence[str]] = ()

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        defaults = [vars(ruleset).get("defaults", {}) for ruleset in reversed(cls.__mro__)]
        return reduce(merged, [*filter(None, defaults), super().expand(written)], {})

    @abstractmethod
    def make(self, figures: Any) -> None:
        """Roll up new figures."""

    def begin_round(self, front: Any) -> None:
        """Anything that those about to fight must do before initiative."""

    @abstractmethod
    def order(self, front: Any) -> Order:
        """Roll initiative."""

    @abstractmethod
    def act(self, actor: Any, target: Any) -> None:
        """One action by each actor, on the target in the same row."""

    def end_round(self, figures: Any) -> None:
        """Anything that befalls a figure, standing or not, after the round's last action."""

    def settle(self, figures: Any) -> None:
        """Finish what the fight left pending. In a campaign another fight may follow."""

    @abstractmethod
    def injure(self, target: Any, harm: Any, care: Any) -> None:
        """An injury case: do to each fresh figure what his table in `harms` says."""

    @abstractmethod
    def recover(self, patient: Any, care: Any, horizon_days: float) -> None:
        """Set `dead`, `maimed` and `downtime` for the hurt who still live. Nothing happens after the horizon."""

    def review(self, sheets: Sequence[Any], harm: Any) -> Iterable[str]:
        """Look over a cell before it runs: yield what its reader should know, or raise `InputError`."""
        return ()


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Settings on top of settings. Tables merge key by key."""
    both = dict(under)
    for name, value in over.items():
        tables = isinstance(value, Mapping) and isinstance(both.get(name), Mapping)
        both[name] = merged(both[name], value) if tables else value
    return both
