"""Random classes, as each LMS would hand them out and take them back. Nothing here uses grade.

Each LMS knows its people as objects, so it can say whom a cell or a file really reaches.
"""

import csv
import io
import json
import math
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta

DUE = datetime(2026, 2, 2, 23, 59)
DAY = 86400
WEEKS = ["Week1", "Week2", "Week3"]  # each is out of 10, and out of 20 in the LMS
GROUP_WEEK = "Week2"
FIRST, LAST = ["Sam", "Zoë", "Wei"], ["Lee", "Núñez", "O'Neil", "Ray"]


@dataclass(eq=False)
class Pupil:
    number: int
    first: str
    last: str

    name = property(lambda self: f"{self.first} {self.last}")
    login = property(lambda self: f"u-{self.number}")
    email = property(lambda self: f"p{self.number}@example.edu")


@dataclass(eq=False)
class Work:
    by: list
    score: int
    seconds_late: int
    group: int = 0

    time = property(lambda self: DUE + timedelta(seconds=self.seconds_late))
    code = property(lambda self: f"{self.score}")


@dataclass
class Week:
    title: str
    works: list
    typed_days: dict  # extensions in late.yaml
    lms_days: dict = field(default_factory=dict)
    typed_excused: set = field(default_factory=set)
    lms_excused: set = field(default_factory=set)
    withheld: set = field(default_factory=set)  # who must get nothing
    locked: set = field(default_factory=set)

    def work_of(self, pupil):
        return next((work for work in self.works if pupil in work.by), None)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def rows_of(path):
    if not path.exists():
        return []
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline="")))


def pages_in(path):
    if not path.exists():
        return {}
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


class School:
    """What every LMS shares. A subclass writes the download and roster, and reads uploads."""

    takes_excusals = False
    needs_groups = True
    counts_seconds = False

    def __init__(self, random):
        self.random = random
        numbers = random.sample(range(1, 60), 10)
        self.pupils = [Pupil(n, random.choice(FIRST), random.choice(LAST)) for n in numbers]
        self.pupils[1].first, self.pupils[1].last = self.pupils[0].first, self.pupils[0].last
        for at, pupil in enumerate(self.pupils[-3:]):
            pupil.first = ["Ada", "Bob", "Cyd"][at]
        self.weeks = []

    def some(self, most=2):
        return self.random.sample(self.pupils, self.random.randint(0, most))

    def next_week(self):
        random, title = self.random, WEEKS[len(self.weeks)]
        for pupil in self.some() if self.weeks else ():
            pupil.last = random.choice([*LAST, "Okafor"])
        active = random.sample(self.pupils, 8)
        size = 3 if title == GROUP_WEEK else 1
        numbers = random.sample(range(1, 13), 8)
        delays = [-3600, -3600, 30, 5400, DAY + 10800, 3 * DAY + 600]
        works = [
            Work(active[at : at + size], random.randint(0, 10), random.choice(delays))
            for at in range(0, len(active), size)
        ]
        for work, number in zip(works, numbers, strict=False):
            work.group = number if size > 1 else 0
        days = {pupil: random.choice([-5, 1, 2]) for pupil in self.some(3)}
        self.weeks.append(Week(title, works, days, typed_excused=set(self.some(1))))
        self.decide(self.weeks[-1])
        return self.weeks[-1]

    def decide(self, week):
        """Add what only this LMS has."""

    def id(self, pupil):
        return pupil.login

    def grade(self, week, pupil):
        """Return points out of 10, "EX", "missing", or None where nothing may go back."""
        if pupil in week.typed_excused | week.lms_excused:
            return "EX"
        if pupil in week.withheld:
            return None
        if not (work := week.work_of(pupil)):
            return "missing"
        days = max(0, week.typed_days.get(pupil, 0), week.lms_days.get(pupil, 0))
        late = work.seconds_late - days * DAY
        if late < 60 and not self.counts_seconds:
            late = 0
        return max(0, work.score - math.ceil(max(late, 0) / DAY))

    def late_yaml(self, week):
        extensions = {
            self.id(pupil): f"{DUE + timedelta(days):%Y-%m-%d}"
            for pupil, days in week.typed_days.items()
        }
        policy = {"due": "2026-02-02 23:59", "zone": "UTC", "penalty": "10% per day"}
        policy |= {"extensions": extensions, "submitted": self.typed_times(week)}
        return json.dumps(policy | {"excused": [self.id(each) for each in week.typed_excused]})

    def typed_times(self, week):
        return {}

    def all_times(self, week):
        return {self.id(pupil): str(work.time) for work in week.works for pupil in work.by}

    def groups(self, week):
        if week.title != GROUP_WEEK or not self.needs_groups:
            return None
        members = [[self.id(p), f"Team {work.group}"] for work in week.works for p in work.by]
        return as_csv([["student", "group"], *members])

    def pages(self, out, week):
        """Yield each page of the feedback zip, with everyone whom it could reach."""
        return ()

    def by_id(self, id):
        (pupil,) = (each for each in self.pupils if self.id(each) == id)
        return pupil


class Canvas(School):
    takes_excusals = True

    def id(self, pupil):
        return str(4000 + pupil.number)

    def decide(self, week):
        week.lms_excused = set(self.some(1))
        if week.title == GROUP_WEEK and self.random.random() < 0.5:
            self.needs_groups = False
            week.withheld = set(self.pupils) - {work.by[0] for work in week.works}

    typed_times = School.all_times

    def download(self, week):
        for at, work in enumerate(week.works):
            pupil = work.by[0]
            name = f"team_{work.group}" if work.group else pupil.last + pupil.first
            name = re.sub(r"\W", "", name.lower()) + ("_LATE" if work.seconds_late >= 60 else "")
            file = self.random.choice(["total.py", f"{self.id(self.pupils[0])}_998000_total.py"])
            yield f"{name}_{self.id(pupil)}_{998800 + at}_{file}", work.code

    def roster(self, week):
        titles = [f"{title} ({at})" for at, title in enumerate([*WEEKS, "Term"])]
        rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]]
        rows.append(["Points Possible", "", "", "", "", *["20"] * 4])
        for p in self.pupils:
            cells = ["EX" if p in each.lms_excused else "" for each in self.weeks]
            rows.append([f"{p.last}, {p.first}", self.id(p), f"s{p.number}", p.login, "A", *cells])
        return as_csv(rows)

    def imported(self, out, title):
        for row in rows_of(out / "canvas_import.csv")[1:]:
            (cell,) = (row[column] for column in row if column.startswith(title))
            yield self.by_id(row["ID"]), cell

    def pages(self, out, week):
        for name, page in pages_in(out / "canvas_feedback.zip").items():
            yield week.work_of(self.by_id(name.split("_")[1])).by, page


class Gradescope(Canvas):
    """Gradescope's export, with Canvas's gradebook as the roster."""

    needs_groups = False
    typed_times = School.typed_times

    def decide(self, week):
        week.lms_excused = set(self.some(1))

    def download(self, week):
        metadata = {}
        for at, work in enumerate(week.works):
            who = [{":name": p.name, ":sid": f"s{p.number}", ":email": p.email} for p in work.by]
            metadata[f"submission_{at}"] = {":submitters": who, ":created_at": f"{work.time} Z"}
            yield f"submission_{at}/total.py", work.code
        yield "submission_metadata.yml", json.dumps(metadata)


class Moodle(School):
    needs_groups = False
    counts_seconds = True

    def id(self, pupil):
        return pupil.email

    def decide(self, week):
        self.renumber()
        week.lms_days = {pupil: self.random.choice([1, 4]) for pupil in self.some(3)}
        week.locked = set(self.some(1))
        week.withheld = {pupil for pupil in self.some(4) if not week.work_of(pupil)}  # reopened

    def renumber(self):
        self.participants = dict(
            zip(self.pupils, self.random.sample(range(1, 13), 10), strict=True)
        )

    def download(self, week):
        for work in week.works:
            name, number = work.by[0].name.replace("'", ""), self.participants[work.by[0]]
            who = f"Team {work.group}_{work.group}" if work.group else f"{name}_{number}"
            yield f"{who}_assignsubmission_file/total.py", work.code

    def roster(self, week):
        if week is None:  # an assignment for the term's total
            self.renumber()
            week = Week("Term", [], {})
        rows = [self._row(week, pupil) for pupil in self.pupils]
        return as_csv([list(rows[0]), *(row.values() for row in rows)])

    def _row(self, week, pupil):
        def spelt(time):
            return f"{time:%A}, {time.day} {time:%B %Y, %I:%M %p}"

        work, days = week.work_of(pupil), week.lms_days.get(pupil, 0)
        status = ["Reopened" if pupil in week.withheld else "No submission"]
        if work:
            status = ["Submitted for grading"]
            if (late := work.seconds_late - days * DAY) > 0:
                status.append(f"{self._span(late)} late")
        if days == 1:  # an extension. Any other is an override
            status.append(f"Extension granted until: {spelt(DUE + timedelta(1))}")
        row = {"Identifier": f"Participant {self.participants[pupil]}", "Full name": pupil.name}
        row |= {"Email address": pupil.email, "Status": " - ".join([*status, "", ""])}
        if week.title == GROUP_WEEK:
            row["Group"] = f"Team {work.group}" if work else "Idle"
        return row | {
            "Due date": spelt(DUE + timedelta(days if days > 1 else 0)),
            "Grade": "",
            "Maximum grade": "20.00",
            "Grade can be changed": "No" if pupil in week.locked else "Yes",
            "Last modified (submission)": spelt(work.time) if work else "-",
            "Last modified (grade)": "-",
            "Feedback comments": "",
        }

    def _span(self, seconds):
        """The two largest units, as in "1 day 3 hours"."""
        parts = []
        for unit, size in {"day": DAY, "hour": 3600, "min": 60, "sec": 1}.items():
            many, seconds = divmod(seconds, size)
            if many or parts:
                parts.append(f"{many} {unit}s" if many else "")
        return " ".join(filter(None, parts[:2]))

    def imported(self, out, title):
        pupils = {f"Participant {number}": pupil for pupil, number in self.participants.items()}
        for row in rows_of(out / "moodle_worksheet.csv"):
            if row["Grade"]:
                comment = row["Feedback comments"]
                assert title == "Term" or re.search(rf" {row['Grade']} of 20\.", comment)
                yield pupils[row["Identifier"]], row["Grade"]
        for row in rows_of(out / "moodle_import.csv"):  # which Moodle doesn't scale
            yield self.by_id(row["Email address"]), str(float(row[title]) * 2)

    def pages(self, out, week):
        for name, page in pages_in(out / "moodle_feedback.zip").items():
            number = int(name.split("_")[1])
            reached = {pupil for pupil, own in self.participants.items() if own == number}
            for work in week.works:  # as newer versions read it
                reached |= set(work.by) if work.group == number else set()
            yield reached, page


class Blackboard(School):
    def download(self, week):
        for work in week.works:
            pupil = work.by[0]
            who = f"Team {work.group}" if work.group else pupil.login
            stem = f"HW_{who}_attempt_{work.time:%Y-%m-%d-%H-%M-%S}"
            yield f"{stem}_total.py", work.code
            yield f"{stem}.txt", f"Name: {who}" if work.group else f"Name: {pupil.name} ({who})"

    def roster(self, week):
        titles = [f"{each} [Total Pts: 20 Score] |{at}" for at, each in enumerate([*WEEKS, "Term"])]
        people = [[pupil.last, pupil.first, pupil.login] for pupil in self.pupils]
        return as_csv([["Last Name", "First Name", "Username", *titles], *people])

    def imported(self, out, title):
        for row in rows_of(out / f"{type(self).__name__.lower()}_import.csv"):
            (cell,) = (row[column] for column in row if column.startswith(title))
            yield self.by_id(row["Username"].removeprefix("#")), cell


class Brightspace(Blackboard):
    def decide(self, week):
        """Its download has only names, so the work of namesakes can be given to none of them."""
        alone = [work.by[0].name for work in week.works if not work.group]
        names = [pupil.name for pupil in self.pupils]
        week.withheld = {p for p in self.pupils if p.name in alone and names.count(p.name) > 1}

    def download(self, week):
        for work in week.works:
            pupil = work.by[0]
            who = f"Team {work.group} - {pupil.name}" if work.group else pupil.name
            time = f"{work.time:%b %d, %Y %I%M %p}"
            yield f"{work.group or 100 + pupil.number}-500 - {who} - {time}/total.py", work.code

    def roster(self, week):
        titles = [f"{title} Points Grade <Numeric MaxPoints:20>" for title in [*WEEKS, "Term"]]
        header = ["OrgDefinedId", "Username", "Last Name", "First Name", *titles]
        people = [[f"#00{p.number}", f"#{p.login}", p.last, p.first] for p in self.pupils]
        return as_csv([[*header, "End-of-Line Indicator"], *people])


class Repositories(School):
    """Classroom 50, which takes nothing back, so the grades are read from the tables."""

    takes_excusals = True
    typed_times = School.all_times

    def download(self, week):
        for work in week.works:
            yield f"cs-1-{week.title}-{work.by[0].login}/total.py", work.code

    def roster(self, week):
        people = [[p.login, p.first, p.last, p.email, "A", p.number] for p in self.pupils]
        header = ["username", "first_name", "last_name", "email", "section", "github_id"]
        return as_csv([header, *people])

    def imported(self, out, title):
        cells = [
            (row, row["final_score"] or row["final_status"]) for row in rows_of(out / "grades.csv")
        ]
        for row in rows_of(out / "gradebook.csv"):
            total = row["total_percent"] and str(round(float(row["total_percent"]) / 10, 3))
            cells.append((row, total if title == "Term" else row[title]))
        for row, cell in cells:
            if cell == "excused" or re.fullmatch(r"[\d.]+", cell):
                yield self.by_id(row["lms_id"]), "EX" if cell == "excused" else str(float(cell) * 2)
