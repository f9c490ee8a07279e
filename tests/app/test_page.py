"""The page, as a game master uses it. The tests share one server and one browser."""

import base64
import csv
import http.client
import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from chromium import chromium

import sim

pytest.importorskip("starlette", reason="the page needs the extra app")
playwright = pytest.importorskip("playwright.sync_api", reason="these tests need playwright")
expect = playwright.expect
expect.set_options(timeout=60_000)

from sim.app.desk import Desk  # noqa: E402

ROOT = Path(__file__).parents[2]
BRIDGE = {
    "title": "The bridge",
    "scenario": "battle",
    "ruleset": "walker",
    "trials": 20,
    "a": {"Mara": {"weapon": "assault rifle"}, "Doc": {"weapon": "9 mm pistol"}},
    "b": {"bandits": {"count": 3, "hero": False, "weapon": "heavy machine gun"}},
}
SHEET = "Character,Player,Fights with,PP,Strike\nAnn,Jo,long sword,18,3\nBo,Al,9mm pistl,10,0\n"
HOSTILE = "<img src=x onerror=alert(1)>"
A_PATH_OR_METRIC = re.compile(r"\b(?:a|b|rules|battle|care)\.[A-Za-z]{2}|[a-z]_[a-z]")
WATCH_THE_STATUS = """() => {
    window.statuses = new Set();
    const note = (changes) => changes.forEach((each) => statuses.add(each.addedNodes[0].data));
    new MutationObserver(note).observe(document.getElementById("status"), { childList: true });
}"""


class Server:
    """`sim app`, in a process of its own."""

    def start(self, port=0):
        line = [sys.executable, "-m", "sim", "app", "--no-browser", "--port", str(port)]
        line += ["--plugin", "examples/hit_points.py"]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=ROOT)
        self.address = self.process.stdout.readline().split()[-1]

    def stop(self):
        with self.process:
            self.process.terminate()


@pytest.fixture(scope="module")
def server():
    server = Server()
    server.start()
    yield server
    server.stop()


@pytest.fixture
def address(server):
    return server.address


@pytest.fixture(scope="module")
def tab():
    with chromium(playwright, "--disable-gpu", "--disable-software-rasterizer") as browser:
        tab = browser.new_page()
        tab.set_default_timeout(60_000)
        yield tab


@pytest.fixture
def page(tab):
    """No test may see a script fail, a dialog open, or a request go to another host."""
    faults = []

    def requested(request):
        if not re.match(r"http://127\.0\.0\.1:|data:|blob:", request.url):
            faults.append(request.url)

    listeners = {"pageerror": lambda error: faults.append(error), "request": requested}
    listeners["dialog"] = lambda dialog: (faults.append(dialog.message), dialog.dismiss())
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1360, "height": 800})
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def visit(page, address, panel="Party", **changes):
    """Once the page is open, a new link is shown without loading it again."""
    page.goto(f"{address}#{Desk(study=BRIDGE | changes).link()}")
    expect(page.get_by_label("Title", exact=True)).to_have_value((BRIDGE | changes)["title"])
    study_on(page)
    page.get_by_role("tab", name=panel).click()


def settled(page, states="sharp|done"):
    """The answer's text, once it is that of the study on the page."""
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#result")).to_have_attribute("data-state", re.compile(states))
    return page.locator("#answer").inner_text()


def study_on(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return Desk.of_link(page.evaluate("location.hash")[1:]).study


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()


def opening_of(study):
    return sim.run(study, workers=1).answer().sentences[0]


def drop(page, selector, name, text):
    script = """([name, text]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
    }"""
    page.locator(selector).dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})


def saved(page, button):
    with page.expect_download() as download:
        press(page, button)
    return Path(download.value.path()).read_bytes()


def numbers_saved(page):
    return csv.DictReader(io.StringIO(saved(page, "Save the numbers").decode("utf-8-sig")))


def test_it_opens_on_an_answer_that_is_rough_and_then_sharp_in_either_game(page, address):
    page.goto(address)
    expect(page.locator("#picture img")).to_have_attribute("alt", re.compile("Dies: "))
    assert "The party wins" in settled(page)

    page.evaluate(WATCH_THE_STATUS)
    page.get_by_label("Start from an example").select_option("shadowrun-care")
    assert "The target dies" in settled(page)
    assert page.evaluate("[...statuses]") == [
        "Playing the change…",
        "Rough, from 200 cases. Sharpening…",
        "From 100,000 cases",
    ]


def test_a_party_is_built_in_the_grid_by_keyboard(page, address):
    visit(page, address)
    page.get_by_label("Add to their foes from the catalogue").select_option("bandit")
    expect(page.get_by_label("bandit: Name")).to_be_visible()
    page.get_by_label("Doc: Name").focus()
    for keys in ("Control+a", *"Zed", "Tab", "2", "Tab", "Tab", *"3d6", "Enter"):  # each is typed before any reply
        page.keyboard.press(keys)
    study = study_on(page)
    assert study["a"] == {"Mara": BRIDGE["a"]["Mara"], "Zed": {"count": 2, "weapon": "3d6"}}
    assert study["b"]["bandit"] == {"preset": "bandit"}
    assert opening_of(study) in settled(page)
    expect(page.get_by_label("Zed: Weapon", exact=True)).to_be_focused()

    page.locator("[data-side=a] .arrow select").nth(1).select_option("knife")
    assert study_on(page)["a"]["Mara"] == {"weapon": "knife"}
    page.get_by_role("tab", name="Party").press("ArrowRight")
    expect(page.get_by_role("tabpanel", name="Fight")).to_be_visible()
    for keys in ("Shift+Tab", "Enter"):
        page.keyboard.press(keys)
    expect(page.locator("#result")).to_be_focused()


def test_a_dropped_spreadsheet_and_a_rule_of_ones_own_end_as_a_post(page, address):
    visit(page, address)
    drop(page, "[data-side=a]", "party.csv", SHEET)
    expect(page.get_by_role("button", name="Use these")).to_be_disabled()
    page.get_by_label("What does the column “Fights with” hold?").select_option(label="Weapon (our guess)")
    expect(page.get_by_label("Bonuses such as")).to_have_value("totals")
    expect(page.locator(".sheet")).to_contain_text("Weapon 2d6")
    expect(page.locator(".sheet")).to_contain_text("did you mean '9 mm pistol'?")
    page.get_by_label("What Bo's Fights with plays as").select_option("9 mm pistol")
    press(page, "Use these as the party")
    assert "Ann" in settled(page)
    assert study_on(page)["a"]["Ann"] == {"pp": 18, "weapon": "long sword", "strike": 1}

    press(page, "Next: try a house rule")
    press(page, "Write a house rule")
    expect(page.get_by_label("My rule: Name")).to_be_focused()
    page.get_by_role("button", name="The party", exact=True).click()
    page.get_by_text("As formulas").click()
    enter(page, "My rule: To vary one of its numbers, give it a name", "heavy = 2")
    expect(page.locator(".rule")).to_contain_text("Now write heavy")
    expect(page.locator("[aria-invalid=true]")).to_have_count(0)
    enter(page, "My rule: If", "dice >= heavy")
    expect(page.get_by_label("My rule: Heavy")).to_have_value("2")
    assert "Beside the book" not in settled(page)
    page.get_by_label("add to What happens").select_option(label="The wound dice go down by 1")
    enter(page, "My rule: the wound dice go down by …", "2")
    rule = study_on(page)["rules"]["house"]["my_rule"]
    assert (rule["if"], rule["then"]) == ("target.side == 'a' and dice >= heavy", "dice -= 2")
    assert "Beside the book's rules, with your change: My rule" in settled(page)

    press(page, "Next: write the post")
    page.get_by_label("How the post tells").fill("Heroes shrug off a little")
    page.get_by_label("Your own words").fill("They keep dying.")
    press(page, "Write the post")
    archive = zipfile.ZipFile(io.BytesIO(saved(page, "Download it with its pictures")))
    post = archive.read("post.md").decode()
    assert "They keep dying" in post and "Heroes shrug off a little" in post and "Ann" in post
    assert set(re.findall(r"\]\((\S+\.png)\)", post)) <= set(archive.namelist()) and ".png" in post
    expect(page.get_by_label("The post, in Markdown")).to_have_value(post)


def test_every_kind_of_play_gives_an_answer_in_words_and_keeps_the_party(page, address):
    visit(page, address)
    for button, noun in (
        ("One hit", "cases"),
        ("A duel", "duels"),
        ("An evening", "evenings"),
        ("A year", "campaigns"),
    ):
        press(page, button)
        assert not A_PATH_OR_METRIC.search(settled(page, "rough|sharp|done"))
        expect(page.locator("#status")).to_contain_text(noun)
        if noun == "duels":
            expect(page.locator("#answer")).to_contain_text(re.compile("Mara wins .*Bandit: dies", re.S))
        assert not A_PATH_OR_METRIC.search(page.locator("body").text_content())
    assert study_on(page)["a"] == BRIDGE["a"]


def test_varying_gives_curves_of_downtime_and_a_heat_map(page, address):
    visit(page, address, "Explore", scenario="injury", attack="4d6", trials=200)
    page.get_by_label("Something to vary").select_option(label="Care: Hours until care")
    enter(page, "Values of Care: Hours until care", "0 to 48 by 24")
    page.get_by_label("Picture").select_option(label="Days out of play, as curves")
    expect(page.locator("#picture:not(.old) img")).to_have_attribute("alt", re.compile("Well again by each day"))
    curves = page.locator("#picture img").get_attribute("src")

    page.get_by_label("Picture").select_option("dead")
    page.get_by_label("Something to vary").select_option(label="Hero: Save")
    page.get_by_label("Drawn as").select_option("heat")
    settled(page, "done")
    assert study_on(page)["sweep"] == {
        "care.delay_hours": {"from": 0, "to": 48, "step": 24},
        "target.save": [-2, -1, 0, 1, 2],
    }
    expect(page.locator("#picture img")).to_have_attribute("alt", re.compile("Heat map"))
    assert page.locator("#picture img").get_attribute("src") != curves


def test_rules_are_changed_beside_a_pinned_before(page, address):
    visit(page, address, "Rules")
    press(page, "Pin as")
    page.get_by_label("Luck", exact=True).check()
    page.get_by_label("Slide Luck").press("ArrowLeft")
    page.get_by_text("What the rules say").click()
    enter(page, "Setting: Margin per die", "8")
    press(page, "Write a house rule")
    page.get_by_label("My rule: When").select_option("hit")
    page.get_by_role("button", name="The party", exact=True).click()
    page.get_by_text("As formulas").click()
    expect(page.get_by_label("a name for If")).to_contain_text("critical")
    page.get_by_label("My rule: If").focus()  # a name goes to the box beside its list, and not to the last one used
    page.get_by_label("a name for Then").select_option("damage")
    page.keyboard.type(" = 0\n")

    answer = settled(page)
    assert study_on(page)["rules"] == {
        "recipes": {"luck": {"heavy": 3}},
        "margin_per_die": 8,
        "house": {"my_rule": {"when": "hit", "if": "target.side == 'a'", "then": "damage = 0"}},
    }
    before = re.search(r"[0-9.]+%", opening_of(BRIDGE))[0]
    assert f"wins 100% of battles, up from {before}" in answer
    assert "With luck" in answer and "With my rule" in answer

    page.get_by_role("tab", name="Share").click()
    rows = {row["metric"]: row for row in numbers_saved(page)}
    assert (float(rows["a.win"]["base"]), float(rows["a.win"]["changed"])) == (float(before[:-1]) / 100, 1)


def test_an_evening_beside_its_before_fits_the_answers_column(page, address):
    visit(page, address, scenario="evening", ruleset="palladium", rules={"recipes": {"luck": {"heavy": 1}}}, trials=70)
    settled(page)
    assert page.locator("#answer .before").count() > 8
    assert page.locator("#answer .scrolls").evaluate_all(
        "all => all.map(each => each.scrollWidth - each.clientWidth)"
    ) == [0, 0]


def test_a_goal_is_met_and_a_death_is_stepped_through(page, address):
    visit(page, address, "Explore", trials=200)
    press(page, "Find such a fight")
    expect(page.locator(".step:visible")).to_contain_text("step 1 of")
    press(page, "Next")
    expect(page.locator(".step:visible")).to_contain_text("step 2 of")
    press(page, "Jump to the death")
    expect(page.locator(".death")).to_be_in_viewport()
    expect(page.locator(".death")).to_contain_text(re.compile("^Mara .*(dead|death)"))

    enter(page, "to come to", "a lot")
    press(page, "Find the number")
    expect(page.get_by_label("to come to")).to_have_attribute("aria-invalid", "true")
    enter(page, "to come to", "10")
    enter(page, "up to", "2")
    press(page, "Find the number")
    promised = page.locator(".found p").nth(1).inner_text()
    assert promised not in settled(page)
    press(page, "Use 2")
    assert promised in settled(page)


def test_the_link_the_file_and_the_numbers_all_give_the_same_figures(page, address, folder):
    visit(page, address)
    enter(page, "bandits: How many", "2")
    answer = settled(page)
    page.get_by_role("tab", name="Share").click()
    (folder / "mine.toml").write_bytes(saved(page, "Save the study"))
    result = sim.run("mine.toml", workers=1)
    assert result.answer().sentences[0] in answer and opening_of(BRIDGE) not in answer
    assert {row["metric"]: row["value"] for row in numbers_saved(page)}["a.win"] == str(result.value("a.win"))

    link = page.get_by_label("The link").input_value()
    visit(page, address)
    page.get_by_label("Open a file").set_input_files("mine.toml")
    assert study_on(page)["b"]["bandits"]["count"] == 2
    page.goto("about:blank")
    page.goto(link)
    assert settled(page) == answer


def test_long_work_shows_progress_and_stops_and_the_old_answer_is_marked(page, address):
    visit(page, address, "Fight")
    settled(page, "done")
    page.route("**/answer", lambda route: None)  # the work is held up for as long as the test likes
    enter(page, "Trials", "1,000,000,000")
    expect(page.locator("#answer-work progress")).to_be_visible()
    expect(page.locator("#answer")).to_have_class("old")
    press(page, "Stop")
    expect(page.locator("#status")).to_have_text("Stopped. This is an old answer.")
    page.unroute("**/answer")

    press(page, "Play it")
    expect(page.locator("#status")).to_contain_text("Rough")
    press(page, "Stop")
    expect(page.locator("#status")).to_contain_text("Stopped at")
    expect(page.locator("#answer-work progress")).to_have_count(0)


def test_bad_input_is_marked_and_survives_a_refresh_and_back(page, address):
    visit(page, address)
    answer = settled(page)
    enter(page, "Mara: Weapon", "asault rifle")
    for _ in ("as typed", "after a refresh"):
        field = page.locator(".field:has([aria-invalid=true])")
        expect(field).to_contain_text("did you mean 'assault rifle'?")
        expect(field.get_by_label("Mara: Weapon")).to_have_value("asault rifle")
        expect(page.locator("#answer.old")).to_have_text(answer, use_inner_text=True)
        page.reload()
    settled(page, "wrong")
    page.go_back()
    expect(page.get_by_label("Mara: Weapon", exact=True)).to_have_value("assault rifle")
    assert settled(page) == answer
    expect(page.locator("[aria-invalid=true]")).to_have_count(0)


def test_beside_a_fault_the_text_and_the_picture_are_of_one_answer(page, address):
    visit(page, address)
    settled(page, "done")
    rough = {"answer": "<p>A rough answer</p>", "headline": "", "played": "9 battles", "rough": True}
    page.route("**/answer", lambda route: route.fulfill(body=f'{json.dumps(rough)}\n{{"done": true}}\n'), times=1)
    enter(page, "bandits: How many", "1")
    assert settled(page) == "A rough answer"
    study, older = study_on(page), page.locator("#picture img").get_attribute("src")
    enter(page, "Mara: Weapon", "asault rifle")
    expect(page.locator("#answer.old")).to_contain_text(opening_of(study))
    expect(page.locator("#picture img")).not_to_have_attribute("src", older)


def test_how_the_table_plays_is_set_beside_the_fight(page, address):
    visit(page, address, ruleset="palladium")
    page.get_by_label("Everyone spends actions to dodge").check()
    page.get_by_label("The last point of M.D.C. stops the whole hit").check()
    study = study_on(page)
    assert (study["both"], study["rules"]) == ({"dodges": True}, {"last_mdc_stops_all": True})


def test_a_change_made_while_the_server_is_away_is_kept(page, server):
    visit(page, server.address)
    settled(page)
    server.stop()
    try:
        enter(page, "bandits: How many", "1")
        expect(page.locator("#trouble")).to_contain_text("not running")
    finally:
        server.start(urlsplit(server.address).port)
    assert opening_of(BRIDGE | {"b": {"bandits": BRIDGE["b"]["bandits"] | {"count": 1}}}) in settled(page)
    assert study_on(page)["title"] == "The bridge"


def test_a_plugin_gets_a_form_from_its_own_declarations(page, address):
    visit(page, address)
    page.get_by_label("Ruleset").select_option("hit-points")
    enter(page, "Mara: HP", "99")
    assert "The party wins" in settled(page)
    assert study_on(page)["a"]["Mara"] == {"hp": 99}


def test_users_text_stays_text_and_every_screen_fits_a_phone(page, address):
    page.set_viewport_size({"width": 390, "height": 800})
    rule = {"about": HOSTILE, "when": "wound", "then": "dice += 1"}
    party = {HOSTILE: {}, "W" * 80: {}, "\"'></script>": {}}
    visit(page, address, title=HOSTILE, about=f"</textarea>{HOSTILE}", a=party, rules={"house": {HOSTILE: rule}})
    assert HOSTILE in settled(page)
    drop(page, "[data-side=b]", f"{HOSTILE}.csv", f"name,weapon,{HOSTILE}\n{HOSTILE},{HOSTILE},x")
    expect(page.locator(".sheet h2")).to_contain_text(HOSTILE)
    for panel in ("Party", "Fight", "Rules", "Explore", "Share"):
        page.get_by_role("tab", name=panel).click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, panel
    assert page.locator("img[src=x]").count() == 0


def test_a_link_or_an_upload_reads_no_file_and_keeps_the_limits(page, address, folder):
    (folder / "party.csv").write_text("name,weapon\nSecret,knife\n")
    (folder / "rules.toml").write_text('extends = "walker"\n')
    (folder / "code.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    weapons = {"sweep": {"a.Mara": {"file": str(folder / "party.csv")}}}
    for changes, words in [
        (weapons, "cannot read this computer's files"),
        ({"set": {"a.file": str(folder / "party.csv")}}, "cannot read this computer's files"),
        ({"sweep": {"ruleset": [str(folder / "rules.toml")]}}, "cannot read this computer's files"),
        ({"ruleset": str(folder / "code.py")}, "ruleset"),
        ({"trials": 10**11}, "limit"),
        ({"sweep": {"seed": {"from": 0, "to": 5000}}}, "1,000 at most"),
    ]:
        for job in ("/edit", "/answer", "/post"):
            _, text = ask(address, job, {"link": Desk(study=BRIDGE | changes).link()})
            assert words in text and "Secret" not in text and '"done"' not in text, (changes, job)
    assert not (folder / "ran").exists()

    visit(page, address)
    drop(page, "header", "theirs.toml", f"scenario = 'duel'\nruleset = '{folder / 'rules.toml'}'")
    expect(page.locator("#trouble")).to_contain_text("cannot read this computer's files")
    page.goto(f"{address}#{base64.urlsafe_b64encode(b'half a link').decode()}")
    expect(page.locator("#trouble")).to_contain_text("link is damaged")


def ask(address, path, body, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"} | headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_it_answers_only_its_own_page_on_the_loopback_address(address):
    port = urlsplit(address).port
    assert urlsplit(address).hostname == "127.0.0.1"
    assert ask(address, "/edit", {}, Origin=address.rstrip("/"))[0] == 200
    assert ask(address, "/edit", {}, Host=f"woundlab.example:{port}")[0] == 403
    for origin in ("http://woundlab.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert ask(address, "/edit", {}, Origin=origin)[0] == 403
    assert ask(address, "/edit", {}, **{"Content-Type": "text/plain"})[0] == 415


def test_a_port_that_is_taken_is_a_short_error(address, command):
    done = command(f"app --no-browser --port {urlsplit(address).port}")
    assert done.code == 2 and f"open {address}" in done.err
