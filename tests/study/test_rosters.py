"""A roster as people really save it gives the same result as a clean one, or an error that names the cell."""

import csv
import datetime
import io

import openpyxl
import pytest

import sim

HEADER = ["name", "damage", "ranged", "tags", "effect_damage"]
ROWS = [["Épée", "2d6+1", "false", "silver, fire", ""], ["Sling; small", "1D4×10", "true", "", "1d4"]]
READ = {
    "Épée": "2d6+1, its wielder's scale, melee, silver, fire",
    "Sling; small": "1d4x10, its wielder's scale, ranged, effect (damage 1d4)",
}


def run(file="r.csv", path="a.weapon", ruleset="walker", **more):
    return sim.run({"scenario": "duel", "ruleset": ruleset, "trials": 20, "sweep": {path: {"file": file, **more}}})


def text_of(rows, separator=",", ending="\n"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=ending).writerows(rows)
    return file.getvalue()


def save_workbook(path, *sheets):
    book = openpyxl.Workbook()
    for place, rows in enumerate(sheets):
        page = book.create_sheet(f"Page {place}")
        for row in rows:
            page.append(row)
    book.save(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_separators_encodings_titles_and_empty_rows(folder, separator, encoding):
    header = [" Name", "DAMAGE ", "Ranged", "Tags", "Effect Damage"]
    rows = [["My weapons, second draft"], [], header, ROWS[0], [""] * 5, ROWS[1], []]
    (folder / "r.csv").write_bytes(text_of(rows, separator, "\r\n").encode(encoding))
    (folder / "clean.csv").write_text(text_of([HEADER, *ROWS]), encoding="utf-8")
    result = run()
    assert result.meta["rosters"] == {"a.weapon": READ}
    assert result.rows == run("clean.csv").rows


@pytest.mark.parametrize(("no", "yes"), [("no", "Yes"), ("FALSE", "TRUE"), ("0", "1"), (False, True), (0, 1.0)])
def test_booleans_in_a_workbook(folder, no, yes):
    rows = [[*row[:2], flag, *row[3:]] for row, flag in zip(ROWS, (no, yes), strict=True)]
    save_workbook(folder / "r.xlsx", [["Notes only"]], [["My weapons"], [], HEADER, *rows])
    assert run("r.xlsx").meta["rosters"]["a.weapon"] == READ


def test_a_workbook_with_two_rosters_needs_a_sheet(folder):
    save_workbook(folder / "r.xlsx", [HEADER, ROWS[0]], [HEADER, ROWS[1]])
    with pytest.raises(sim.InputError, match="choose one with sheet"):
        run("r.xlsx")
    assert list(run("r.xlsx", sheet="page 1").meta["rosters"]["a.weapon"]) == ["Sling; small"]


def test_unused_columns_are_listed_once_and_each_row_is_shown_as_read(folder):
    (folder / "r.csv").write_text("name,damage,ranged,range,cost\nbow,2d6,yes,200,5\nrifle,3D6 M.D.,yes,900,7\n")
    shown = run().text()
    assert shown.count("Unused columns in r.csv: range, cost.") == 1
    assert "3d6, scale 1, ranged" in shown


def test_figures_and_armor(folder):
    (folder / "r.csv").write_text("Name,Preset,Body,Weapon,Weapon Reach,Armor\nBruiser,Troll,9,Club,2,5/3\nKid,,,,,\n")
    bruiser, kid = (cell.sheets[1] for cell in run(path="b", ruleset="sr2").findings.cells)
    assert [str(each) for each in (bruiser.body, bruiser.strength, bruiser.weapon, bruiser.armor, kid.body)] == [
        *("9", "7", "(STR+1)M Stun, melee, reach 2", "5/3", "3")
    ]
    (folder / "r.csv").write_text("name,armor\ncoat,4/2\n")
    assert run(path="a.armor", ruleset="sr2").meta["rosters"] == {"a.armor": {"coat": "4/2"}}


def test_a_roster_of_figures_keeps_a_groups_count(folder):
    (folder / "r.csv").write_text("name,hero,count\nrats,no,\nwolves,no,2\n")
    study = {"scenario": "battle", "ruleset": "walker", "trials": 5, "a": {"us": {}}, "b": {"them": {"count": 5}}}
    cells = sim.run(study | {"sweep": {"b.them": {"file": "r.csv"}}}).findings.cells
    assert [cell.setup.groups[1].size for cell in cells] == [5, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,damge\nbow,2d6", "row 1, column B (damge): unknown key; did you mean 'damage'?"),
        ("name,damage,Damage\nbow,2d6,3d6", "column C (Damage): this column is given twice"),
        ("name,damage\nbow,2d6\n\nBow,1d6", "row 4, column A (name): 'Bow' is a duplicate of the name in row 2"),
        ("name,damage\n,2d6", "row 2, column A (name): this row has no name"),
        ("name,damage\nbow,2d", "row 2, column B (damage): cannot read '2d' as dice"),
        ("name,damage\nbow,", "row 2, column B (damage): this key is needed"),
        ("name,damage,ranged\nbow,2d6,maybe", "column C (ranged): expected true or false"),
        ("name,damage\nbow,1.000", "thousands or a decimal"),
        ("name,damage\nbow, long,2d6", "longer than the header"),
        ('name,damage\n"bow,2d6\naxe,1d8', "unexpected end of data"),
        ("weapon,damage\nbow,2d6", "a column called name"),
        ("name,damage", "no rows"),
        pytest.param("name,damage\n" + "x,1\n" * 100_001, "at most 100,000 rows", id="too long"),
    ],
)
def test_errors_name_the_cell_and_the_cause(folder, text, message):
    (folder / "r.csv").write_text(text)
    with pytest.raises(sim.InputError) as error:
        run()
    assert "r.csv" in str(error.value)
    assert message in str(error.value)


@pytest.mark.parametrize(
    "date", ["3-May", "May-03", "05. Mär", "5/3/2026", "2026-05-03", "05/03", datetime.date(2026, 5, 3)]
)
def test_armor_that_a_spreadsheet_turned_into_a_date(folder, date):
    save_workbook(folder / "r.xlsx", [["name", "armor"], ["Runner", date]])
    with pytest.raises(sim.InputError, match=r"row 2, column B \(armor\): .* is a date"):
        run("r.xlsx", "a", "sr2")


def test_a_formula_never_worked_out_is_not_read_as_an_empty_cell(folder):
    save_workbook(folder / "r.xlsx", [["name", "damage", "scale"], ["bow", "2d6", "=1+1"]])
    with pytest.raises(sim.InputError, match=r"column C \(scale\)"):
        run("r.xlsx")


def test_a_cell_merged_down_holds_for_each_of_its_rows(folder):
    book = openpyxl.Workbook()
    for row in [["name", "damage", "ranged"], ["pistol", "2d6", "yes"], ["rifle", "4d6"], ["axe", "2d8", "-"]]:
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save(folder / "r.xlsx")
    assert [cell.sheets[0].weapon.ranged for cell in run("r.xlsx").findings.cells] == [True, True, False]


@pytest.mark.parametrize(
    ("path", "heading", "meant"),
    [
        ("a.armor", "A.R.", "rating"),
        ("a.armor", "M.D.C.", "sdc"),
        ("a", "Strength", "ps"),
        ("a", "Damage", "weapon.damage"),
    ],
)
def test_a_rulebooks_name_for_a_key_is_not_dropped_as_unused(folder, path, heading, meant):
    (folder / "r.csv").write_text(f"name,scale,{heading}\nx,0,5\n")
    with pytest.raises(sim.InputError, match=f"did you mean '{meant}"):
        run(path=path)
    (folder / "r.csv").write_text(f"name,scale,{heading} notes\nx,0,5\n")
    assert f"Unused columns in r.csv: {heading} notes." in run(path=path).notes
