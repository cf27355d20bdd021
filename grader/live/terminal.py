"""Drawing experiments and calibrations. What a model or a student wrote goes in as plain text."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from grader.live.cached_model import ModelUsage
from grader.live.experiment import Experiment, Measurement
from grader.live.rubric import AdditionEffect, Calibration
from grader.report.widgets import WIDTH, label_grid
from grader.text import count, printable

_SHOWN = 3  # unreadable replies; --json has them all
_NUMBERS_SHOWN = 20


def print_parts(console: Console, parts: Iterable[RenderableType]) -> None:
    """Print the parts with an empty line between them."""
    for number, part in enumerate(parts):
        if number:
            console.line()
        console.print(part, width=min(console.width, WIDTH))


def draw_experiment(result: Experiment) -> Iterator[RenderableType]:
    """Draw the figures from both judges side by side, and how they were measured."""
    yield Text.assemble((result.function, "bold"), (f"  {printable(result.file)}", "dim"))
    notes = [("Note", note) for note in result.notes]
    if result.scripted.failure and not result.live:
        advice = "No model was asked. Make your code work on the scripted judge first."
        yield _labelled([("Failed", result.scripted.failure), *notes, ("Next", advice)])
        return
    yield _figures(result.scripted, result.live or Measurement())
    yield _labelled([*_experiment_facts(result), *notes])


def _figures(scripted: Measurement, live: Measurement) -> Table:
    table = _table("", "scripted", "live")
    for name in scripted.figures | live.figures:
        cells = [name, scripted.figures.get(name, "-"), live.figures.get(name, "-")]
        table.add_row(*(Text(printable(str(cell))) for cell in cells))
    return table


def _experiment_facts(result: Experiment) -> Iterator[tuple[str, str]]:
    rows = f"{result.rows - len(result.rows_left_out)} of {result.rows}"
    if result.rows_left_out and result.live:
        rows += f", for both judges. Left out as unreadable: {_numbers(result.rows_left_out)}"
    yield "Rows", rows
    yield from _model_facts(result.usage, result.prompt_version, result.unreadable)
    live_failure = result.live.failure if result.live else None
    if failure := live_failure or result.scripted.failure:
        yield "Failed", failure
    if not result.live:
        has_advice = result.usage.cut_off or result.usage.too_long
        advice = "" if has_advice else " Try another model."
        yield "Failed", f"Unreadable replies left nothing to measure.{advice}"
    elif not result.usage.replies:
        yield "Note", "Your code never asked the judge."


def draw_calibration(result: Calibration) -> Iterator[RenderableType]:
    """Draw how the judge and the labels agree, where they don't, and whether it is trusted."""
    agreement = result.agreement
    yield Text(printable(result.item), "bold")
    table = _table("", "judge PASS", "judge FAIL")
    table.add_row("label PASS", str(agreement.both_pass), str(agreement.only_label_passes))
    table.add_row("label FAIL", str(agreement.only_judge_passes), str(agreement.both_fail))
    yield table
    yield _labelled(_calibration_facts(result))
    for each in result.disagreements:
        heading = f"Answer {each.answer}", f"is labelled {each.label}, and the judge disagrees."
        yield _labelled([heading, ("Text", _cut(each.text)), ("Critique", _cut(each.critique))])
    if result.trusted:
        yield Text("Trusted: with GRADE_MODEL set to this model, it marks this item.", "bold green")
    else:
        lines = "Not trusted: this item is left to a person.", *result.shortfalls
        yield Text("\n".join(lines), "yellow")


def _calibration_facts(result: Calibration) -> Iterator[tuple[str, str]]:
    agreement = result.agreement
    yield "Answers", f"{result.answers}, labelled by {result.labelled_by}"
    yield "Agreement", "undefined" if agreement.raw is None else f"{agreement.raw:.3f}"
    if agreement.interval:
        low, high = agreement.interval
        yield "Kappa", f"{agreement.kappa:.3f} (95% interval {low:.2f} to {high:.2f})"
    else:
        yield "Kappa", "undefined"
    for effect in result.additions:
        yield "Added", _swayed(effect)
    yield from _model_facts(result.usage, result.prompt_version, result.unreadable)


def _swayed(effect: AdditionEffect) -> str:
    changed = len(effect.to_pass) + len(effect.to_fail)
    text = f"{effect.name} changed {changed} of {count(effect.compared, 'verdict')}"
    if effect.to_pass:
        text += f"; to PASS: {_numbers(effect.to_pass)}"
    if effect.to_fail:
        text += f"; to FAIL: {_numbers(effect.to_fail)}"
    return text


def _model_facts(
    usage: ModelUsage, version: str, unreadable: list[str]
) -> Iterator[tuple[str, str]]:
    aliases = [name for name in usage.served_by if name != usage.model.partition(":")[2]]
    yield "Model", usage.model + "".join(f"\nserved as {name}" for name in aliases)
    temperature = "the model's own" if usage.temperature is None else usage.temperature
    yield "Prompt", f"version {version}, temperature {temperature}"
    yield "Replies", f"{usage.replies}, of which {usage.replies - usage.new_calls} from the cache"
    examples = [repr(_cut(reply, 55)) for reply in dict.fromkeys(unreadable)][:_SHOWN]
    yield "Unreadable", "\n".join([f"{len(unreadable)} of {usage.replies}", *examples])
    if usage.cut_off:
        limit = count(usage.max_tokens, "token")
        yield "Cut off", f"{usage.cut_off} of those, at the limit of {limit}. Raise --max-tokens."
    if usage.too_long:
        advice = "Shorten the text, or enlarge the context (in Ollama, OLLAMA_CONTEXT_LENGTH)."
        yield "Too long", f"{count(usage.too_long, 'prompt')} did not fit the model. {advice}"


def _numbers(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_NUMBERS_SHOWN]))
    return f"{listed}, ..." if len(numbers) > _NUMBERS_SHOWN else listed


def _cut(text: str, limit: int = 300) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[:limit]}..."


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if heading else "left", overflow="fold")
    return table


def _labelled(rows: Iterable[tuple[str, str]]) -> Table:
    safe = [(label, printable(text)) for label, text in rows]
    return label_grid(safe, label_style="dim", label_width=10)
