"""A course's flashcards."""

from pathlib import Path

from grader.course import list_exercises
from grader.errors import ExerciseError, UsageError
from grader.exercise.layout import CARDS
from grader.lessons.prose import Checked, ProseDocument
from grader.text import suggest


class Card(Checked, frozen=True):
    """One item of cards.yaml."""

    id: str  # its history is kept under this, so the rest may change
    front: str
    back: str
    after: str = ""  # an exercise. The card waits until that has been started

    def problem(self) -> str | None:
        blank = [name for name in ("id", "front", "back") if not getattr(self, name)]
        return f"`{blank[0]}` is empty. Fill it in." if blank else None


def read_cards(root: Path) -> list[Card]:
    """Read a course's flashcards, or raise one ExerciseError that lists every problem."""
    exercises = [folder.name for folder in list_exercises(root)]
    if not (root / CARDS).is_file():
        raise UsageError(f"This course has no flashcards. They would be in {CARDS}.")
    problems: list[str] = []
    document = ProseDocument(root / CARDS, CARDS, problems)
    cards: dict[str, Card] = {}
    for node in document.items("cards", document.root) if document.root else []:
        if not (card := document.read(node, Card)):
            continue
        if card.id in cards:
            document.complain(node, f"an earlier card has the id `{card.id}`. Change one.", "id")
        if card.after and card.after not in exercises:
            advice = suggest(card.after, exercises)
            document.complain(node, f"there is no exercise `{card.after}`. {advice}", "after")
        cards[card.id] = card
    if problems:
        raise ExerciseError("\n".join(problems))
    return list(cards.values())
