"""Draw the README's picture of the site from a real grading. `make picture` runs it."""

import sys
from pathlib import Path

from benchmarks.browser import chromium, serving

MISTAKE = Path("solutions/judge_trust/mistakes/tie_counts_as_match.py")
PATIENCE_MS = 300_000

# Its docstring is the hint, which a learner's file would not hold.
source = MISTAKE.read_text(encoding="utf-8").split('"""', 2)[2].lstrip()

with serving(Path(sys.argv[1]).resolve()) as address, chromium() as browser:
    page = browser.new_page(viewport={"width": 1360, "height": 860})
    page.goto(f"{address}#/exercise/judge_trust")
    page.locator(".cm-content").press("Control+a")
    page.keyboard.insert_text(source)
    page.keyboard.press("Control+Home")
    page.keyboard.press("Control+Enter")
    page.get_by_text("Likely mistake").wait_for(timeout=PATIENCE_MS)
    page.get_by_role("button", name="Dismiss").click()  # the prompt to download the work
    page.get_by_role("separator", name="Height").press("ArrowUp")
    page.get_by_role("heading", level=1).click()
    page.screenshot(path="docs/site.png")
