"""A battle or a party's campaign is answered in words, about side a, and with every group of it."""

import inspect

import pandas as pd
import pytest
from matplotlib.text import Text

import sim
from sim.systems import Walker

PARTY = ["Mara", "Doc", "Brick", "hirelings"]
BATTLE = {
    "scenario": "battle",
    "ruleset": "walker",
    "trials": 400,
    "both": {"weapon": "heavy machine gun"},
    "a": {"Mara": {}, "Doc": {"save": 100}, "Brick": {}, "hirelings": {"count": 2}},
    "b": {"dragon": {"attributes": 30, "attacks": 8}},
}


def words_in(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def test_a_comparison_gives_who_is_maimed_only_if_the_change_moves_that():
    def columns(then):
        study = BATTLE | {"both": {"weapon": "knife"}, "b": {"goons": {"count": 4}}}
        return sim.compare(study, {"rules.house.mine": {"when": "recovery", "then": then}}).answer().grids[0].header

    assert "maimed" in columns("maim(target)") and "maimed" not in columns("days *= 2")


def test_of_the_party_a_comparison_tells_first_of_whoever_it_matters_to_most():
    headlines = sim.compare(BATTLE | {"a": {"Mara": {}, "Doc": {}}}, {"a.Doc.save": 100, "a.Mara.save": 8}).headlines
    assert next(line for line in headlines if line.startswith(("Mara", "Doc"))).startswith("Doc dies")


def test_a_battle_is_one_table_with_a_row_for_each_group_of_side_a():
    result = sim.run(BATTLE | {"battle": {"a": {"name": "Bad Company"}}})
    (grid,) = result.answer().grids
    assert grid.header == ["who", "hurt", "dies", "left behind", "days out", "ready by day 7"]
    assert [row[0] for row in grid.rows] == ["Mara", "Doc", "Brick", "hirelings (each of 2)"]
    shown = [float(entry.removesuffix("%")) for entry in grid.rows[0][1:]]
    shares = [100 * result.value(f"a.Mara.{name}") for name in ("hurt", "dead", "left_behind", "ready_by.7")]
    assert shown == pytest.approx([*shares[:3], result.value("a.Mara.downtime_mean"), shares[3]], abs=0.06)
    assert result.answer().sentences[0].startswith("Bad Company wins ")
    assert "a.Mara" not in result.text()
    assert "a.Mara.dead" in result.text("csv")


def test_headlines_are_about_the_party_and_name_every_group():
    headlines = sim.compare(BATTLE, {"b.dragon.weapon": "laser rifle"}).headlines
    assert headlines[0].startswith(("The party wins", "Someone in the party dies"))
    assert all(any(name in line for line in headlines) for name in PARTY)
    assert not any("dragon" in line for line in headlines)


def test_a_group_that_a_change_does_not_touch_is_still_named():
    assert "Nothing clearly changes for Doc." in sim.compare(BATTLE, {"care.level": "rest"}).headlines


@pytest.mark.parametrize("sweep", [{}, {"b.dragon.attacks": [1, 2, 3, 4, 5]}, {"ruleset": ["walker", "palladium"]}])
@pytest.mark.parametrize("size", [4, 14])
def test_no_plot_drops_a_group(sweep, size):
    names = [f"Hero {number}" for number in range(size)]
    study = BATTLE | {"trials": 20, "max_rounds": 3, "a": {name: {} for name in names}, "sweep": sweep}
    for result in (sim.run(study), sim.compare(study, {"b.dragon.strike": 5})):
        assert set(names) <= words_in(result.plot())


def test_paths_are_shown_as_words():
    sweep = {"b.dragon.count": [1, 2], "a.mara.armor": [0, 4], "care.delay_hours": [0, 9]}
    (grid,) = sim.run(BATTLE | {"trials": 5, "sweep": sweep}).answer().grids
    assert grid.header[:3] == ["number of dragon", "Mara's armor", "hours until care"]


class Scarred(Walker):
    @sim.figure_metric
    def spd_lost(self, me) -> int:
        """Points of Speed lost"""
        return me.spd - me.scores[0]


def test_a_users_own_metric_is_shown_in_its_docstrings_words():
    result = sim.run(BATTLE | {"ruleset": Scarred, "trials": 20}, "a.Mara.spd_lost")
    assert "Points of Speed lost, for Mara" in result.text()
    assert "Points of Speed lost" in words_in(result.plot())


def test_raw_figures_are_the_runs_own_with_their_fields():
    result = sim.run(BATTLE | {"ruleset": Scarred, "sweep": {"a.mara.ps": [9, 20]}})
    figures = result.figures()
    assert len(figures) == 2 * 400 * 6
    strong = figures[figures["a.mara.ps"] == 20]
    for group in PARTY:
        own = strong[strong["group"] == group]
        assert own["dead"].mean() == pytest.approx(result.value(f"a.{group}.dead", {"a.mara.ps": 20}))
        assert (own["spd"] - own["scores.0"]).tolist() == own["spd_lost"].tolist()
    assert set(strong.loc[strong["group"] == "Mara", "ps"]) == {20}
    assert set(strong.loc[strong["group"] == "hirelings", "member"]) == {1, 2}


@pytest.mark.parametrize(("ruleset", "attack"), [("walker", "4d6"), ("sr2", {"damage": "3L"})])
@pytest.mark.parametrize("horizon", [5, 365])
def test_the_mean_of_a_raw_column_is_the_tables_value(ruleset, attack, horizon):
    result = sim.run({"scenario": "injury", "ruleset": ruleset, "attack": attack, "horizon_days": horizon}, trials=500)
    table = {row["metric"].removesuffix("_mean"): row["value"] for row in result.rows}
    assert 0 < table["hurt"] < 1
    for rows in (result.figures(), result.trials()):
        shared = sorted(table.keys() & set(rows))
        assert {"downtime", "unhealed"} <= set(shared)
        assert [rows[name].mean() for name in shared] == pytest.approx([table[name] for name in shared])


def test_a_low_quorum_is_answered_with_what_short_handed_fights_cost():
    year = BATTLE | {"scenario": "campaign", "campaign": {"days": 28}, "b": {"ogre": {}}, "trials": 100}
    assert "short-handed" not in sim.run(year).text()
    low = sim.run(year, set={"campaign.quorum": 1})
    (note,) = (each for each in low.notes if "short-handed" in each)
    assert f"{100 * low.value('short_handed'):.1f}".removesuffix(".0") + "% of fights" in note
    assert "short-handed" in sim.compare(year, {"campaign.quorum": 1}).text()


def test_raw_figures_of_a_campaign_are_its_seats():
    result = sim.run(BATTLE | {"scenario": "campaign", "campaign": {"days": 21}, "trials": 30})
    seats = result.figures()
    assert len(seats) == 30 * 5
    assert seats.groupby("trial")["deaths"].sum().mean() == pytest.approx(result.value("deaths"))


def test_a_data_frame_is_a_side_or_an_axis():
    party = pd.DataFrame({"weapon": ["long sword", "2d6"], "save": [1, None]}, pd.Index(["Ann", "Bo"], name="name"))
    as_tables = {"Ann": {"weapon": "long sword", "save": 1}, "Bo": {"weapon": "2d6"}}
    assert sim.run(BATTLE | {"a": party}).rows == sim.run(BATTLE | {"a": as_tables}).rows
    swept = sim.run({"scenario": "duel", "ruleset": "walker", "trials": 9, "sweep": {"a": party}}, "a.win")
    assert swept.table["a"].tolist() == ["Ann", "Bo"]


@pytest.mark.parametrize("verb", [sim.run, sim.compare, sim.sensitivity, sim.tune, sim.check, sim.report, sim.explore])
def test_help_shows_every_keyword(verb):
    assert {"set", "trials", "seed", "workers"} <= inspect.signature(verb).parameters.keys()


def test_a_partys_campaign_has_the_same_table_and_is_never_compared_without_deaths_per_fight():
    year = BATTLE | {"scenario": "campaign", "campaign": {"days": 14}, "trials": 30}
    (grid,) = sim.run(year).answer().grids
    assert grid.header[:6] == ["who", "hurt", "dies", "left behind", "days out", "ready for the next game"]
    assert len(grid.rows) == len(PARTY)
    swept = sim.run(year | {"sweep": {"campaign.stable": [1, 2]}}, "deaths")
    assert "deaths per fight" in swept.answer().grids[0].header
    assert "Deaths per fight" in words_in(swept.plot())


def test_headlines_say_how_deadly_it_is_even_if_that_did_not_move():
    headlines = sim.compare(BATTLE, {"rules.rest_days.wounded": 1}, trials=4000).headlines
    assert headlines[0].startswith("Someone in the party dies")
    assert headlines[0].endswith("which is no change.")


def test_a_campaigns_headlines_do_not_call_more_games_more_danger():
    year = BATTLE | {"scenario": "campaign", "campaign": {"days": 28, "quorum": 5}, "b": {"ogre": {}}}
    headlines = sim.compare(year, {"rules.rest_days": dict.fromkeys(("wounded", "minor", "severe"), 1)}).headlines
    assert "once in" in headlines[0]
    assert not any("a campaign" in line for line in headlines)


def test_a_post_shows_the_team_as_its_sheet_does(folder):
    (folder / "team.csv").write_text(
        "Name,Weapon,Damage,Mode,Smartlink,Armor,Firearms,Reaction,Tends\n"
        "Jane,Ingram,7M,BF,yes,5/3,6,9,healer 4\nPatch,Uzi,7M,BF,yes,4/3,4,4,medic 6\n"
    )
    study = {"scenario": "battle", "ruleset": "sr2", "a": {"file": "team.csv"}, "b": {"cops": "guard"}, "trials": 20}
    post = sim.report(study, out="post", format="markdown").read_text()
    assert "**Jane.** Reaction 9, combat skill 6. Weapon: Ingram (7M, BF, TN -2). Armor: 5/3." in post
    assert "Armor: 5/3. If still standing, gives the wounded a Heal spell on the spot (4 dice)." in post
    assert "Armor: 4/3. If Jane goes down, gives the wounded first aid" in post
    assert "Weapon: heavy pistol (9M, SA). Armor: plated vest (4/3)." in post
    assert "everyone has Body 3" in post and "+0" not in post
    assert "tends (medic 6)" in sim.run(study).text()


def test_before_and_after_have_the_legends_colours_in_every_panel():
    year = BATTLE | {"scenario": "campaign", "campaign": {"days": 14}, "trials": 30}
    panels = sim.compare(year, {"b.dragon.strike": 5}).plot().axes
    assert len({frozenset(bar.get_facecolor() for bar in axes.patches) for axes in panels if axes.patches}) == 1
