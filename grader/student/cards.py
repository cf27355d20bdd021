"""Reviewing flashcards in a terminal."""

from collections import deque
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from rich.console import Console
from rich.rule import Rule
from rich.text import Text

from grader.course import load_exercise
from grader.lessons.cards import Card, read_cards
from grader.lessons.reviews import History, Rating, Review, read_history, record_review
from grader.student.progress import is_started
from grader.student.screen import print_plainly
from grader.text import count, printable

_RATINGS: dict[str, Rating] = {"1": "again", "2": "hard", "3": "good", "4": "easy"}


def review_cards(root: Path, console: Console, include_waiting: bool) -> None:
    """Ask each card that is due. A forgotten one comes round again at the end."""
    cards, history = read_cards(root), read_history(root)
    reached = cards if include_waiting else _reached(root, cards, history)
    queue = deque(history.due_cards(reached, _now()))
    with suppress(EOFError):
        while queue:
            rating = _ask(console, queue[0], left=len(queue))
            history = record_review(root, queue[0], Review(_now(), rating))
            card = queue.popleft()
            if rating == "again":
                queue.append(card)
    console.print(Text(_outlook(reached, history, left=len(queue)), "bold"))
    if waiting := len(cards) - len(reached):
        console.print(
            f"Waiting for exercises that you haven't started: {count(waiting, 'card')}.\n"
            "To review those too: grade cards --all"
        )


def _now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)


def _reached(root: Path, cards: list[Card], history: History) -> list[Card]:
    """Return the cards that don't wait for an exercise to be started.

    A card that has been reviewed never waits again, even if its exercise is reset.
    """
    names = {card.after for card in cards if card.after}
    unstarted = {n for n in names if not is_started(load_exercise(root / "exercises" / n))}
    return [card for card in cards if card.after not in unstarted or card.id in history.reviews]


def _ask(console: Console, card: Card, left: int) -> Rating:
    heading = Rule(Text(f"{count(left, 'card')} left"), style="dim")
    print_plainly(console, heading, Text(printable(card.front), "bold"), Text())
    _read_choice(console, "Think of your answer, then press Enter (q quits): ", choices=())
    print_plainly(console, Text(), Text(printable(card.back), "cyan"), Text())
    prompt = "Did you know it? 1 no, 2 with effort, 3 yes, 4 easily: "
    rating = _RATINGS[_read_choice(console, prompt, _RATINGS)]
    console.print()
    return rating


def _read_choice(console: Console, prompt: str, choices: Collection[str]) -> str:
    """Ask until one of the choices is typed, or any line if there are none. `q` raises EOFError."""
    while True:
        typed = console.input(Text(prompt, "dim")).strip().lower()
        if typed == "q":
            raise EOFError
        if typed in choices or not choices:
            return typed


def _outlook(cards: list[Card], history: History, left: int) -> str:
    if left:
        return f"\nStopped with {count(left, 'card')} left. Your answers are saved."
    dates = [date for card in cards if (date := history.due_date(card))]
    if not dates:
        return "No card is due."
    hours = max(1, round((min(dates) - _now()) / timedelta(hours=1)))
    wait = count(hours, "hour") if hours < 24 else count(round(hours / 24), "day")
    return f"No card is due now. The next is in {wait}."
