"""A learner's history of flashcard reviews, and the schedule that follows from it.

Only the reviews are stored. Due dates are worked out from them, so the file holds nothing of the
scheduling library's.
"""

from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Literal

import fsrs
import msgspec
from msgspec import Meta, Struct

from grader.errors import UsageError
from grader.lessons.cards import Card
from grader.storage import write_whole
from grader.text import decode_utf8

HISTORY_FILE = ".card-history.json"
FORMAT = 1

Rating = Literal["again", "hard", "good", "easy"]

# With no learning steps, every interval is whole days. With no fuzz, a history has one schedule.
_SCHEDULER = fsrs.Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


class Review(Struct, frozen=True, forbid_unknown_fields=True):
    """When a card was reviewed, and how well it was recalled."""

    at: Annotated[datetime, Meta(tz=True)]
    rating: Rating


class _Stamped(Struct, frozen=True):
    format: int


class History(Struct, frozen=True, forbid_unknown_fields=True):
    """The content of a learner's .card-history.json."""

    format: int = FORMAT
    reviews: dict[str, list[Review]] = {}  # by card id, also of cards that the course has dropped

    def with_review(self, card: Card, review: Review) -> "History":
        reviews = [*self.reviews.get(card.id, []), review]
        return History(reviews=self.reviews | {card.id: reviews})

    def due_date(self, card: Card) -> datetime | None:
        """Return when a card is next due, or None if it has never been reviewed."""
        memory, due = fsrs.Card(card_id=0), None
        for review in sorted(self.reviews.get(card.id, []), key=lambda review: review.at):
            rating = fsrs.Rating[review.rating.title()]
            memory, _ = _SCHEDULER.review_card(memory, rating, review.at.astimezone(timezone.utc))
            due = memory.due
        return due

    def due_cards(self, cards: list[Card], now: datetime) -> list[Card]:
        """Return the cards to review: the longest overdue first, then new ones in their order."""
        dates = {card.id: self.due_date(card) or now for card in cards}
        due = [card for card in cards if dates[card.id] <= now]
        return sorted(due, key=lambda card: dates[card.id])


def read_history(root: Path) -> History:
    path = root / HISTORY_FILE
    return parse_history(path.read_bytes(), str(path)) if path.exists() else History()


def parse_history(content: bytes, name: str) -> History:
    """Read a history's file, which messages call `name`. Refuse a damaged or a newer one."""
    try:
        text = decode_utf8(content)
        if msgspec.json.decode(text, type=_Stamped).format > FORMAT:
            raise UsageError(f"{name} is from a newer version of grade. Upgrade grade.")
        return msgspec.json.decode(text, type=History)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(
            f"{name} is damaged ({error}), and was left as it is. "
            "Mend it, or move it away to start afresh."
        ) from None


def record_review(root: Path, card: Card, review: Review) -> History:
    """Add a review to the history's file, and return the new history.

    The file is read again first, since another terminal may have added to it.
    """
    history = read_history(root).with_review(card, review)
    write_whole(root / HISTORY_FILE, msgspec.json.format(msgspec.json.encode(history)))
    return history
