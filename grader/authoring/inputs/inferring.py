"""Deciding which inputs are fair.

Every fact that held in the examples is kept, unless the reference shows that it is an accident of
theirs. To see that, inputs that break the fact are tried on it. Where it is unsure, the fact stays.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from grader.authoring.inputs.facts import Fact, items_of
from grader.authoring.inputs.in_child import source_of
from grader.authoring.inputs.literals import is_number, parts_in, read_literal
from grader.authoring.inputs.shapes import Collection
from grader.authoring.inputs.space import InputSpace
from grader.authoring.inputs.subjects import Subject, Trial
from grader.authoring.inputs.trials import Likeness, TrialReply, TrialRunner
from grader.checks.properties.agreeing import picked, rotations, two_orders

PROPERTY_SIZE, PROGRAM_PROPERTY_SIZE = 300, 60  # examples
_SAMPLE = 50
_PLAIN_NUMBERS = re.compile(
    r"(l|ls|lst|list|seq|sequence|arr|array|[a-z]s?|nums?|numbers?|values?|items|ints|data)_?\d?"
)
_LOWER = re.compile(r"lo|min|start|begin|first|left|from", re.I)
_UPPER = re.compile(r"hi|max|stop|end|last|right|up|^to$", re.I)
_NO_REPEATS = "(no|without) (dup|repe)|no two|(are|all|of) (distinct|different|unique)"
_IN_PLACE = r"in.place|mutat|modif|removes? .* from|pops?\b|updat"
_UNCHANGED = r"(not|never|n't|without) (be )?(modif|chang|mutat|alter)|unchanged"


@dataclass(frozen=True, kw_only=True)
class FairInputs:
    """The inputs on which an answer may be held to the reference, and what is compared."""

    space: InputSpace
    raises: frozenset[str]  # what the reference raises on purpose
    gives_none: bool  # None is an answer, and not a sign of an input that nobody thought of
    likeness: Likeness
    spared: tuple[str, ...] = ()  # what an in-place reference only reads, and an answer may use up
    ties_in: tuple[str, ...] = ()  # parameters whose order only ever breaks a tie
    commonest_of: str = ""  # the parameter whose commonest item is the answer
    choice_in: str = ""  # the parameter from which the answer is picked, where others would do too
    gives_places: bool = False  # of those items

    @property
    def subject(self) -> Subject:
        return self.space.subject

    def is_answer(self, reply: TrialReply) -> bool:
        """Return whether this reply of the reference is one that a case can ask for."""
        if reply.kind != "value":
            return reply.exception in self.raises
        return reply.value is not ... and (reply.text != "None" or self.gives_none)

    def answers(self, reference: TrialRunner, trials: Sequence[Trial]) -> dict[Trial, TrialReply]:
        """Return the reference's answers to those of the trials that it has one for."""
        replies = reference.replies(sorted(trials, key=lambda trial: trial.size))
        return {trial: reply for trial, reply in replies.items() if self.is_answer(reply)}

    def ties(self, reference: TrialRunner, trials: Sequence[Trial]) -> set[Trial]:
        """Return those of the trials in which the reference has to break a tie."""
        found = {t for name in self.ties_in for t in self.order_matters(reference, trials, name)}
        if self.choice_in:
            found |= {trial for trial, each in self.picks(reference, trials).items() if each[1:]}
        for trial in trials if self.commonest_of else ():
            items = items_of(self.commonest_of, trial.arguments, self.space.shapes)
            found |= {trial} if len({*map(repr, _commonest(items))}) > 1 else set()
        return found

    def picks(self, reference: TrialRunner, trials: Sequence[Trial]) -> dict[Trial, list[str]]:
        """Return the different picks that the reference makes as `choice_in` is rotated."""
        name, make = self.choice_in, self.subject.trial
        turned = {
            trial: [
                make(trial.arguments | {name: each}) for each in rotations(trial.arguments[name])
            ]
            for trial in trials
        }
        replies = reference.replies([each for some in turned.values() for each in some])

        def pick(trial: Trial) -> str:
            result = replies[trial].value if trial in replies else ...
            return picked(result, trial.arguments[name], self.gives_places)

        return {trial: sorted({*map(pick, some)}) for trial, some in turned.items()}

    def order_matters(
        self, reference: TrialRunner, trials: Sequence[Trial], name: str
    ) -> list[Trial]:
        """Return those of the trials whose result depends on the order of one argument's items."""
        pairs = {
            trial: [
                self.subject.trial(trial.arguments | {name: order})
                for order in two_orders(trial.arguments[name], self.space.is_of_words(name))
            ]
            for trial in trials
        }
        replies = reference.replies([each for pair in pairs.values() for each in pair])
        # An argument that is left alone must be compared with one that is changed into its like.
        replies = {
            trial: reply._replace(after=reply.after or source_of([*trial.arguments.values()]))
            for trial, reply in replies.items()
        }
        differs = replace(self.likeness, keeps_arguments=False).differs
        return [
            trial
            for trial, (one, other) in pairs.items()
            if not (one in replies and other in replies) or differs(replies[one], replies[other])
        ]

    def in_words(self) -> Iterator[str]:
        yield from self.space.in_words()
        if self.ties_in or self.commonest_of or self.choice_in:
            yield "An input with a tie is left out, since no example says how to break one."
        if self.raises:
            names = " or ".join(sorted(self.raises))
            yield f"Where the reference raises {names}, an answer must too."
        if self.likeness.in_place:
            yield "An answer must change its arguments as the reference does."
        yield from (f"What is left of `{name}` is not checked." for name in self.spared)
        if self.likeness.any_order:
            yield "The result may be in any order."

    def wider(self) -> Iterator[tuple[str, InputSpace]]:
        """Yield doubtful spaces, for which a class may vouch, each with what is new in it."""
        facts, says = self.space.facts, self.subject.clues.says
        repeats = [fact for fact in facts if fact.kind == "distinct"]
        if repeats and not says(_NO_REPEATS):
            yield "repeats", self.space.without(*repeats)
        flat = [n for n, shape in self.space.shapes.items() if not getattr(shape, "fields", True)]
        plain = [name for name in flat if _PLAIN_NUMBERS.fullmatch(name)]
        signs = [f for f in facts if f.kind in ("positive", "not_negative") and f.name in plain]
        if signs and not says("positive|(non|not|no|never).?negative|natural"):
            yield "negative numbers", self.space.without(*signs)

    def refusals(self, reference: TrialRunner) -> dict[Trial, TrialReply]:
        """Return near misses of the examples that the reference refuses on purpose."""
        replies = reference.replies(self.near_misses() if self.raises else [])
        return {trial: reply for trial, reply in replies.items() if reply.exception in self.raises}

    def near_misses(self) -> list[Trial]:
        """Return the examples, each with one argument spoilt, from the smallest up."""
        subject = self.subject
        trials = {
            subject.trial(example | {name: spoilt})
            for example in subject.examples[:5]
            for name, value in example.items()
            for spoilt in _spoilt(value, [c for c in subject.clues.constants(name) if is_number(c)])
        }
        return sorted(trials, key=lambda trial: trial.size)


def fair_inputs(subject: Subject, reference: TrialRunner, keeps_arguments: bool) -> FairInputs:
    """Work out what is fair for a subject, by trying its reference."""
    clues, space = subject.clues, InputSpace.narrowest(subject)
    shown = reference.replies([subject.trial(each) for each in subject.examples]).values()
    sample = [*shown, *reference.replies(space.draw(_SAMPLE)).values()]
    values = [reply for reply in sample if reply.kind == "value"]
    is_silent = all(reply.text == "None" for reply in values)
    is_asked_for = clues.says(_IN_PLACE) and not clues.says(_UNCHANGED)
    in_place = any(reply.after for reply in values) and (is_silent or is_asked_for)
    is_shown = not subject.is_guessed and any(reply.text == "None" for reply in shown)
    fair = FairInputs(
        space=space,
        raises=frozenset(() if subject.lines else clues.raises),
        gives_none=in_place or clues.returns_none or is_shown,
        likeness=Likeness(
            tolerance=getattr(subject.like, "tolerance", None),
            any_order=bool(getattr(subject.like, "any_order", False)),
            in_place=in_place,
            keeps_arguments=keeps_arguments,
        ),
    )
    for fact in space.facts:
        if _Experiment(fair, fact, reference).shows_an_accident():
            fair = replace(fair, space=fair.space.without(fact))
    if in_place and not (keeps_arguments or forbids_changes(subject)):
        fair = replace(fair, spared=_only_read(fair, reference))
    return _with_ties(fair, reference)


def _only_read(fair: FairInputs, reference: TrialRunner) -> tuple[str, ...]:
    """Return the lists, dicts and sets that the reference never changes."""
    subject, changed = fair.subject, set[str]()
    trials = [*map(subject.trial, subject.examples), *fair.space.draw(2 * _SAMPLE)]
    for trial, reply in fair.answers(reference, trials).items():
        with suppress(ValueError):
            after = read_literal(reply.after)
            pairs = zip(trial.arguments.items(), after, strict=True)
            changed |= {name for (name, old), new in pairs if old != new}
    mutable = (n for n, v in subject.examples[0].items() if isinstance(v, list | dict | set))
    return tuple(name for name in mutable if changed and name not in changed)


def forbids_changes(subject: Subject) -> bool:
    """Return whether a function's own words say that it leaves its arguments as they are."""
    return subject.clues.says(_UNCHANGED)


class _Experiment:
    """The reference, tried without one fact."""

    def __init__(self, fair: FairInputs, fact: Fact, reference: TrialRunner) -> None:
        self._fair, self._fact, self._reference = fair, fact, reference
        self._space, self._subject, self._clues = fair.space, fair.subject, fair.subject.clues
        self._name, self._shape = fact.name, fair.space.shapes[fact.name]

    def shows_an_accident(self) -> bool:
        fact, clues, name = self._fact, self._clues, self._name
        match fact.kind:
            case "small":
                return all(reply.kind in ("value", "raises") for reply in self._breaking.values())
            case "modest":
                return self._may_be_large()
            case "several":
                return self._is_handled and self._still_picks
            case "filled":
                return self._may_be_empty()
            case "same_length":
                return self._is_always_handled and not clues.calls("zip", "map")
            case "square":
                return self._is_always_handled and not clues.says("square|diagonal|trace|n ?x ?n")
            case "sorted" | "descending":
                return self._may_be_unsorted()
            case "distinct":
                return self._may_repeat()
            case "positive":
                return self._may_be_zero()
            case "not_negative":
                is_plain = (
                    self._subject.is_guessed and self._is_flat and _PLAIN_NUMBERS.fullmatch(name)
                )
                is_meant = is_plain or clues.has_branch_for(name, -1)
                return bool(is_meant) and not self._space.has("positive", name) and self._is_handled
            case "within_length":
                return clues.compares(name, fact.other)
            case "date":
                return bool(self._fair.raises) or self._is_a_test
            case "among":
                return self._is_handled or bool(self._space.has("within_length", name))
        return self._may_be_in_any_order()

    @cached_property
    def _tried(self) -> dict[Trial, TrialReply]:
        trials = self._space.without(self._fact).draw(_SAMPLE)
        return self._reference.replies(sorted(trials, key=lambda trial: trial.size), most_faults=1)

    @cached_property
    def _breaking(self) -> dict[Trial, TrialReply]:
        shapes, tried = self._space.shapes, self._tried.items()
        return {t: reply for t, reply in tried if not self._fact.holds(t.arguments, shapes)}

    @cached_property
    def _keeping(self) -> dict[Trial, TrialReply]:
        tried = self._tried.items()
        return {t: r for t, r in tried if t not in self._breaking and r.kind == "value"}

    @cached_property
    def _handled(self) -> list[bool]:
        return [self._fair.is_answer(reply) for reply in self._breaking.values()]

    @property
    def _is_handled(self) -> bool:
        has_hung = any(reply.kind == "fault" for reply in self._breaking.values())
        return 2 * sum(self._handled) > len(self._handled) and not has_hung

    @property
    def _is_always_handled(self) -> bool:
        return self._is_handled and all(self._handled)

    @property
    def _is_a_test(self) -> bool:
        """Return whether it answers yes or no, and always no to an input that breaks the fact."""
        return {reply.text for reply in self._breaking.values()} == {"False"}

    @property
    def _is_flat(self) -> bool:
        return isinstance(self._shape, Collection) and not self._shape.fields

    def _picks(self, replies: dict[Trial, TrialReply]) -> bool:
        """Return whether each result is one of the argument's items, or a part of one."""
        shapes = self._space.shapes
        return all(
            any(
                reply.text == repr(part)
                for part in parts_in(items_of(self._name, t.arguments, shapes))
            )
            and not isinstance(reply.value, list)
            for t, reply in replies.items()
            if reply.kind == "value" and reply.text != "None"
        )

    @property
    def _still_picks(self) -> bool:
        """Return false where a function that picks an item has none to pick, and makes one up."""
        usual = {  # among equal items, there may be no second one to pick
            trial: reply
            for trial, reply in self._keeping.items()
            if len({*map(repr, items_of(self._name, trial.arguments, self._space.shapes))}) > 1
        }
        is_picker = len({reply.text for reply in usual.values()}) > 2
        return not (is_picker and self._picks(usual)) or self._picks(self._breaking)

    def _may_be_large(self) -> bool:
        """Return whether it is arithmetic on plain numbers, whose results stay below them."""
        example = self._subject.examples[0]
        is_plain = all(type(v) is int and _PLAIN_NUMBERS.fullmatch(n) for n, v in example.items())
        has_limits = any(is_number(each) and each > 3 for each in self._clues.constants(self._name))
        if not is_plain or has_limits or self._space.has("small", self._name):
            return False
        return self._is_always_handled and all(
            isinstance(part, int) and part <= max(*trial.arguments.values(), 1)
            for trial, reply in self._breaking.items()
            for part in (reply.value if isinstance(reply.value, list | tuple) else [reply.value])
        )

    def _may_be_empty(self) -> bool:
        clues, name = self._clues, self._name
        if clues.says("non.?empty|(not|never) (be )?empty|at least one") or self._space.has(
            "several", name
        ):
            return False
        is_meant = clues.says("empty") or clues.has_branch_for_empty(name)
        is_needed = any(f.kind == "among" and f.other == name for f in self._space.facts)
        is_odd = bool(self._subject.lines or getattr(self._shape, "width", ""))
        return (
            not is_needed and self._is_handled and (is_meant or (self._still_picks and not is_odd))
        )

    @cached_property
    def _is_order_free(self) -> bool:
        if not _can_be_reordered(self._subject, self._name):
            return False
        trials = [trial for trial, reply in self._tried.items() if self._fair.is_answer(reply)]
        return self._is_handled and not self._fair.order_matters(
            self._reference, trials, self._name
        )

    def _may_be_unsorted(self) -> bool:
        lists = [items_of(self._name, each, self._space.shapes) for each in self._subject.examples]
        is_plain_to_see = (
            sum(len(each[1:]) for each in lists) >= 6 and len(self._subject.parameters) > 1
        )
        is_said = self._clues.says("sorted|ordered|ascending|descending|[id].?creasing|binary")
        return not (is_said or is_plain_to_see or "sort" in self._name) and self._is_order_free

    def _may_repeat(self) -> bool:
        """Return whether repeats raise no question: no order decides, and no one item is picked."""
        column = self._fact.column
        if self._clues.says(_NO_REPEATS) or self._is_used_as_a_set:
            return False
        if self._is_flat and self._gives_plain_lists:
            return True
        if (column is None and not self._is_flat) or not self._is_order_free:
            return False
        if column is None:
            return not self._picks(self._keeping)
        items = [
            i for e in self._subject.examples for i in items_of(self._name, e, self._space.shapes)
        ]
        has_a_rank = any(is_number(part) for part in parts_in(items))
        is_a_name = has_a_rank and not any(is_number(item[column]) for item in items)
        is_a_sum = all(isinstance(reply.value, int | float) for reply in self._keeping.values())
        return is_a_name or (is_a_sum and not self._picks(self._keeping))

    @property
    def _is_used_as_a_set(self) -> bool:
        """Return whether it is matched against another list, where a repeat may count or not."""
        lists = {n for n, shape in self._space.shapes.items() if getattr(shape, "has_order", False)}
        others = lists - {self._name}
        return self._is_flat and any(
            self._clues.calls("set") or self._clues.compares(self._name, each) for each in others
        )

    @property
    def _gives_plain_lists(self) -> bool:
        """Return whether it turns its one list into another, but not of places in the first."""
        if sum(isinstance(shape, Collection) for shape in self._space.shapes.values()) > 1:
            return False
        are_places = []
        for trial, reply in self._keeping.items():
            given = items_of(self._name, trial.arguments, self._space.shapes)
            result = given if reply.text == "None" and self._fair.likeness.in_place else reply.value
            if not isinstance(result, list | tuple) or any(
                isinstance(x, list | tuple) for x in result
            ):
                return False
            are_places.append(all(each in range(-1, len(given) + 1) for each in result))
        return self._is_handled and not all(are_places)

    def _may_be_zero(self) -> bool:
        name = self._name
        if self._clues.says("positive") and not self._clues.has_branch_for(name, -1):
            return False
        if self._space.has("within_length", name) and not self._is_sought:
            given = {repr(v) for trial in self._breaking for v in trial.arguments.values()} - {"0"}
            nothing = {"[]", "()", "''", "{}", "set()", *given}
            return self._is_handled and all(r.text in nothing for r in self._breaking.values())
        is_meant = self._is_flat or self._is_sought or self._clues.has_branch_for(name, 0)
        return is_meant and self._is_handled

    @property
    def _is_sought(self) -> bool:
        lists = [n for n, shape in self._space.shapes.items() if isinstance(shape, Collection)]
        return any(
            self._clues.compares(self._name, other) for other in lists if other != self._name
        )

    def _may_be_in_any_order(self) -> bool:
        """Return whether it is an accident that one number was never above another."""
        name, other = self._name, self._fact.other
        if _LOWER.search(name) and _UPPER.search(other):
            return False
        if self._subject.is_guessed or self._clues.compares(name, other):
            return self._is_handled
        swapped = {
            self._subject.trial(
                t.arguments | {name: t.arguments[other], other: t.arguments[name]}
            ): r
            for t, r in self._keeping.items()
        }
        replies = self._reference.replies(list(swapped))
        if not any(
            self._fair.likeness.differs(swapped[trial], reply) for trial, reply in replies.items()
        ):
            return True
        # A reference that was not made for such inputs tends to give them all one answer.
        results = {reply.text for reply in self._breaking.values()}
        return self._is_always_handled and len(results) > 3 and not self._goes_negative

    @property
    def _goes_negative(self) -> bool:
        def has_negatives(replies: dict[Trial, TrialReply]) -> bool:
            return any("-" in reply.text for reply in replies.values())

        return has_negatives(self._breaking) and not has_negatives(self._keeping)


def _with_ties(fair: FairInputs, reference: TrialRunner) -> FairInputs:
    """Note the parameters in which the reference breaks ties that the task has not settled."""
    subject, space = fair.subject, fair.space
    if subject.clues.says(r"ties?\b|tied|first|last|earli|stable|leftmost|(same|original) order"):
        return fair
    examples = [subject.trial(each) for each in subject.examples]
    loosest = space.without(*(fact for fact in space.facts if fact.kind == "distinct"))
    answers = fair.answers(reference, loosest.draw(2 * _SAMPLE))
    trials = list(answers)
    for name, shape in space.shapes.items():
        is_ordered = space.has("sorted", name) or space.has("descending", name)
        if is_ordered or not isinstance(shape, Collection) or not _can_be_reordered(subject, name):
            continue
        shown = [items_of(name, each, space.shapes) for each in subject.examples]
        lists = {trial: items_of(name, trial.arguments, space.shapes) for trial in trials}
        mixed = [trial for trial in trials if len({*map(repr, lists[trial])}) > 1]
        is_a_mode = all(answers[t].text in map(repr, _commonest(lists[t])) for t in mixed)
        if len(mixed) > 10 and is_a_mode:
            is_settled = any(len({*map(repr, _commonest(each))}) > 1 for each in shown)
            return (
                fair if is_settled and not subject.is_guessed else replace(fair, commonest_of=name)
            )
        is_telling = any(len({*map(repr, each)}) > 1 for each in shown)
        is_settled = not subject.is_guessed and bool(fair.order_matters(reference, examples, name))
        matters = (
            fair.order_matters(reference, mixed, name) if is_telling and not is_settled else []
        )
        if 0 < len(matters) < 0.75 * len(mixed) and _gives_items(matters, answers):
            fair = replace(fair, ties_in=(*fair.ties_in, name))
        elif isinstance(subject.examples[0][name], list | tuple):
            fair = _with_choice(fair, reference, name)
    return fair


def _with_choice(fair: FairInputs, reference: TrialRunner, name: str) -> FairInputs:
    """Note it if each example has just one item or pair to pick, but other inputs have several."""
    examples = [fair.subject.trial(each) for each in fair.subject.examples]
    for gives_places in (True, False):
        tried = replace(fair, choice_in=name, gives_places=gives_places)
        shown = tried.picks(reference, examples).values()
        if all(len(each) < 2 for each in shown) and any(map(any, shown)):
            trials = [*fair.answers(reference, fair.space.draw(PROPERTY_SIZE))]
            several = [each for each in tried.picks(reference, trials).values() if each[1:]]
            return tried if 0 < len(several) < 0.75 * len(trials) else fair
    return fair


def _gives_items(trials: list[Trial], answers: dict[Trial, TrialReply]) -> bool:
    """Return whether the results may be choices among items, as a yes or a no never is."""
    return not any(isinstance(answers[trial].value, bool) for trial in trials)


def _can_be_reordered(subject: Subject, name: str) -> bool:
    return all(isinstance(each[name], list | tuple | dict | str) for each in subject.examples)


def _commonest(items: list[Any]) -> list[Any]:
    most = max(map(items.count, items), default=0)
    return [item for item in items if items.count(item) == most]


def _spoilt(value: Any, limits: list[Any]) -> Iterator[Any]:
    """Yield values that a careful function might refuse in place of this one."""
    if is_number(value):
        yield from map(type(value), [0, -1, -value, value + 1, 10 * value + 10, *limits])
    elif isinstance(value, str):
        yield from ["", value[:-1], f"{value}?", "?"]
    elif isinstance(value, list | tuple):
        yield from [
            value[:0],
            value[:1],
            value[:-1],
            value[::-1],
            type(value)([*value, *value[-1:]]),
        ]
        for last in _spoilt(value[-1], limits) if value else ():
            yield type(value)([*value[:-1], last])
    elif isinstance(value, dict | set):
        yield type(value)()
