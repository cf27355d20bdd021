"""Writing an exercise from a solution.

It is put together in a temporary course, where the solution runs confined as its reference. Only a
finished exercise is copied into the author's course.
"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from grader.authoring.from_solution.examples import ExampleCall, ExampleReader
from grader.authoring.from_solution.hints import examples_from_hints
from grader.authoring.from_solution.readme import readme
from grader.authoring.from_solution.solution import SolutionFile
from grader.authoring.inputs.cases import FROM_REFERENCE, DraftCase
from grader.authoring.inputs.inferring import forbids_changes
from grader.authoring.inputs.pool import InputPool, RightAnswers
from grader.authoring.inputs.subjects import (
    Subject,
    Trial,
    function_subject,
    program_subject,
    sharing_texts,
)
from grader.authoring.inputs.trials import Likeness, TrialReply, TrialRunner
from grader.authoring.mutants.slips import SLIP_KINDS
from grader.authoring.new import check_name, refuse_existing, title_for
from grader.authoring.strengthen.property_file import property_source
from grader.authoring.strengthen.strengthening import Proposal, cases_against, cases_text
from grader.authoring.strengthen.terminal import assumption_lines, wrapped
from grader.authoring.verify.mutation import surviving_mutants
from grader.checks.programs.entry import RunEntry
from grader.course import load_exercise
from grader.engine.cache import MemoryCache
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import CaseEntry, Exercise, layout
from grader.local import open_grader, policy_for
from grader.sandbox.operations.programs import PROGRAM
from grader.storage import write_files
from grader.text import count, printable
from grader.workers import Progress

_LEAST_HIDDEN = 3  # cases for each function, so that the smallest inputs earn points of their own
_EXACT = Likeness(tolerance=None, any_order=False, in_place=False, keeps_arguments=False)


def exercise_from(
    root: Path, name: str, path: Path, examples: Sequence[str], progress: Progress
) -> tuple[list[Path], list[str]]:
    """Write a new exercise into a course. Return its files, and lines that say what was assumed."""
    check_name(name)
    refuse_existing(root, name)
    with TemporaryDirectory() as folder:
        draft = _Draft(Path(folder).resolve(), name, SolutionFile(path), progress)
        draft.choose_examples(examples)
        exercise = draft.start()
        policy = policy_for(exercise, nearby=[root, path.parent])
        with (
            open_grader(exercise, policy, cache=MemoryCache()) as grader,
            RightAnswers(grader) as right,
        ):
            report = draft.finish(grader, right)
    write_files(draft.files, root)
    return [root / file for file in sorted(draft.files)], report


class _Draft:
    """The exercise, while it is being written."""

    def __init__(self, root: Path, name: str, solution: SolutionFile, progress: Progress) -> None:
        self._root, self._name, self._solution, self._progress = root, name, solution, progress
        self.files: dict[str, bytes] = {}
        self._notes: list[str] = []
        self._calls: dict[str, list[ExampleCall]] = {}  # by graded function
        self._guessed: set[str] = set()
        self._typed: list[str] = []  # the examples of a program

    def choose_examples(self, given: Sequence[str]) -> None:
        """Decide what students write: the functions that have examples, or else a program."""
        solution, reader = self._solution, ExampleReader(self._solution)
        if solution.reads_input and given and not any(map(reader.is_a_call, given)):
            self._typed = [each.replace("\\n", "\n").removesuffix("\n") + "\n" for each in given]
            solution.refuse_leaks([PROGRAM])
            return
        calls = [*reader.in_doctests(), *reader.typed(given)]
        solution.provide({name for call in calls for name in call.made_with})
        self._notes += reader.notes
        for name, function in solution.functions.items():
            own = [call for call in calls if call.function == name]
            is_wanted = solution.is_for_students(name) and not name.startswith("_")
            if any(call.is_typed for call in own) or (own and is_wanted):
                self._calls[name] = own
            elif is_wanted and not solution.is_helper(name):
                self._guess_examples(function, calls)
        solution.refuse_leaks(self._calls)
        if not self._calls:
            raise UsageError(_no_examples(solution, self._notes))

    def _guess_examples(self, function: ast.FunctionDef, calls: list[ExampleCall]) -> None:
        """Take a function's examples from its hints, or from parameters of the same names."""
        name, wanted = function.name, [each.arg for each in function.args.args]
        made_up = [
            each for each in examples_from_hints(function, self._solution.definitions) if each
        ]
        shared = [c.arguments for c in calls if wanted and set(wanted) <= c.arguments.keys()]
        if examples := [{key: each[key] for key in wanted} for each in shared] or made_up:
            self._calls[name] = [ExampleCall(name, arguments) for arguments in examples]
            self._guessed.add(name)
            source = "the other functions' examples" if shared else "its type hints alone"
            self._notes.append(f"The inputs of {name} are guessed from {source}.")
        else:
            self._notes.append(f"{name} is not graded. To grade it, give an --example of it.")

    def start(self) -> Exercise:
        """Write the files that need nothing to be run, and return the exercise so far."""
        solution, name = self._solution, self._name
        self._write(f"exercises/{name}/{name}.py", solution.stub(self._calls))
        self._write(f"solutions/{name}/reference.py", solution.reference())
        if provided := solution.provided():
            self._write(f"exercises/{name}/{layout.PROVIDED}", provided)
            self._notes.append(
                f"Students are given {layout.PROVIDED}. See that it holds no answer."
            )
        return self._configure()

    def finish(self, grader: Grader, right: RightAnswers) -> list[str]:
        """Write the checks, and return the lines that describe them."""
        exercise, name = grader.exercise, self._name
        assert grader.reference
        with TrialRunner(grader, grader.reference, exercise.settings.limits.seconds) as patient:
            shown = dict(self._tried_examples(exercise, patient))
        subjects = sharing_texts([subject for subject, _ in shown.values()])
        pools: list[InputPool] = []
        for subject in subjects:
            self._progress(len(pools), len(subjects))
            pools.append(_usable(right.pool_for(subject, series=1 if subjects[1:] else 2)))
        if all(map(_leaves_arguments, pools)) and any(map(forbids_changes, subjects)):
            exercise = self._configure(keep_arguments=True)
            for pool in pools:
                pool.fair = replace(
                    pool.fair, likeness=replace(pool.fair.likeness, keeps_arguments=True)
                )
        visible = [
            case for p in pools for case in self._visible(exercise, p, shown[p.subject.name][1])
        ]
        self._write(f"exercises/{name}/README.md", readme(exercise, self._solution, visible))
        items = (case.text(f"Example {n}", self._why(case)) for n, case in enumerate(visible, 1))
        self._write(f"exercises/{name}/{layout.CASES}", "\n".join(items))
        summary = self._write_hidden(grader, pools, {case.trial for case in visible})
        notes = [wrapped(f"Note: {note}") for note in self._notes]
        return [*assumption_lines(pools), *summary, *notes, ""]

    def _tried_examples(
        self, exercise: Exercise, reference: TrialRunner
    ) -> Iterator[tuple[str, tuple[Subject, dict[Trial, TrialReply]]]]:
        """Yield each subject with the solution's replies to its examples, which must be fit."""
        if self._typed:
            subject = program_subject(exercise, self._typed, RunEntry(name=""))
            replies = reference.replies([Trial(subject.name, each) for each in self._typed])
            for trial, reply in replies.items():
                _refuse_unless(reply.kind == "value", trial, reply)
            yield subject.name, (subject, replies)
        for function, calls in self._calls.items():
            like, replies, returning = CaseEntry(name=""), {}, []
            for call in calls:
                alone = function_subject(exercise, function, [call.arguments], like)
                reply = reference.reply(trial := alone.trial(alone.examples[0]))
                if function not in self._guessed:
                    _check_example(call, alone, trial, reply)
                replies[trial] = reply
                returning += [call.arguments] if reply.kind == "value" else []
            if not returning:
                raise UsageError(f"Give an --example on which {function} returns a value.")
            subject = function_subject(exercise, function, returning, like)
            any_order = subject.clues.returns_a_sets_order or subject.clues.says("any order")
            if any_order or any(call.is_sorted_first for call in calls):
                like = CaseEntry(name="", any_order=True)
            yield (
                function,
                (replace(subject, like=like, is_guessed=function in self._guessed), replies),
            )

    def _visible(
        self, exercise: Exercise, pool: InputPool, shown: dict[Trial, TrialReply]
    ) -> list[DraftCase]:
        """Return the examples as cases, and one for each exception that they fail to show."""
        if pool.subject.is_guessed:
            shown = {trial: pool.answers[trial] for trial in pool.samples(4)[-3:]}
        for trial, reply in pool.answers.items():
            if reply.kind == "raises" and reply.exception not in {
                r.exception for r in shown.values()
            }:
                shown = shown | {trial: reply}
        return [DraftCase(exercise, pool.fair, trial, reply) for trial, reply in shown.items()]

    def _why(self, case: DraftCase) -> str:
        for call in self._calls.get(case.trial.function, ()):
            if (call.shown or call.exception) and call.arguments == case.trial.arguments:
                return "It is an example in the docstring."
        return FROM_REFERENCE

    def _write_hidden(self, grader: Grader, pools: list[InputPool], taken: set[Trial]) -> list[str]:
        """Write the hidden cases, the property and mutants.yaml, and say what they catch."""
        hidden = f"hidden_tests/{self._name}"
        with self._reloaded(grader) as current:
            mutants = list(surviving_mutants(current))
            wrong = {mutant.name: code for mutant, code in mutants if code}
            proposals = cases_against(current, pools, wrong, self._progress)
            proposals += [*_edge_cases(current.exercise, pools, proposals, taken)]
            if proposals:
                self._write(
                    f"{hidden}/{layout.CASES}", cases_text(current.exercise, proposals, "mutant")
                )
        if varied := [pool for pool in pools if pool.subject.parameters]:
            self._write(f"{hidden}/{layout.PROPERTIES}", property_source(varied))
        with self._reloaded(grader) as current:
            alike = [mutant.name for mutant, code in surviving_mutants(current, wrong) if code]
        tried = count(sum(len(pool.answers) for pool in pools), "input")
        why = f"It is like the reference on {tried} of the kinds that properties.py allows."
        settings: dict[str, Any] = {"also_count": list(SLIP_KINDS)}
        settings |= (
            {"equivalent": [{"mutant": name, "why": why} for name in alike]} if alike else {}
        )
        self._write(f"solutions/{self._name}/mutants.yaml", _yaml(settings))
        summary = (
            f"{count(len(taken), 'visible case')} and the hidden checks "
            f"catch {len(mutants) - len(alike)} of {count(len(mutants), 'mutant')}."
        )
        if alike:
            summary += (
                " No such input tells the rest from your solution, so they are listed as "
                "equivalent. If one is wrong, start again with an --example that shows it:"
            )
        return [wrapped(summary), *(printable(f"  {name}", 200) for name in alike)]

    @contextmanager
    def _reloaded(self, grader: Grader) -> Iterator[Grader]:
        exercise = load_exercise(grader.exercise.folder)
        with closing(Grader(exercise, grader.sandbox, cache=MemoryCache())) as current:
            yield current

    def _configure(self, **further: bool) -> Exercise:
        functions = list(self._calls)
        settings: dict[str, Any] = {"title": title_for(self._name)}
        if functions:
            settings["function"] = functions if functions[1:] else functions[0]
        self._write(f"exercises/{self._name}/exercise.yaml", _yaml(settings | further))
        return load_exercise(self._root / "exercises" / self._name)

    def _write(self, name: str, text: str) -> None:
        self.files[name] = text.encode(errors="backslashreplace")
        write_files({name: self.files[name]}, self._root)


def _yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=100)


def _no_examples(solution: SolutionFile, notes: list[str]) -> str:
    if solution.reads_input:
        return "Give what a user would type into the program, as in --example '3\\n4'."
    if not solution.functions:
        return (
            f"{solution.name} has no function to grade, and reads no input. "
            "For an exercise on a class, start from `--kind doctest`."
        )
    advice = (
        "Give about three calls, as in --example 'total([1, 2])', or add doctests or type hints."
    )
    return "\n".join([f"{solution.name} has no examples. {advice}", *notes])


def _check_example(call: ExampleCall, subject: Subject, trial: Trial, reply: TrialReply) -> None:
    """Raise a UsageError unless the solution answers an example, and as its doctest says."""
    if call.exception or call.shown:
        wanted = (
            TrialReply("raises", call.exception)
            if call.exception
            else TrialReply("value", call.shown or "")
        )
        is_printed = reply.text == "None" and subject.clues.calls("print")
        if _EXACT.differs(wanted, reply) and not is_printed:
            raise UsageError(
                f"The docstring and the solution disagree on {trial}.\n"
                f"  docstring  {wanted}\n  solution   {reply}\nCorrect one of them."
            )
    is_meant = bool(call.exception) or reply.exception in subject.clues.raises
    _refuse_unless(is_meant or reply.value is not ..., trial, reply)


def _refuse_unless(is_fit: bool, trial: Trial, reply: TrialReply) -> None:
    if not is_fit:
        what = f"it gives {reply}" if reply.kind in ("value", "unfit") else str(reply)
        what = f"it {what}" if reply.kind == "raises" else what
        raise UsageError(f"The solution has no answer for {trial}: {what.rstrip('.')}.")


def _usable(pool: InputPool) -> InputPool:
    """Return the pool, or raise a UsageError if its results would check nothing."""
    name, replies = pool.subject.name, pool.answers.values()
    if not replies:
        raise UsageError(f"{name} answers no input that is like its examples. Give other examples.")
    if not pool.fair.likeness.in_place and all(reply.text == "None" for reply in replies):
        raise UsageError(
            f"{name} returns nothing and changes no argument, so there is nothing to compare. "
            "Make it return its result. For a function that prints, start from `--kind doctest`."
        )
    return pool


def _leaves_arguments(pool: InputPool) -> bool:
    return not any(reply.after for reply in pool.answers.values())


def _edge_cases(
    exercise: Exercise, pools: list[InputPool], chosen: list[Proposal], taken: set[Trial]
) -> Iterator[Proposal]:
    """Yield cases of the smallest input and of larger ones, for a subject that has few."""
    for pool in pools:
        own = {each.case.trial for each in chosen if each.case.trial.function == pool.subject.name}
        smallest, *others = pool.samples(4) or [next(iter(pool.answers))]
        spare = [trial for trial in others[::-1] if trial not in taken | own]
        for trial in [smallest, *spare[: max(_LEAST_HIDDEN - len(own) - 1, 0)]]:
            if trial not in taken | own:
                yield Proposal(DraftCase(exercise, pool.fair, trial, pool.answers[trial]), set())
