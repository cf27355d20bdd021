"""Drawing a learner's written work beside its criterion and the model answer."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from grader.checks.outcome import Exhibit
from grader.engine.explain.self_marking import ItemToMark
from grader.report import Report
from grader.text import count, printable


def draw_item(item: ItemToMark) -> Iterator[RenderableType]:
    """Draw the learner's answer, the model answer, and last the criterion to mark by."""
    options = item.check.options
    yield Text(printable(f"{item.check.name} ({count(options.points, 'point')})"), "bold")
    for heading, text in (
        ("Your answer", _as_text(item.own)),
        ("The model answer", _as_text(item.model) or "The course has none. Go by the criterion."),
        ("The criterion", options.criterion or ""),
    ):
        yield from (Text(), Rule(Text(heading, "bold cyan"), align="left", style="dim"))
        yield Text(printable(text))
    yield Text()


def why_not_yet(report: Report) -> Text:
    """Say why no item can be marked yet."""
    empty = [check for check in report.checks if check.self_marked and not check.exhibits]
    lines = [f"{check.name}: {check.message}" for check in empty] or [
        "You mark your written work once the other checks pass.",
        f"To see what fails: grade {report.exercise}",
    ]
    return Text(printable("\n".join(lines)))


def _as_text(exhibits: list[Exhibit]) -> str:
    picture = "(A picture, which a terminal can't show. Look in the notebook.)"
    texts = [each.content if each.form in ("text", "markdown") else picture for each in exhibits]
    return "\n\n".join(texts)
