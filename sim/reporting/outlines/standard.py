"""The built-in balance report. Its prose describes the studies; only titles speak of results, and they are computed."""

from math import log

from sim.analysis import Comparison, Run, Tuning
from sim.reporting.audit import typical_gap
from sim.reporting.questions import about
from sim.reporting.views import Grid, View, view

from .claims import ALIKE, mongoose_claims, walker_claims
from .outline import QUICK_DAYS, Exhibit, Outline, Section
from .titles import outcome, reading, weightiest

_AS_FAR_AS_THE_HORIZON = " (counting the unhealed only as far as the horizon)"


def standard_outline(quick: bool) -> Outline:
    sections = [
        _lethality(),
        _against_hit_points(),
        _duels(),
        _downtime(),
        _box_healing(),
        _house_rules(),
        _parties(quick),
        _tuned(quick),
        _rulings(),
        _traced(),
    ]
    return Outline(
        "Who dies, and how long are the rest out of play?",
        "A balance report on two sets of house rules for injury: Bradford C. Walker's rewrite of Palladium (2023), "
        "and Mongoose's changes to Shadowrun, second edition (1998). Each is played beside the game that it changes.",
        sections,
        [about("one-hit"), about("box-healing")],
        {"": [*walker_claims(), *mongoose_claims()]},
    )


def _lethality() -> Section:
    return Section(
        "How lethal is a hit?",
        "Under Walker's rules the damage is a target number for a d20 save. A hero who fails loses points from his "
        "four physical attributes, and drops when one reaches 0. Each case here is one hit on a fresh hero, "
        "with a hospital at hand.",
        [
            Exhibit(
                "lethality-down",
                about("lethality", "down"),
                reading(
                    lambda at: (
                        f"One assault rifle hit drops {at('down', 'assault rifle', '3d6')} of heroes rolled on "
                        f"3d6, and {at('down', 'assault rifle', '3d6+6')} of those rolled on 3d6+6"
                    )
                ),
                "Columns are the dice for each attribute. “Exceptional” is Palladium's 3d6 with bonus dice from 16 up.",
            ),
            Exhibit(
                "lethality-dead",
                about("lethality", "dead"),
                reading(
                    lambda at: (
                        "Under Walker's rules one hit kills an unarmored hero "
                        f"{at('dead', 'heavy machine gun', 'exceptional')} of the time from a heavy machine gun, and "
                        f"{at('dead', 'laser rifle', 'exceptional')} from a laser rifle"
                    )
                ),
                "Deaths from any cause, a failed Coma Check included. The lasers are one step of scale up.",
                key=True,
            ),
            Exhibit(
                "scale",
                about("scale", "dead"),
                reading(
                    lambda at: (
                        f"The same 2d6 kills {at('dead', 0, 0)} of heroes at their own scale, "
                        f"{at('dead', 1, 0)} from one step up, and {at('dead', 2, 0)} from two"
                    )
                ),
                "Each step multiplies the target number or, the other way, the save.",
            ),
            Exhibit(
                "armor",
                about("armor", "hurt"),
                reading(
                    lambda at: (
                        f"An assault rifle hit hurts {at('hurt', 'assault rifle', 'none')} of the time with no "
                        f"armor, and {at('hurt', 'assault rifle', 'chain mail')} through chain mail"
                    )
                ),
                "Armor Rating adds to the save. Power armor has no rating, and lends its wearer a step of scale.",
            ),
        ],
    )


def _against_hit_points() -> Section:
    return Section(
        "Walker against Palladium",
        "The same figures and the same way to hit, with a save in place of S.D.C. and hit points.",
        [
            Exhibit(
                "one-hit",
                about("one-hit", "hurt", "down"),
                reading(
                    lambda at: (
                        f"A battle rifle hit hurts {at('hurt', 'walker', 'battle rifle')} of heroes under walker "
                        f"and drops {at('down', 'walker', 'battle rifle')}; under palladium it hurts "
                        f"{at('hurt', 'palladium', 'battle rifle')} and drops {at('down', 'palladium', 'battle rifle')}"
                    )
                ),
                "One hit on a fresh, unarmored hero of first level.",
            ),
            Exhibit(
                "fight-length",
                about("fight-length", "rounds_mean"),
                reading(
                    lambda at: (
                        f"A long sword duel lasts {at('rounds_mean', 'palladium', 'long sword')} rounds with hit "
                        f"points; under Walker's rules it lasts {at('rounds_mean', 'walker, heroes', 'long sword')} "
                        f"between heroes and {at('rounds_mean', 'walker, ordinary figures', 'long sword')} between "
                        "ordinary figures"
                    )
                ),
                "Two like figures with no armor and four attacks a round. An ordinary figure saves or dies.",
                key=True,
            ),
        ],
    )


def _duels() -> Section:
    return Section(
        "Duels: weapons against armor",
        "Two heroes under Walker's rules. One, a, has no armor and picks a weapon. The other, b, keeps a long sword "
        "and picks an armor. Range and cover are not modelled, but a shot cannot be parried.",
        [
            Exhibit(
                "arms",
                about("arms", "a.win"),
                reading(
                    lambda at: (
                        f"Against chain mail a long sword wins {at('a.win', 'long sword', 'chain mail')} of "
                        f"duels, an assault rifle {at('a.win', 'assault rifle', 'chain mail')} and a vibro-sword "
                        f"{at('a.win', 'vibro-sword', 'chain mail')}"
                    )
                ),
            )
        ],
    )


def _downtime() -> Section:
    return Section(
        "Downtime, and the cost of delay",
        "The share who are alive and well by a given day is the fair measure, since killing the worst cases cannot "
        "improve it. Downtime itself is counted among the hurt who live.",
        [
            Exhibit(
                "ready-by",
                about("downtime", "ready_by"),
                reading(
                    lambda at: (
                        f"A week after a laser pistol hit, {at('ready_by.7', 'hospital at once')} of Walker's "
                        f"heroes are fit to play with a hospital, and {at('ready_by.7', 'bed rest')} with only a bed"
                    )
                ),
                "Under Walker's rules every level of care with a doctor heals alike.",
                key=True,
            ),
            Exhibit(
                "downtime",
                about("downtime", "downtime"),
                reading(
                    lambda at: (
                        f"In hospital, half of those who live through it are back within "
                        f"{at('downtime_p50', 'hospital at once')} days, and 99% within "
                        f"{at('downtime_p99', 'hospital at once')}"
                    )
                ),
                "Each state has a fixed time of rest. Mind that the rows have different survivors: "
                "at bed rest the comatose keep making Coma Checks.",
            ),
            Exhibit(
                "delay",
                about("delay", "dead"),
                reading(
                    lambda at: (
                        f"An assault rifle hit kills {at('dead', 'assault rifle', 24)} of heroes who are a day "
                        f"from care, {at('dead', 'assault rifle', 168)} at a week and "
                        f"{at('dead', 'assault rifle', 720)} at 30 days"
                    )
                ),
                "Until care begins the comatose risk death each hour, and the rest risk sepsis each day.",
            ),
            Exhibit(
                "shadowrun-care",
                about("shadowrun-care", "ready_by"),
                reading(
                    lambda at: (
                        f"Under Mongoose's rules {at('ready_by.30', 'hospital')} are over a serious wound in 30 "
                        f"days in hospital, {at('ready_by.30', 'field')} in field care and "
                        f"{at('ready_by.30', 'rest')} with no doctor"
                    )
                ),
                "Body 4 with 6 physical boxes. With no doctor, one who fails the Wound Table does not heal.",
            ),
        ],
    )


def _box_healing() -> Section:
    return Section(
        "Box healing against the book",
        "Shadowrun heals a wound level at a time. Mongoose heals one box for each Body test passed, with a test every "
        "one to four days, and warns against testing daily. The patient is in hospital, with Willpower 3.",
        [
            Exhibit(
                "box-healing",
                about("box-healing", "downtime_mean"),
                reading(
                    lambda at: (
                        f"Ten boxes at Body 6 take {at('downtime_mean', 'sr2', 6, 10)} days to heal by the "
                        f"Shadowrun book, {at('downtime_mean', 'mongoose', 6, 10)} by Mongoose's rule and "
                        f"{at('downtime_mean', 'mongoose-daily', 6, 10)} by its daily variant; at Body 3 they take "
                        f"{at('downtime_mean', 'sr2', 3, 10)}, {at('downtime_mean', 'mongoose', 3, 10)} and "
                        f"{at('downtime_mean', 'mongoose-daily', 3, 10)}"
                    )
                ),
                "The book (sr2) charges one price for a whole wound level, so its line is a staircase.",
                key=True,
            ),
            Exhibit(
                "box-readings",
                about(
                    "box-readings",
                    "downtime_mean",
                    pins={"ruleset": "sr2"},
                    verb="compare",
                    change={"ruleset": "mongoose"},
                ),
                _gap_title,
                "Each square is Mongoose's mean time over the book's: blue is faster, and orange slower. The book does "
                "not say what a healing test with no successes does (zero_successes), and the post is unclear on "
                "whether the wound's modifier adds to its target number (box_penalty). These wounds are each the "
                "lightest of their level, where the book is at its slowest for each box.",
                table=_gap_table,
            ),
        ],
    )


def _gaps(comparison: Comparison) -> dict[tuple[str, str], float]:
    ratios: dict[tuple[str, str], list[float | None]] = {}
    for change in comparison.changes:
        labels = change.cell.labels
        ratios.setdefault((labels["variant"], labels["rules.zero_successes"]), []).append(change.ratio)
    return {readings: typical_gap(each) for readings, each in ratios.items()}


def _gap_title(comparison: Comparison) -> str:
    gaps = _gaps(comparison).values()
    is_cut = any(change.shift.at_least for change in comparison.changes)
    return (
        f"Case by case, box healing is typically off the book's time by a factor of {min(gaps):.2f} to "
        f"{max(gaps):.2f}, depending on two rulings{_AS_FAR_AS_THE_HORIZON if is_cut else ''}"
    )


def _gap_table(comparison: Comparison) -> View:
    gaps = _gaps(comparison)
    penalties, zeros = (list(dict.fromkeys(each)) for each in zip(*gaps, strict=True))
    rows = [[zero, *(f"{gaps[penalty, zero]:.2f}×" for penalty in penalties)] for zero in zeros]
    return View("", grids=[Grid(["zero_successes", *penalties], rows, penalties, "The typical gap, either way")])


def _house_rules() -> Section:
    return Section(
        "Mongoose's house rules, one at a time",
        "A runner with 4 in every attribute has a moderate wound and a full stun track, and is three days from "
        "a doctor with no medic. Each row is the book with one change.",
        [
            Exhibit(
                "house-rules",
                about("house-rules", "down", "dead", "ready_by.30", "downtime_mean"),
                _weightiest_rule,
                key=True,
            )
        ],
    )


def _weightiest_rule(run: Run) -> str:
    name = "ready_by.30"
    book, *alone, _ = (each[name] for each in run.estimates)
    at = max(range(len(alone)), key=lambda at: abs((alone[at].value or 0) - (book.value or 0)))
    shown, found = run.cells[0].setup.metrics[name].shown, alone[at]
    if (found.low or 0) <= (book.high or 0) and (book.low or 0) <= (found.high or 0):
        return f"No one of Mongoose's rules clearly moves the {shown(book.value)} who are well in 30 days by the book"
    return (
        f"Of Mongoose's rules, the one that does most alone is {run.cells[at + 1].labels['variant']}: with it "
        f"{shown(found.value)} of runners badly stunned far from a doctor are alive and well in 30 days, "
        f"against {shown(book.value)} by the book"
    )


def _parties(quick: bool) -> Section:
    days = QUICK_DAYS if quick else 365
    return Section(
        "Parties and campaigns",
        "Three heroes with long swords meet a band of goons with short swords and half their attacks. Then a player "
        "keeps 1:1 time, where a day of healing in the game is a day in real life, and his hero fights one ordinary "
        "swordsman at each weekly game.",
        [
            Exhibit(
                "party",
                about("party", "a.win", "a.any_dead"),
                reading(
                    lambda at: (
                        f"Three heroes beat eight goons in {at('a.win', 'walker', 8)} of battles under walker, "
                        f"and in {at('a.win', 'palladium', 8)} under palladium"
                    )
                ),
                "Under palladium a goon has hit points like anyone else.",
            ),
            Exhibit(
                "campaign",
                about("campaign", "games_missed", "deaths", pins={"campaign.days": days} if quick else {}),
                reading(
                    lambda at: (
                        f"With one sword fight a week for {days} days under Walker's rules, a player with one "
                        f"hero misses {at('games_missed', 1)} of games, and a player with two misses "
                        f"{at('games_missed', 2)}"
                    )
                ),
                "A dead hero is replaced in time for the next game.",
                key=True,
            ),
        ],
    )


def _tuned(quick: bool) -> Section:
    study = "tune-box-days" if quick else "tune-boxes"
    varied = "the days between tests" if quick else "the days between tests and their penalties"
    return Section(
        "The tuned box rule",
        f"Which box rule comes nearest to the book's times? The search varies {varied}, and never lets a worse wound "
        "be quicker or easier to test than a lighter one. It is tuned and judged on Body 1 to 9 with 1 to 10 boxes. "
        "It searches on one set of dice, and is scored on another.",
        [
            Exhibit(
                "tuned",
                about(study, verb="tune"),
                _tuned_title,
                "The goal is the book's mean time. The book charges one price for a whole wound level, so its line is "
                "a staircase; by the box, every box adds to the time.",
                table=lambda tuning: View("", grids=view(tuning).grids[:1], notes=tuning.cautions),
            )
        ],
    )


def _tuned_title(tuning: Tuning) -> str:
    best, written = map(tuning.goal.missed_by, (tuning.after, tuning.before))
    verdict = "No box rule tried comes near" if tuning.after > log(ALIKE) else "A tuned box rule comes near"
    is_cut = any(each.at_least for fit in tuning.fits for each in (fit.wanted, fit.change.base, fit.change.changed))
    return (
        f"{verdict} the book's times: the best is typically off by {best}, against {written} for Mongoose's own"
        f"{_AS_FAR_AS_THE_HORIZON if is_cut else ''}"
    )


def _rulings() -> Section:
    return Section(
        "The rulings that matter most",
        "Neither post can be played without filling some gaps. Each bar is one ruling read another way, on the same "
        "dice. Most are rulings of ours; those marked † depart from what a post or a book says.",
        [
            Exhibit(
                "rulings-walker",
                about("rulings", "b.dead", verb="sensitivity"),
                weightiest("Under walker"),
                "A hero with a laser pistol and a concealed vest (a) meets one with a battle rifle (b), "
                "an hour from a hospital.",
            ),
            Exhibit(
                "rulings-mongoose",
                about("shadowrun-duel", "b.ready_by.30", pins={"ruleset": "mongoose"}, verb="sensitivity"),
                weightiest("Under mongoose"),
                "A street samurai (a) meets a troll with a shotgun (b), with a medic at hand.",
            ),
        ],
    )


def _traced() -> Section:
    return Section(
        "One fight, traced",
        "Any trial can be replayed from its own dice. This is the laser pistol against the battle rifle again: "
        "the first trial in which b is maimed, if he ever is.",
        [Exhibit("trace", about("rulings", "b.maimed", verb="trace"), outcome, table=view)],
    )
