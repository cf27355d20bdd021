"""The source of a hidden properties.py, which holds each subject to the reference."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from grader.authoring.inputs.pool import InputPool
from grader.authoring.inputs.space import variable

_HEADING = '''\
"""Each answer must agree with the reference on many inputs.

The strategies say which inputs are fair. They are guessed from examples: edit them to fit.
"""

'''
_HELPERS = "assert_agrees", "choice_matters", "order_matters"


def has_own_rules(pool: InputPool) -> bool:
    """Return whether a subject's cases accept differences that only their real checks can judge."""
    rules = ("ignore", "prompts", "tolerance") if pool.subject.lines else ("compare",)
    return any(getattr(pool.subject.like, rule, None) for rule in rules)


def can_have_a_property(pool: InputPool) -> bool:
    """Return whether a plain comparison with the reference is right for every input drawn."""
    is_unfit = has_own_rules(pool) or pool.has_rival_answers or "." in pool.subject.name
    return bool(pool.answers) and not is_unfit


def property_source(pools: Sequence[InputPool], is_new_file: bool = True) -> str:
    """Return a strategy and a property for each pool, after the imports that they need."""
    helpers = sorted({helper for pool in pools for helper in pool.fair.space.helpers})
    parts = [*helpers, *(part for pool in pools for part in (_strategy(pool), _test(pool)))]
    body = "\n\n".join(parts)
    provided = sorted({name for pool in pools for name in pool.fair.space.provided_names})
    imports = [
        *(["from calendar import monthrange\n"] if "monthrange(" in body else []),
        f"from hypothesis import {'assume, ' * ('assume(' in body)}given, settings",
        "from hypothesis import strategies as st",
        *([f"from provided import {', '.join(provided)}"] if provided else []),
        f"\nfrom grader import {', '.join(name for name in _HELPERS if f'{name}(' in body)}",
    ]
    return (_HEADING if is_new_file else "\n\n") + "\n".join(imports) + f"\n\n\n{body}"


def test_name(pool: InputPool) -> str:
    return f"test_{'program' if pool.subject.lines else pool.subject.name}_agrees"


def _strategy(pool: InputPool) -> str:
    words = (line.replace("\n", " ") for line in pool.fair.space.in_words())
    comments = (fill(line, 98, initial_indent="# ", subsequent_indent="#   ") for line in words)
    return "\n".join([*comments, pool.fair.space.source])


def _test(pool: InputPool) -> str:
    subject, names = pool.subject, ", ".join(map(variable, pool.subject.parameters))
    fixtures = "program, reference_program" if subject.lines else "solution, reference"
    title = "The program" if subject.lines else subject.name
    lines = [f'"""{title} is right on many more inputs"""', f"{names} = inputs", *_body(pool)]
    return (
        f"@settings(max_examples={pool.size})\n"
        f"@given(inputs={pool.fair.space.function_name}())\n"
        f"def {test_name(pool)}({fixtures}, inputs):\n" + "".join(f"    {line}\n" for line in lines)
    )


def _body(pool: InputPool) -> Iterator[str]:
    fair, subject = pool.fair, pool.subject
    by_place = [variable(name) for name in subject.positional]
    by_name = [name for name in subject.parameters if name not in subject.positional]
    reference = f"reference.{subject.name}"
    call = f"{reference}({', '.join([*by_place, *(f'{n}={variable(n)}' for n in by_name)])})"
    if subject.lines:
        call = f"reference_program(stdin={subject.lines.code}).prints"
    for name in fair.ties_in:
        own, flags = variable(name), ", words=True" * fair.space.is_of_words(name)
        flags += ", any_order=True" * fair.likeness.any_order
        yield f"if order_matters(lambda {own}: {call}, {own}{flags}):"
        yield "    return  # the task doesn't say how to break a tie"
    if own := fair.choice_in and variable(fair.choice_in):
        flags = ", places=True" * fair.gives_places
        yield f"if choice_matters(lambda {own}: {call}, {own}{flags}):"
        yield "    return  # the task doesn't say which of several to take"
    if fair.commonest_of:
        yield f"items = list({fair.space.items_source(fair.commonest_of)})"
        yield "most = max(map(items.count, items), default=0)"
        yield "if sum(items.count(item) == most for item in items) > most:"
        yield "    return  # the task doesn't say which of the commonest to take"
    if subject.lines:
        yield f"typed = {subject.lines.code}"
        yield "assert_agrees("
        yield "    lambda: program(stdin=typed).prints,"
        yield "    lambda: reference_program(stdin=typed).prints,"
        yield ")"
        return
    keywords = ", ".join(f"{name!r}: {variable(name)}" for name in by_name)
    places = [
        n for n, name in enumerate([*subject.positional, *by_name]) if name not in fair.spared
    ]
    options = {
        "keywords": by_name and f"{{{keywords}}}",
        "raises": sorted(fair.raises),
        "skip_none": not fair.gives_none,
        "in_place": places if fair.spared else fair.likeness.in_place,
        "tolerance": fair.likeness.tolerance,
        "any_order": fair.likeness.any_order,
    }
    given = [f"{key}={value}" for key, value in options.items() if value]
    yield f"assert_agrees({', '.join([f'solution.{subject.name}', reference, *by_place, *given])})"
