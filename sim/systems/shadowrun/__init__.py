"""The Shadowrun family: the second edition, and Mongoose's house rules for it."""

from .rulesets import Mongoose, MongooseDaily, Shadowrun

__all__ = ["Mongoose", "MongooseDaily", "Shadowrun"]
