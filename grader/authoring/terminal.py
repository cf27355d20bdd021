"""Drawing what `verify` found: each exercise's detail, then one table, where the eye ends up."""

from collections.abc import Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grader.authoring.equivalents import mark_for
from grader.authoring.findings import Findings, Score, Survivor, Verification
from grader.text import count, printable

_STATUS = {"verified": ("ok", "green"), "failed": ("failed", "red")}
_DIFF = {"-": "red", "+": "green", "@": "dim"}
_CATCHERS_SHOWN = 2


class _Pasteable(Text):
    """Printed without wrapping, so that it can be copied."""


def print_verification(verification: Verification, console: Console) -> None:
    exercises = verification.exercises
    parts = [part for found in exercises for part in _detail(found, alone=len(exercises) == 1)]
    for part in (*parts, _summary(exercises), _verdict(exercises)):
        console.print(part, soft_wrap=isinstance(part, _Pasteable))


def _detail(found: Findings, alone: bool) -> Iterator[RenderableType]:
    """Among several exercises, only what needs attention."""
    if not (alone or found.problems or found.warnings):
        return
    yield Text(printable(found.exercise), "bold underline")
    if alone and found.mistakes:
        yield _mistakes(found)
    remarks = [("Problem", "red", text) for text in found.problems]
    remarks += [("Warning", "yellow", text) for text in found.warnings]
    if found.mutants_skipped:
        remarks.append(("Note", "dim", f"No mutants were tried. {found.mutants_skipped}"))
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, style, text in remarks:
        grid.add_row(Text(label, style), Text(printable(text)))
    yield grid
    survivors = found.mutants.survivors if found.mutants else []
    for survivor in survivors:
        if alone or survivor.witness or not survivor.equivalent:
            yield from _survivor(survivor)
    if unexplained := [s for s in survivors if not (s.equivalent or s.witness)]:
        yield Text(
            "\nAdd a case that each survivor fails. If no valid input could tell one from the "
            f"reference, list it under `equivalent:` in solutions/{printable(found.exercise)}/"
            "mutants.yaml:"
        )
        yield from (_Pasteable(printable(mark_for(s.name)), "cyan") for s in unexplained)
    yield Text()


def _mistakes(found: Findings) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Known mistake", "Diagnosed", "Caught by"):
        table.add_column(heading, overflow="fold")
    for mistake in found.mistakes:
        names, rest = mistake.caught_by[:_CATCHERS_SHOWN], mistake.caught_by[_CATCHERS_SHOWN:]
        caught = Text(printable("\n".join(names))) if names else Text("nothing", "red")
        caught.append(f" (+{len(rest)})" if rest else "", "dim")
        own = mistake.diagnosed_as == mistake.name
        diagnosed = Text("yes", "green") if own else Text("no", "yellow")
        table.add_row(Text(printable(mistake.name)), diagnosed, caught)
    return table


def _survivor(survivor: Survivor) -> Iterator[RenderableType]:
    label, style = ("Equivalent", "dim") if survivor.equivalent else ("Survivor", "bold red")
    yield Text.assemble("\n", (label, style), f"  reference.py, line {survivor.line}")
    for line in survivor.diff.split("\n")[1:]:
        yield _Pasteable(f"  {printable(line)}", _DIFF.get(line[:1], ""))
    if survivor.equivalent:
        yield Padding(Text(printable(survivor.equivalent), "dim"), (0, 0, 0, 2), expand=False)
    if witness := survivor.witness:
        rows = {"call": witness.call, "reference": witness.reference, "mutant": witness.mutant}
        for label, text in rows.items():
            yield _Pasteable.assemble((f"  {label:11}", "dim"), printable(text, 400))
        yield Text("  If the reference is right, this catches it:", "dim")
        yield _Pasteable(f"  {printable(witness.command)}", "cyan")


def _summary(exercises: list[Findings]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    table.add_column("Exercise", overflow="fold")
    headings = "Right\nanswers", "Stub\nscore", "Mistakes\ncaught", "Mutants:\nby cases"
    for heading in (*headings, "by all\nchecks", "Equiv."):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Result", no_wrap=True)
    for found in exercises:
        right: list[Score] = [s for s in (found.reference, *found.accepted) if s]
        mutants = ["-"] * 3
        if tried := found.mutants:
            real = tried.total - tried.equivalent
            shares = _share(tried.caught_by_cases, real), _share(tried.caught, real)
            mutants = [*shares, str(tried.equivalent)]
        table.add_row(
            Text(printable(found.exercise)),
            _share(sum(s.score == s.max_score for s in right), len(right)),
            f"{found.stub.score:g}/{found.stub.max_score:g}" if found.stub else "-",
            _share(sum(bool(m.caught_by) for m in found.mistakes), len(found.mistakes)),
            *mutants,
            Text(*_STATUS.get(found.status, ("broken", "bold red"))),
        )
    return table


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole}" if whole else "-"


def _verdict(exercises: list[Findings]) -> Text:
    good = sum(found.status == "verified" for found in exercises)
    warnings = sum(len(found.warnings) for found in exercises)
    text = f"\n{good} of {count(len(exercises), 'exercise')} verified"
    text += f", with {count(warnings, 'warning')}." if warnings else "."
    return Text(text, "bold green" if good == len(exercises) else "bold red")
