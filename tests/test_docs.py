"""The docs' commands and snippets run, and nothing in them is stale. To mend a failure: python docs/refresh.py"""

import re

import pytest
from refresh import PAGES, ROOT, refreshed

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_a_page_runs_and_is_current(page, brief):
    text = page.read_text(encoding="utf-8")
    assert refreshed(text) == text


def test_a_stale_table_or_a_broken_command_is_caught():
    stale = "<!-- table: settings walker -->\nold\n<!-- end -->"
    assert "margin_per_die" in refreshed(stale)
    with pytest.raises(RuntimeError, match="exit 2"):
        refreshed("```sh\nsim run nothing.toml\n```")


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("family", ["palladium", "shadowrun"])
def test_each_rule_that_a_page_names_is_a_function(family):
    named = set(re.findall(r"`(\w+)\(\)`", (ROOT / f"docs/{family}.md").read_text(encoding="utf-8")))
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "sim/systems" / family).glob("*.py"))
    assert len(named) > 20
    assert named <= set(re.findall(r"def (\w+)", source))
