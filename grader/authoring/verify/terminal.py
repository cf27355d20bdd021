"""Drawing what `verify` found: each exercise's detail, then one table, where the eye ends up."""

from collections.abc import Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grader.authoring.mutants.slips import SLIP_KINDS
from grader.authoring.verify.findings import Findings, Mutation, Score, Survivor, Verification
from grader.authoring.verify.mutants_file import entry_for
from grader.report.widgets import label_grid
from grader.text import count, first_few, fraction, printable

_STATUS = {"verified": ("ok", "green"), "failed": ("failed", "red")}
_DIFF = {"-": "red", "+": "green", "@": "dim"}
_CATCHERS_SHOWN = 2


class _Pasteable(Text):
    """Text that is printed without wrapping, so that it can be copied."""


def print_verification(verification: Verification, console: Console) -> None:
    """Print the findings. A single exercise also shows its mistakes and equivalent mutants."""
    exercises = verification.exercises
    parts: list[RenderableType] = []
    for found in exercises:
        parts += _detail(found, alone=len(exercises) == 1)
    parts += [_summary(exercises), _verdict(exercises)]
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, _Pasteable))


def _detail(found: Findings, alone: bool) -> Iterator[RenderableType]:
    """Draw one exercise's findings. Unless it is `alone`, draw only what needs attention."""
    if not (
        alone or found.problems or found.warnings or found.advice or _uncounted_survivors(found)
    ):
        return
    yield Text(printable(found.exercise), "bold underline")
    if alone and found.mistakes:
        yield _mistakes(found)
    yield _remarks(found)
    survivors = found.mutants.survivors if found.mutants else []
    for survivor in survivors:
        if alone or survivor.witness or not survivor.equivalent:
            yield from _survivor(survivor, counts=True)
    if alone and found.uncounted_mutants:
        survivors = survivors + found.uncounted_mutants.survivors
        for survivor in found.uncounted_mutants.survivors:
            yield from _survivor(survivor, counts=False)
    if unexplained := [s for s in survivors if not (s.equivalent or s.witness)]:
        yield Text(
            "\nAdd a case that each survivor fails. If no valid input could tell one from the "
            f"reference, list it under `equivalent:` in solutions/{printable(found.exercise)}/"
            "mutants.yaml:"
        )
        yield from (_Pasteable(printable(entry_for(s.name)), "cyan") for s in unexplained)
    yield Text()


def _remarks(found: Findings) -> Table:
    remarks = [(Text("Problem", "red"), text) for text in found.problems]
    remarks += [(Text("Warning", "yellow"), text) for text in found.warnings]
    remarks += [(Text("Weak", "yellow"), text) for text in found.advice]
    if found.mutants_skipped:
        remarks.append((Text("Note", "dim"), f"No mutants were tried. {found.mutants_skipped}"))
    if uncounted := _uncounted_survivors(found):
        text = (
            f"{count(uncounted, 'mutant')} of a kind that doesn't count passed every check. "
            f"`grade verify {found.exercise}` shows each. To have them count, write "
            f"`also_count: [{', '.join(SLIP_KINDS)}]` in solutions/{found.exercise}/mutants.yaml."
        )
        remarks.append((Text("Note", "dim"), text))
    return label_grid((label, printable(text)) for label, text in remarks)


def _uncounted_survivors(found: Findings) -> int:
    survivors = found.uncounted_mutants.survivors if found.uncounted_mutants else []
    return sum(not survivor.equivalent for survivor in survivors)


def _mistakes(found: Findings) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Known mistake", "Diagnosed", "Caught by"):
        table.add_column(heading, overflow="fold")
    for mistake in found.mistakes:
        names = mistake.caught_by[:_CATCHERS_SHOWN]
        rest = mistake.caught_by[_CATCHERS_SHOWN:]
        caught = Text(printable("\n".join(names))) if names else Text("nothing", "red")
        if rest:
            caught.append(f" (+{len(rest)})", "dim")
        own = mistake.diagnosed_as == mistake.name
        diagnosed = Text("yes", "green") if own else Text("no", "yellow")
        table.add_row(Text(printable(mistake.name)), diagnosed, caught)
    return table


def _survivor(survivor: Survivor, counts: bool) -> Iterator[RenderableType]:
    label, style = ("Survivor", "bold red") if counts else ("Survivor, not counted", "yellow")
    if survivor.equivalent:
        label, style = "Equivalent", "dim"
    yield Text.assemble("\n", (label, style), f"  {printable(survivor.file)}, {survivor.place}")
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
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)  # to fit in 80 columns
    table.add_column("Exercise", overflow="fold")
    headings = "Right\nanswers", "Stub\nscore", "Mistakes\ncaught", "Mutants:\nvisible"
    for heading in (*headings, "cases", "all", "Equiv."):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Result", no_wrap=True)
    for found in exercises:
        table.add_row(*_summary_row(found))
    return table


def _summary_row(found: Findings) -> list[Text | str]:
    right: list[Score] = [each for each in (found.reference, *found.accepted) if each]
    full_marks = sum(each.score >= each.max_score for each in right)
    stub = fraction(found.stub.score, found.stub.max_score) if found.stub else "-"
    caught = sum(bool(mistake.caught_by) for mistake in found.mistakes)
    status, style = _STATUS.get(found.status, ("broken", "bold red"))
    return [
        Text(printable(found.exercise)),
        _share(full_marks, len(right)),
        stub,
        _share(caught, len(found.mistakes)),
        *_mutant_cells(found.mutants),
        Text(status, style),
    ]


def _mutant_cells(tried: Mutation | None) -> list[str]:
    if tried is None:
        return ["-"] * 4
    real = tried.total - tried.equivalent
    caught = tried.caught_by_visible, tried.caught_by_cases, tried.caught
    return [*(_share(part, real) for part in caught), str(tried.equivalent)]


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole}" if whole else "-"


def _verdict(exercises: list[Findings]) -> Text:
    good = sum(found.status == "verified" for found in exercises)
    warnings = sum(len(found.warnings) for found in exercises)
    text = f"\n{good} of {count(len(exercises), 'exercise')} verified"
    text += f", with {count(warnings, 'warning')}." if warnings else "."
    if weak := [found.exercise for found in exercises if found.advice]:
        text += f" Only a few cases guard {printable(first_few(weak, 3))}: see `grade strengthen`."
    return Text(text, "bold green" if good == len(exercises) else "bold red")
