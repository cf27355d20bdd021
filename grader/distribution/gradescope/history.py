"""Reading from submission_metadata.json which of a student's earlier uploads were graded.

Gradescope lists every other upload's time and score, but gives the results of the latest alone.
So each result hands a `Ledger` on to the next, in its `extra_data`.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from grader.errors import GraderError
from grader.report.gradescope import ResultsJson, ShowHidden

Time = Annotated[datetime, Meta(tz=True)]
Keys = dict[Time, str | None]  # by upload: a hash of the work, or None if it was not graded

_LONGEST_WAIT = timedelta(hours=1)  # Gradescope's longest timeout, and some time in its queue


class Ledger(Struct, frozen=True, kw_only=True):
    """What a result records for later uploads. It holds no verdict and no score."""

    earlier: Keys
    key: str | None  # of this upload's work, if it was graded
    show_hidden: ShowHidden
    carried_from: Time | None = None  # the upload whose result this one repeats


class PastUpload(Struct, frozen=True):
    """An entry of `previous_submissions`."""

    submission_time: Time
    score: float | None = None
    autograder_error: bool | None = None
    results: ResultsJson | None = None

    @property
    def ledger(self) -> Ledger | None:
        """Return the ledger in the results, unless there is none or it is damaged."""
        extra: Any = (self.results or {}).get("extra_data")
        with suppress(KeyError, TypeError, msgspec.ValidationError):
            return msgspec.convert(extra["tries"], Ledger)
        return None


class _Metadata(Struct):
    created_at: Time
    previous_submissions: list[PastUpload]


@dataclass(frozen=True, kw_only=True)
class PastUploads:
    """What came before one upload. Each list has the oldest first."""

    uploads: list[PastUpload]  # in a rerun, later ones too
    keys: Keys  # of the earlier uploads that are settled
    waiting: list[PastUpload]  # the earlier uploads whose results are not in yet
    was_graded: bool  # this is a rerun, of an upload that is known to have been graded
    was_passed_over: bool  # this is a rerun, of one whose try has since gone to a later upload

    @property
    def counting(self) -> PastUpload | None:
        """Return the last earlier upload that was graded, or that may still be."""
        graded = [u for u in self.uploads if self.keys.get(u.submission_time) or u in self.waiting]
        return graded[-1] if graded else None

    @property
    def spent(self) -> int:
        """Return the tries that are used, with one held for each upload that is waiting."""
        return len({key for key in self.keys.values() if key}) + len(self.waiting)


def read_history(path: Path) -> PastUploads:
    """Read the metadata file. Raise a GraderError if it is missing or damaged."""
    try:
        metadata = msgspec.json.decode(path.read_bytes(), type=_Metadata, strict=False)
    except (OSError, UnicodeError, msgspec.DecodeError) as problem:
        raise GraderError(
            f"Tries can't be counted, since {path} is missing or damaged: {problem}. "
            "Rerun the autograder, or build it without --tries."
        ) from None
    now = metadata.created_at  # not the clock, which would differ in a rerun
    uploads = sorted(metadata.previous_submissions, key=lambda upload: upload.submission_time)
    recorded: Keys = {}
    for upload in uploads:  # the later ledger wins, since its upload was judged by it
        if ledger := upload.ledger:
            recorded |= {**ledger.earlier, upload.submission_time: ledger.key}
    earlier = [upload for upload in uploads if upload.submission_time < now]
    waiting = [u for u in _unfinished(uploads, now) if u.submission_time not in recorded]
    keys = _keys([upload for upload in earlier if upload not in waiting], recorded)
    has_later_try = any(key for time, key in recorded.items() if time > now)
    return PastUploads(
        uploads=uploads,
        keys=keys,
        waiting=waiting,
        was_graded=bool(recorded.get(now)),
        was_passed_over=has_later_try and now in recorded and not recorded[now],
    )


def _unfinished(uploads: list[PastUpload], now: datetime) -> list[PastUpload]:
    """Return the uploads from just before `now` that show no sign of having ended."""
    # Such an upload's score is not documented, so a 0 is doubted while the latest has no results.
    is_busy = bool(uploads) and not (uploads[-1].results or uploads[-1].autograder_error)
    return [
        upload
        for upload in uploads
        if now - _LONGEST_WAIT < upload.submission_time < now
        and not (upload.results or upload.autograder_error)
        and (upload.score is None or (is_busy and upload.score == 0))
    ]


def _keys(uploads: list[PastUpload], recorded: Keys) -> Keys:
    """Return each upload's key. One that no ledger records gets the benefit of the doubt.

    A free upload scores 0 or repeats another's score, so only a new score proves a try.
    """
    by_score = {u.score: key for u in uploads if (key := recorded.get(u.submission_time))}
    keys: Keys = {}
    for upload in uploads:
        time = upload.submission_time
        if time in recorded:
            keys[time] = recorded[time]
        elif upload.score and not upload.autograder_error:
            keys[time] = by_score.setdefault(upload.score, f"unrecorded {time}")
        else:
            keys[time] = None
    return keys
