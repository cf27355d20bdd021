"""Reading cases.yaml."""

import yaml
from msgspec import UNSET
from msgspec.structs import replace

from grader.course.exercise import Case, CaseEntry, Exercise, Signature
from grader.course.parameters import bind, misfit, signatures, untouched
from grader.course.yaml_files import Document, suggest
from grader.values import wire


def read_cases(exercise: Exercise, problems: list[str]) -> tuple[Case, ...]:
    # The student edits the stub in place and may rename its parameters, so it is asked last.
    released = exercise.release.signatures if exercise.release else {}
    sources = [released, signatures(exercise.reference), signatures(exercise.stub)]
    cases: list[Case] = []
    for hidden in (False, True):
        path = exercise.checks_folder(hidden) / "cases.yaml"
        if not path.is_file():
            continue
        document = Document(path, exercise.shown(path), problems)
        if not isinstance(document.root, yaml.SequenceNode):
            if document.root and document.root.value:
                document.complain(document.root, "expected a list. Start each case with `- name:`.")
            continue
        for node in document.root.value:
            if entry := document.read(node, CaseEntry):
                try:
                    cases.append(
                        _case(exercise, entry, sources, cases, hidden, document.place(node))
                    )
                except _Flaw as flaw:
                    document.complain(node, *flaw.args)
    return tuple(cases)


class _Flaw(Exception):
    """What is wrong with a case, and the key to point at."""


def _case(
    exercise: Exercise,
    entry: CaseEntry,
    sources: list[dict[str, Signature]],
    earlier: list[Case],
    hidden: bool,
    place: str,
) -> Case:
    function = _function(exercise, entry)
    if (entry.expect is UNSET) == (entry.raises is None):
        raise _Flaw("a case needs `expect` or `raises`, and not both.")
    try:
        wire.flatten([entry.input, None if entry.expect is UNSET else entry.expect])
    except wire.WireError as error:
        raise _Flaw(f"a value {error}.") from None
    known = [source[function] for source in sources if function in source]
    signature = next((s for s in known if not misfit(s, entry.input)), None)
    if signature is None:
        first = next((c.entry.input for c in earlier if c.function == function), entry.input)
        trusted = any(function in s for s in sources[:2]) or untouched(exercise.stub, function)
        if known and (trusted or set(first) != set(entry.input)):
            raise _Flaw(f"{function} {misfit(known[0], entry.input)}", "input")
        signature = Signature(tuple(first), (), ())  # renamed: only the cases know the order
    settings = exercise.settings
    any_order = settings.any_order if entry.any_order is None else entry.any_order
    entry = replace(entry, any_order=any_order, compare=entry.compare or settings.compare)
    return Case(entry, function, *bind(signature, entry.input), hidden, place)


def _function(exercise: Exercise, entry: CaseEntry) -> str:
    functions = list(exercise.functions)
    if not functions:
        raise _Flaw("cases need a function. Add `function: NAME` to exercise.yaml.")
    if entry.function is None and len(functions) > 1:
        raise _Flaw(f"add `function:` with one of {', '.join(functions)}.")
    if entry.function not in (None, *functions):
        problem = f"`{entry.function}` is not a function in exercise.yaml."
        raise _Flaw(f"{problem} {suggest(str(entry.function), functions)}", "function")
    return entry.function or functions[0]
