"""Time the page in headless Chromium, against a page of fewer articles.

Give the smaller page first. `scale.py --keep` keeps such pages.
"""

import argparse
import shutil
import time
from pathlib import Path

from common import show
from playwright.sync_api import sync_playwright

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
LOADED = "() => !document.querySelector('#loading:not(:empty), .waiting')"


def step_seconds(browser, path):
    page, seconds = browser.new_page(), {}
    steps = {
        "open": lambda: page.goto(path.resolve().as_uri()),
        "chain": lambda: page.locator("section", has_text="People").locator("li a").first.click(),
        "document": lambda: page.locator("#view mark a").first.click(),
        "search": lambda: (page.fill("#search", "said"), page.press("#search", "Enter")),
    }
    for name, step in steps.items():
        started = time.perf_counter()
        step()
        page.evaluate(PAINTED)
        page.wait_for_function(LOADED)
        seconds[name] = time.perf_counter() - started
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="+")
    paths, baseline = parser.parse_args().pages, None
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in paths:
            seconds = step_seconds(browser, path)
            baseline = baseline or sum(seconds.values())
            ratio = sum(seconds.values()) / baseline
            show(path.name, {"mb": path.stat().st_size >> 20, **seconds, "times_the_first": ratio})
