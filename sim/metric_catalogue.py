"""The metric catalogue: each metric's words, the company that it needs, and its rank in an answer.

A scenario pairs these records with the way to read each from a trial. Nothing else knows a metric by its name.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal


@dataclass(frozen=True, eq=False)
class Meaning:
    """Its texts may name `{who}`, `{someone}`, `{group}`, `{which}`, `{trials}` and `{a_trial}`: see `Measure`."""

    name: str
    """What follows its owner in a metric's name. It is empty for a ruleset's own, unless that gives words."""
    words: str
    """As a heading, such as `{who} dies`."""
    unit: str = "of {trials}"
    """What follows a value."""
    _: KW_ONLY
    column: str = ""
    """Fewer words, for a table that says elsewhere whose it is."""
    lead: str = ""
    """What comes before a value in a sentence, if that is not `words` and then "in" (a share) or "is"."""
    kind: Literal["share", "mean", "distribution"] = "share"
    percentiles: tuple[int, ...] = ()
    least: float = 0
    """The least that one figure or trial can give."""
    among_living: bool = False
    """Whether it leaves out the dead, so that killing the worst cases improves it. It is shown beside `DEAD`."""
    companion: "Meaning | None" = None
    """A metric of the whole trial, without which this one would mislead."""
    counts_deaths: bool = False
    is_days_out: bool = False
    is_easily_misread: bool = False
    """Whether it can fall for a bad reason, so that a headline prefers another."""
    is_detail: bool = False
    """Whether it mostly repeats other metrics, or tells nothing of the figures, so that it makes no headline."""
    is_users: bool = False
    """Whether a plugin declared it."""
    is_a_word: bool = False
    """Whether it is the share of one word of several, as a state is, so that its kin add up to all."""
    title: str = ""
    """For such a share, what all its kin tell between them."""
    in_party_table: bool = False
    """For a ruleset's own metric, whether a party's table has a column for it."""
    odds_per: str = ""
    """For a rate of deaths, what it is counted by, so that a sentence can say `about once in 8 fights`."""
    is_told_if_never: bool = True
    caution: str = ""
    """A note for the reader of any result in which it happens. `result_notes.py` fills it in."""
    advice: str = ""
    """What follows the last such note."""


# What befalls a figure.
STATE = Meaning(
    "state",
    "{who} is in state {which} when the blows stop",
    is_detail=True,
    is_a_word=True,
    title="State when the blows stop, before any care",
)
HURT = Meaning("hurt", "{who} is hurt", column="hurt")
DOWN = Meaning("down", "{who} goes down", column="goes down")
DEAD = Meaning("dead", "{who} dies", column="dies", counts_deaths=True)
MAIMED = Meaning("maimed", "{who} is maimed", column="maimed")
FLED = Meaning("fled", "{who} flees", column="flees")
LEFT_BEHIND = Meaning("left_behind", "{who} is left behind", column="left behind", is_easily_misread=True)
READY_BY = Meaning("ready_by", "{who} is alive and well by day {which}", column="ready by day {which}")
UNHEALED = Meaning(
    "unhealed",
    "{who} lives but is still not well at horizon_days",
    caution="{who} was still not well when horizon_days ran out, after {days} days, in {count} of {total} cases{where}",
    advice="The count of days stops there, so a result marked 'at least' is really higher.",
)
DOWNTIME = Meaning(
    "downtime",
    "time out of play for {who}",
    "days",
    column="days out",
    kind="distribution",
    percentiles=(50, 90, 99),
    among_living=True,
    is_days_out=True,
)
DOWNTIME_OF_A_CASE = replace(DOWNTIME, words="time out of play")

# How a fight goes.
WIN = Meaning("win", "{who} wins", column="wins", lead="{who} wins")
DRAW = Meaning("draw", "nobody wins")
STALLED = Meaning(
    "stalled",
    "the fight is cut off",
    caution="{count} of {total} fights stalled{where}: in {share}, both sides were still standing when it was cut off",
    advice="Those fights count as draws, and ? marks a result that could change if they were played out. "
    "Set max_rounds, as high as 10,000, to play them further.",
)
STALEMATE = Meaning(
    "stalemate",
    "nobody can act any more",
    caution="{count} of {total} fights were draws ({share}){where}, because nobody left standing was able to act",
)
ROUNDS = Meaning("rounds", "length of a fight", "rounds", column="rounds", kind="distribution", percentiles=(50, 90))
FIRST_BLOOD_WINS = Meaning("first_blood_wins", "whoever draws first blood wins")
ANY_DEAD = Meaning("any_dead", "{someone} dies")
BROKE = Meaning("broke", "{who} breaks")
ALL_READY_BY = Meaning("all_ready_by", "all of {who} are alive and well by day {which}")
FIRED = Meaning(
    "fired",
    "times that {which} fires",
    "times {a_trial}",
    lead="the house rule {which} fires",
    kind="mean",
    is_detail=True,
)
TOOK_EFFECT = replace(
    FIRED,
    name="took_effect",
    words="times that {which} changes anything",
    lead="the house rule {which} changes something",
)

# One fight of an evening.
PLAYED = Meaning("played", "{who} is played", column="played", is_detail=True)
WON = Meaning("won", "{who} is won", column="won")
GOES_WRONG = Meaning("goes_wrong", "the evening goes wrong in {who}", column="goes wrong here")
FELL = Meaning("fell", "characters who fall in {who}", "an evening", kind="mean", is_detail=True)
ANY_FELL = Meaning("any_fell", "someone falls in {who}", column="someone falls")
ANY_DIED = Meaning("any_dead", "{who} costs a life", column="someone dies")

# A campaign, for the party as one.
GAMES_MISSED = Meaning("games_missed", "games missed", "of games", column="games missed", lead="{who} misses")
FULL_PARTY = Meaning("full_party", "everyone is ready", "of games", lead="every seat is filled for")
PLAYED_HURT = Meaning(
    "played_hurt",
    "games played hurt",
    "times a campaign",
    lead="someone plays hurt",
    kind="mean",
    is_told_if_never=False,
)
DEATHS_PER_FIGHT = Meaning(
    "deaths_per_fight",
    "deaths per fight",
    "characters a fight",
    lead="{who} loses",
    kind="mean",
    counts_deaths=True,
    odds_per="fight",
)
DEATHS = Meaning(
    "deaths",
    "deaths",
    "characters a campaign",
    column="deaths",
    lead="{who} loses",
    kind="mean",
    companion=DEATHS_PER_FIGHT,  # fewer die in a year when more stay in bed
    counts_deaths=True,
    is_easily_misread=True,
)
MAIMINGS = Meaning("maimings", "maimings", "maimings a campaign", lead="{who} suffers", kind="mean")
FIRST_SURVIVES = Meaning("first_survives", "a seat's first character survives")
HIS_FIRST_SURVIVES = replace(FIRST_SURVIVES, words="his first character survives")
FIGHTS = Meaning("fights", "fights", "fights a campaign", lead="{who} has", kind="mean")
FIGHTS_WON = Meaning("fights_won", "fights won", "fights a campaign", lead="{who} wins", kind="mean")
SHORT_HANDED = Meaning("short_handed", "{who} is short-handed", "of fights", column="{who} is short-handed")
DEATHS_PER_SHORT_FIGHT = Meaning(
    "deaths_per_short_fight",
    "deaths per short-handed fight",
    "characters a short-handed fight",
    lead="{who} loses",
    kind="mean",
)
DEATHS_PER_FULL_FIGHT = Meaning(
    "deaths_per_full_fight",
    "deaths per fight at full strength",
    "characters a fight at full strength",
    lead="{who} loses",
    kind="mean",
)
BENCHED = Meaning(
    "benched",
    "horizon_days keeps someone out for good",
    caution="In {share} of campaigns{where}, horizon_days kept a character out for good",
    advice="He might have come back in time, so raise it to the campaign's length.",
)

# A campaign, for one group of the party.
GAMES_OF_A_GROUP_MISSED = replace(GAMES_MISSED, words="games that {who} misses")
DEATHS_OF_A_GROUP = replace(DEATHS, words="deaths among {group}", lead="{group} loses")
READY_NEXT = Meaning("ready_next", "{who} is alive and well for the next game", column="ready for the next game")
DOWNTIME_MEAN = replace(DOWNTIME, name="downtime_mean", words="the average time out of play for {who}", kind="mean")

PARTY_SENTENCES = (WIN, ANY_DEAD, ROUNDS, DEATHS_PER_FIGHT, DEATHS, GAMES_MISSED, FULL_PARTY, PLAYED_HURT)
"""What a party's answer says of it as a whole, with the most telling first."""
PARTY_COLUMNS = (
    HURT,
    DEAD,
    MAIMED,
    LEFT_BEHIND,
    DOWNTIME,
    DOWNTIME_MEAN,
    READY_BY,
    READY_NEXT,
    GAMES_OF_A_GROUP_MISSED,
)
"""What its table gives for each group. `MAIMED` is only for a comparison that moves it."""
FIGHT_COLUMNS = (PLAYED, WON, GOES_WRONG, ANY_FELL, ANY_DIED)
"""What an evening's table gives for each fight."""
PARTY_PLOTS = (DEAD, GAMES_OF_A_GROUP_MISSED, LEFT_BEHIND, READY_BY, READY_NEXT, DOWNTIME, DOWNTIME_MEAN)
"""What its plot draws for each group, for as many as there is room."""
LETHALITY = (ANY_DEAD, DEATHS_PER_FIGHT)
"""How deadly a fight is for a party. A comparison says so whether or not it moved."""
COURSE_OF_FIGHTS = (ROUNDS, STALLED, FIGHTS_WON)
"""What shows whether the fights of two versions went the same way."""
QUORUM = (SHORT_HANDED, DEATHS_PER_SHORT_FIGHT, DEATHS_PER_FULL_FIGHT)
"""What a campaign measures when its quorum is below every seat."""

_OF_A_FIGURE = (STATE, HURT, DOWN, DEAD, MAIMED, FLED, LEFT_BEHIND, READY_BY, READY_NEXT, UNHEALED, DOWNTIME_MEAN)
_OF_A_FIGHT = (WIN, DRAW, STALLED, STALEMATE, ROUNDS, FIRST_BLOOD_WINS, ANY_DEAD, BROKE, ALL_READY_BY)
TAKEN_NAMES = {"trial", "rounds_mean"} | {
    each.name for each in (*_OF_A_FIGURE, *_OF_A_FIGHT, DOWNTIME, DEATHS, GAMES_MISSED)
}
"""The names that a ruleset's own metric cannot have."""
