"""Drawing experiments and calibrations. What a model or a student wrote goes in as plain text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

from grader.live.cached_model import Progress, Usage
from grader.live.experiment import Experiment, Run
from grader.live.rubric import Calibration, Probe
from grader.report.terminal import WIDTH
from grader.text import count, printable

_SHOWN = 3  # unreadable replies; --json has them all


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    screen = Console(stderr=True)
    columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Bars(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bars:
        task = bars.add_task("", total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)


def print_parts(console: Console, parts: Iterable[RenderableType]) -> None:
    for number, part in enumerate(parts):
        if number:
            console.line()
        console.print(part, width=min(console.width, WIDTH))


def draw_experiment(result: Experiment) -> Iterator[RenderableType]:
    yield Text.assemble((result.function, "bold"), (f"  {printable(result.file)}", "dim"))
    scripted, live = result.scripted, result.live or Run()
    notes = [("Note", note) for note in result.notes]
    if scripted.failure and not result.live:
        advice = "No model was asked. Make your code work on the scripted judge first."
        yield _labelled([("Failed", scripted.failure), *notes, ("Next", advice)])
        return
    table = _table("", "scripted", "live")
    for name in scripted.figures | live.figures:
        cells = (str(run.figures.get(name, "-")) for run in (scripted, live))
        table.add_row(*(Text(printable(cell)) for cell in (name, *cells)))
    yield table
    rows = f"{result.rows - len(result.rows_left_out)} of {result.rows}"
    if result.rows_left_out and result.live:
        rows += f", for both judges. Left out as unreadable: {_numbers(result.rows_left_out)}"
    facts = [("Rows", rows), *_apparatus(result.usage, result.prompt_version, result.unreadable)]
    if failure := live.failure or scripted.failure:
        facts.append(("Failed", failure))
    if not result.live:
        facts.append(("Failed", "Unreadable replies left nothing to measure. Try another model."))
    elif not result.usage.replies:
        facts.append(("Note", "Your code never asked the judge."))
    yield _labelled([*facts, *notes])


def draw_calibration(result: Calibration) -> Iterator[RenderableType]:
    found = result.agreement
    yield Text(printable(result.item), "bold")
    table = _table("", "judge PASS", "judge FAIL")
    table.add_row("label PASS", str(found.both_pass), str(found.only_label_passes))
    table.add_row("label FAIL", str(found.only_judge_passes), str(found.both_fail))
    yield table
    kappa = "undefined"
    if found.interval:
        low, high = found.interval
        kappa = f"{found.kappa:.3f} (95% interval {low:.2f} to {high:.2f})"
    yield _labelled(
        [
            ("Answers", f"{result.answers}, labelled by {result.labelled_by}"),
            ("Agreement", "undefined" if found.raw is None else f"{found.raw:.3f}"),
            ("Kappa", kappa),
            *(("Added", _swayed(probe)) for probe in result.probes),
            *_apparatus(result.usage, result.prompt_version, result.unreadable),
        ]
    )
    for each in result.disagreements:
        heading = f"Answer {each.answer}", f"is labelled {each.label}, and the judge disagrees."
        yield _labelled([heading, ("Text", _cut(each.text)), ("Critique", _cut(each.critique))])
    if result.trusted:
        yield Text("Trusted: with GRADE_MODEL set to this model, it marks this item.", "bold green")
    else:
        lines = "Not trusted: this item is left to a person.", *result.shortfalls
        yield Text("\n".join(lines), "yellow")


def _swayed(probe: Probe) -> str:
    changed = len(probe.to_pass) + len(probe.to_fail)
    text = f"{probe.name} changed {changed} of {count(probe.compared, 'verdict')}"
    for verdict, numbers in (("PASS", probe.to_pass), ("FAIL", probe.to_fail)):
        text += f"; to {verdict}: {_numbers(numbers)}" if numbers else ""
    return text


def _apparatus(usage: Usage, version: str, unreadable: list[str]) -> Iterator[tuple[str, str]]:
    aliases = [name for name in usage.served_by if name != usage.model.partition(":")[2]]
    yield "Model", usage.model + "".join(f"\nserved as {name}" for name in aliases)
    temperature = "the model's own" if usage.temperature is None else usage.temperature
    yield "Prompt", f"version {version}, temperature {temperature}"
    yield "Replies", f"{usage.replies}, of which {usage.replies - usage.new_calls} from the cache"
    examples = [repr(_cut(reply, 55)) for reply in dict.fromkeys(unreadable)][:_SHOWN]
    yield "Unreadable", "\n".join([f"{len(unreadable)} of {usage.replies}", *examples])


def _numbers(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:20])) + ", ..." * (len(numbers) > 20)


def _cut(text: str, limit: int = 300) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[:limit]}..."


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if heading else "left", overflow="fold")
    return table


def _labelled(rows: list[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True, min_width=10)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(label, Text(printable(text)))
    return table
