"""A study plays the same once it is on the page's desk, and edits keep the rest of it in step."""

import asyncio
import base64
import html
import io
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from table import cells_of

import sim

pytest.importorskip("starlette", reason="the page needs the extra app")

from sim.app.answers import answer, beside_before
from sim.app.desk import Desk
from sim.app.house import RuleForm, bring_rules, own_rules
from sim.app.jobs import Abandoned, StoppableSimulator, streamed
from sim.app.opening import desk_of
from sim.app.page import edited
from sim.app.phrases import phrases_for
from sim.app.takeaways import post, study_text, web_page
from sim.montecarlo import Simulator
from sim.plugins.registry import BUILT_IN
from sim.reports import outline_of
from sim.study.files import parse_toml
from sim.systems.house import moments_of


def rows_of(study):
    return sim.run(study, trials=3, workers=1, engine="python").rows


def after(name, *edits):
    desk = desk_of(sim.load(name))
    for edit, path, value in edits:
        reply = edited(desk, edit, tuple(path.split("/")), value)
        desk = Desk.of_link(reply["link"])
    return desk.study, reply


@pytest.mark.parametrize("name", ["rifts-evening", "shadowrun-party", "house-rules", "downtime", "tune-box-days"])
def test_an_example_gives_the_same_figures_from_the_file_that_the_page_saves(name):
    desk = Desk.of_link(desk_of(sim.load(name)).link())
    assert rows_of(parse_toml(study_text(desk).decode())) == rows_of(name)


def test_a_post_stands_beside_the_pinned_study_or_else_the_book():
    book = desk_of(sim.load("rifts-party").pinned({"trials": 20})).study | {"rules": {}}
    lucky = book | {"rules": {"recipes": {"luck": True}}}
    fewer = lucky | {"b": {"troopers": book["b"]["troopers"] | {"count": 5}}}

    def page(study, before):
        (reply,) = web_page(Desk(study=study, before=before), Simulator(1))
        return base64.b64decode(reply["file"]["data"]).decode()

    beside_the_pin = page(fewer, lucky)
    assert "Number of troopers: 8 → 5" in beside_the_pin and "Without the change" in beside_the_pin
    assert "Without the house rule" in page(lucky, book)


def test_a_studys_own_files_and_pins_go_into_its_link(folder):
    (folder / "party.csv").write_text("name,preset,weapon scale,count\nDr. Mara,trooper,0,2\n")
    (folder / "ours.toml").write_text('extends = "walker"\nmargin_per_die = 2\nrecipes.luck = true\n')
    study = {"scenario": "battle", "ruleset": "ours.toml", "a": {"file": "party.csv"}, "b": {"Big Ed": "cyborg"}}
    study |= {"both": {"strike": 4}, "set": {"b.big ed.count": 2}}
    expected, link = rows_of(study), desk_of(sim.load(study)).link()
    for file in folder.iterdir():
        file.unlink()
    assert rows_of(Desk.of_link(link).study) == expected


def test_a_new_name_or_a_removal_reaches_the_sweep_and_the_encounters():
    renaming = [("vary", "sweep/", "b.troopers.count"), ("rename", "b/troopers", "Grunts")]
    study, reply = after("rifts-evening", *renaming)
    assert list(study["sweep"]) == ["b.grunts.count"] and not reply["fault"]
    assert study["evening"]["encounters"] == [["Grunts"], ["dragon"]]

    study, reply = after("rifts-evening", *renaming, ("remove", "b/Grunts", ""))
    assert study["evening"]["encounters"] == [["dragon"]] and not study["sweep"] and not reply["fault"]


def test_a_name_that_is_taken_is_refused_and_nobody_is_lost():
    study, reply = after("rifts-party", ("rename", "a/doc", "MAGE"))
    assert list(study["a"]) == ["juicer", "scout", "mage", "doc"]
    assert reply["refusal"]["path"] == ("a", "doc")


def test_one_key_of_a_presets_weapon_leaves_its_others():
    study, _ = after("rifts-party", ("set", "b/troopers/weapon/scale", "0"))
    weapon = sim.run(study, trials=1).cells[0].sheets[-1].weapon
    assert (weapon.scale, str(weapon.damage), weapon.ranged) == (0, "3d6", True)


@pytest.mark.parametrize(
    "edit",
    [
        ("vary_over", "sweep/b.gangers.count/values", "2, many"),
        ("vary_over", "sweep/b.gangers.count/values", "2 to many"),
        ("set", "rules/recipes/medkit/kits", "some"),
        ("set", "rules/recipes/medkit/points", "some"),
        ("rule", "rules/house/my_rule/then", "levle = 0"),
    ],
)
def test_a_fault_is_laid_at_the_field_where_it_was_typed(edit):
    rules = [("recipe", "rules/recipes/medkit", True), ("add_rule", "rules/house", "")]
    _, reply = after("shadowrun-party", *rules, edit, ("write", "title", "Another field"))
    assert reply["fault"]["path"] == tuple(edit[1].split("/"))


def test_one_hit_still_has_a_weapon_once_that_is_no_longer_varied():
    study, reply = after("injury", ("remove", "sweep/attack", ""))
    assert study["attack"] == "9 mm pistol" and not reply["fault"]


def test_a_workbook_offers_its_sheets_and_needs_no_column_called_name():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Our crew"], [], ["Handle", "Body", "Weapon"], ["Razor", 6, "heavy pistol"]):
        book.active.append(row)
    foes = book.create_sheet("Foes")
    for row in (["Gang", "Count"], ["Spikes", 5]):
        foes.append(row)
    book.save(file)
    upload = {"name": "crew.xlsx", "data": base64.b64encode(file.getvalue()).decode()}
    study, _ = after("shadowrun-run", ("upload", "a", upload), ("use", "sheet", ""))
    assert study["a"] == {"Razor": {"body": 6, "weapon": "heavy pistol"}}

    study, reply = after("shadowrun-run", ("upload", "b", upload), ("tab", "sheet", "Foes"), ("use", "sheet", ""))
    assert study["b"] == {"Spikes": {"count": 5}} and not reply["fault"]


@pytest.mark.parametrize(
    "samurai",
    [{"preset": "street samurai"}, {"weapon": {"damage": "7M", "mode": "BF", "tn_modifier": -2, "recoil_comp": 3}}],
)
def test_a_figure_keeps_his_smartlink_with_another_gun(samurai):
    study = {"scenario": "battle", "ruleset": "sr2", "a": {"Sam": samurai}, "b": {"Foe": {}}}
    rearmed, _ = after(study, ("set", "a/Sam/weapon", "katana"), ("set", "a/Sam/weapon", "shotgun"))
    expected = {"a.Sam.weapon": {"preset": "shotgun", "tn_modifier": -2, "recoil_comp": 3}}
    assert cells_of(rearmed)[0].sheets[0].weapon == cells_of(study | {"set": expected})[0].sheets[0].weapon


def test_a_hit_keeps_its_successes_with_another_gun():
    study = {"scenario": "injury", "ruleset": "sr2", "attack": {"preset": "heavy pistol", "successes": 4}}
    harm = cells_of(after(study, ("set", "attack", "shotgun"))[0])[0].harm
    assert (str(harm.damage), harm.successes) == ("10S", 4)


def test_a_visit_to_another_game_loses_nothing():
    home, _ = after("rifts-evening", ("recipe", "rules/recipes/luck", True))
    there = [("recipe", "rules/recipes/luck", True), ("ruleset", "ruleset", "sr2")]
    away, reply = after("rifts-evening", *there)
    assert not reply["fault"] and not away["rules"] and "samurai" in away["a"]
    back, _ = after("rifts-evening", *there, ("ruleset", "ruleset", home["ruleset"]))
    assert rows_of(back) == rows_of(home)


@pytest.mark.parametrize("ruleset", ["palladium", "sr2", "mongoose-daily"])
def test_an_example_plays_under_any_other_rules(ruleset):
    assert not after("rifts-party", ("ruleset", "ruleset", ruleset))[1]["fault"]


def test_weapons_that_may_be_guns_are_settled_on_the_page():
    sheet = b"Name,Weapon,Damage,Level\nVee,Wilk's 320,1D6 MD,4\nBrick,vibro sword,2D6 MD,3\n"
    upload = ("upload", "a", {"name": "party.csv", "data": base64.b64encode(sheet).decode()})
    edits = [("ruleset", "ruleset", "walker"), upload]
    _, reply = after("rifts-party", *edits)
    assert "those of Vee." in reply["form"] and "make no use of Level" in reply["form"]
    study, _ = after("rifts-party", *edits, ("guns", "sheet/guns", ""), ("use", "sheet", ""))
    assert [each.weapon.ranged for each in cells_of(Desk(study=study).loaded())[0].sheets[:2]] == [True, False]
    assert "title" not in study and "name" not in study["battle"]["b"]

    upload = ("upload", "a", {"name": "crew.csv", "data": base64.b64encode(b"Name,Body,Damage\nRazor,6,9M").decode()})
    study, _ = after("shadowrun-run", upload, ("guns", "sheet/guns", ""), ("use", "sheet", ""))
    assert not cells_of(study)[0].sheets[0].weapon.melee


def rule_after(*fields):
    edits = [("rule", f"rules/house/my_rule/{field}", typed) for field, typed in fields]
    for_the_party = ("rule", "rules/house/my_rule/whom", "a")
    study, reply = after("rifts-party", ("add_rule", "rules/house", ""), for_the_party, *edits)
    assert not reply["fault"]
    return study["rules"]["house"]["my_rule"]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("dice = 2 or d6 > 4", "target.side == 'a' and (dice == 2 or roll('d6') > 4)"),
        ("target.side is party and attacker is not hurt", "target.side == 'a' and not attacker.hurt"),
        ("attacker.side == “the foes”", "target.side == 'a' and attacker.side == 'b'"),
        ("(dice > 2 or d6 > 4) and target.hurt", "target.side == 'a' and (dice > 2 or roll('d6') > 4) and target.hurt"),
        ("roll(2d6+1) > 7 and target.side = foes", "target.side == 'b' and roll('2d6+1') > 7"),
    ],
)
def test_a_condition_is_taken_as_a_game_master_writes_it_and_keeps_through_other_edits(typed, written):
    assert rule_after(("if", typed), ("then", "dice / 2")) == {
        "when": "wound",
        "if": written,
        "then": "dice = dice / 2",
    }


def test_a_slip_in_a_condition_does_not_change_whom_the_rule_is_for():
    assert rule_after(("if", "target.side == 'x'"), ("if", "dice > 1"))["if"] == "target.side == 'a' and dice > 1"
    assert rule_after(("if", "x or (y"), ("when", "hit"))["if"] == "target.side == 'a' and x or (y"


@pytest.mark.parametrize("ruleset", ["walker", "palladium", "sr2"])
def test_every_phrase_is_a_working_formula_at_each_of_its_moments_and_reads_back_as_itself(ruleset):
    system, tried = BUILT_IN[ruleset], 0
    for field in ("if", "then"):
        for phrase in phrases_for(system, field):
            for when in set(phrase.moments) & moments_of(system).keys():
                desk = Desk(study={"scenario": "duel", "ruleset": ruleset, "rules": {"house": {"x": {"when": when}}}})
                RuleForm(desk, "x").write(phrase.words, field, "add")
                bring_rules(desk)
                rules, form = desk.study["rules"], RuleForm(desk, "x")
                assert (form.when, form.clauses[field][0].phrase) == (when, phrase)
                form.written["then"] = form.written["then"] or "kill(target)"
                assert system.model_validate(rules).house.rules[0].when == when
                tried += 1
    assert tried > 60


def test_a_rule_in_plain_words_finds_its_moment_and_its_words_for_the_post():
    flees, heavy = ("then/add", "he flees"), ("if/add", "the hit does {10} damage or more")
    assert rule_after(flees)["when"] == "end_round"
    assert rule_after(flees, heavy, ("if/0", "2D6+1")) == {
        "when": "hit",
        "if": "target.side == 'a' and damage >= roll('2D6+1')",
        "then": "flee(target)",
        "about": "When one of the party is hit and the hit does 2D6+1 damage or more, he flees.",
    }
    aimed = rule_after(("if/add", "he is already hurt"), ("then/add", "he is at -{2} to strike"))
    assert aimed["if"] == "attacker.side == 'a' and attacker.hurt"
    assert "about" not in rule_after(flees, ("if", "round > 2 * 2"))


def test_words_of_ones_own_are_kept_and_a_number_that_is_none_is_refused():
    rule = "rules/house/my_rule"
    edits = [("add_rule", "rules/house", ""), ("write", f"{rule}/about", "Mine")]
    edits += [("rule", f"{rule}/then/add", "the wound dice go up by {1}"), ("rule", f"{rule}/then/0", "a few")]
    study, reply = after("rifts-party", *edits)
    assert study["rules"]["house"]["my_rule"].items() >= {("about", "Mine"), ("then", "dice += 1")}
    assert reply["refusal"]["path"][-2:] == ("then", "0")


def test_a_lost_action_brings_the_rule_that_plays_it_and_takes_it_away_again():
    edits = [("add_rule", "rules/house", ""), ("rule", "rules/house/my_rule/then/add", "he loses his next action")]
    study, _ = after("rifts-party", *edits)
    assert sim.run(study, trials=10, workers=1, engine="python").value("fired.lost_actions") > 0
    reopened = desk_of(sim.load(parse_toml(study_text(Desk(study=study)).decode())))
    assert [each.title for each in own_rules(reopened)] == ["My rule"]
    for undone in (("rule", "rules/house/my_rule/then/remove", "0"), ("remove", "rules/house/my_rule", "")):
        assert "lost_actions" not in str(after("rifts-party", *edits, undone)[0])


def test_a_wound_penalty_may_be_written_in_words():
    edits = [
        ("rule", f"rules/house/my_rule/{key}", text)
        for key, text in (("when", "attack"), ("then", "tn - wound penalty"))
    ]
    study, reply = after("shadowrun-run", ("add_rule", "rules/house", ""), *edits)
    assert study["rules"]["house"]["my_rule"]["then"] == "tn = tn - attacker.injury_modifier" and not reply["fault"]


def test_a_new_rule_is_not_in_play_until_it_does_something():
    study, reply = after("rifts-party", ("add_rule", "rules/house", ""))
    assert not reply["fault"] and not cells_of(Desk(study=study).loaded())[0].setup.rules.house.rules
    assert b"my_rule" not in study_text(Desk(study=study))


def test_whom_a_rule_is_for_follows_its_moment():
    assert rule_after(("when", "attack"))["if"] == "attacker.side == 'a'"
    assert rule_after(("when", "attack"), ("when", "turn"))["if"] == "target.side == 'a'"


def test_a_wounds_level_may_be_a_word():
    edits = [
        ("rule", f"rules/house/my_rule/{key}", text)
        for key, text in (("if", "level is Deadly"), ("then", "level = serious"))
    ]
    study, reply = after("shadowrun-run", ("add_rule", "rules/house", ""), *edits)
    rule = study["rules"]["house"]["my_rule"]
    assert (rule["if"], rule["then"], reply["fault"]) == ("level == 4", "level = 3", None)


def test_a_rule_holds_a_named_number_only_while_it_reads_it():
    named = [("number", "Heavy = 3"), ("number", "dice"), ("if", "dice >= heavy")]
    assert rule_after(*named).items() >= {("heavy", 3)} and "dice" not in rule_after(*named)
    assert "heavy" not in rule_after(*named, ("if", ""))


def test_a_rule_for_one_character_is_set_beside_the_books_rules():
    edits = [("add_counter", "rules/counters", "Chosen"), ("set", "a/doc/chosen", "1"), ("set", "trials", "5")]
    edits += [("add_rule", "rules/house", ""), ("rule", "rules/house/my_rule/if", "target.chosen")]
    edits += [("rule", "rules/house/my_rule/then", "dice = 0")]
    shown = next(answer(Desk(study=after("rifts-party", *edits)[0]), Simulator(1)))["answer"]
    assert "Beside the book" in shown and "<span>My rule</span>" in shown


def test_the_page_and_the_post_have_one_before_which_keeps_the_tables_rulings():
    edits = [("recipe", "rules/recipes/luck", True), ("set", "rules/last_mdc_stops_all", True)]
    desk = Desk(study=after("rifts-evening", *edits)[0])
    on_the_page, changes = beside_before(desk, desk.loaded())
    (in_the_post,) = outline_of([desk.loaded()], None, {}, quick=False).exhibits
    assert on_the_page.study.pins == in_the_post.question.study.pins and changes == ["Luck"]
    assert on_the_page.cells[0].setup.rules.last_mdc_stops_all


def shown_for(*edits):
    study, _ = after("rifts-party", ("set", "trials", "100"), *edits)
    return next(each["answer"] for each in answer(Desk(study=study), Simulator(1)) if not each["rough"])


def test_a_mark_is_explained_in_view_and_other_notes_are_folded_away():
    in_view, folded = shown_for(("set", "rules/margin_per_die", "1")).split("Notes on these figures")
    assert "Deaths changed too" in in_view and "seed 0" in folded


def test_a_counter_that_a_phrase_brings_is_kept_out_of_the_answers_opening():
    words = "he ignores the penalty for wounds taken in this Combat Turn"
    edits = [("set", "trials", "60"), ("add_rule", "rules/house", ""), ("rule", "rules/house/my_rule/then/add", words)]
    shown = next(
        each for each in answer(Desk(study=after("shadowrun-run", *edits)[0]), Simulator(1)) if not each["rough"]
    )
    in_view, folded = shown["answer"].split("Notes on these figures")
    assert "Earlier wounds at the end" in folded and "Earlier wounds at the end" not in in_view


def test_a_one_sided_fight_is_said_to_be_one():
    assert "too strong for the party" in shown_for(("ruleset", "ruleset", "palladium"))
    assert "hardly a danger" in shown_for(("set", "b/troopers/count", "1"), ("set", "b/troopers/weapon", "fist"))
    assert "little to change" not in shown_for()


@pytest.mark.parametrize("ruleset", ["walker", "palladium"])
def test_the_example_that_the_page_opens_on_is_a_real_fight_under_both_rules(ruleset):
    result = sim.run("rifts-bandits", set={"ruleset": ruleset}, trials=100, workers=1)
    assert result.value("a.win") > 0.2 and 0.05 < result.value("a.any_dead") < 0.7


def dropped(text):
    return "upload", "a", {"name": "party.csv", "data": base64.b64encode(text.encode()).decode()}


def test_a_post_names_classes_and_gear_as_the_spreadsheet_does():
    sheet = "Name,O.C.C.,Main Gun,Armor\nVee,<b>Cyber-Knight,Wilk's 447 (3D6 MD),Crusader 95 MDC\n"
    edits = [("set", "trials", "5"), dropped(sheet), ("use", "sheet", ""), ("rename", "a/Vee", "Zed")]

    def text(*more):
        (reply,) = post(Desk(study=after("rifts-party", *edits, *more)[0]), Simulator(1))
        markdown, preview = reply["html"].split("</textarea>")
        assert "&lt;b&gt;Cyber-Knight" in preview and "<table>" in preview and 'src="data:image/png' in preview
        return html.unescape(markdown)

    told = text(("set", "a/Zed/armor", "plate"), ("set", "a/Zed/weapon/damage", "4d6"))
    assert r"**Zed.** \<b\>Cyber-Knight." in told and "Wilk's 447 (4d6 M.D., ranged)" in told
    assert "Armor: plate" in told and "Crusader" not in told


def test_the_saved_file_keeps_the_names_of_classes_and_gear(folder):
    sheet = dropped("Name,O.C.C.,Main Gun\nLady Vee,Cyber-Knight,Wilk's 447 (3D6 MD)\n")
    study, _ = after("rifts-party", ("set", "trials", "5"), sheet, ("use", "sheet", ""))
    (folder / "saved.toml").write_bytes(study_text(Desk(study=study)))
    assert desk_of(sim.load("saved.toml")).called == {"a.Lady Vee": "Cyber-Knight", "a.Lady Vee.weapon": "Wilk's 447"}
    told = sim.report("saved.toml", format="markdown").read_text()
    assert "Cyber-Knight" in told and "Wilk's 447 (3d6 M.D., ranged)" in told


def test_a_dropped_sheets_bonuses_are_totals_unless_its_owner_says_not():
    def vee(*edits):
        return after("rifts-party", dropped("Name,Parry\nVee,+8"), *edits, ("use", "sheet", ""))[0]["a"]["Vee"]

    assert (int(vee()["pp"]), vee()["parry"]) == (11, 8)
    assert "pp" not in vee(("bonuses", "sheet/bonuses", "extra"))


def test_a_sheets_totals_are_shown_as_totals():
    study, reply = after("rifts-party", dropped("Name,P.P.,Parry\nVee,23,+7"), ("use", "sheet", ""))
    assert study["a"]["Vee"]["parry"] == 3 and "+7 to parry" in reply["form"] and "+3 to parry" not in reply["form"]


def test_a_gun_that_plays_as_one_of_the_catalogues_keeps_its_name_and_a_list_of_skills_is_read():
    sheet = dropped('Name,Race / Type,Skills,Gun\nVee,Troll merc,"Unarmed 5, Firearms 2",AK-97')
    _, reply = after("shadowrun-run", sheet)
    assert '<option value="AK-97 (assault rifle)">' in reply["form"]
    study, _ = after("shadowrun-run", sheet, ("cell", "sheet/cell/2/3", "AK-97 (assault rifle)"), ("use", "sheet", ""))
    assert (study["a"]["Vee"]["skill"], study["a"]["Vee"]["weapon"]) == (2, "assault rifle")
    assert Desk(study=study).called == {"a.Vee": "Troll merc", "a.Vee.weapon": "AK-97"}


def imported(example, text, *edits):
    """The import's form, and the sheets of the party as they are then played."""
    _, reply = after(example, dropped(text), *edits)
    study, _ = after(example, dropped(text), *edits, ("use", "sheet", ""))
    return reply["form"], cells_of(Desk(study=study).loaded())[0].sheets[: len(study["a"])]


def test_a_runners_sheet_gives_the_firing_mode_in_a_guns_name_and_its_best_medic():
    sheet = dropped("Name,Main Gun,Dmg,Biotech\nAnn,Ingram (BF),7M,2\nPatch,Predator,9M,6\nFund,,,1\n")
    study, _ = after("shadowrun-run", sheet, ("leave_out", "sheet/4", ""), ("use", "sheet", ""))
    assert {name: each.get("tends") for name, each in study["a"].items()} == {"Ann": None, "Patch": {"medic": 6}}
    assert [each.weapon.mode for each in cells_of(Desk(study=study).loaded())[0].sheets[:2]] == ["BF", "SA"]


@pytest.mark.parametrize("cells", ["none (M.D.C. being),240", "Hide,240 natural"])
def test_a_dragons_own_mdc_is_not_taken_for_armor_nor_the_partys_cash_for_a_character(cells):
    form, (knight, dragon) = imported(
        "rifts-party", f"Name,Armor,Armor MDC,Cash\nVee,Suit,95,9\nSkarn,{cells},\nPot,,,90\n"
    )
    assert (knight.scale, knight.armor.sdc) == (0, 95) and "“Pot”" in form
    assert (dragon.scale, str(dragon.hit_points), dragon.armor.sdc) == (1, "240", 0)


def test_a_column_that_is_headed_by_a_key_is_asked_about_if_its_cells_do_not_suit_that():
    _, reply = after("rifts-party", dropped("Name,Strike,Dodge\nAnn,+1,+2\nBo,+1,only in melee\n"))
    assert "What does the column “Dodge” hold?" in reply["form"]


def test_damage_with_no_unit_is_asked_about_once_and_starts_from_the_scale_of_the_rest():
    def scales(text, *edits):
        form, party = imported("rifts-party", text, *edits)
        assert form.count('data-edit="scale"') == 1 and "damage of Ann and Bo has" in form
        return [each.weapon.scale for each in party]

    sheet = "Name,Weapon,Dmg,Armor\nAnn,JA-11,4D6,{}\nBo,Bolt (3D6),,\nCy,Colt,4D6 SDC,\nDi,knife,,\n"
    assert scales(sheet.format("leather 20 SDC")) == [0, 0, 0, 0]
    assert scales(sheet.format("Crusader 95 MDC")) == [1, 1, 0, 0]
    assert scales(sheet.format("") + "Ed,laser rifle,,") == [1, 1, 0, 0, 1]
    assert scales(sheet.format("Crusader 95 MDC"), ("scale", "sheet/scale", "sdc")) == [0, 0, 0, 0]
    assert scales(sheet.format(""), ("scale", "sheet/scale", "mega")) == [1, 1, 0, 0]


def test_a_sight_in_a_guns_name_is_played_once_and_only_on_the_page(folder):
    guns = ["Ares w/ smartlink,", "AS-7 (smart),yes", "Uzi (laser sight),", "Smartgun + laser,", "Ares (smart),no"]
    guns += ["Ares (no smartlink),", "Ares MP Laser,"]
    sheet = "Name,Gun,Smartlink,Dmg\n" + "".join(f"R{at},{gun},9M\n" for at, gun in enumerate(guns))
    form, party = imported("shadowrun-run", sheet)
    assert [each.weapon.tn_modifier for each in party] == [-2, -2, -1, -2, 0, 0, 0] and "SA, TN -1" in form

    (folder / "crew.csv").write_text(sheet)
    (cell,) = cells_of({"scenario": "battle", "ruleset": "sr2", "a": {"file": "crew.csv"}, "b": {"foe": "guard"}})
    assert [each.weapon.tn_modifier for each in cell.sheets[:4]] == [0, -2, 0, 0]


def test_a_footnote_is_left_out_with_a_word_but_a_short_sheet_keeps_its_bare_names():
    form, party = imported("shadowrun-run", "Name,Body,Weapon\nVee,6,knife\nDave owes the fixer,,")
    assert len(party) == 1 and "of a character: “Dave owes the fixer”" in form
    assert len(imported("shadowrun-run", "Name,Body\nVee,6\nZed,")[1]) == 2


@pytest.mark.parametrize("heading", ["Backup / melee", "Melee", "Sidearm", "Weapon 2", "Secondary"])
def test_a_second_weapon_goes_unused_without_a_question(heading):
    form, (vee,) = imported("shadowrun-run", f"Name,{heading},Gun\nVee,stun baton,shotgun")
    assert str(vee.weapon.damage) == "10S" and f"Not used: {heading}." in form


def test_a_magic_rating_above_0_makes_a_magician():
    _, party = imported("shadowrun-run", "Name,Body,Mag\nAnn,3,6\nBo,3,0\nCy,3,-\nDi,3,4 (6)")
    assert [each.magician for each in party] == [True, False, False, True]
    assert not imported("shadowrun-run", "Name,Body,Mag\nAnn,3,30")[1][0].magician


def test_a_hit_that_leaves_him_down_but_alive_never_kills_outright():
    words = "the hit at worst leaves him down but alive, in a coma at 0 hit points"
    edits = [("ruleset", "ruleset", "palladium"), ("add_rule", "rules/house", "")]
    study, _ = after("rifts-party", *edits, ("rule", "rules/house/my_rule/then/add", words))
    result = sim.run(study, trials=10, workers=1, engine="python")
    assert result.value("a.mage.state.dead") == 0 < result.value("a.mage.state.coma")


def test_a_spreadsheet_that_is_plainly_of_the_other_game_brings_its_rules():
    assert after("rifts-party", dropped("Name,Body,Quickness,Willpower\nRazor,6,5,4"))[0]["ruleset"] == "sr2"
    assert after("rifts-party", dropped("Name,Weapon,Armor\nRazor,knife,none"))[0]["ruleset"] == "walker"


def test_a_long_run_is_stopped_in_the_middle_of_a_block():
    simulator = StoppableSimulator(1, lambda done, total: pytest.fail("a block was played to its end"), "python")
    simulator.stopped.set_exception(Abandoned())
    with pytest.raises(Abandoned):
        simulator.tally(cells_of(after("rifts-year", ("set", "trials", "1,000,000"))[0]))
    assert not multiprocessing.active_children()


def test_work_ends_once_nobody_listens():
    has_ended = threading.Event()

    def endless(desk, simulator):
        try:
            while not has_ended.wait(0.01):
                simulator.progress(1, 2)
                yield {"answer": ""}
        finally:
            has_ended.set()

    async def hear_one():
        stream = streamed(endless, Desk(study={}))
        line = await anext(stream)
        assert not has_ended.is_set()
        await stream.aclose()
        return line

    with ThreadPoolExecutor() as apart:  # a browser's own event loop may be running in this thread
        assert "0.5" in apart.submit(asyncio.run, hear_one()).result()
    assert has_ended.wait(60)
