import io
import json
from datetime import datetime, timedelta, timezone

import pytest

from grader.lessons.cards import Card
from grader.lessons.reviews import HISTORY_FILE, History, Review, read_history, record_review

ONE = "- {id: one, front: 'First\xa0[/red]?', back: 0.50}\n"
TWO = '- {id: two, front: "Second \\e[2J?", back: Yes}\n'
MONDAY = datetime(2026, 1, 5, 9, tzinfo=timezone.utc)


@pytest.fixture
def review(course, command, monkeypatch):
    course.write("exercises/cards.yaml", ONE + TWO)

    def run(typed, *args, **options):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return command("cards", *args, **options)

    return run


def ratings(course):
    stored = json.loads((course.root / HISTORY_FILE).read_text())
    assert stored["format"] == 1
    return {name: [each["rating"] for each in log] for name, log in stored["reviews"].items()}


def test_a_forgotten_card_comes_round_again(course, review):
    code, said = review("\n1\n" + "\n9\n3\n" + "\n3\n")
    assert code == 0 and said.count("First [/red]?") == 2
    assert "0.50" in said and "Second \\x1b[2J?" in said
    assert ratings(course) == {"one": ["again", "good"], "two": ["good"]}
    assert review("")[1] == "No card is due now. The next is in 1 day.\n"


@pytest.mark.parametrize("ending", ["", "q\n", "\nQ\n"])
def test_stopping_keeps_what_was_answered(course, review, ending):
    assert "Stopped with 1 card left" in review("\n4\n" + ending)[1]
    assert ratings(course) == {"one": ["easy"]}


def test_history_outlives_changes_to_the_cards(course, review):
    review("\n3\n")
    course.write("exercises/cards.yaml", TWO)
    review("\n2\n")
    course.write("exercises/cards.yaml", TWO + ONE.replace("First", "Reworded"))
    assert review("")[1].startswith("No card is due now")
    assert ratings(course) == {"one": ["good"], "two": ["hard"]}


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (b'{"format": 2, "reviews": 7}', "newer version"),
        (b'{"format": 1, "reviews": {"one": [', "damaged"),
        (b'{"format": 1, "notes": "mine"}', "damaged"),
        (b"{}", "damaged"),
        (b"\xff", "damaged"),
        (b"", "damaged"),
    ],
)
def test_a_history_that_can_t_be_read_is_left_alone(course, review, stored, message):
    path = course.write(HISTORY_FILE, stored)
    code, said = review("\n3\n")
    assert code == 2 and message in said and path.read_bytes() == stored


def test_a_card_waits_for_its_exercise_in_a_released_copy(course, command, review, tmp_path):
    course.write("exercises/cards.yaml", "- {id: a, front: Sum, back: B, after: total}")
    review("\n3\n", "--all")
    command("release", copy := tmp_path / "copy")
    assert "haven't started: 1 card" in review("", cwd=copy)[1]
    assert "Sum" in review("", "--all", cwd=copy)[1]
    (copy / "exercises/total/total.py").write_text(course.right)
    assert "Sum" in review("", cwd=copy)[1]


def test_every_fault_of_the_cards_is_named(course, review):
    faults = "- {id: a, front: '', back: B}\n- {id: b, front: F, back: B, after: totl}"
    path = course.write("exercises/cards.yaml", ONE + ONE + faults)
    code, said = review("")
    assert code == 2 and "line 2: an earlier card has the id `one`" in said
    assert "line 3: `front` is empty" in said and "line 4: there is no exercise `totl`" in said
    path.unlink()
    assert "has no flashcards" in review("")[1]


def test_intervals_grow_and_shrink_after_a_lapse():
    card, history, now, waits = Card("a", "F", "B"), History(), MONDAY, []
    for rating in ("good", "good", "good", "again"):
        history = history.with_review(card, Review(now, rating))
        waits.append(history.due_date(card) - now)
        now += waits[-1]
    assert timedelta(days=1) <= waits[0] < waits[1] < waits[2] > waits[3]


def test_a_stored_history_puts_overdue_cards_before_new_ones(course):
    new, old, fresh = (Card(name, "F", "B") for name in ("new", "old", "fresh"))
    log = '[{"at": "2025-01-05T10:00:00+01:00", "rating": "good"}]'
    course.write(HISTORY_FILE, f'{{"format": 1, "reviews": {{"old": {log}}}}}')
    record_review(course.root, fresh, Review(MONDAY, "good"))
    assert read_history(course.root).due_cards([new, old, fresh], MONDAY) == [old, new]
