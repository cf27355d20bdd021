"""The flashcards' page is dealt its cards from the history that a terminal would keep."""

from datetime import datetime, timedelta, timezone

import pytest

from grader.errors import UsageError
from grader.lessons.cards import read_cards
from grader.lessons.reviews import HISTORY_FILE, Review, record_review
from grader.site.flashcards import CardRequest, deal

NOW = datetime(2026, 1, 5, 9, tzinfo=timezone.utc)


@pytest.fixture
def ask(course):
    course.write(
        "exercises/cards.yaml",
        "[{id: one, front: A, back: B}, {id: two, front: C, back: D, after: total}]",
    )
    return lambda now=NOW, **asked: deal(course.root, CardRequest(**asked), now)


def ids(deck):
    return [card.id for card in deck.due]


def test_a_card_waits_for_its_exercise(ask):
    assert (ids(ask()), ask().waiting) == (["one"], 1)
    assert ids(ask(started=["total"])) == ids(ask(include_waiting=True)) == ["one", "two"]


def test_a_reviewed_card_rests_and_never_waits_again(ask):
    deck = ask(review=("two", "good"))
    assert (ids(deck), deck.waiting) == (["one"], 0)
    assert deck.next_due >= NOW + timedelta(days=1)
    assert "two" in ids(ask(deck.next_due, history=deck.history))


def test_the_history_is_the_terminals(course, ask):
    record_review(course.root, read_cards(course.root)[0], Review(NOW, "hard"))
    assert ask(review=("one", "hard")).history == (course.root / HISTORY_FILE).read_text()


def test_an_upload_adds_each_review_once(ask):
    ours = ask(review=("one", "good")).history
    both = ask(history=ours, review=("two", "easy")).history
    assert ask(history=ours, uploaded=both).history == both
    assert ask(history=both, uploaded=ours).history == both


@pytest.mark.parametrize("text, cause", [("", "damaged"), ('{"format": 2}', "newer version")])
def test_a_bad_upload_is_refused(ask, text, cause):
    with pytest.raises(UsageError, match=f"The uploaded history is .*{cause}"):
        ask(uploaded=text)
