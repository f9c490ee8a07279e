"""A party's campaign: seats, the quorum, encounters, and what carries from fight to fight."""

import pytest
from toy import campaign

WEAKLING = {"weakling": {"bleeds": 10}}
"""He hurts nobody, and drops after one round."""


def laid_up(days):
    """One whom each game puts in bed for so many days."""
    return {"shock": days}


@pytest.mark.parametrize(("quorum", "missed", "hale_missed"), [(1, 0, 0), (2, 0, 0), (3, 0.5, 0.5)])
def test_with_fewer_seats_filled_than_the_quorum_nobody_plays(quorum, missed, hale_missed):
    trial = campaign({"hale": {"count": 2}, "frail": laid_up(8)}, WEAKLING, days=28, quorum=quorum)
    assert (trial["games_missed"], trial["a.hale.games_missed"]) == (missed, hale_missed)
    assert (trial["full_party"], trial["a.frail.games_missed"], trial["fights"]) == (0.5, 0.5, 4 * (1 - missed))


@pytest.mark.parametrize("plan", [{}, {"quorum": "All"}])
def test_the_quorum_is_every_seat_by_default(plan):
    trial = campaign({"hale": {"count": 2}, "frail": laid_up(8)}, WEAKLING, days=28, **plan)
    assert (trial["games_missed"], trial["fights"]) == (0.5, 2)


def test_fights_with_an_empty_seat_are_counted_apart_with_their_deaths():
    party, foes = {"frail": laid_up(8), "hale": {}}, WEAKLING | {"ogre": {"hits": 10}}
    tables, encounters = {"battle": {"if_beaten": "killed"}}, [["weakling"], ["ogre"]]
    trial = campaign(party, foes, tables, days=21, encounters=encounters, quorum=1)
    assert (trial["short_handed"], trial["deaths_per_short_fight"], trial["deaths_per_full_fight"]) == (1 / 3, 1, 0)


def test_each_seat_has_a_stable_of_its_own():
    trial = campaign({"frail": laid_up(8), "frailer": laid_up(15)}, WEAKLING, days=42, stable=2, quorum=1)
    assert (trial["a.frail.games_missed"], trial["a.frailer.games_missed"]) == (0, 2 / 6)


def test_encounters_follow_the_calendar_whether_or_not_a_game_is_played():
    foes = {name: {"bleeds": 10} for name in ("rats", "Street Gang", "boss")}
    encounters = [["rats"], ["BOSS", "street_gang"], ["boss"]]
    trial = campaign({"hero": laid_up(4)}, foes, days=21, fights_per_game=2, encounters=encounters)
    fallen = [(event["when"][:15], event["who"]) for event in trial.events if event["text"] == "is down"]
    first, third = ([who for when, who in fallen if when.startswith(f"Game {game}")] for game in (1, 3))
    assert (trial["games_missed"], first, third) == (
        1 / 3,
        ["b.rats", "b.Street Gang", "b.boss"],
        [*first[1:], "b.boss"],
    )


def test_morale_counts_only_those_who_began_this_fight():
    foes = {"pair": {"count": 2}, "absent": {"count": 8}}
    tables = {"battle": {"b": {"breaks_at": 0.5}}, "max_rounds": 1}
    assert campaign({"knight": {"hits": 10}}, foes, tables, days=1, encounters=[["pair"]])["fights_won"] == 1


def test_wounds_carry_from_fight_to_fight_and_the_down_and_the_fled_sit_out():
    party = {"down": {"shock": 5}, "fled": {"withdraws_at": "unhurt", "shock": 1}, "last": {"shock": 3}}
    trial = campaign(party, {"slow": {"bleeds": 5}}, days=1, fights_per_game=9)
    assert (trial["fights"], trial["fights_won"]) == (4, 4)
    assert [trial[f"a.{name}.downtime_mean"] for name in party] == [10, 1, 12]
    assert [trial[f"a.{name}.fled"] for name in party] == [0, 1, 0]


def test_only_those_who_were_in_the_lost_fight_are_left_behind():
    party, foes = {"early": {"shock": 10}, "late": {}}, WEAKLING | {"ogre": {"hits": 10}}
    tables = {"battle": {"if_beaten": "killed"}}
    trial = campaign(party, foes, tables, days=14, fights_per_game=2, encounters=[["weakling"], ["ogre"]], quorum=1)
    assert (trial["a.early.deaths"], trial["a.late.deaths"], trial["a.late.left_behind"]) == (0, 2, 1)
    assert (trial["deaths"], trial["fights"], trial["deaths_per_fight"], trial["first_survives"]) == (2, 4, 0.5, 0.5)


def test_one_abandoned_in_a_game_has_his_sides_care_again_in_the_next():
    foes, tables = WEAKLING | {"ogre": {"hits": 9}}, {"battle": {"if_beaten": "abandoned"}}
    trial = campaign(
        {"hero": {"bleeds": 1}}, foes, tables, days=400, days_between_games=200, encounters=[["ogre"], ["weakling"]]
    )
    assert trial["a.hero.downtime_mean"] == (110 + 1) / 2


@pytest.mark.parametrize(("doc", "waits"), [({}, [0, 0]), ({"shock": 5}, [2, 2]), ({"shock": 4}, [0, 2])])
def test_tending_counts_for_one_who_played_and_is_not_down_after_the_game(doc, waits):
    party = {"doc": {"tends": {"delay_hours": 0}} | doc, "hero": {"shock": 1}}
    trial = campaign(party, WEAKLING, {"care": {"delay_hours": 2}}, days=14, fights_per_game=2, quorum=1)
    assert trial["a.hero.downtime_mean"] == 2 + sum(waits) / 2


def test_a_groups_fates_are_over_the_games_that_he_played():
    trial = campaign({"frail": laid_up(8), "hale": laid_up(7), "doomed": laid_up(20)}, WEAKLING, days=28, quorum=1)
    assert [trial[f"a.frail.{what}"] for what in ("hurt", "ready_next", "downtime_mean")] == [1, 0, 8]
    assert (trial["a.hale.ready_next"], trial["a.doomed.ready_next"], trial["a.doomed.dead"]) == (1, 0, 1)


def test_a_rulesets_own_metric_is_read_after_each_game_and_lasting_fields_last():
    trial = campaign({"veteran": laid_up(1), "spare": {}}, WEAKLING, days=28)
    assert (trial["a.veteran.scarred"], trial["a.spare.scarred"]) == ((1 + 2 + 3 + 4) / 4, 0)


def test_a_lone_character_can_meet_groups_and_a_party_a_lone_foe():
    assert campaign({"hits": 10}, {"goons": {"count": 3}}, days=14)["fights_won"] == 2
    assert campaign({"pair": {"count": 2, "hits": 5}}, {"hits": 20, "speed": -1}, days=14)["deaths"] == 0
