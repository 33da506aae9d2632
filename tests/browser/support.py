"""Checking a page as it stands: accessibility, width and looks."""

import os
from pathlib import Path

PATIENCE_MS = 60_000
LAPTOP = {"width": 1366, "height": 800}
TABLET = {"width": 768, "height": 1024}
# Does harm only if it is taken for markup. It holds no `/`, so it can name a file.
MARKUP = "<img src=x onerror=window.harmed=1><b id=planted>"
_AXE = Path(__file__).parent / "vendor" / "axe.min.js"


def axe_findings(page):
    """The serious and critical findings of axe-core, as (rule, the elements at fault)."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    return [
        (rule["id"], [node["html"][:200] for node in rule["nodes"][:5]])
        for rule in found
        if rule["impact"] in ("serious", "critical")
    ]


def check_page(page, name):
    """Light on a laptop and dark on a tablet: no serious finding, and no sideways scrolling.

    With SCREENSHOTS=FOLDER, it saves pictures of the page in both colours at both sizes.
    """
    folder = os.environ.get("SCREENSHOTS")
    for device, size, checked in (("tablet", TABLET, "dark"), ("laptop", LAPTOP, "light")):
        page.set_viewport_size(size)
        for scheme in ("dark", "light") if folder else (checked,):
            page.emulate_media(color_scheme=scheme)
            if folder:
                page.screenshot(path=f"{folder}/{name}-{device}-{scheme}.png", full_page=True)
            if scheme == checked:
                assert axe_findings(page) == [], f"{name}, {scheme}"
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name


def assert_inert(page):
    """MARKUP is on the page, as text."""
    assert MARKUP in page.locator("main").text_content()
    assert page.locator("#planted").count() == 0
    assert page.evaluate("window.harmed") is None
