"""Palladium weapons and armor, as a study writes them."""

import math
import tomllib
from collections.abc import Callable, Collection, Mapping
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from sim.errors import InputError, nearest
from sim.systems.model import Amount, Entry, Model, key

from .codes import Damage, split_unit

CATALOGUE = tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8"))

AttributeName = Literal["ps", "pp", "pe", "spd"]
Scale = Annotated[int, Field(ge=0, le=5)]
MDC_OF_RATING_10 = 250
Tags = tuple[Annotated[str, AfterValidator(lambda tag: tag.strip().casefold())], ...]


class Effect(Model):
    """A poison, radiation or illness."""

    damage: Damage = key(..., "Dice for each tick")
    ticks: int = key(1, "How many times it does its damage", ge=1, le=1000)
    focus: AttributeName | None = key(None, "The attribute that it attacks first")


class Weapon(Entry):
    catalogue = CATALOGUE["weapons"]

    damage: Damage = key(..., "Dice, or 0 for none. `M.D.` after them means scale 1 and `S.D.C.` scale 0")
    scale: Scale = key(0, "0 to 5. Left out, it is its wielder's")
    ranged: bool = key(False, "Whether it is shot rather than swung")
    tags: Tags = key((), "What it is made of or does, for `vulnerable_to`")
    effect: Effect | None = key(None, "A poison, radiation or illness: `damage`, `ticks`, `focus`")

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        return cls.expand({"damage": written})

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        return super().expand(_with_scale(written, "damage"))

    @property
    def wounds(self) -> bool:
        return self.damage.bounds != (0, 0)

    def against(self, foe: Any) -> str | None:
        """A tag that is nearly one of his weaknesses is taken for a slip."""
        weaknesses = foe.vulnerable_to
        if not weaknesses or set(self.tags) & set(weaknesses):
            return None
        for tag in self.tags:
            if meant := nearest(tag, weaknesses, cutoff=0.75):
                raise InputError(f"the tag {tag!r} is nearly the foe's weakness {meant!r}; spell them alike")
        return f"the weapon has none of the tags {', '.join(weaknesses)}"

    def in_words(self) -> str:
        damage = f"{self.damage}{' M.D.' if self.scale == 1 else f' at scale {self.scale}' if self.scale else ''}"
        effect = [f"effect ({self.effect})"] if self.effect else []
        return ", ".join([damage, "ranged" if self.ranged else "melee", *self.tags, *effect])

    def __str__(self) -> str:
        scale = f"scale {self.scale}" if "scale" in self.model_fields_set else "its wielder's scale"
        effect = [f"effect ({self.effect})"] if self.effect else []
        return ", ".join([str(self.damage), scale, "ranged" if self.ranged else "melee", *self.tags, *effect])


class Attack(Weapon):
    """The `[attack]` of an injury case: a weapon that has hit."""


class Armor(Entry):
    catalogue = CATALOGUE["armor"]

    rating: Amount = key(0, "Armor Rating. Left out of mega-damage armor, it follows from `sdc`")
    scale: Scale = key(0, "0 to 5")
    sdc: int = key(
        0, "The damage that it can take, in points of its own scale", title="S.D.C. or M.D.C.", ge=0, le=10**6
    )

    _listed_rating: int | None = None
    """The catalogue's rating, or 0, for armor whose `rating` follows from its M.D.C."""

    @model_validator(mode="wrap")
    @classmethod
    def _rated(cls, written: Any, validate: Callable[[Any], Self]) -> Self:
        """Mega-damage armor without a rating gets one that grows with the square root of its M.D.C."""
        if isinstance(written, cls):
            return written
        table = cls.expand(written)
        listed = {"rating": table.pop("listed_rating")} if "listed_rating" in table else {}
        armor = validate(listed | table)
        if "rating" in table or not (armor.scale and armor.sdc):
            return armor
        rating = round(10 * math.sqrt(armor.sdc / MDC_OF_RATING_10))
        shown = armor.model_fields_set if rating == armor.rating else armor.model_fields_set - {"rating"}
        rated = cls.model_construct(shown, **dict(armor, rating=rating))
        rated._listed_rating = armor.rating
        return rated

    @property
    def listed_rating(self) -> int:
        """The rating that the study or the catalogue gives it, whatever its M.D.C."""
        return self.rating if self._listed_rating is None else self._listed_rating

    @classmethod
    def shorthand(cls, written: Any) -> dict[str, Any]:
        """A bare number is a rating, and `80 M.D.C.` is what it can take."""
        _, scale = split_unit(written)
        return {"rating": written} if scale is None else cls.expand({"sdc": written})

    @classmethod
    def expand(cls, written: Any) -> dict[str, Any]:
        return super().expand(_with_scale(written, "sdc"))

    def in_words(self) -> str:
        if not self.sdc:
            return str(self)
        unit = {0: "S.D.C.", 1: "M.D.C."}.get(self.scale, f"points at scale {self.scale}")
        return f"{self.sdc} {unit}" + (
            f", A.R. {self.rating}" if self.rating and "rating" in self.model_fields_set else ""
        )

    def without(self, ignored: Collection[str]) -> Self:
        """Rules that wear mega-damage armor away never read its rating. Others read the M.D.C. that gives it one."""
        if "sdc" not in ignored:
            return super().without([*ignored, "rating"] if self.scale else ignored)
        return super().without(ignored if self._listed_rating is None else set(ignored) - {"sdc"})


def _with_scale(written: Any, amount: str) -> Any:
    """A table in which `M.D.` or `S.D.C.` after an amount gives the scale, unless `scale` itself is there."""
    if not isinstance(written, Mapping) or amount not in written:
        return written
    bare, scale = split_unit(written[amount])
    return {**({} if scale is None else {"scale": scale}), **written, amount: bare}
