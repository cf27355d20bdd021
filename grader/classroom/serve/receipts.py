"""What a student is told of a hand-in. Every page and reply about one is made from this."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader.classroom.grading.messages import Graded
from grader.classroom.serve.queue import GradingQueue
from grader.classroom.serve.storage.hand_ins import HandIn, HandIns
from grader.classroom.serve.terms import Terms
from grader.classroom.storage.reports import unpack_result
from grader.report import Report
from grader.report.receipt import Receipt
from grader.report.redaction import hide_verdicts, redact, sum_up_hidden
from grader.text import count, points_text

# The cause of a fault is not passed on, since it may quote a hidden check.
_FAULT = (
    "It could not be graded. That is no fault of yours, and it is not a zero. It is kept with its "
    "time, and is graded once the fault is mended."
)
_FOR_A_PERSON = "Tell your instructor: your grade may have to wait until a person has looked."
_EXCUSES = {
    "identical": "You have handed in the same work before, so it costs no try.",
    "unreadable": "Python can't read it, so it costs no try.",
    "fault": "It costs no try.",
}


def receipt_for(
    hand_in: HandIn,
    own: Sequence[HandIn],
    terms: Terms,
    hand_ins: HandIns,
    queue: GradingQueue,
    now: int,
) -> Receipt:
    """Return the receipt for one of the student's `own` hand-ins."""
    is_changing, place = queue.editions.is_changing(hand_in.exercise), queue.place(hand_in)
    graded = hand_ins.result(hand_in.id) if hand_in.status else None
    is_waiting = is_changing or place is not None or graded is None
    report = _shown_report(graded, terms, now) if graded else None
    remarks = [_EXCUSES[hand_in.excuse]] if hand_in.excuse else []
    if graded and graded.report:
        remarks += _remarks(hand_in, own, graded.report, terms, now)
    elif graded and not is_waiting:
        remarks.insert(
            0, f"{graded.note} {_FOR_A_PERSON}" if graded.status == "needs_review" else _FAULT
        )
    if terms.offer.tries and not is_waiting:
        remarks.append(f"Tries left: {terms.shown_tries(own, now)}.")
    return Receipt(
        number=own.index(hand_in) + 1,
        code=hand_in.code,
        arrived=terms.in_words(hand_in.arrived, seconds=True),
        state="waiting" if is_waiting else "graded" if report else "not_graded",
        place=place or 0,
        remarks=remarks,
        report=report and replace(report, file=", ".join(hand_in.files)),
    )


def _shown_report(graded: Graded, terms: Terms, now: int) -> Report | None:
    """Return as much of the report as serve.yaml allows.

    A try that is free says nothing of hidden checks, some of which run even if the code can't.
    """
    if graded.report is None:
        return None
    report, shown = unpack_result(graded.packed_result).report, terms.shown_of_hidden(now)
    if not any(check.hidden for check in report.checks) or terms.is_closed(now):
        return redact(report)
    if shown == "verdicts" and graded.parses:
        return redact(report)
    if shown == "score" and graded.parses and graded.visible:
        return sum_up_hidden(report, graded.visible)
    return hide_verdicts(report, graded.visible)


def _remarks(
    hand_in: HandIn, own: Sequence[HandIn], report: Report, terms: Terms, now: int
) -> Iterator[str]:
    if not hand_in.parses and any(each.parses for each in own):
        yield "It doesn't count: another hand-in of yours does."
    out_of = report.max_score + sum(check.pending_points for check in report.checks)
    lateness, cost = terms.lateness(hand_in.arrived, out_of)
    if lateness.late:
        yield lateness.note
    if cost:
        yield f"Up to {points_text(cost)} of {count(out_of, 'point')} will be taken off for that."
    if terms.shown_of_hidden(now) != "verdicts" and any(each.hidden for each in report.checks):
        when = f"after {terms.in_words(terms.closes)}" if terms.closes else "to staff only"
        yield f"The verdicts of the hidden checks are shown {when}."
        if terms.shown_of_hidden(now) == "nothing":
            yield "This score is for the visible checks alone."
