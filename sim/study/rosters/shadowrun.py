"""How Shadowrun's books and tools head the columns of their tables, and what the cells say."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

from sim.errors import InputError, quoted
from sim.systems.shadowrun.codes import Code, read_code
from sim.systems.shadowrun.gear import ShadowrunWeapon
from sim.systems.spelling import letters

from .row import TYPE, VOCABULARY, BadCells, Row, RowReader, agreed
from .weapons import TAKEN_FOR_MELEE, WeaponReader

TENDS_BY_BIOTECH = "the best at Biotech gives first aid after a fight, if he is still on his feet"

_MODES = {
    "SS": "ss|singleshot|single",
    "SA": "sa|semiautomatic|semiauto|semi",
    "BF": "bf|burstfire|burst",
    "FA": "fa|fullyautomatic|fullautomatic|fullauto|automatic|auto",
    "melee": "melee",
}
_MODE_FLAGS = ("ss", "sa", "bf", "fa")
_BEFORE = ("mode", "fire mode", "firing mode", "can", "is")
_TN_OF_SIGHT = {"smartlink": -2, "laser sight": -1}
_SIGHT_IN_A_NAME = {"smartlink": r"(?i)\bsmart", "laser sight": r"(?i)laser.?sight|([(,+&/]|with|and) *laser\b"}
_MODE_IN_A_NAME = re.compile(r"(?i) \(((?:SS|SA|BF)(?:/(?:SA|BF|FA))*)\)")
_SIGHT_LACKED = re.compile(r"(?i)\b(no|not|non|without|w/o)[- ]+(an? )?\w+")
_MAGIC_RATING = re.compile(r"(?i)(?P<some>[1-9]|1[0-2]|yes)\b|0|no")
_COMBAT_SKILLS = {"f": "firearms", "a": "armed_combat", "u": "unarmed_combat"}
_SKILL_IN_A_LIST = re.compile(r"(?i)\b(firearms?|armed|unarmed)(?: combat)?(?: ?\([^0-9)]*\))?[-: (]*([0-9]+)")
_POWER = re.compile(r"(?i)[0-9]+|\(?str[-+/0-9 ]*\)?")
_LEVEL = re.compile(r"(?i)(light|moderate|serious|deadly|[lmsd])((?: .*)?)")
_REACH_AFTER_DAMAGE = re.compile(r"(?i)[,;]? *\(?(?:([+-]?[0-9]+) *reach|reach:? *([+-]?[0-9]+))\)?$")


class ShadowrunWeaponReader(WeaponReader):
    headings = VOCABULARY["shadowrun_weapon"]["headings"] | {
        mode: ", ".join(map(" ".join, product(_BEFORE, _MODES[mode.upper()].split("|")))) for mode in _MODE_FLAGS
    }
    words = VOCABULARY["shadowrun_weapon"]["words"]
    given_by = WeaponReader.given_by | {"damage": "preset power", "level": "damage", "power": "damage"}
    essentials = ("mode",)

    def read_row(self, row: Row) -> None:
        self._read_sight(row)
        if row.is_on_a_character_sheet and (found := _MODE_IN_A_NAME.search(row.get("preset", ""))):
            row["preset"] = row["preset"].replace(found[0], "")
            row.setdefault("mode", found[1])
        _join_power_and_level(row)
        self.take_label(row, "damage")
        if found := _REACH_AFTER_DAMAGE.search(row.get("damage", "")):
            row["damage"] = row["damage"][: found.start()]
            row.give("reach", found[1] or found[2], "damage")
        if reach := row.take("reach"):
            row["reach"] = reach
        if found := re.fullmatch(r"([0-9]*) ?\([0-9]+\)", row.get("recoil_comp", "")):
            row["recoil_comp"] = found[1] or 0
            row.notes.append("recoil compensation in brackets is not counted")
        self._read_stun(row)
        self._read_mode(row)

    def tells_its_own_kind(self, row: Row) -> bool:
        return super().tells_its_own_kind(row) or row.get("reach", "0").strip("+") != "0"

    def _read_sight(self, row: Row) -> None:
        """A TN Modifier column decides, then a Smartlink column, and on a character sheet then the gun's name."""
        if row.get("smartlink", "").casefold().startswith("laser"):
            row.setdefault("tn_modifier", _TN_OF_SIGHT["laser sight"])
            row["smartlink"] = "no"
        is_linked = row.take_flag("smartlink")
        if "tn_modifier" in row:
            return
        if is_linked:
            row.give("tn_modifier", _TN_OF_SIGHT["smartlink"], "smartlink")
        elif row.is_on_a_character_sheet:
            name = _SIGHT_LACKED.sub("", row.get("preset", ""))
            named = {sight for sight, spelling in _SIGHT_IN_A_NAME.items() if re.search(spelling, name)}
            if sights := named - {"smartlink"} if is_linked is False else named:
                best = min(sights, key=_TN_OF_SIGHT.__getitem__)
                row.give("tn_modifier", _TN_OF_SIGHT[best], "preset")
                row.notes.append(f"a {best} in the gun's name is played, as TN {_TN_OF_SIGHT[best]}")

    def _code(self, row: Row) -> Code | None:
        """The row's damage code, if it has one that can be read."""
        try:
            return read_code(row["damage"] if "damage" in row else self.entry.expand(row["preset"])["damage"])
        except (KeyError, InputError):
            return None

    def _read_stun(self, row: Row) -> None:
        said = {"stun": row.take_flag("stun")}
        track = row.take("track")
        track = {"s": "stun", "p": "physical"}.get(track.casefold(), track)
        for name, text in ((TYPE, row.get(TYPE, "")), ("track", track)):
            meanings = self.meanings(text)
            if {"stun", "physical damage"} <= meanings:
                raise BadCells(f"{quoted(text)} is both stun and physical; give each a row of its own", name)
            if meanings & {"stun", "physical damage"}:
                said[name] = "stun" in meanings
        if (code := self._code(row)) is None:
            return
        said["damage"] = code.stun or None
        if agreed(said, "one says that its damage is stun, and the other that it is physical") and not code.stun:
            row["damage"] = str(replace(code, stun=True))

    def _read_mode(self, row: Row) -> None:
        if "firing mode" in self.meanings(row.get(TYPE, "")) and "mode" not in row:
            raise BadCells("a firing mode needs a column of its own, headed Mode", TYPE)
        mode, is_a_creatures = _first_mode(row), row.take_flag("natural")
        melee = self.is_melee(row, mode=None if mode is None else mode == "melee")
        code = self._code(row)
        listed = self.entry.listed(row.get("preset"))
        if mode or melee:
            row["mode"] = mode or "melee"
        elif code is None or (listed and (melee is None or listed["mode"] != "melee")):
            return
        elif melee is False and code.adds_strength:
            row["mode"] = "SS"
            row.notes.append("a bow or a thrown weapon plays as a gun that fires once")
        elif melee is False:
            row["mode"] = "SA"
            row.notes.append("a ranged weapon with no firing mode plays as SA")
        elif "reach" in row or (code.adds_strength and {"reach", "mode"} & {*row.columns}):
            return
        elif is_a_creatures or code.adds_strength:
            row["mode"] = "melee"
            row.notes.append(TAKEN_FOR_MELEE)
        elif "reach" in row.dashes:
            raise BadCells("this may be a gun, or a melee weapon of Reach 0; write 0, or give it a Mode", "reach")
        else:
            row.notes.append("one with no Mode, Reach or type plays as a semi-automatic gun (for melee, add a Reach)")


_STOCK_WEAPONS = ShadowrunWeaponReader(ShadowrunWeapon)


def _first_mode(row: Row) -> str | None:
    """Tools write 0 for a weapon that has none, or give each mode a column of yes and no."""
    flagged = [mode for mode in _MODE_FLAGS if row.take_flag(mode)]
    text = row.take("mode") or "/".join(flagged)
    if letters(text) in ("", "0"):
        return None
    any_mode = "|".join(f"(?P<{mode}>{spellings})" for mode, spellings in _MODES.items())
    found = list(re.finditer(any_mode, letters(text)))
    if "".join(each[0] for each in found) != letters(text):
        raise BadCells(f"{quoted(text)} is not a firing mode; choose from SS, SA, BF, melee", "mode")
    modelled = [each.lastgroup for each in found if each.lastgroup != "FA"]
    if not modelled:
        raise BadCells(f"{quoted(text)} is full auto alone, which is not modelled", "mode")
    if len(found) > 1:
        row.notes.append("a weapon with several firing modes plays as the first that is modelled")
    return modelled[0]


def _join_power_and_level(row: Row) -> None:
    """A code may be in two columns, such as Power `9` and Damage `M`, or Damage `9` and Level `Moderate`."""
    parts = [row.take("power"), row.get("damage", ""), row.take("level")]
    powers = [part for part in parts if _POWER.fullmatch(part)]
    levels = [found for part in parts if (found := _LEVEL.fullmatch(part))]
    if powers and levels and not re.search(r"(?i)[0-9)] ?[lmsd]", row.get("damage", "")):
        row.give("damage", f"{powers[0]}{levels[0][1][0]}{levels[0][2]}", "power")


class ShadowrunArmorReader(RowReader):
    headings = VOCABULARY["shadowrun_armor"]["headings"]
    nouns = "armour|body armor|body armour|suit|vest|protection"
    words = {"armor piece": "helmet, helm, shield", "whole suit": "suit, armor, jacket, coat, vest, with, w, and"}

    def read_row(self, row: Row) -> None:
        self.take_label(row, "ballistic", "impact")
        is_a_piece = frozenset(["armor piece"]) in map(self.meanings, (row.take(TYPE), row.label or row.title))
        is_layered = row.take_flag("layered")
        if is_layered or (is_layered is None and is_a_piece):
            raise BadCells("it adds to other armor, as a helmet does; write the total that he wears", "layered")


class ShadowrunFigureReader(RowReader):
    headings = VOCABULARY["shadowrun_figure"]["headings"]
    given_by = {"attack": "weapon.preset", "initiative": "initiative_dice", "skill": "firearms armed_combat"}
    on_a_character_sheet = dict.fromkeys(("skills", "activeskills"), "skill_list")
    on_a_character_sheet |= dict.fromkeys(("m", "mag", "magic", "magicrating"), "magic_rating")
    essentials = ("body", "quickness", "strength", "intelligence", "willpower", "skill", "weapon", "armor")

    def suits(self, name: str, cells: Sequence[str], others: Collection[str]) -> bool:
        """A column of spells, or of magazines, is no Magic rating."""
        if name == "magic_rating":
            return all(map(_MAGIC_RATING.match, cells))
        return super().suits(name, cells, others)

    def read_row(self, row: Row) -> None:
        magic = _MAGIC_RATING.match(row.take("magic_rating"))
        if magic and magic["some"] and "magician" not in row:
            row.give("magician", True, "magic_rating")
            row.notes.append("a Magic rating makes a magician, who is harder to treat but casts no spells")
        _read_critters_line(row)
        _read_augmented(row)
        _read_initiative(row)
        _read_biotech(row)
        _read_attack(row)
        _read_combat_skill(row)


def _read_critters_line(row: Row) -> None:
    """A critter's line has Body/armor, Quickness x its running multiplier, and Intelligence/Perception."""
    if found := re.fullmatch(r"([0-9]+) ?/ ?([0-9]+)", row.get("body", "")):
        row["body"] = found[1]
        if not row.within("armor"):
            row.give("armor.preset", f"{found[2]}/{found[2]}", "body")
        row.notes.append("the number after the slash in a Body is read as armor")
    for name, rest in (("quickness", r"\(?[x×*] ?[0-9]+"), ("intelligence", r"\(?/ ?[0-9]+"), ("essence", "[az)]")):
        if found := re.fullmatch(rf"(?i)\(?([0-9]+) ?{rest}\)?", row.get(name, "")):
            row[name] = found[1]
            row.notes.append(f"only the first number of {name.title()} is read")


def _read_augmented(row: Row) -> None:
    """A sheet writes `6 (8)` for a natural 6 that is raised to 8. Only the natural Body heals."""
    for name in ("body", "quickness", "strength", "intelligence", "willpower", "reaction"):
        if found := re.fullmatch(r"([0-9]+) ?\(([0-9]+)\)", row.get(name, "")):
            natural, raised = map(int, found.groups())
            row |= {name: natural, "body_bonus": raised - natural} if name == "body" else {name: found[2]}


def _read_initiative(row: Row) -> None:
    if initiative := row.take("initiative"):
        if "d" in initiative.casefold():
            row.give("initiative_dice", initiative, "initiative")
        elif initiative != row.get("reaction"):
            raise BadCells(f"{quoted(initiative)} may be dice or a score; write it like 8+2D6", "initiative")
    if "reaction" in row or "+" in row.get("initiative_dice", "").lstrip("+"):
        row.setdefault("reaction_bonus", 0)  # a preset's is already part of it


def _read_biotech(row: Row) -> None:
    rating = row.take("biotech")
    if not rating.strip("0") or row.within("tends"):
        return
    if row.is_on_a_character_sheet and rating.isdigit():
        row.give("tends.medic", int(rating), "biotech")
        row.notes.append(TENDS_BY_BIOTECH)
    else:
        row.notes.append("Biotech treats nobody unless he also has a Tends cell, such as `medic 6`")


def _read_attack(row: Row) -> None:
    attack = row.take("attack")
    if "reach" in row or (attack and "weapon.preset" not in row):
        row["weapon.natural"] = "yes"
    if attack and letters(attack) != "humanoid":
        is_a_code = re.match(r"(?i)[0-9(]|str", attack)
        row.give("weapon.damage" if is_a_code or "weapon.preset" in row else "weapon.preset", attack, "attack")


def _read_combat_skill(row: Row) -> None:
    """Of his combat skills, a figure rolls the one that his weapon needs. One cell may list them all."""
    listed = row.take("skill_list") + (row.take("skill") if _SKILL_IN_A_LIST.search(row.get("skill", "")) else "")
    ratings = {_COMBAT_SKILLS[name[0].lower()]: rating for name, rating in _SKILL_IN_A_LIST.findall(listed)}
    ratings |= {name: text for name in _COMBAT_SKILLS.values() if (text := row.take(name))}
    if not (ratings or listed) or "skill" in row:
        return
    needed = _skill_for(row.within("weapon"))
    if needed is None and len(ratings) > 1 and "weapon.preset" not in row:  # an unknown weapon has its own error
        problem = "which of these he rolls depends on his weapon; give the row one, or a Skill"
        raise BadCells(problem, *ratings, "skill_list")
    if (name := needed or " ".join(ratings)) not in ratings:
        row.notes.append("one with no rating in the skill for his weapon keeps the usual skill")
        return
    if specialized := re.fullmatch(r"([0-9]+) ?[(\[/].*", ratings[name]):
        row.notes.append("only the first number of a skill is read")
    row.give("skill", specialized[1] if specialized else ratings[name], name)


def _skill_for(cells: Row) -> str | None:
    """The skill that a weapon needs, or None if these cells make no whole weapon."""
    if (weapon := _STOCK_WEAPONS.weapon_in(cells)) is None:
        return None
    if not weapon.melee:
        return "firearms"
    return "unarmed_combat" if letters(cells.get("preset", "")) == "unarmed" else "armed_combat"
