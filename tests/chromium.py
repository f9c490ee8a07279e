"""The browser in which the report and the app are opened."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def chromium(playwright, *arguments):
    """The system's own if it has one, or else playwright's."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with playwright.sync_playwright() as driver:
        if not (found or Path(driver.chromium.executable_path).exists()):
            pytest.skip("no chromium to open the page in: install it, or run playwright install chromium")
        with driver.chromium.launch(executable_path=found, args=list(arguments)) as browser:
            yield browser
