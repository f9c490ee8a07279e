"""A post on a user's own study: what it says, and that each figure in it is the run's."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import pytest

import sim
from sim.app import takeaways
from sim.app.answers import beside_before
from sim.app.desk import Desk
from sim.montecarlo import Simulator
from sim.plugins.registry import RULESETS
from sim.questions import RunPlan
from sim.questions.command import Question
from sim.reports import outline_of, page, played
from sim.reports.findings import two_figures
from sim.reports.rules_played import rules_played
from sim.reports.summary import _changes_in, _length_of_fights
from sim.systems.house.recipes import recipes_for

PARTY = """
about = '''
My *own* words.

1. Not a list, <b>not bold</b>
'''
scenario = "battle"
ruleset = "mine.toml"
trials = 300
rules.margin_per_die = 3
rules.house.luck.heavy = 2
a.Mara = { weapon = "assault rifle", armor = "chain mail" }
a."[Doc](x)" = { preset = "juicer", save = 2 }
b.bandits = { count = 4, hero = false, weapon = "heavy machine gun" }
care.delay_hours = 6
"""
LUCK = """
extends = "walker"
[house.luck]
about = "Once a game, a hero shrugs off a heavy blow"
when = "wound"
if = "dice >= heavy"
then = "dice = 0"
uses = 1
heavy = 3
"""


def assert_publishable(post):
    """No code, key, flag or file name outside a picture's address, and outside its lists no sentence twice."""
    words = re.sub(r"\]\(\S+\.png\)", "]", post)
    assert not re.findall(r"\w+_\w+| --\w+|\.toml|\.py\b|\w = \w|`|\bsim \w+|\btrue\b|\bfalse\b", words)
    prose = [line.strip("-*# ") for line in words.splitlines() if line and not line.startswith(("|", "!", "- **"))]
    sentences = [each for line in prose for each in re.split(r"(?<=[a-z]\.) (?=[A-Z])", line)]
    assert [each for each in sentences if sentences.count(each) > 1] == []


BATTLE = {"scenario": "battle", "ruleset": "palladium", "trials": 400, "both": {"weapon": "4d6"}}
SIDES = {"a": {"Rook": {"level": 1}, "Tess": {"level": 3}}, "b": {"foes": {"count": 2}}}


def post_on(*studies, **options):
    return sim.report(*studies, format="markdown", workers=1, **options).read_text("utf-8")


def row(post, name, which=0):
    """The entries of the first row, or another, of those that begin with this."""
    return re.findall(rf"^\| {name} \| (.*) \|$", post, re.M)[which].split(" | ")


def is_rounded(entry, value):
    """Whether an entry gives a value as nearly as its digits allow."""
    number, value = entry.removesuffix("%"), value * (100 if "%" in entry else 1)
    return abs(float(number) - value) <= (0.0501 if "." in number else 0.501)


@pytest.mark.parametrize("frail", ["Ann", "Bo"])
def test_a_post_is_led_by_whoever_the_change_matters_to_most(folder, frail):
    party = {name: {"attributes": 6 if name == frail else 25} for name in ("Ann", "Bo")}
    study = {"scenario": "battle", "ruleset": "walker", "a": party, "b": {"foe": {"weapon": "7d6"}}, "trials": 600}
    post = post_on(study | {"rules": {"margin_per_die": 2}})
    opening, _, characters, *_ = post.partition("## The results\n\n")[2].splitlines()
    assert opening.startswith("**With the house rule, the party wins ")
    before, after = row(post, f"{frail} dies")
    assert characters.startswith(f"{frail}'s chance of dying rises from {before} to {after}.")


def test_a_post_names_no_file_or_key_even_when_limits_cut_it_short(folder):
    (folder / "our-rules.toml").write_text(
        'extends = "mongoose"\nrecipes.bleeding = { chance = 2 }\nrecipes.karma = true'
    )
    post = post_on("shadowrun-run", ruleset="our-rules.toml", set={"max_rounds": 1, "horizon_days": 3}, trials=40)
    assert_publishable(post)
    for said in ("## The house rules", "harm on 2 or less", "stopped unfinished", "stop counting at three days"):
        assert said in post


def test_a_post_gives_the_rules_as_played_the_party_and_the_runs_figures(command, folder):
    (folder / "party.toml").write_text(PARTY)
    (folder / "mine.toml").write_text(LUCK)
    assert command("report party.toml --format markdown --title '# Luck | at my table' --out post").code == 0
    text = (folder / "post" / "post.md").read_text(encoding="utf-8")
    opening = text.partition("## The results")[0]
    assert opening.startswith("# \\# Luck \\| at my table\n\nMy \\*own\\* words.\n\n1\\. Not a list, \\<b\\>")
    for said in (
        "**Luck.** Once a game, a hero shrugs off a heavy blow. Here, “heavy” is 2.",
        "Here it is 3, in place of the usual 5.",
        "**Mara.** Weapon: assault rifle (4d6, ranged). Armor: chain mail (44 S.D.C., A.R. 14).",
        r"**\[Doc\](x).** Juicer. P.S. 3d6+2d6, ",
        "+2 to save, automatic dodge, no penalties for lost P.S., P.P., P.E. and Spd.",
        "**Bandits (4).** Dies on one failed save. Weapon: heavy machine gun (",
        "The wounded get hospital care after six hours.",
    ):
        assert said in opening
    (picture,) = re.findall(r"^!\[.+\]\((.+)\)$", text, re.M)
    assert (folder / "post" / picture).read_bytes().startswith(b"\x89PNG")
    assert_publishable(text)
    notes = (folder / "post" / "notes.txt").read_text(encoding="utf-8")
    assert "sim compare party.toml --set" in notes and "carry_over" in notes

    no_luck, usual_margin = {"rules.house.luck.uses": 0}, {"rules.margin_per_die": 5}
    runs = [sim.run("party.toml", set=each) for each in (no_luck | usual_margin, usual_margin, no_luck, {})]
    headings = ["Without the house rules", "Luck alone", "Margin per die alone", "With the house rules"]
    assert row(text, "Chance per battle") == headings
    for name, metric in {"The party wins": "a.win", "Mara dies": "a.Mara.dead", "Mara": "a.Mara.downtime_mean"}.items():
        entries, own = row(text, name, -1), runs[::3] if name == "Mara" else runs  # only the first table has each alone
        assert all(is_rounded(entry, run.value(metric)) for entry, run in zip(entries, own, strict=True))
        assert len(set(entries)) > 1
    with (folder / "post" / "1-party-change.csv").open(encoding="utf-8-sig", newline="") as file:
        hurt = next(each for each in csv.DictReader(file) if each["metric"] == "a.Mara.hurt")
    assert [float(hurt["base"]), float(hurt["changed"])] == [runs[at].value("a.Mara.hurt") for at in (0, -1)]


def test_a_post_says_why_a_kindly_rule_kills_and_gives_what_a_shorthand_holds(folder):
    runner = {"attributes": 6, "initiative_dice": "9+3D6", "weapon": "9M", "armor": "5/3"}
    rule = {"when": "wound", "if": "target.side == 'a' and level >= 4", "then": "level = 3", "uses": 1}
    study = {"scenario": "battle", "ruleset": "sr2", "trials": 800, "a": {"halberd": runner}, "care.delay_hours": 1}
    foes = {"guards": {"count": 2, "weapon": "14D"}}
    post = post_on(study | {"b": foes, "rules": {"house": {"Close Call": rule | {"about": "Once, Deadly is Serious"}}}})
    assert "chance of dying rises" in post and "Yet the chance of going down falls for Halberd" in post
    assert "**Close Call.**" in post and "Reaction 9" in post
    assert "most of the deaths" in post and "most of the deaths" not in post_on("rifts-dragon", trials=300)


def test_a_post_speaks_of_rolled_attributes_only_if_any_are_rolled(folder):
    known = dict.fromkeys(("ps", "pp", "pe", "spd"), 12)
    posts = [post_on(BATTLE | SIDES | {"both": both, "trials": 20}) for both in (known, {"ps": 12})]
    assert ["rolled attributes" in post for post in posts] == [False, True]


@pytest.mark.parametrize("is_on", [False, True])
def test_a_ruling_is_told_where_it_matters_and_holds_with_and_without_the_house_rule(folder, is_on):
    house = {"graze": {"when": "hit", "then": "damage -= 1", "about": "Every hit does a point less"}}
    gear = {"weapon": "laser rifle", "armor": "light environmental armor"}
    study = BATTLE | SIDES | {"rules": {"last_mdc_stops_all": is_on}, "both": gear}
    post = post_on(study, set={"rules.house": house})
    assert "## The house rule\n" in post
    assert ("stops the whole hit" in post, "the rest of the hit goes through" in post) == (is_on, not is_on)
    assert is_rounded(row(post, "The party wins")[0], sim.run(study).value("a.win"))
    assert "M.D.C." not in post_on(BATTLE | SIDES, set={"rules.house": house}, trials=20)


def test_a_post_calls_a_change_little_only_if_it_is_and_enough_was_played_to_tell(folder):
    def is_little(then, trials):
        house = {"x": {"when": "hit", "if": "target.side == 'a' and damage > 20", "then": then}}
        return "makes little difference" in post_on(BATTLE | SIDES, set={"rules.house": house}, trials=trials)

    assert is_little("damage -= 1", 5000) and not is_little("damage -= 1", 100) and not is_little("damage = 0", 5000)


def test_a_real_rise_of_a_third_in_a_small_chance_is_not_little(folder):
    fatal = {"when": "fight", "if": "target.side == 'a' and roll('1d1000') <= odds", "then": "kill(target)"}
    rout = {"when": "turn", "if": "target.side == 'b'", "then": "flee(target)"}
    study = BATTLE | SIDES | {"trials": 10_000}
    before, after = (
        sim.load(study | {"rules": {"house": {"rout": rout, "fatal": fatal | {"odds": odds}}}}) for odds in (9, 13)
    )
    (found,) = played(outline_of([after], None, {}, quick=False, before=before), Simulator(1)).exhibits.values()
    told = " ".join([found.answer.title, *found.answer.sentences])
    assert "little" not in told and re.search(r"chance of dying rises .* It also rises for (Rook|Tess)", told)


SHOOTOUT = {"scenario": "battle", "ruleset": "sr2", "trials": 200, "both": {"weapon": "9M"}}
SHOOTOUT |= {"a": {"Wisp": {}}, "b": {"guards": {"count": 2}}}


def test_the_range_is_told_with_the_fight_and_holds_with_and_without_the_house_rule(folder):
    post = post_on(SHOOTOUT | {"rules": {"range_tn": 9, "recipes": {"luck": True}}})
    assert (
        "## The house rule\n" in post and "Range" not in post and "TN of 9, which stands for range and cover." in post
    )
    short, far = (sim.run(SHOOTOUT, set={"rules.range_tn": each}).value("a.win") for each in (4, 9))
    assert is_rounded(row(post, "The party wins")[0], far) and not is_rounded(row(post, "The party wins")[0], short)
    alone = post_on(SHOOTOUT | {"rules": {"range_tn": 7}}, trials=20)
    assert "house rule" not in alone and "Every shot has a base TN of 7, " in alone


def test_a_range_that_two_rulesets_differ_in_is_told_as_their_difference(folder):
    (folder / "far.toml").write_text('extends = "sr2"\nrange_tn = 6')
    post = post_on(SHOOTOUT, ruleset="far.toml", trials=20)
    assert "Here it is 6, in place of the usual 4." in post and "Every shot" not in post
    (far,), (book,) = (outline_of([], each, {}, quick=True).rules for each in ("far.toml", "sr2"))
    assert far.changes and not [*far.circumstances_in_words()]
    assert [*book.circumstances_in_words()] == ["Every shot is at short range (TN 4)."]


@pytest.mark.parametrize(
    ("parts", "told"),
    [
        ([("hit", "damage > 3", "damage = 0")], "It applies to both sides"),
        ([("hit", 'damage > 3 and Target.side != "b"', "damage = 0")], "It applies only to attacks on the party"),
        ([("attack", "attacker.side == 'b'", "bonus = 1")], "It applies only to attacks by the enemy"),
        ([("breather", "", "heal(target, 1)")], "It applies only to the party"),
        ([("hit", "target.side == 'a' or damage > 3", "damage = 0")], ""),
        ([("turn", "target.shaken > 0", "acts = false")], ""),
        (
            [
                ("hit", "target.side == 'a'", "target.shaken = 1"),
                ("turn", "target.shaken", "acts = false"),
                ("breather", "", "target.shaken = 0"),
            ],
            "It applies only to attacks on the party",
        ),
        (
            [("turn", "target.side == 'a'", "target.shaken = 1"), ("turn", "target.shaken == 0", "acts = false")],
            "Part of it applies only to the party",
        ),
        (
            [("turn", "target.side == 'a'", "acts = true"), ("turn", "target.side == 'b'", "acts = false")],
            "It treats the two sides differently",
        ),
    ],
)
def test_a_post_says_whom_a_rule_affects_if_its_text_settles_that(parts, told):
    house = {
        f"r{at}": dict(zip(("when", "if", "then"), each, strict=True), about="Words") for at, each in enumerate(parts)
    }
    (rules,) = rules_played(
        [Question(sim.load(BATTLE | SIDES | {"rules": {"house": house, "counters": {"shaken": 0}}}))]
    )
    assert rules.changes == [("R0", f"Words. {told}." if told else "Words.")]


def test_a_post_tells_of_more_wounds_and_that_their_lower_average_is_no_faster_healing(folder):
    scratch = {"when": "fight", "if": "target.side == 'a'", "then": "harm(target, 1)", "about": "A scratch"}
    study = BATTLE | SIDES | {"b": {"foe": {"attacks": 1}}}
    post = post_on(study | {"rules": {"house": {"scratch": scratch}}})
    before = re.search(r"(Rook|Tess)'s chance of being hurt rises from (\S+) to 100%", post)
    assert is_rounded(before[2], sim.run(study).value(f"a.{before[1]}.hurt"))
    assert "need not mean faster healing" in post and "time to heal falls" not in post


def test_a_post_tells_who_is_no_longer_fit_for_the_next_game(folder):
    slow = {"when": "recovery", "then": "days += 30", "about": "A month more"}
    post = post_on(BATTLE | SIDES | {"b": {"foe": {}}, "rules": {"house": {"slow": slow}}})
    assert "chance of being fit a week later falls" in post and "being hurt" not in post


def test_a_post_gives_a_sheets_totals_and_no_speed_that_the_sheet_lacks(folder):
    (folder / "party.csv").write_text("name,P.S.,P.P.,P.E.,strike,parry,dodge,damage\nAldous,19,18,17,+3,+6,+5,2d6\n")
    sides = {"a": {"file": "party.csv", "bonuses": "totals"}, "b": {"foe": {"pp": "3d6+12", "strike": 1}}}
    post = post_on(BATTLE | sides, trials=20)
    assert "+3 to strike, +6 to parry, +5 to dodge" in post and "+1 to strike" in post and "Spd" not in post


def test_a_pin_that_lacks_only_the_house_rule_is_the_book_and_else_the_rules_parts_are_one_change():
    house = {
        "Adrenaline": {"when": "attack", "then": "tn -= attacker.fresh", "about": "Wounds hurt later"},
        "my_rule": {"when": "wound", "then": "target.fresh = level"},
    }
    book = SHOOTOUT | {"trials": 20, "rules": {"range_tn": 6}}
    study = book | {"title": "Mine", "rules": {"range_tn": 6, "house": house, "counters": {"fresh": 0}}}
    rewritten = study | {
        "rules": study["rules"] | {"house": house | {"my_rule": {"when": "wound", "then": "target.fresh = 1"}}}
    }

    def post(before):
        shown = next(takeaways.post(Desk(study=study, before=before), Simulator(1)))["html"]
        return shown[shown.index("<textarea") :]  # the zip, which comes first, holds the time

    def changes(before):
        return beside_before(Desk(study=study, before=before), sim.load(study))[1]

    assert post(book) == post(None) != post(book | {"rules": {}})
    assert changes(book | {"rules": {}}) == ["range TN: the usual → 6", "with Adrenaline"]
    assert changes(rewritten) == ["with a new version of Adrenaline"]


def test_a_post_says_that_nobody_runs_only_if_nobody_can(folder):
    ways = [{}, {"battle.b.breaks_at": 0.5}, {"a.Rook.withdraws_at": "wounded"}]
    ways.append({"rules.house.panic": {"when": "wound", "then": "flee(target)", "about": "The hurt run"}})
    said = ["Nobody runs" in post_on(BATTLE | SIDES, set=each, trials=20) for each in ways]
    assert said == [True, False, False, False]


def test_a_duels_fighters_have_names(folder):
    study = {"scenario": "duel", "ruleset": "walker", "trials": 50, "sweep": {"a.armor": [0, 9]}}
    post = post_on(study | {"targets": [{"metric": "b.dead", "max": 1}]})
    assert_publishable(post)
    assert "| Fighter A's armor | Fighter A wins | Fighter A dies | Fighter B dies |" in post
    assert not re.search(r"\b[ab](:|'s| dies| wins)", post) and "Fighter B: dies" in post


def test_a_post_tells_a_campaign_in_sentences(folder):
    mage = {"magician": True, "specials": {"mana_bolt": {"uses": 2, "targets": 3, "weapon": "6S"}}}
    party = {"Wisp": mage, "Doc": {"tends": {"medic": 5}, "attributes": 2, "body_bonus": 1}}
    study = {"scenario": "campaign", "ruleset": "sr2", "trials": 30, "a": party}
    study |= {"b": {"guards": {"preset": "guard"}}, "rules": {"recipes": {"medkit": True}}}
    study["campaign"] = {"days": 28, "days_between_games": 14, "quorum": 1, "plays_at": "moderate"}
    study |= {"care": {"level": "doctor", "delay_hours": 0.5}, "battle": {"b": {"breaks_at": 0.5, "holds": 0.75}}}
    post = post_on(study)
    assert_publishable(post)
    for said in (
        "Everyone in the party carries one kit",
        "Can use mana bolt twice a game (6S, ",
        "Body 2 (+1 against damage)",
        "first aid on the spot (Biotech 5)",
        "two fortnightly games",
        "still play after a moderate wound",
        "half of the enemy are down, the rest have a 25% chance of running",
        "a doctor's care after 30 minutes",
        "30 campaigns with the house rule and 30 without",
        "| Deaths per fight |",
    ):
        assert said in post


@pytest.mark.parametrize("ruleset", ["walker", "palladium", "sr2"])
def test_a_recipes_words_give_all_its_numbers(ruleset):
    for recipe in recipes_for(RULESETS[ruleset]).values():
        assert set(re.findall(r"\{(\w+)", recipe.told)) == set(recipe.numbers), recipe.name


def test_a_post_is_for_its_readers_and_advice_is_for_its_author(folder, capsys):
    (folder / "party.csv").write_text("name,player,Armor M.D.C.,damage\nRook,Dave,45,4D6 M.D.\n")
    (folder / "mine.toml").write_text(
        'extends = "palladium"\n[house.luck]\nwhen = "wound"\nthen = "damage = 0"\nuses = 1'
    )
    study = {"about": "My words.", "ruleset": "palladium", "trials": 40, "a": {"file": "party.csv"}}
    study["b"] = {"foe": {"preset": "trooper", "count": 2}}
    studies = study | {"scenario": "battle"}, study | {"scenario": "campaign", "campaign": {"days": 21}}
    text = post_on(*studies, set={"ruleset": "mine.toml"})
    advice = capsys.readouterr().err
    for note in ("Unused columns", "battle.if_beaten", "luck has no about"):
        assert note in advice and note not in text
    assert "Played with" not in text and "switched off" not in text
    for once in ("My words.", "Weapon: 4d6 M.D.", "Armor: 45 M.D.C.", "Weapon: laser rifle ("):
        assert text.count(once) == 1
    assert "down but alive are rescued" in text and "A campaign is three weekly games." in text


def test_a_rifts_post_has_no_rating_for_mdc_and_no_healing_for_the_dead(folder):
    study = BATTLE | SIDES | {"trials": 40, "battle": {"a": {"name": "the rangers"}}}
    study["both"] = {"weapon": "rail gun", "armor": "light environmental armor", "hit_points": 9, "sdc": 5}
    post = post_on(study)
    assert "If the rangers lose" in post and "The rangers win " in post and "At least one of the rangers dies" in post
    assert "9 hit points, 5 S.D.C." in post and "(35 M.D.C.)" in post and "A.R." not in post
    assert "nobody was wounded and lived" in post and "days to heal" not in post
    assert is_rounded(row(post, "Rook")[0], sim.run(study).value("a.Rook.armor_lost"))


def test_a_post_names_whom_a_rule_harms_and_counts_its_parts_as_one(folder):
    house = {
        "mark": {"when": "fight", "if": "target.side == 'a'", "then": "target.marks = 1", "about": "A mark"},
        "luck": {"when": "hit", "if": "target.marks > 0", "then": "damage *= target.level - 1", "about": "Luck"},
    }
    rules = {"counters": {"marks": 0}, "house": house}
    post = post_on(BATTLE | SIDES | {"rules": rules}, set={"a.Rook.marks": 1})
    assert (
        "## The house rule\n\n- **Mark.** A mark. Luck. It applies only to the party.\n" in post
        and " alone" not in post
    )
    assert "Rook's chance of dying falls" in post and "Tess's chance of dying rises" in post
    assert post.count("one mark") == 1
    del house["mark"]["about"]
    assert "- **Mark.** Luck. It" in post_on(BATTLE | SIDES | {"rules": rules}, trials=20)


def test_a_post_on_a_sweep_counts_the_setups_and_headlines_none(folder):
    house = {"shield": {"when": "hit", "if": "target.side == 'a'", "then": "damage //= 9", "about": "A ninth"}}
    post = post_on(BATTLE | SIDES | {"rules": {"house": house}, "sweep": {"b.foes.count": [2, 3]}})
    assert re.search(r"the chance that the party wins rises in every setup, by \d+ to \d+ percentage points", post)
    book = sim.run(BATTLE | SIDES, set={"b.foes.count": 3}).value("a.win")
    assert is_rounded(row(post, r"3 \| without")[0], book) and "**Foes.**" in post


def test_a_post_can_stand_beside_an_earlier_study_in_place_of_the_book():
    before = BATTLE | SIDES | {"rules": {"recipes": {"luck": True}}}
    after = before | {"b": {"foes": {"count": 4}}}
    outline = outline_of([sim.load(after)], None, {}, quick=False, before=sim.load(before))
    report = played(replace(outline, since_baseline=["Four foes, up from two"]), Simulator(1))
    post = page.files_of(report, "markdown", Path(), [], {}, False)["post.md"].decode()
    assert "- Four foes, up from two" in post and "**Foes (4).**" in post and "**Luck.**" in post
    assert row(post, "Chance per battle") == ["Without the change", "With the change"]
    wins = row(post, "The party wins")
    assert wins[0] != wins[1] and all(map(is_rounded, wins, (sim.run(each).value("a.win") for each in (before, after))))


def test_a_post_on_a_sweep_tells_of_a_rule_that_only_slows_healing(folder):
    study = {"scenario": "injury", "ruleset": "sr2", "trials": 100, "sweep": {"wound.physical": [1, 6]}}
    post = post_on(study | {"rules": {"stage_base_hours": {"serious": 4800}}})
    assert re.search(r"The average time to heal for the target rises in 1 of the 2 setups, by \d+ days\.", post)


def test_a_post_leads_with_who_is_maimed_if_only_that_moves(folder):
    scarred = {"when": "wound", "if": "target.side == 'a'", "then": "maim(target)", "about": "Any wound maims"}
    post = post_on(BATTLE | SIDES, set={"rules.house.scarred": scarred}, trials=100)
    headline = re.search(r"^\*\*With the house rule, (.*)\*\*$", post, re.M)[1]
    assert "chance of being maimed rises from 0% to" in headline and "wins" not in headline
    assert row(post, "Chance of being maimed") and "little difference" not in post


def test_a_post_says_that_wounds_kill_where_that_is_why_nobody_heals(folder):
    spared = {"when": "wound", "if": "target.level == 2", "then": "damage = 1", "about": "Wren is only scratched"}
    party = {"Wren": {"level": 2}, "Doc": {}}
    study = BATTLE | {"a": party, "b": {"foe": {"weapon": "laser rifle"}}, "trials": 100}
    post = post_on(study, set={"rules.house.spared": spared})
    assert row(post, "Wren", -1)[0] == "wounds nearly always kill" and "A wound nearly always kills Doc." in post
    assert "hardly ever" not in post and "too rare" not in post


def test_a_post_on_a_harsher_rule_gives_who_is_hurt_and_that_fights_end_sooner(folder):
    rattled = {"when": "hit", "then": "bruise(target, 12)", "about": "A hit rattles him"}
    armed = {"weapon": "laser rifle", "armor": "200 M.D.C."}
    study = BATTLE | {"a": {"Wren": armed, "Doc": armed}, "b": {"foe": armed}, "trials": 100}
    post = post_on(study, set={"rules.house.rattled": rattled})
    after, before = re.search(r"Fights are over sooner: (\S+) rounds on average, against (\S+)\.", post).groups()
    assert 2 * float(after) < float(before) and "| Chance of being hurt |" in post


def test_a_post_claims_no_change_that_the_comparisons_own_headline_leaves_to_luck():
    study = BATTLE | SIDES | {"trials": 60}
    pairs = []
    for seed in range(1, 30):
        result = sim.compare(study, {"seed": seed})
        rows = [each for each in result.every_change if not each.metric.is_detail]
        pairs += zip(rows, _changes_in(result, [each.metric for each in rows]), strict=True)
    in_rows, in_posts = (sum(each.verdict in ("up", "down") for each in side) for side in zip(*pairs, strict=True))
    assert 3 * in_posts < in_rows


def test_a_post_gives_no_reason_that_the_comparisons_own_headline_leaves_to_luck():
    results = [sim.compare("duel", {"rules.margin_per_die": 4}, trials=40, seed=seed) for seed in range(8)]
    changes = [each for result in results for each in result.every_change if each.metric.name == "rounds_mean"]
    assert 2 * sum(len([*_length_of_fights(each)]) for each in results) < sum(
        each.verdict == "down" for each in changes
    )


@pytest.mark.parametrize(("share", "told"), [(0.994, "99.4%"), (0.996, "99.6%"), (0.506, "51%"), (0.056, "5.6%")])
def test_a_chance_near_all_keeps_its_decimal(share, told):
    assert two_figures(RunPlan(sim.load(BATTLE | SIDES)).metrics["a.win"], share) == told


def test_a_slight_difference_that_could_be_luck_is_plain_and_kept_out_of_the_headline(folder):
    slow = {"when": "recovery", "then": "days *= 3", "about": "Healing is slow"}
    slip = {"when": "fight", "if": "roll('1d200') == 1", "then": "flee(target)", "about": "A few run at once"}
    post = post_on(BATTLE | SIDES, set={"rules.house": {"slow": slow, "slip": slip}})
    headline = re.search(r"^\*\*With the house rules, (.*)\*\*$", post, re.M)[1]
    assert "same as without" in post and "without" not in headline and "too close" not in post
