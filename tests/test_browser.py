import pytest
from chromium import chromium

import sim

playwright = pytest.importorskip(
    "playwright.sync_api", reason="the browser test needs playwright: pip install playwright"
)


@pytest.fixture(scope="module")
def browser():
    with chromium(playwright) as browser:
        yield browser


@pytest.fixture(params=["committed", "awkward"])
def report(request, root, folder):
    if request.param == "committed":
        return root / "reports" / "index.html"
    names = ["<img src=x onerror=alert(1)>", "W" * 200, "刀 '\"#%"]
    study = {"title": "W" * 200, "scenario": "injury", "ruleset": "sr2", "wound": {"physical": 3}, "trials": 50}
    return sim.report({**study, "variants": [{"name": name} for name in names]}).resolve()


def test_a_report_works_offline_on_a_desk_a_phone_and_paper(browser, report):
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == report.as_uri() or faults.append(request.url[:80]))
    for width, media in ((1280, "screen"), (390, "screen"), (680, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        page.goto(report.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        images = page.evaluate("[...document.images].map(image => [image.naturalWidth, image.width, image.alt])")
        assert images and all(alt and 0 < natural < 1.4 * shown for natural, shown, alt in images)
    for link in page.evaluate("[...document.links].map(link => link.getAttribute('href'))"):
        assert page.locator(link).count() == 1 if link[0] == "#" else (report.parent / link).is_file(), link
    assert not faults
