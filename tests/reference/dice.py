"""Dice, each one rolled singly."""

import random
import re

DICE_TERM = re.compile(r"(?P<count>\d*)d(?P<sides>\d+)(?:x(?P<multiplier>\d+))?")


class Dice:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def d(self, sides):
        return self.random.randint(1, sides)

    def total(self, count, sides):
        return sum(self.d(sides) for _ in range(count))

    def pick(self, choices):
        return self.random.choice(choices)

    def shuffled(self, things):
        return self.random.sample(things, len(things))

    def roll(self, notation):
        """Roll a number, "exceptional", or a sum such as "3d6+2d4x10-1"."""
        if notation == "exceptional":
            return self.exceptional()
        terms = re.findall(r"([+-]?)([^+-]+)", str(notation).lower().replace(" ", ""))
        return sum(-self.term(term) if sign == "-" else self.term(term) for sign, term in terms)

    def term(self, term):
        dice = DICE_TERM.fullmatch(term)
        if not dice:
            return int(term)
        return self.total(int(dice["count"] or 1), int(dice["sides"])) * int(dice["multiplier"] or 1)

    def exceptional(self):
        """Palladium's attribute roll: a high 3d6 earns a bonus die, and a six on that earns a second."""
        score = self.total(3, 6)
        if score >= 16:
            bonus = self.d(6)
            score += bonus
            if bonus == 6:
                score += self.d(6)
        return score

    def attributes(self, names, sheet):
        """Roll each named attribute from its own entry on a figure's sheet, or else from the common one."""
        return {name: max(1, self.roll(sheet.get(name, sheet["attributes"]))) for name in names}

    def open_d6(self):
        """Shadowrun's Rule of Six."""
        total = face = self.d(6)
        while face == 6:
            face = self.d(6)
            total += face
        return total

    def throw(self, count):
        return [self.open_d6() for _ in range(count)]

    def successes(self, count, target_number):
        return count_successes(self.throw(count), target_number)

    def passes(self, count, target_number):
        return self.successes(count, target_number) > 0


def count_successes(thrown, target_number):
    return sum(die >= max(2, target_number) for die in thrown)
