"""The bundled course in Chromium, against the command: python -m benchmarks.site"""

import gzip
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.baseline import GRADE, race
from benchmarks.browser import BARE_PAGE, chromium, grade, serving, start_python

ROOT = Path(__file__).parents[1]
EXERCISE = "judge_trust"
ANSWERS = ["reference.py", "mistakes/tie_counts_as_match.py"]
ROUNDS = 7


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        site, copy = Path(name, "site"), Path(name, "copy")
        for command, folder in (("site", site), ("release", copy)):
            subprocess.run([GRADE, command, folder], cwd=ROOT, check=True, capture_output=True)
        files = filter(Path.is_file, site.rglob("*"))
        megabytes = sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) / 1e6
        print(f"a first visit, every file compressed: {megabytes:.1f} MB (target 15)")
        (site / "bare.html").write_text(BARE_PAGE)
        with serving(site) as address, chromium() as browser:
            page = browser.new_page()
            page.goto(f"{address}bare.html")
            print(f"starting Python: {timed(start_python, page):.1f} s")
            for answer in ANSWERS:
                compare(page, copy, ROOT / "solutions" / EXERCISE / answer)


def timed(function, *args) -> float:
    began = time.perf_counter()
    function(*args)
    return time.perf_counter() - began


def compare(page, copy: Path, answer: Path) -> None:
    """Both sides grade the students' copy. Neither keeps an outcome."""

    def in_browser() -> None:
        assert "report" in grade(page, EXERCISE, {f"{EXERCISE}.py": answer.read_text()})

    def natively() -> None:
        done = subprocess.run([GRADE, EXERCISE, answer], cwd=copy, capture_output=True)
        assert done.returncode in (0, 1)

    first = timed(in_browser)
    natively()
    later, native = race([in_browser, natively], ROUNDS)
    print(
        f"{answer.name}: first {first:.1f} s; "
        f"later {later:.2f} s / {native:.2f} s = {later / native:.2f} (target 3)"
    )


if __name__ == "__main__":
    main()
