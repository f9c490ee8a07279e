"""Take the docs' pictures of the app, and time its answers: python docs/screenshots.py"""

import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

PICTURES = Path(__file__).parent / "img"
SHEET = b"""Character,Player,Class,Fights with,Armor,Save
Mara,Jo,,assault rifle,soft leather,
Brick,Al,juicer,two-handed sword,,
Doc,Sam,,9 mm pistol,,2
"""
SECONDS_TO_EACH_STATE = """(count) => new Promise((resolve) => {
    const field = document.querySelector("[aria-label='troopers: How many']");
    const [result, began, seen] = [document.getElementById("result"), performance.now(), {}];
    new MutationObserver((_, observer) => {
        seen[result.dataset.state] ??= (performance.now() - began) / 1000;
        if (seen.done) observer.disconnect(), resolve(seen);
    }).observe(result, { attributes: true });
    field.value = count;
    for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
})"""


def shoot(page, name, selector=None):
    page.wait_for_selector("body[aria-busy=false] #result[data-state=done]")
    (page.locator(selector) if selector else page).screenshot(path=PICTURES / name)
    Image.open(PICTURES / name).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(PICTURES / name)


def tour(page):
    page.get_by_label("Start from an example").select_option("rifts-party")
    page.get_by_label("troopers: How many").wait_for()
    page.wait_for_selector("#result[data-state=done]")
    runs = [page.evaluate(SECONDS_TO_EACH_STATE, count) for count in (9, 8) * 3]
    for state in ("rough", "sharp", "done"):
        print(state, f"{statistics.median(run.get(state, run['done']) for run in runs):.2f} s")

    page.get_by_role("tab", name="Rules").click()
    page.get_by_label("A medkit or potion", exact=True).check()
    page.get_by_role("tab", name="Party").click()
    shoot(page, "app.png")
    page.get_by_label("Open a file").set_input_files({"name": "party.csv", "mimeType": "text/csv", "buffer": SHEET})
    page.get_by_label("What does the column").select_option(index=1)
    page.get_by_role("button", name="Use these").and_(page.locator(":enabled")).wait_for()
    shoot(page, "app-spreadsheet.png", ".sheet")


if __name__ == "__main__":
    line = [sys.executable, "-m", "sim", "app", "--no-browser", "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1360, "height": 850})
            page.goto(server.stdout.readline().split()[-1])
            tour(page)
        finally:
            server.terminate()
