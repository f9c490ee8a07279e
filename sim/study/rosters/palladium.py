"""How Palladium's books and tools head the columns of their tables, and what the cells say."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sim.dice import Expression
from sim.errors import quoted
from sim.study.paths import Table
from sim.systems import System
from sim.systems.palladium.codes import split_unit
from sim.systems.palladium.gear import Weapon

from .row import TYPE, VOCABULARY, BadCells, Row, RowReader, agreed, yes_or_no
from .weapons import TAKEN_FOR_MELEE, WeaponReader

_SCALES = {"mega-damage": "mega damage, megadamage, mega, md, mdc", "S.D.C.": "sdc, sd"}
_SCALED = {"mega_damage": 1, "sdc_damage": 0}
_NOW_AND_FULL = re.compile(r"(?i)(?P<now>-?[0-9]{1,15}) *(/|of) *(?P<full>[0-9]{1,15})( ?[mshdcp. ]+)?")
_DODGE = re.compile(r"(?i)(?P<usual>[-+]?[0-9]+)?[ ,/(]*(?P<auto>auto[a-z -]*?[: ]*(?P<bonus>[-+]?[0-9]+)?\)?)?")
_NATURAL = re.compile(r"(?i)\bnat(ural)?\b")
_BONUSES = {"pp": "strike parry dodge", "ps": "melee_damage_bonus", "pe": "save", "spd": "initiative dodge"}
"""The keys that each attribute adds to."""


class PalladiumWeaponReader(WeaponReader):
    headings = VOCABULARY["palladium_weapon"]["headings"]
    words = _SCALES | {"gun or bow": "archery"}
    given_by = WeaponReader.given_by | dict.fromkeys(("damage", *_SCALED), "damage preset mega_damage sdc_damage")
    essentials = ("scale", "ranged")

    def suits(self, name: str, cells: Sequence[str], others: Collection[str]) -> bool:
        """Plain numbers of M.D.C. or S.D.C. beside its damage are what the weapon itself can take."""
        if name in _SCALED and "damage" in others and cells and all(map(str.isdigit, cells)):
            return "is_mega" not in others and set(cells) - {"0"} == {"1"}
        return super().suits(name, cells, others)

    def read_row(self, row: Row) -> None:
        """A column headed Mega-Damage or S.D.C. holds either the dice, or a yes or a no."""
        scales = _scale_in_words(self, row)
        for name, scale in (*_SCALED.items(), ("is_mega", 1)):
            text = row.take(name)
            is_a_point = text == "1" and name != "is_mega" and "damage" not in row.columns and "preset" not in row
            if yes_or_no(text) is not None and not is_a_point:
                scales[name] = scale if yes_or_no(text) else 1 - scale
            elif text and "damage" in row:
                raise BadCells("both give its damage; give each a row of its own", name, "damage")
            elif text:
                row.give("damage", text, name)
                scales[name] = scale
        _settle_scale(row, scales, "damage")
        self.take_label(row, "damage")
        _adjust_damage(row)

        melee = self.is_melee(row)
        if melee is not None:
            row["ranged"] = not melee
        elif "damage" in row and not self.tells_its_own_kind(row):
            row.notes.append(TAKEN_FOR_MELEE)


_STOCK_WEAPONS = PalladiumWeaponReader(Weapon)


class PalladiumArmorReader(RowReader):
    headings = VOCABULARY["palladium_armor"]["headings"]
    words = _SCALES
    nouns = "armour|body armor|body armour|suit|protection"
    essentials = ("rating", "sdc")

    def read_row(self, row: Row) -> None:
        scales = _scale_in_words(self, row)
        row.take(TYPE)
        if points := _take_mdc(row, scales):
            if row.take("sdc") not in ("", "0"):
                raise BadCells("armor has S.D.C. or M.D.C., not both", "sdc", "mdc")
            row.give("sdc", points, "mdc")
        _settle_scale(row, scales, "sdc")
        if (rating := row.take("rating")) and not (rating == "0" and row.get("scale") == 1):  # a tool's 0 for none
            row["rating"] = rating
        self.take_label(row, "sdc", "rating")


class PalladiumFigureReader(RowReader):
    headings = VOCABULARY["palladium_figure"]["headings"]
    given_by = {"attack": "attacks weapon.preset weapon.damage", "ar": "natural_armor armor.rating", "mdc": "armor.mdc"}
    essentials = ("ps", "pp", "pe", "weapon", "armor", "attacks", "strike", "parry", "hit_points", "sdc")

    def suits(self, name: str, cells: Sequence[str], others: Collection[str]) -> bool:
        """A Dodge column that holds more than bonuses and `auto` is only a note."""
        if name == "dodge":
            return name in self.entry.model_fields and all(map(_DODGE.fullmatch, cells))
        return super().suits(name, cells, others)

    def read_row(self, row: Row) -> None:
        """An A.R. or an M.D.C. is that of his armor if the row gives him any, and otherwise his own."""
        if row.is_on_a_character_sheet:
            _read_natural_mdc(row)
        wears_armor = any(name.startswith("armor.") and row[name].casefold() not in ("none", "0") for name in row)
        _read_armor_rating(row, wears_armor)
        _read_pools(row, wears_armor)
        _read_dodge(row)
        if "attacks" in row:
            row["attacks"] = re.sub(r"(?i) (attacks? )?per (melee|round).*", "", row["attacks"])
        if attack := row.take("attack"):
            if attack.lstrip("+-").isdigit() or "weapon.preset" in row:
                raise BadCells("cannot tell if this is his weapon, damage, attacks or strike; head it so", "attack")
            row.give("weapon.preset", attack, "attack")
        if strike := row.take("gun_strike"):
            weapon = _STOCK_WEAPONS.weapon_in(row.within("weapon"))
            if weapon and weapon.ranged:
                row.give("strike", strike, "gun_strike")

    def attribute_bonuses(self, sheet: Any, system: type[System]) -> Sequence[tuple[str, str, int, int]]:
        """A shot gains nothing from them."""
        rules: Any = system.model_construct()
        found, idle = [], ("strike", "melee_damage_bonus") if sheet.weapon.ranged else ()
        for attribute, keys in _BONUSES.items():
            modifier = {"spd": rules.speed_modifier, "ps": rules.strength_modifier}.get(attribute, rules.modifier)
            dice = getattr(sheet, attribute)
            score = average_score(dice)
            if any(modifier(max(end, 1)) for end in dice.bounds):
                found += [(key, attribute, score, modifier(score)) for key in keys.split() if key not in idle]
        return found


def average_score(dice: Expression) -> int:
    """A half rounds up. The mean's last digits differ between processors, so they are dropped first."""
    if dice.chances is None:
        return dice.bounds[1]
    return int(round(float(dice.chances @ range(len(dice.chances))), 6) + 0.5)


def weapons_without_scale(figure: Table) -> Iterator[Table]:
    """A row's weapon and those of its specials, where neither a unit, a column nor the catalogue gives the scale."""
    for owner in (figure, *figure.get("specials", {}).values()):
        weapon = owner.get("weapon", {})
        dice = weapon.get("damage", weapon.get("preset"))
        if dice and split_unit(dice)[1] is None and "scale" not in weapon and not Weapon.listed(weapon.get("preset")):
            yield weapon


def _read_natural_mdc(row: Row) -> None:
    """A dragon's sheet has his own M.D.C. under his armor's, with `none` or `natural` beside it."""
    armor, points = row.get("armor.preset", ""), row.get("armor.mdc", "")
    if re.match("[1-9]", points) and (_NATURAL.search(f"{armor} {points}") or re.match(r"(?i)none\b", armor)):
        row.give("mdc", _NATURAL.sub("", row.take("armor.mdc")).strip(" ()"), "armor.mdc")
        row["armor.preset"] = "none"
        row.notes.append("M.D.C. with no armor beside it is his own")


def _read_dodge(row: Row) -> None:
    """Of `+8 (auto +5)`, the second is what he rolls, since he then dodges every shot for free."""
    if (found := _DODGE.fullmatch(row.get("dodge", ""))) and found["auto"]:
        row.setdefault("auto_dodge", True)
        del row["dodge"]
        if bonus := found["bonus"] or found["usual"]:
            row["dodge"] = bonus


def _read_armor_rating(row: Row, wears_armor: bool) -> None:
    if rating := row.take("natural_armor"):
        row["natural_armor"] = rating
    if rating := row.take("ar"):
        is_natural = "nat" in rating.casefold() or not (wears_armor or "natural_armor" in row)
        row.give("natural_armor" if is_natural else "armor.rating", re.sub(r"(?i)nat\w*|[() ]", "", rating), "ar")
        if is_natural and "nat" not in rating.casefold():
            row.notes.append("an A.R. with no armor beside it plays as a natural A.R.")


def _read_pools(row: Row, wears_armor: bool) -> None:
    scales: dict[str, int] = {}
    if points := _take_mdc(row, scales):
        hit_points = row.take("hit_points")
        if wears_armor and hit_points and "armor.mdc" not in row:
            row.give("armor.mdc", points, "mdc")
            row["hit_points"], scales = hit_points, {}
        elif (wears_armor and "armor.mdc" not in row) or {hit_points, row.take("sdc")} - {"", "0"}:
            problem = "cannot tell whose M.D.C. this is; head his armor's 'Armor M.D.C.', or put his own"
            raise BadCells(f"{problem} under 'Hit Points' as '80 M.D.C.'", "mdc")
        else:
            row.give("hit_points", f"{split_unit(points)[0]} M.D.C.", "mdc")
    _settle_scale(row, scales, "hit_points")

    if "hit_points" in row and ("sdc" in row.dashes or row.get("sdc", "").casefold() == "none"):
        row["sdc"] = 0
    elif "hit_points" in row and not row.keys() & {"sdc", "preset"} and not split_unit(row["hit_points"])[1]:
        row.notes.append("a figure with hit points and no S.D.C. keeps the usual S.D.C. on top, unless you write 0")


def _scale_in_words(reader: RowReader, row: Row) -> dict[str, int]:
    said = reader.meanings(row.get(TYPE, ""))
    if _SCALES.keys() <= said:
        raise BadCells("it is both mega-damage and S.D.C.; give each a row of its own", TYPE)
    return {TYPE: int("mega-damage" in said)} if said & _SCALES.keys() else {}


def _take_mdc(row: Row, scales: dict[str, int]) -> str:
    """The points in an M.D.C. column, unless it only says yes or no. Either way it may add to `scales`."""
    for pool in row.keys() & {"hit_points", "sdc", "mdc"}:  # points are whole, so 1,200 is no decimal
        row[pool] = re.sub(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))", "", row[pool])
        if found := _NOW_AND_FULL.fullmatch(row[pool]):
            if int(found["now"]) > int(found["full"]):
                raise BadCells(f"{quoted(row[pool])} is not what is left and then the most; write one number", pool)
            row.notes.append(f"{row[pool]} is read as current/maximum, and plays at the full {found['full']}")
            row[pool] = row[pool][found.start("full") :]
    cells = {name: text for name in ("mdc", "is_mega") if (text := row.take(name)) not in ("", "0")}
    scales |= {name: int(yes_or_no(text) is not False) for name, text in cells.items()}
    return next((text for text in cells.values() if yes_or_no(text) is None), "")


def _settle_scale(row: Row, scales: dict[str, int], amount: str) -> None:
    """The cells in `scales` must agree with one another, and with any unit after the amount."""
    _, unit = split_unit(row.get(amount))
    if scales:
        row.setdefault("scale", agreed({**scales, amount: unit}, "one says mega-damage, and the other S.D.C."))


def _adjust_damage(row: Row) -> None:
    """Tools keep the 10 of `1D4x10` and the 2 of `2D6+2` in columns of their own."""
    for name, sign, idle in (("damage_multiplier", "x", "1"), ("damage_bonus", "+", "0")):
        number = row.take(name).lstrip("+xX×")
        if number not in ("", idle):
            if not re.fullmatch(r"-?[0-9]+", number) or "damage" not in row:
                raise BadCells("this must be a whole number, beside the dice that it changes", name)
            dice, unit = split_unit(row["damage"])
            row["damage"] = f"({dice}){sign}{number}"
            if unit is not None:
                row.setdefault("scale", unit)
