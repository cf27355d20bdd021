"""The flashcards' side of `service`. The page keeps the history, as the text of its file."""

from datetime import datetime, timezone
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.lessons.cards import Card, read_cards
from grader.lessons.reviews import History, Rating, Review, parse_history


class CardRequest(Struct, frozen=True, rename="camel"):
    """What the page sends: its history, and anything to add to it."""

    history: str | None = None
    started: list[str] = []  # exercises
    include_waiting: bool = False
    review: tuple[str, Rating] | None = None  # a card's id, and how well it was known just now
    uploaded: str | None = None  # another history, to add


class Deck(Struct, frozen=True, rename="camel"):
    """What the page gets back: the new history, and the cards to review."""

    history: str
    due: list[Card]
    waiting: int  # for exercises that have not been started
    next_due: datetime | None


def deal(root: Path, request: CardRequest, now: datetime | None = None) -> Deck:
    """Add the request's reviews to its history, and work out which cards are due."""
    now = now or datetime.now(timezone.utc).replace(microsecond=0)
    cards = {card.id: card for card in read_cards(root)}
    history = History()
    if request.history is not None:
        history = parse_history(request.history.encode(), "Your history in this browser")
    if request.uploaded is not None:
        history = _merged(history, parse_history(request.uploaded.encode(), "The uploaded history"))
    if request.review:
        card_id, rating = request.review
        history = history.with_review(cards[card_id], Review(now, rating))
    reached = [card for card in cards.values() if _is_reached(card, request, history)]
    return Deck(
        history=msgspec.json.format(msgspec.json.encode(history)).decode(),
        due=history.due_cards(reached, now),
        waiting=len(cards) - len(reached),
        next_due=min(filter(None, map(history.due_date, reached)), default=None),
    )


def _is_reached(card: Card, request: CardRequest, history: History) -> bool:
    is_waiting = card.after and card.after not in request.started and card.id not in history.reviews
    return request.include_waiting or not is_waiting


def _merged(ours: History, theirs: History) -> History:
    """Join two histories. A review that is in both counts once."""
    reviews = dict(ours.reviews)
    for card_id, more in theirs.reviews.items():
        known = reviews.get(card_id, [])
        reviews[card_id] = known + [review for review in more if review not in known]
    return History(reviews=reviews)
