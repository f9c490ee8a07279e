"""Read what the study wrote about each figure, as arrays."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sim.arrays import Bits, Bools, Ints, Numbers, filled
from sim.dice.keys import draw
from sim.dice.odds import MOST_DISTRIBUTIONS, Odds


class Options:
    """The few values that one key takes, and which of them each row of a block has."""

    def __init__(self, values: Sequence[Any], kinds: Ints) -> None:
        self.values, self.kinds = values, kinds
        self.numeric = isinstance(values[0], int | float)
        self._keys: dict[str, Options] = {}

    def key(self, name: str) -> "Options":
        if name not in self._keys:
            self._keys[name] = Options([getattr(value, name) for value in self.values], self.kinds)
        return self._keys[name]

    @cached_property
    def distinct(self) -> list[Any]:
        return list(dict.fromkeys(self.values))

    @cached_property
    def codes(self) -> Ints:
        """Each row's place in `distinct`."""
        places = {value: place for place, value in enumerate(self.distinct)}
        narrowest = np.min_scalar_type(-len(places))
        return np.array([places[value] for value in self.values], narrowest).take(self.kinds)

    @cached_property
    def odds(self) -> Odds | None:
        """For dice, one table of all the distinct expressions, if each is a single look-up."""
        chances = [each for dice in self.distinct if (each := dice.chances) is not None]
        return Odds(chances) if len(chances) == len(self.distinct) <= MOST_DISTRIBUTIONS else None

    @cached_property
    def _numbers(self) -> Numbers:
        numbers = np.array(self.values)
        if numbers.dtype == np.int64 and np.abs(numbers).max() < 2**31:
            numbers = numbers.astype(np.int32)
        alike = len(self.distinct) == 1
        numbers = filled(len(self.kinds), numbers[0], numbers.dtype) if alike else numbers.take(self.kinds)
        numbers.flags.writeable = False
        return numbers

    def numbers(self, rows: Ints) -> Numbers:
        """Where all rows are alike, this costs nothing."""
        if len(self.distinct) == 1:
            return self._numbers[: len(rows)]
        numbers = self._numbers.take(rows)
        numbers.flags.writeable = False
        return numbers


class Sheets:
    """A table of the study for each row, read like one table.

    A number or a flag comes as a read-only array: `sheet.armor.rating`. Anything else comes as more `Sheets`:
    dice to pass to `roll`, or words to `map` or to take in `groups`.
    """

    __slots__ = ("_options", "_rows")

    def __init__(self, options: Options, rows: Ints) -> None:
        self._options, self._rows = options, rows

    def __getattr__(self, name: str) -> Any:
        options = self._options.key(name)
        return options.numbers(self._rows) if options.numeric else Sheets(options, self._rows)

    def take(self, index: Ints) -> "Sheets":
        return Sheets(self._options, self._rows.take(index))

    def distinct(self) -> list[Any]:
        """The values that any row of the block has."""
        return self._options.distinct

    def map(self, function: Callable[[Any], Any]) -> Numbers:
        """`function` of each row's value. It is called once for each distinct value."""
        results = np.array([function(value) for value in self.distinct()])
        return results.repeat(len(self._rows)) if len(results) == 1 else results.take(self._codes())

    def groups(self) -> Iterator[tuple[Any, Bools]]:
        """Each value that these rows have, and which of them have it."""
        codes = self._codes()
        for code, value in enumerate(self.distinct()):
            if (mask := codes == code).any():
                yield value, mask

    def roll(self, keys: Bits, purpose: np.uint64) -> Ints:
        """The total of each row's own dice: the same as each expression would give alone."""
        if len(distinct := self.distinct()) == 1:
            return distinct[0].roll(keys, purpose)
        if odds := self._options.odds:
            return odds.look_up(draw(keys, purpose), self._codes()).astype(np.int64)
        totals = np.empty(len(keys), np.int64)
        for dice, mask in self.groups():
            (index,) = mask.nonzero()
            totals[index] = dice.roll(keys.take(index), purpose)
        return totals

    def _codes(self) -> Ints:
        return self._options.codes.take(self._rows)
