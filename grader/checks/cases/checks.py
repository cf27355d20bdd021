"""Making a check of a call or a variable."""

from grader.checks import Check, entry_options
from grader.checks.cases.variables import VariableCase
from grader.exercise import Case
from grader.storage import digest
from grader.values import holds_built, wire
from grader.values.hashes import content_hash

KIND = "case"


def builds(case: Case | VariableCase) -> bool:
    """Whether a case has a `!build`, which takes the author's provided.py."""
    return holds_built([case.entry.expect, case.entry.input if isinstance(case, Case) else None])


def runs_authors_code(case: Case | VariableCase) -> bool:
    return bool(case.entry.compare) or builds(case)


def case_check(case: Case) -> Check:
    """Return the check that makes this call."""
    entry = case.entry
    call = case.function, wire.flatten([case.args, case.kwargs])
    rules = entry.tolerance, entry.any_order, entry.compare and (entry.compare, list(entry.input))
    expectation = entry.raises, None if entry.raises else wire.flatten(entry.expect)
    return Check(
        id=entry.name,
        name=entry.name,
        kind=KIND,
        hidden=case.hidden,
        options=entry_options(entry),
        spec=case,
        content=digest(call, expectation, rules),
        runs_authors_code=runs_authors_code(case),
        function=case.function,
        expected=entry.raises or content_hash(entry.expect),
        why=entry.why.strip() or None,
    )


def variable_check(case: VariableCase) -> Check:
    """Return the check that reads this variable."""
    entry = case.entry
    rules = entry.tolerance, entry.any_order, entry.compare
    return Check(
        id=entry.name,
        name=entry.name,
        kind=KIND,
        hidden=case.hidden,
        options=entry_options(entry),
        spec=case,
        content=digest(entry.variable, wire.flatten(entry.expect), rules),
        runs_authors_code=runs_authors_code(case),
        subject=entry.variable,
        why=entry.why.strip() or None,
    )
