"""Bodies of rules, and all that a ruleset of your own needs to import."""

from sim.arrays import Bools, Floats, Ints, ceil_div, only
from sim.dice import Named

from .contract import Care, Extra, Order, System
from .figures import Column, Figures
from .model import Amount, Attribute, Bonus, Days, Dice, Entry, Model, key
from .palladium import Palladium, Walker
from .registry import register
from .settings import setting
from .shadowrun import Mongoose, Shadowrun

__all__ = [
    "Amount",
    "Attribute",
    "Bonus",
    "Bools",
    "Care",
    "Column",
    "Days",
    "Dice",
    "Entry",
    "Extra",
    "Figures",
    "Floats",
    "Ints",
    "Model",
    "Mongoose",
    "Named",
    "Order",
    "Palladium",
    "Shadowrun",
    "System",
    "Walker",
    "ceil_div",
    "key",
    "only",
    "register",
    "setting",
]
