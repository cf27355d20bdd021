"""serve.yaml, and the rules that follow from it and late.yaml. No server runs."""

from datetime import datetime

import pytest
from support.serving import offer

from grader.classroom.marking.late_file import read_late_policy
from grader.classroom.marking.names import StudentNames
from grader.classroom.records import Student
from grader.classroom.serve.offers import Offer, TryLimit, read_offers
from grader.classroom.serve.storage.database import open_database
from grader.classroom.serve.storage.hand_ins import HandIn
from grader.classroom.serve.storage.marking import split_class
from grader.classroom.serve.terms import Terms
from grader.errors import UsageError

LATE = "due: 2027-02-08 23:59\nzone: UTC\npenalty: 1 point per day\n"


def at(time):
    return int(datetime.fromisoformat(f"2027-02-{time}+00:00").timestamp())


def hand_in(id, time="01 12:00", score=0, work=None, **more):
    return HandIn(
        id, "total", 1, at(time), {}, work or str(id), status="graded", score=score, **more
    )


@pytest.fixture
def terms(room):
    def read(lines="", late=""):
        offer(room, lines)
        room.write("late.yaml", late)
        students = [Student("ada")]
        policy = read_late_policy(room.root, StudentNames(students, [], {}), students)
        return Terms(read_offers(room.root / "course")["total"], policy, students[0])

    return read


def test_an_exercise_alone_has_the_defaults(terms):
    assert terms().offer == Offer(tries=None, hidden="verdicts", counts="latest")


def test_the_file_may_be_as_notepad_saves_it(room):
    content = "\ufefftotal:\r\n  tries: 3 Per Day\r\n  hidden: Score\r\n  markers: [A B, C]\r\n"
    (room.root / "course/serve.yaml").write_bytes(content.encode())
    expected = Offer(tries=TryLimit(3, is_daily=True), hidden="score", markers=("A B", "C"))
    assert read_offers(room.root / "course") == {"total": expected}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "lists no exercise"),
        ("- total", "expected `exercise: value` lines"),
        ("totl:", "Did you mean `total`?"),
        ("total:\ntotal:", "given twice"),
        ("total:\n  trys: 3", "line 2: there is no key `trys`"),
        ("total:\ntries: 3", "Indent this line"),
        ("total:\n  due: 2027-02-10", "belongs in the late.yaml"),
        ("total:\n  tries: 0", "no number of tries"),
        ("total:\n  tries: 3 per week", "no number of tries"),
        ("total:\n  hidden:", "give one value"),
        ("total:\n  hidden: none", "is none of verdicts, score, nothing"),
        ("total:\n  closes: 2027-02-10 23:59", "needs `zone`"),
        ("total:\n  zone: EST", "time zone"),
        ("total:\n  zone: UTC\n  closes: 10/02/2027", "not a day and a time"),
        (
            "total:\n  zone: UTC\n  opens: 2027-02-11\n  closes: 2027-02-10",
            "closes before it opens",
        ),
        ("total:\n  hidden: nothing\n  published: yes", "needs `closes`"),
    ],
)
def test_a_slip_is_named(room, content, said):
    room.write("course/serve.yaml", content)
    with pytest.raises(UsageError) as error:
        read_offers(room.root / "course")
    assert said in str(error.value)


def test_it_is_open_from_the_first_second_to_the_last(terms):
    own = terms("opens: 2027-02-01 09:00\ncloses: 2027-02-10 23:59\nzone: Europe/Paris")
    times = "01 07:59:59", "01 08:00:00", "10 22:59:59", "10 23:00:00"  # Paris is an hour ahead
    assert [own.refusal([], at(time)) for time in times] == [
        "This exercise opens on Mon 1 Feb 2027 at 09:00 CET.",
        "",
        "",
        "This exercise closed on Wed 10 Feb 2027 at 23:59 CET.",
    ]


@pytest.mark.parametrize(
    ("closes", "extension", "last"),
    [
        ("10", "3 days", "13"),
        ("10", "2027-02-09", "11"),
        ("10", "2027-02-02", "10"),  # before the due time
        ("10", "waived", "10"),
        ("05", "1 day", "09"),  # it closes before it is due, but not before the extension ends
    ],
)
def test_an_extension_moves_the_closing_time(terms, closes, extension, last):
    late = f"{LATE}extensions: {{ada: {extension}}}"
    own = terms(f"closes: 2027-02-{closes}\nzone: UTC\nhidden: nothing\npublished: yes", late)
    moment = at(f"{last} 23:59:59")
    assert (own.is_closed(moment), own.is_closed(moment + 1)) == (False, True)
    assert (own.shown_of_hidden(moment), own.shown_of_hidden(moment + 1)) == ("nothing", "verdicts")
    assert (own.shows_marks(moment), own.shows_marks(moment + 1)) == (False, True)


def test_a_day_of_tries_begins_at_midnight_in_the_zone(terms):
    own = terms("tries: 2 per day\nzone: America/New_York")
    spent = [hand_in(1, "02 04:59"), hand_in(2, "02 05:00"), hand_in(3, "03 04:00")]
    spent.append(hand_in(4, "03 04:01", excuse="identical"))
    assert [own.tries_left(spent, at(time)) for time in ("03 04:59", "03 05:00")] == [0, 2]


@pytest.mark.parametrize(
    ("counts", "hand_ins", "expected"),
    [
        ("latest", [hand_in(1, score=4), hand_in(2, score=1)], 2),
        ("latest", [hand_in(1), hand_in(2, parses=False)], 1),
        ("latest", [hand_in(1, parses=False), hand_in(2, parses=False)], 2),
        ("latest", [hand_in(1), hand_in(2, parses=False), hand_in(3, "10 12:00", work="1")], 1),
        ("latest", [hand_in(1), hand_in(2), hand_in(3, work="1")], 3),
        ("best", [hand_in(1, score=3), hand_in(2, score=1)], 1),
        ("best", [hand_in(1, score=3), hand_in(2, score=3)], 2),
        ("best", [hand_in(1, score=3), hand_in(2, "10 12:00", score=4)], 1),  # 4 - 2 for two days
        ("best", [hand_in(1, score=1), hand_in(2, "10 12:00", score=4)], 2),
        ("best", [hand_in(1, score=None), hand_in(2, score=3)], 1),  # it may be worth 4
        ("best", [hand_in(1, score=4), hand_in(2, score=None)], 1),
    ],
)
def test_which_hand_in_counts(terms, counts, hand_ins, expected):
    assert terms(f"counts: {counts}", LATE).counting(hand_ins, out_of=4).id == expected


def test_shares_are_even_and_stay_as_students_and_markers_come(tmp_path):
    students = [f"s{number}" for number in range(12)]
    with open_database(tmp_path) as database:
        first = split_class(database, "total", students[:6], ["a", "b"])
        second = split_class(database, "total", students, ["a", "b"])
        third = split_class(database, "total", students, ["a", "b", "c"])
    assert first.items() <= second.items()
    assert sorted(second.values()) == ["a"] * 6 + ["b"] * 6
    assert sorted(third.values()) == ["a"] * 4 + ["b"] * 4 + ["c"] * 4
    assert all(third[student] in (second[student], "c") for student in students)
