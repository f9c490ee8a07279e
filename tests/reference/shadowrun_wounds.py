"""Shadowrun's wound levels."""

LEVELS = ("light", "moderate", "serious", "deadly")
BOXES = {"light": 1, "moderate": 3, "serious": 6, "deadly": 10}
BOXES_A_LEVEL_DOWN = {"light": 0, "moderate": 1, "serious": 3, "deadly": 6}
FULL = 10


def level_of(boxes):
    """The level of a track that has at least one box filled."""
    return [level for level in LEVELS if boxes >= BOXES[level]][-1]


def staged(level, steps):
    """A level moved up or down. Nothing is worse than deadly, and under light there is no wound: None."""
    place = min(LEVELS.index(level) + steps, LEVELS.index("deadly"))
    return LEVELS[place] if place >= 0 else None
