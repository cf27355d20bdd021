"""What `grade strengthen` prints. `grade new --from` shows its assumptions in the same way."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from grader.authoring.inputs.pool import InputPool
from grader.authoring.strengthen.strengthening import Strengthening
from grader.text import count, first_few, printable

_WIDTH, _LONGEST_VALUE, _NAMES_SHOWN = 96, 200, 6


def wrapped(text: str, indent: str = "") -> str:
    hanging = indent + "  " * bool(indent)
    return fill(printable(text), _WIDTH, initial_indent=indent, subsequent_indent=hanging)


def _value(value: object) -> str:
    return printable(str(value), _LONGEST_VALUE).replace("\n", " ")


def assumption_lines(pools: Sequence[InputPool]) -> Iterator[str]:
    """Yield what was assumed of each subject's inputs, with some of them."""
    for pool in pools:
        yield printable(
            f"Assumed for {'the program' if pool.subject.lines else pool.subject.name}:"
        )
        yield from (wrapped(sentence, "  ") for sentence in pool.fair.in_words())
        yield f"  {count(len(pool.answers), 'input')} tried" + ", such as:" * bool(pool.answers)
        yield from (f"    {_value(t)}  ->  {_value(pool.answers[t])}" for t in pool.samples(4))
        yield ""


def strengthening_lines(found: Strengthening) -> Iterator[str]:
    """Yield all that was found."""
    yield from assumption_lines(found.pools)
    exposed = set().union(*(each.catches for each in found.proposals))
    yield f"Of {count(found.tried, found.noun)}, {found.passing} passed every check."
    if found.proposals:
        yield f"{count(len(found.proposals), 'new case')} would catch {len(exposed)} of them:"
    elif found.passing:
        yield "No fair input was found that would catch any of them."
    for proposal in found.proposals:
        names = sorted(proposal.catches)
        who = f": {first_few(names, _NAMES_SHOWN)}" if found.noun == "student" else ""
        yield f"\n  {_value(proposal.case.trial)}  ->  {_value(proposal.case.reply)}"
        yield wrapped(f"catches {count(len(names), found.noun)}{who}", "    ")
        if proposal.novelty:
            yield wrapped(
                f"No case so far has {proposal.novelty}, but nearly all of the class agrees with "
                "the reference on them. Does the task allow them?",
                "    ",
            )
    yield from _uncaught_lines(found)
    yield from _dispute_lines(found)
    if found.property_source:
        yield "\nA hidden property would compare each answer with the reference on such inputs."


def _uncaught_lines(found: Strengthening) -> Iterator[str]:
    if found.uncaught and found.noun == "student":
        yield ""
        yield wrapped(
            "These differed in the search, but pass each case when it is run alone. Their code may "
            f"be slow, or keep values between calls: {first_few(found.uncaught, _NAMES_SHOWN)}."
        )
    elif found.uncaught:
        yield "\nThese mutants are like the reference on every input that was tried:"
        yield from (f"  {_value(name)}" for name in found.uncaught)


def _dispute_lines(found: Strengthening) -> Iterator[str]:
    if found.disputes:
        yield ""
        yield wrapped(
            "Never added: on these inputs, many students who are otherwise right disagree with the "
            "reference. Is the task unclear, or the reference wrong?"
        )
    for dispute in found.disputes:
        yield f"\n  {_value(dispute.trial)}"
        yield f"    the reference: {_value(dispute.reference)}"
        share = f"{dispute.students} of {dispute.out_of}"
        yield f"    {share} disagree, most often: {_value(dispute.commonest)}"
