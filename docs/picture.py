"""Draw the README's picture from a real run: make picture"""

from io import StringIO
from pathlib import Path

from rich.console import Console

from grader import grade
from grader.report.terminal import print_report
from grader.report.widgets import WIDTH

MISTAKE = "solutions/judge_trust/mistakes/judge_called_too_often.py"

console = Console(record=True, width=WIDTH, file=StringIO())
print_report(grade("exercises/judge_trust", MISTAKE), console)
picture = console.export_svg(title="grade exercises/judge_trust")
# Rich links to a web font. The picture should need no network.
start, end = picture.index("@font-face"), picture.rindex("}", 0, picture.index("-matrix")) + 1
Path("docs/report.svg").write_text(picture[:start] + picture[end:], encoding="utf-8")
