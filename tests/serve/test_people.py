"""A link and its work stay with their person as the roster changes. No server runs."""

import pytest
from support.serving import ROSTER, links_in

from grader.classroom.serve.people import read_people, write_links
from grader.classroom.serve.storage.database import FORMAT, open_database
from grader.errors import UsageError

CANVAS = 'Student,ID,SIS Login ID,Email\n"Adams, Ada",7,aa,ada@example.edu\n'
MOODLE = "Identifier,Full name,Email address,Grade\n"


@pytest.fixture
def enrol(tmp_path):
    def read(roster, staff=None):
        (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
        (tmp_path / "staff.csv").write_text(staff or "name\n", encoding="utf-8")
        return read_people(database, tmp_path / "roster.csv", tmp_path / "staff.csv")

    with open_database(tmp_path) as database:
        read.database = database
        yield read


def accounts(people):
    return {user.name: (user.account.id, user.account.key) for user in people.students}


@pytest.mark.parametrize(
    "later",
    [
        "student,name,email\nada,Ada Married,new@example.edu\n",
        "student,name,email\na.adams,Ada Adams,ada@example.edu\n",
        CANVAS,
        f"{MOODLE}Participant 9,Ada Adams,ada@example.edu,\n",
    ],
)
def test_the_same_person_keeps_their_account_and_key(enrol, later):
    before = accounts(enrol(ROSTER))["Ada Adams"]
    enrol("student\nsomeone\n")
    assert list(accounts(enrol(later)).values()) == [before]


def test_a_newcomer_with_a_leavers_email_or_name_gets_nothing_of_theirs(enrol):
    before = {id for id, _ in accounts(enrol(ROSTER)).values()}
    people = enrol(
        "student,name,email\neve,Eve East,ada@example.edu\nbob2,Bob Brown,b@example.edu\n"
    )
    assert before.isdisjoint(id for id, _ in accounts(people).values())
    assert [account.key for account in people.departed] == ["ada", "bob", "cy", "dee"]


def test_moodles_numbers_may_change_hands(enrol):
    rows = "Participant {},Ada Adams,ada@example.edu,\nParticipant {},Bob Brown,bob@example.edu,\n"
    assert accounts(enrol(MOODLE + rows.format(1, 2))) == accounts(
        enrol(MOODLE + rows.format(2, 1))
    )
    with pytest.raises(UsageError, match="has no email for Ada"):
        enrol(f"{MOODLE}Participant 1,Ada,,\n")


def test_a_login_must_be_one_persons_id_and_never_a_name_or_an_lmss_number(enrol):
    people = enrol(CANVAS + '"Brown, Bob",8,both,\n', "name,username\nMarker,both\n")
    logins = "AA", "ada@example.edu", "7", "Adams, Ada", "both", ""
    found = [user and user.name for user in map(people.with_login, logins)]
    assert found == ["Adams, Ada", "Adams, Ada", None, None, None, None]


@pytest.mark.parametrize(
    ("staff", "said"),
    [
        ("who\nx\n", '"name" column'),
        ("name\nX\nx\n", "is taken"),
        ("name,role\nX,boss\n", "`boss`"),
    ],
)
def test_a_bad_list_of_staff_is_refused(enrol, staff, said):
    with pytest.raises(UsageError, match=said):
        enrol(ROSTER, staff)


def test_links_are_private_and_names_are_no_formulas(enrol, tmp_path):
    write_links(enrol.database, enrol("student,name\nada,=1+1\nbob,B\n"))
    lines = (tmp_path / "links.csv").read_text("utf-8").splitlines()
    assert lines[0] == "student,name,email,link" and lines[1].startswith("ada,'=1+1,,")
    assert len(set(links_in(tmp_path).values())) == 3
    for name in ("links.csv", "staff-links.csv", "serve.sqlite"):
        assert (tmp_path / name).stat().st_mode & 0o077 == 0


def test_a_newer_format_is_refused(enrol, tmp_path):
    enrol.database.write(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(UsageError, match="newer version"), open_database(tmp_path):
        pass


@pytest.mark.parametrize(
    "row", ["Participant 1,Ada King,ada@example.edu", "Participant 1,Ada Adams,new@example.edu"]
)
def test_in_moodle_a_new_name_or_a_new_email_keeps_the_account(enrol, row):
    before = accounts(enrol(f"{MOODLE}Participant 1,Ada Adams,ada@example.edu,\n"))
    assert list(accounts(enrol(f"{MOODLE}{row},\n")).values()) == list(before.values())
